// Builds the page from the JSON that view_data.py writes, and runs its controls.
const views = [];

const byId = (id) => document.getElementById(id);
const controls = () => [...document.querySelectorAll("header input")];
const chosen = (name) => document.querySelector(`[name=${name}]:checked`).value;

function addView(view) {
  view.blocks.forEach((blocks, side) => {
    blocks.forEach((block, n) => {
      block.end = blocks[n + 1]?.start ?? view.lines[side].at(-1)[1];
      Object.assign(block, { side, above: blocks[n - 1], below: blocks[n + 1]?.row ? blocks[n + 1] : undefined });
      if (block.kind === "rule") block.table = block.above?.table;
      block.heading = block.kind === "heading" ? block : block.kind === "note" ? undefined : block.above?.heading;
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
  view.items.forEach((item, n) => Object.assign(item, { view, nodes: [], hue: (215 + n * 137) % 360 }));
  view.stops = stopsOf(view, meanings);

  view.section = element("section", view.translated ? "translated" : "", document.querySelector("main"));
  if (view.heading) element("h2", "", view.section, view.heading);
  addSummary(view, view.section);
  addColumns(view, view.section);
  views.push(view);
}

// The changes in the order of the new text. One of meaning counts by itself only if it lies in
// unchanged words.
function stopsOf(view, meanings) {
  const marksIn = (item) => item.ranges.flatMap((range, side) => (range ? view.markAt[side].slice(...range) : []));
  const stopAt = (mark) => (mark?.look === "kept" ? view.moves[mark.move] : mark);
  for (const mark of view.marks) mark.stop = stopAt(mark);
  for (const change of meanings) {
    change.stop = marksIn(change).map(stopAt).find(Boolean) ?? change;
    if (change.stop === change) ((marksIn(change).find(Boolean) ?? view.marks[0]).within ??= []).push(change);
  }
  const inOrder = view.redline.filter(([, left]) => !left).map(([n]) => view.marks[n]);
  const found = inOrder.flatMap((mark) => [view.moves[mark.move], mark.stop, ...(mark.within ?? [])]);
  return [...new Set(found.filter(Boolean))];
}

// Makes the content agree with the controls.
function obey() {
  const [level, asRedline] = [chosen("level"), chosen("layout") === "redline"];
  for (const view of views) {
    if (view.level !== level) drawLevel(view, (view.level = level));
    if (asRedline) addRedline(view);
    const layout = (asRedline && view.redlined) || view.columns;
    if (view.layout && view.layout !== layout) carryFolds(view.layout, layout);
    view.layout?.card.classList.remove("shown");
    (view.layout = layout).card.classList.add("shown");
  }
  document.body.classList.toggle("changes-only", byId("changes").checked);
  byId("levels").disabled = asRedline;
  byId("filter").hidden = !document.querySelector(".unchanged");
  byId("unfold").hidden = !document.querySelector(".fold");
  light(held ?? resting);
}

function unfoldAll() {
  byId("changes").checked = false;
  views.forEach(addRedline);
  for (const fold of document.querySelectorAll(".fold")) setFold(fold, true);
  obey();
}

// The state lives in the history, so that Back returns to it. A notebook's frame is never reloaded.
function remember() {
  const unfolded = views.map((view) => [view.columns, view.redlined].map((layout) => foldsOf(layout).map(isOpen)));
  const state = { ...history.state, checked: controls().map((input) => input.checked), unfolded };
  if (window === parent) history.replaceState(state, "");
}

function restore({ checked, unfolded }) {
  controls().forEach((input, n) => (input.checked = checked[n]));
  views.forEach((view, number) => {
    const [inColumns, inRedline] = unfolded[number] ?? [[], []]; // the file may have been written anew
    if (inRedline.includes(true)) addRedline(view);
    foldsOf(view.columns).forEach((fold, n) => setFold(fold, Boolean(inColumns[n])));
    foldsOf(view.redlined).forEach((fold, n) => setFold(fold, Boolean(inRedline[n])));
  });
}

function addLegend() {
  const used = new Set(views.flatMap((view) => view.stops.map((stop) => stop.look)));
  const rare = views.every((view) => view.translated) ? ["form", "reworded", "unsure"] : ["form"];
  for (const look of Object.keys(WORDS)) {
    if (look !== "kept" && (used.has(look) || !rare.includes(look))) element("span", look, byId("legend"), WORDS[look]);
  }
  if (views.some((view) => view.verdict?.changes.length)) element("span", "tag", byId("legend"), "meaning");
}

function addControls() {
  const header = document.querySelector("header");
  byId("layouts").hidden = views.every((view) => view.translated);
  byId("unfold").onclick = () => inPlace(unfoldAll);
  for (const [id, by] of [["previous", -1], ["next", 1]]) {
    byId(id).disabled = !stops.length;
    byId(id).onclick = () => step(by);
  }
  header.onchange = () => inPlace(obey);
  // After a click, the arrow keys and the space bar are for scrolling, and must not undo the choice.
  let byPointer = false;
  addEventListener("pointerdown", () => (byPointer = true));
  addEventListener("keydown", () => (byPointer = false));
  header.addEventListener("click", ({ target }) => byPointer && target.matches("input") && target.blur());
  addEventListener("keydown", (event) => {
    const by = { n: 1, j: 1, p: -1, k: -1 }[event.key];
    if (by && !(event.ctrlKey || event.metaKey || event.altKey)) step(by);
  });
  addEventListener("popstate", returnToLink);
  const forPrint = () => views.forEach(addRedline);
  addEventListener("beforeprint", forPrint);
  matchMedia("print").addEventListener("change", forPrint);
  if (matchMedia("print").matches) forPrint();
}

function fitToWindow() {
  views.forEach(stackWhatIsTooWide);
  document.documentElement.style.setProperty("--header", `${document.querySelector("header").offsetHeight}px`);
}

addEventListener("DOMContentLoaded", () => {
  for (const data of document.querySelectorAll("script[type='application/json']")) {
    addView(JSON.parse(data.textContent));
  }
  stops = views.flatMap((view) => view.stops);
  if (history.state?.unfolded) restore(history.state);
  obey();
  setCurrent();
  addLegend();
  addControls();
  followPointer();
  fitToWindow();
  addEventListener("resize", fitToWindow);
});
