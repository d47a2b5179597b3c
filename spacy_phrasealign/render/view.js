// Builds the page from the JSON that view_data.py writes, and runs its controls.
const views = [];
let [stops, current] = [[], -1];

const byId = (id) => document.getElementById(id);
const controls = () => [...document.querySelectorAll("header input")];
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;

function addView(view) {
  view.blocks.forEach((blocks, side) => {
    blocks.forEach((block, n) => {
      block.end = blocks[n + 1]?.start ?? view.lines[side].at(-1)[1];
      block.heading = block.kind === "heading" ? block : blocks[n - 1]?.heading;
      block.ranges = [0, 1].map((own) => own === side && [block.start, block.end]);
    });
  });
  view.moves = {};
  for (const mark of view.marks.filter((own) => own.move && own.ranges.every(Boolean))) {
    const move = (view.moves[mark.move] ??= { look: "moved", number: mark.move, marks: [] });
    move.marks.push(mark);
    move.ranges = mark.ranges.map((range, side) => [move.marks[0].ranges[side][0], range[1]]);
  }
  const meanings = view.verdict?.changes ?? [];
  [view.blockAt, view.markAt, view.meaningAt] = [view.blocks.flat(), view.marks, meanings].map(owners);
  view.items = [...view.marks, ...view.pairs, ...meanings, ...Object.values(view.moves)];
  view.items.forEach((item, n) => Object.assign(item, { nodes: [], hue: (215 + n * 137) % 360 }));
  view.stops = stopsOf(view, meanings);

  view.section = element("section", "", document.querySelector("main"));
  if (view.heading) element("h2", "", view.section, view.heading);
  addSummary(view, view.section);
  addColumns(view, view.section);
  views.push(view);
}

// The changes in reading order. One of meaning counts by itself only if it lies in unchanged words.
function stopsOf(view, meanings) {
  const marksIn = (item) => item.ranges.flatMap((range, side) => (range ? view.markAt[side].slice(...range) : []));
  const stopAt = (mark) => (mark?.look === "kept" ? view.moves[mark.move] : mark);
  for (const mark of view.marks) mark.stop = stopAt(mark);
  for (const change of meanings) {
    change.stop = marksIn(change).map(stopAt).find(Boolean) ?? change;
    if (change.stop === change) (marksIn(change).find(Boolean).within ??= []).push(change);
  }
  const inOrder = view.redline.map(([n, left]) => [view.marks[n], left]);
  const found = inOrder.flatMap(([mark, left]) => [view.moves[mark.move], ...(left ? [] : [mark.stop, ...(mark.within ?? [])])]);
  return [...new Set(found.filter(Boolean))];
}

function setCurrent(item) {
  const number = stops.indexOf(item?.stop ?? item);
  if (number >= 0) current = number;
  const total = stops.length.toLocaleString("en");
  const all = `${stops.length ? total : "No"} change${stops.length === 1 ? "" : "s"}`;
  byId("position").textContent = current < 0 ? all : `${current + 1} of ${total}`;
}

function goTo(item, side) {
  const nodes = shownNodes(item);
  const node = nodes.find((own) => own.shown.side === side) ?? nodes[0];
  setCurrent(item);
  if (!node) return;
  pin(item, item.look === "form" ? node : null);
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: node.offsetHeight > innerHeight / 2 ? "start" : "center" });
}

// Steps from the current change or, if the reader has scrolled away from it, from what is in view.
function step(by) {
  if (!stops.length) return;
  const boxes = (stop) => shownNodes(stop).map((node) => node.getBoundingClientRect());
  const top = Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
  let next = current + by;
  if (current < 0 || !boxes(stops[current]).some((box) => box.bottom > top && box.top < innerHeight)) {
    const below = stops.findIndex((stop) => boxes(stop)[0]?.bottom > top);
    next = (below < 0 ? stops.length : below) - (by < 0);
  }
  goTo(stops.at(next % stops.length));
}

// Makes the content agree with the controls.
function obey() {
  const [level, asRedline] = [chosen("level"), chosen("layout") === "redline"];
  for (const view of views) {
    if (view.level !== level) drawLevel(view, (view.level = level));
    if (asRedline) addRedline(view);
  }
  document.body.classList.toggle("as-redline", asRedline);
  document.body.classList.toggle("changes-only", byId("changes").checked);
  byId("levels").disabled = asRedline;
  pin(pinned);
}

// Does something that changes the layout, and keeps the text at the top of the window where it is.
function inPlace(change) {
  const rowsIn = (parent) => [...parent.querySelectorAll(".row:not(.names), .passage")].filter(
    (row) => !row.closest("[hidden]") && row.offsetHeight,
  );
  const top = Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
  const anchor = scrollY > 0 && rowsIn(document).find((row) => row.getBoundingClientRect().bottom > top);
  const before = anchor && anchor.getBoundingClientRect().top;
  change();
  if (anchor) {
    const rows = rowsIn(anchor.closest("section"));
    const now = rows.includes(anchor) ? anchor : (rows.findLast((row) => row.place <= anchor.place) ?? rows[0]);
    if (now) scrollBy(0, now.getBoundingClientRect().top - before);
  }
  remember();
}

// The state lives in the history, so that Back returns to it. A notebook's frame has none.
function remember() {
  const folds = [...document.querySelectorAll(".columns .fold > div")].map((body) => !body.hasAttribute("hidden"));
  const state = { checked: controls().map((input) => input.checked), folds };
  if (window === parent) history.replaceState(state, "");
}

function restore({ checked, folds }) {
  controls().forEach((input, n) => (input.checked = checked[n]));
  document.querySelectorAll(".columns .fold").forEach((fold, n) => setFold(fold, Boolean(folds[n])));
}

function addControls() {
  const header = document.querySelector("header");
  const used = new Set(views.flatMap((view) => view.stops.map((stop) => stop.look)));
  for (const look of Object.keys(WORDS)) {
    if (look !== "kept" && (look !== "form" || used.has(look))) element("span", look, byId("legend"), WORDS[look]);
  }
  if (views.some((view) => view.verdict?.changes.length)) element("span", "tag", byId("legend"), "meaning");
  byId("filter").hidden = !document.querySelector(".unchanged");
  byId("unfold").hidden = !document.querySelector(".fold");
  byId("unfold").onclick = () => inPlace(() => {
    byId("changes").checked = false;
    obey();
    for (const fold of document.querySelectorAll(".fold")) setFold(fold, true);
  });
  for (const [id, by] of [["previous", -1], ["next", 1]]) {
    byId(id).disabled = !stops.length;
    byId(id).onclick = () => step(by);
  }
  header.onchange = () => inPlace(obey);
  addEventListener("keydown", (event) => {
    const by = { n: 1, j: 1, p: -1, k: -1 }[event.key];
    if (by && !(event.ctrlKey || event.metaKey || event.altKey)) step(by);
  });
  const forPrint = () => views.forEach(addRedline);
  addEventListener("beforeprint", forPrint);
  matchMedia("print").addEventListener("change", forPrint);
  if (matchMedia("print").matches) forPrint();
}

addEventListener("DOMContentLoaded", () => {
  for (const data of document.querySelectorAll("script[type='application/json']")) {
    addView(JSON.parse(data.textContent));
  }
  stops = views.flatMap((view) => view.stops);
  if (history.state?.checked) restore(history.state);
  obey();
  setCurrent();
  addControls();
  followPointer();
});
