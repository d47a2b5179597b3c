// Writes marked text in its shape: headings, items and table rows. It only makes text nodes.
"use strict";

// The legend, the tooltip and the lists all use these words.
const WORDS = {
  changed: "changed", unsure: "unsure", reworded: "reworded", added: "added", dropped: "dropped",
  moved: "moved", form: "case or form", kept: "unchanged",
};
const MARKUP = { heading: /^\s*#+\s*/, bullet: /^\s*[-*+\u2022]\s*/ };

function element(tag, className, parent, text) {
  const made = parent.appendChild(document.createElement(tag));
  if (className) made.className = className;
  if (text !== undefined) made.textContent = text;
  return made;
}

// The language chooses the font, for one: Chinese and Japanese draw a character differently.
function inLanguage(node, view, side) {
  const { code, direction } = view.languages[side];
  return Object.assign(node, { lang: code === "xx" ? "" : code, dir: direction });
}

function textOf(view, side, [start, end]) {
  let text = "";
  for (let i = start; i < end; i++) text += view.tokens[side][i];
  return text;
}

function shortened(text, most) {
  const letters = [...text.replace(/\s+/g, " ").trim()];
  return letters.length > most ? letters.slice(0, most - 1).join("") + "\u2026" : letters.join("");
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

// The stretches over which each of the layers has one owner.
function* runs([start, end], ...layers) {
  for (let from = start, to = start + 1; from < end; to++) {
    if (to === end || layers.some((layer) => layer[to] !== layer[from])) {
      yield [from, to];
      from = to;
    }
  }
}

function register(item, node) {
  if (item && item.nodes.at(-1) !== node) item.nodes.push(node);
}

// Markup is left out, unless it is all that changed.
function isBareChange(view, side, mark) {
  if (!mark || (mark.look === "kept" && !mark.move)) return false;
  const { ranges } = mark.look === "kept" ? view.moves[mark.move] : mark;
  return ((mark.bare ??= [])[side] ??= /^[-#|:`~*+\u2022\s]+$/.test(textOf(view, side, ranges[side])));
}

function isMarkup(view, side, block) {
  if (!["rule", "fence"].includes(block.kind)) return false;
  return !view.markAt[side].slice(block.start, block.end).some((mark) => isBareChange(view, side, mark));
}

class Sheet {
  constructor(view, parent, block, continued) {
    Object.assign(this, { view, block, space: "" });
    const tag = { heading: `h${Math.min(block.level + 2, 6)}`, row: "table", bullet: "ul", item: "ol" };
    this.node = this.at = element(tag[block.kind] ?? "p", `block ${block.kind}`, parent);
    this.node.classList.toggle("continued", continued);
    this.node.classList.toggle("spaced", !continued && !block.tight);
    this.node.style.setProperty("--level", Math.min(block.level, 24));
    if (["bullet", "item"].includes(block.kind)) this.at = element("li", "", this.node);
    if (block.kind === "row") {
      const total = block.widths.reduce((sum, width) => sum + width, 0);
      const columns = element("colgroup", "", this.node);
      for (const width of block.widths) element("col", "", columns).style.width = `${(100 * width) / total}%`;
      this.row = this.node.insertRow();
      this.at = null;
    }
  }

  // `unit` is what lights up as one. `literal` keeps a "|" from ending the cell.
  write(side, range, unit, literal) {
    const { view } = this;
    for (const run of runs(range, view.markAt[side], view.meaningAt[side])) {
      const [mark, meaning] = [view.markAt[side][run[0]], view.meaningAt[side][run[0]]];
      const own = { side, mark, meaning, unit, run };
      const bare = isBareChange(view, side, mark);
      let text = textOf(view, side, run);
      const markup = view.blockAt[side][run[0]].start === run[0] && MARKUP[view.blockAt[side][run[0]].kind];
      if (markup && !bare) text = text.replace(markup, "");
      if (!this.row || literal) {
        this.put(text, own);
        continue;
      }
      text.split(/(?<!\\)\|/).forEach((cell, n) => {
        if (n && bare) this.put("|", own);
        if (n) this.endCell();
        this.put(cell.replaceAll("\\|", "|"), own);
      });
    }
  }

  cell() {
    return (this.at ??= element(this.block.header ? "th" : "td", "", this.row));
  }

  endCell() {
    if (this.begun) this.cell();
    Object.assign(this, { begun: true, at: null, unit: null, space: "" });
  }

  put(text, { side, mark, meaning, unit, run }) {
    const words = text.trim();
    if (!words) return void (this.space += text);
    const goesOn = unit && unit === this.unit && side === this.side;
    (goesOn ? this.box : this.cell()).append(this.space + text.slice(0, text.indexOf(words)));
    Object.assign(this, { unit, side, space: text.slice(text.trimEnd().length) });
    if (!unit) return this.cell().append(words);
    if (!goesOn) this.box = newUnit(this.view, this.cell(), unit, side);
    const move = this.view.moves[mark?.move];
    if (move && run[0] >= move.ranges[side][0] && !this.view.badged.has(`${move.number},${side}`)) {
      this.view.badged.add(`${move.number},${side}`);
      moveLink(this.box, move, side, "badge");
    }
    const part = element("span", mark?.look, this.box, words);
    part.classList.toggle("moved", Boolean(move));
    part.classList.toggle("meaning", Boolean(meaning));
    for (const item of [mark, meaning, move]) register(item, this.box);
    if (meaning && side === (meaning.ranges[1] ? 1 : 0)) {
      if (meaning.tag && inSameLayout(meaning.tag, part)) meaning.tag.remove(); // it follows the last part
      (meaning.tag = element("b", "", this.box)).dataset.kind = meaning.kind;
    }
  }
}

function newUnit(view, parent, item, side) {
  const box = element("span", item.labels && item.look !== "kept" ? "unit phrase" : "unit", parent);
  attach(box, view, item, side);
  const isStop = (item.look !== "kept" || item.move) && side === (item.ranges[1] ? 1 : 0);
  if (isStop && !item.nodes.some((node) => node.tabIndex === 0 && inSameLayout(node, box))) box.tabIndex = 0;
  return box;
}

function inSameLayout(node, other) {
  return node.closest(".layout") === other.closest(".layout");
}

function attach(node, view, item, side) {
  node.style.setProperty("--hue", item.hue);
  node.shown = { view, item, side };
  if (side !== undefined) node.setAttribute("tabindex", -1);
  register(item, node);
}

// A link from one end of a move to the other.
function moveLink(parent, move, side, className, text) {
  const link = element("a", className, parent, text);
  link.href = "#";
  link.dataset.number = move.number;
  link.setAttribute("aria-label", `Move ${move.number}: go to its ${side ? "old" : "new"} place`);
  link.onclick = (event) => (event.preventDefault(), goTo(move, 1 - side));
  return link;
}

// Folds the unchanged rows, but for the neighbours of a change and the heading above it.
function foldUnchanged(rows, noun) {
  const changed = rows.map((row) => !row.classList.contains("unchanged"));
  const shown = changed.map((own, n) => own || changed[n - 1] || changed[n + 1]);
  const above = {};
  rows.forEach((row, n) => {
    if (row.querySelector(".heading")) above.heading = n;
    if (row.querySelector("th")) above.header = n;
    if (above.heading === n && !changed[n]) shown[n] = false; // until a change follows
    if (changed[n]) shown[above.heading] = true;
    if (changed[n] && row.querySelector("td")) shown[above.header] = true;
  });
  for (const [start, end] of runs([0, rows.length], shown.map(Boolean))) {
    if (shown[start] || end - start < 3) continue;
    const fold = element("div", "fold unchanged", rows[start].parentNode);
    rows[start].before(fold);
    const button = element("button", "", fold, `${end - start} unchanged ${noun}`);
    const body = element("div", "", fold);
    for (const row of rows.slice(start, end)) body.append(row);
    button.onclick = () => (setFold(fold, body.hasAttribute("hidden")), remember());
    body.addEventListener("beforematch", () => setFold(fold, true));
    setFold(fold, false);
  }
}

function setFold(fold, open) {
  fold.firstChild.setAttribute("aria-expanded", open);
  if (open) fold.lastChild.removeAttribute("hidden");
  else fold.lastChild.setAttribute("hidden", "until-found"); // the browser's search still finds it
}
