// Builds the page from the JSON that view_data.py writes. Text only ever goes in as text nodes.
const views = [];
let lit = [];

function element(tag, className, parent, text) {
  const made = parent.appendChild(document.createElement(tag));
  made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

function textOf(view, side, [start, end]) {
  let text = "";
  for (let i = start; i < end; i++) text += view.tokens[side][i];
  return text;
}

// For each side, the item that each token belongs to. Later items win.
function owners(items) {
  const found = [[], []];
  for (const item of items) {
    item.ranges.forEach((range, side) => {
      for (let i = range?.[0]; i < range?.[1]; i++) found[side][i] = item;
    });
  }
  return found;
}

function* runs(start, end, owner) {
  for (let from = start, to = start + 1; from < end; to++) {
    if (to === end || owner[to] !== owner[from]) {
      yield [from, to, owner[from]];
      from = to;
    }
  }
}

function kindOf(edit) {
  if (edit.op === "replace") return edit.relation === "related" ? "changed" : "reworded";
  return { keep: "kept", insert: "added", delete: "dropped" }[edit.op];
}

function drawSentence(view, side, [start, end, number], units, cell) {
  const sentence = element("p", "", cell);
  sentence.dataset.number = number;
  for (const [from, to, unit] of runs(start, end, units[side])) {
    if (!unit) {
      sentence.append(textOf(view, side, [from, to]));
      continue;
    }
    const look = !unit.relation ? "alone" : unit.relation === "identical" && !unit.moved ? "same" : "";
    const box = element("span", `unit ${look}`, sentence);
    attach(box, view, unit, side);
    for (const [a, b, edit] of runs(from, to, view.editAt[side])) {
      const text = textOf(view, side, [a, b]);
      const part = element("span", edit ? kindOf(edit) : "", box, text.trimEnd());
      part.classList.toggle("moved", Boolean(edit?.moved));
      part.classList.toggle("start", edit?.ranges[side][0] === a && !edit.continuesMove);
      if (text !== text.trimEnd()) (b < to ? box : sentence).append(" ");
    }
  }
}

function attach(node, view, item, side) {
  node.style.setProperty("--hue", item.hue);
  node.shown = { view, item, side };
  if (side !== undefined) node.setAttribute("tabindex", 0);
  item.nodes = [...(item.nodes ?? []).filter((old) => old.isConnected), node];
}

function drawLevel(view, level) {
  const units = owners([...view.edits, ...(view.levels[level - 1] ?? []).map((n) => view.pairs[n])]);
  const hues = [215, 32, 285, 170, 340, 52, 250, 100];
  [...new Set(units[0])].filter(Boolean).forEach((unit, n) => (unit.hue = hues[n % hues.length]));
  view.rows.forEach((row, n) => {
    view.cells[n].forEach((cell, side) => {
      cell.replaceChildren();
      for (const sentence of row[side]) drawSentence(view, side, sentence, units, cell);
    });
  });
}

function addView(view) {
  view.editAt = owners(view.edits);
  [...view.edits, ...view.pairs].forEach((item, n) => (item.hue = (215 + n * 137) % 360));
  const [inSource, inTarget] = [0, 1].map((side) => [...new Set(view.editAt[side])].filter((e) => e?.relation));
  const before = new Map(inTarget.map((edit, n) => [edit, inTarget[n - 1]]));
  inSource.forEach((edit, n) => {
    edit.continuesMove = edit.moved && inSource[n - 1]?.moved && inSource[n - 1] === before.get(edit);
  });

  const section = element("section", "", document.querySelector("main"));
  if (view.heading) element("h2", "", section, view.heading);
  const numbered = view.rows.length > 1 || view.rows.flat().some((side) => side.length > 1);
  const card = element("div", numbered ? "card numbered" : "card", section);
  const names = element("div", "row names", card);
  for (const name of view.names) element("div", "side", names, name);
  view.cells = view.rows.map((sentences) => {
    const row = element("div", "row", card);
    const edits = sentences.flatMap((own, side) => own.flatMap(([a, b]) => view.editAt[side].slice(a, b)));
    const [old, now] = sentences.map((own, side) => own.map((s) => textOf(view, side, s)).join("").replace(/\s/g, ""));
    row.classList.toggle("unchanged", old === now && !edits.some((edit) => edit.moved));
    const cells = [0, 1].map(() => element("div", "side", row));
    const button = element("button", "", row, "Trees");
    button.setAttribute("aria-expanded", false);
    button.onclick = () => {
      const open = row.querySelector(".trees");
      button.setAttribute("aria-expanded", !open);
      if (open) open.remove();
      else drawTrees(view, sentences, element("div", "trees", row), attach);
    };
    return cells;
  });
  views.push(view);
}

function describe({ view, item, side }, tip) {
  const label = item.labels?.some(Boolean) && item.labels.map((own) => own || "word").join(" \u2192 ");
  const facts = [item.relation ?? kindOf(item), item.moved && "moved", label];
  if (item.relation) facts.push(`score ${item.score.toFixed(2)}`);
  tip.replaceChildren();
  element("b", "", tip, facts.filter(Boolean).join(" \u00b7 "));
  const partner = item.relation ? textOf(view, 1 - side, item.ranges[1 - side]) : "no counterpart";
  tip.append(partner.length > 200 ? partner.slice(0, 200) + "\u2026" : partner);
}

function light(event) {
  const node = event.target.closest?.(".unit, g.paired");
  const tip = document.getElementById("tip");
  for (const old of lit) old.classList.remove("lit");
  lit = node ? node.shown.item.nodes : [];
  for (const now of lit) now.classList.add("lit");
  tip.hidden = !node;
  if (!node) return;
  describe(node.shown, tip);
  const box = node.getBoundingClientRect();
  tip.style.left = "0";
  tip.style.left = `${scrollX + Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${scrollY + box.bottom + 8}px`;
}

addEventListener("DOMContentLoaded", () => {
  for (const data of document.querySelectorAll("script[type='application/json']")) {
    addView(JSON.parse(data.textContent));
  }
  const levels = document.getElementById("levels");
  const draw = () => views.forEach((view) => drawLevel(view, levels.querySelector(":checked").value));
  levels.onchange = draw;
  draw();
  document.getElementById("filter").hidden = !document.querySelector(".unchanged");
  document.getElementById("changes").onchange = (event) => {
    document.body.classList.toggle("changes-only", event.target.checked);
  };
  addEventListener("mouseover", light);
  addEventListener("focusin", light);
});
