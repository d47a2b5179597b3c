// What the two layouts share: rows that know their text, gathered into tables and notes, and folded.

const FEWEST_FOLDED = 3;

// `rowAt`: for each side, the row that shows each token.
function newLayout(card) {
  return { card, rows: [], rowAt: [[], []] };
}

function addRow(layout, className) {
  const row = Object.assign(element("div", className, layout.card), { blocks: [], edited: false });
  layout.rows.push(row);
  return row;
}

// Notes that a row shows these tokens. Its `place` is in the new text, if it shows any of that.
function claim(view, layout, row, side, [start, end]) {
  for (let token = start; token < end; token++) layout.rowAt[side][token] = row;
  const block = view.blockAt[side][start];
  if (!row.blocks.includes(block)) row.blocks.push(block);
  if (row.place?.side === side) row.place.end = Math.max(row.place.end, end);
  else if (side || !row.place) row.place = { side, start, end };
}

// Markup and spaces may have no row, so this takes the nearest above them.
function rowNear(layout, side, token) {
  while (token > 0 && !layout.rowAt[side][token]) token--;
  return layout.rowAt[side][token] ?? layout.rows[0];
}

function arrange(view, layout, noun) {
  const parts = partsOf(layout.rows);
  layout.rows = parts.flatMap((part) => part.rows);
  // A translation is read whole: none of it is known to the reader from the other side.
  const shown = view.translated ? new Set(layout.rows) : rowsToShow(layout.rows);
  for (const row of layout.rows) row.classList.add(row.edited ? "edited" : "unchanged");
  const entries = parts.map(({ key, rows }) => ({
    node: key === undefined ? rows[0] : key === "notes" ? notesOf(rows, shown, noun) : tableOf(view, rows, shown),
    shown: rows.some((row) => shown.has(row)),
    count: rows.length,
  }));
  appendFolded(layout.card, entries, noun);
}

// A row alone, the rows of a table, or the notes. What only the other side has does not part a table.
function partsOf(rows) {
  const parts = [];
  const open = new Map();
  for (const row of rows) {
    const blocks = row.blocks.filter((block) => block.side === row.place?.side);
    const key = blocks[0]?.kind === "note" ? "notes" : blocks.find((block) => block.table !== undefined)?.table;
    const sides = row.blocks.map((block) => block.side);
    let part = open.get(key);
    if (!part || sides.some((side) => part.endedOn.has(side))) parts.push((part = { key, rows: [], endedOn: new Set() }));
    part.rows.push(row);
    for (const other of open.values()) {
      if (other !== part) sides.forEach((side) => other.endedOn.add(side));
      if (other.endedOn.size === 2) open.delete(other.key);
    }
    if (key !== undefined) open.set(key, part);
  }
  return parts;
}

// The changes, their neighbours, and the heading above each.
function rowsToShow(rows) {
  const shown = new Set();
  let heading;
  rows.forEach((row, n) => {
    if (row.blocks.some((block) => block.kind === "heading")) heading = row;
    else if (rows[n - 1]?.edited || rows[n + 1]?.edited) shown.add(row);
    if (row.edited) shown.add(row);
    if (row.edited && row.blocks[0]?.kind !== "note") shown.add(heading);
  });
  return shown;
}

// It scrolls as one. Its header is never folded away from it, and is printed on each page.
function tableOf(view, rows, shown) {
  const table = gathered("div", "table", rows);
  table.least = rows.flatMap((row) => row.blocks).reduce((most, block) => Math.max(most, leastWidth(view, block)), 1);
  table.style.setProperty("--least", table.least);
  const firstOfBody = rows.findIndex((row) => !row.blocks.some((block) => block.header));
  const head = firstOfBody < 0 ? rows : rows.slice(0, firstOfBody);
  element("div", "head", table).append(...head);
  if (!table.classList.contains("unchanged")) for (const row of head) row.classList.remove("unchanged");
  fill(element("div", "body", table), rows.slice(head.length), rows.some((row) => shown.has(row)) && shown, "rows");
  return table;
}

function notesOf(rows, shown, noun) {
  const notes = gathered("aside", "notes", rows);
  notes.setAttribute("aria-label", "Notes");
  fill(notes, rows, rows.some((row) => shown.has(row)) && shown, noun);
  return notes;
}

function gathered(tag, className, rows) {
  return element(tag, rows.some((row) => row.edited) ? className : `${className} unchanged`, rows[0].parentNode);
}

// Without `shown`, the whole lies in a fold and needs none within.
function fill(parent, rows, shown, noun) {
  appendFolded(parent, rows.map((row) => ({ node: row, shown: !shown || shown.has(row), count: 1 })), noun);
}

function appendFolded(parent, entries, noun) {
  for (const run of runs([0, entries.length], entries.map((entry) => entry.shown))) {
    const stretch = entries.slice(...run);
    const count = stretch.reduce((sum, entry) => sum + entry.count, 0);
    const holder = stretch[0].shown || count < FEWEST_FOLDED ? parent : addFold(parent, `${count} unchanged ${noun}`);
    for (const { node } of stretch) holder.append(node);
  }
}

function addFold(parent, label) {
  const fold = element("div", "fold unchanged", parent);
  const button = element("button", "", fold, label);
  const body = element("div", "", fold);
  button.onclick = () => (setFold(fold, !isOpen(fold)), remember());
  body.addEventListener("beforematch", () => setFold(fold, true));
  setFold(fold, false);
  return body;
}

function foldsOf(layout) {
  return layout ? [...layout.card.querySelectorAll(".fold")] : [];
}

function isOpen(fold) {
  return fold.classList.contains("open");
}

function setFold(fold, open) {
  fold.classList.toggle("open", open);
  fold.firstChild.setAttribute("aria-expanded", open);
  if (open) fold.lastChild.removeAttribute("hidden");
  else fold.lastChild.setAttribute("hidden", "until-found"); // the browser's search still finds it
}

function unfold(node) {
  const fold = node?.closest(".fold");
  if (fold && !isOpen(fold)) setFold(fold, true);
}

// What the reader has unfolded stays so in the other layout.
function carryFolds(from, to) {
  for (const row of from.rows) {
    if (row.place && row.closest(".fold.open")) unfold(rowNear(to, row.place.side, row.place.start));
  }
}
