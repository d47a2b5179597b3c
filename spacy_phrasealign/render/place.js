// Where the reader is: going to a change, coming back, and staying put while the layout changes.
let [stops, current] = [[], -1];
const followedLinks = [];

// The header covers the top of the window, unless it has scrolled away.
function topOfText() {
  return Math.max(0, document.querySelector("header").getBoundingClientRect().bottom);
}

function isVisible(node) {
  return node.getClientRects().length > 0 && !node.closest("[hidden]");
}

function isInWindow(node) {
  const box = node.getBoundingClientRect();
  return box.bottom > topOfText() && box.top < innerHeight && isVisible(node);
}

function nodeOf(item, side = namedSide(item)) {
  const nodes = shownNodes(item);
  return nodes.find((node) => node.shown.side === side) ?? nodes[0];
}

function setCurrent(item) {
  const number = stops.indexOf(item?.stop ?? item);
  if (number >= 0) current = number;
  const total = stops.length.toLocaleString("en");
  const all = `${stops.length ? total : "No"} change${stops.length === 1 ? "" : "s"}`;
  byId("position").textContent = current < 0 ? all : `${current + 1} of ${total}`;
}

// Follows a link to a change. The browser's Back returns to the link.
function goTo(item, side) {
  try {
    history.replaceState({ ...history.state, link: followedLinks.push(document.activeElement) - 1 }, "");
    history.pushState({ ...history.state, link: null }, "");
  } catch {
    // Some frames have no history. The link works all the same.
  }
  showChange(item, side);
}

function returnToLink({ state }) {
  followedLinks[state?.link]?.focus({ preventScroll: true });
  remember(); // the controls stay as they are now
}

function showChange(item, side = namedSide(item)) {
  const node = nodeOf(item, side);
  const target = node ?? rowNear(item.view.layout, side, item.ranges[side][0]);
  setCurrent(item);
  unfold(target);
  // A step button keeps the focus, so that Enter presses it again.
  if (!document.activeElement.closest("nav")) node?.focus({ preventScroll: true });
  if (target) scrollToMiddle(target);
  restOn(item, node);
}

// Not scrollIntoView, which would also scroll the notebook around a frame.
function scrollToMiddle(node) {
  const box = node.getBoundingClientRect();
  const table = node.closest(".table");
  const frame = table?.getBoundingClientRect();
  if (frame && (box.left < frame.left || box.right > frame.right)) {
    table.scrollLeft += box.left - frame.left - Math.max(0, (frame.width - box.width) / 2);
  }
  const header = document.querySelector("header");
  const top = getComputedStyle(header).position === "sticky" ? header.offsetHeight : 0;
  scrollBy(0, box.top - top - Math.max(16, (innerHeight - top - box.height) / 2));
}

// Steps from the current change or, if the reader has scrolled away from it, from what is in view.
function step(by) {
  if (!stops.length) return;
  let next = current + by;
  if (current < 0 || !(shownNodes(stops[current]).some(isInWindow) || !nodeOf(stops[current]))) {
    next = firstStopBelow(topOfText()) - (by < 0);
  }
  showChange(stops.at(next % stops.length));
}

function firstStopBelow(line) {
  const rows = stops.map((stop) => {
    const node = nodeOf(stop);
    const isBelow = node?.getBoundingClientRect().bottom > line;
    return isBelow ? node.closest(".row, .passage").getBoundingClientRect().top : Infinity;
  });
  const highest = rows.reduce((a, b) => Math.min(a, b));
  return highest === Infinity ? stops.length : rows.indexOf(highest);
}

// Does something that changes the layout, and keeps what is being read where it is in the window.
function inPlace(change) {
  const shift = anchorAtChange() ?? anchorAtText();
  change();
  scrollBy(0, shift?.() || 0);
  remember();
}

// An anchor is a function that later tells how far it has moved.
function anchorAtChange() {
  const stop = stops[current];
  const node = stop && [nodeOf(stop, 1), nodeOf(stop, 0)].find((own) => own && isInWindow(own));
  if (!node) return null;
  const before = node.getBoundingClientRect().top;
  return () => nodeOf(stop, node.shown.side)?.getBoundingClientRect().top - before;
}

function anchorAtText() {
  const line = topOfText();
  const view = scrollY > 0 && views.find((own) => own.layout.card.getBoundingClientRect().bottom > line);
  if (!view) return null;
  const inWindow = view.layout.rows.filter((row) => row.place && isInWindow(row));
  const boxes = inWindow.map((row) => row.getBoundingClientRect());
  if (!inWindow.length) return null;
  // A paragraph of the redline is many rows of the columns, so the place within a row counts.
  const { side, start, end } = inWindow[0].place;
  const before = Math.max(line, boxes[0].top);
  const token = start + ((end - start) * (before - boxes[0].top)) / boxes[0].height;
  return () => {
    const staying = inWindow.findIndex(isVisible);
    if (staying >= 0) return inWindow[staying].getBoundingClientRect().top - boxes[staying].top;
    return heightOfToken(view.layout, side, token) - before;
  };
}

// Where in the window a token stands, or else the nearest row that "Changes only" has left.
function heightOfToken(layout, side, token) {
  const row = rowNear(layout, side, Math.floor(token));
  if (!byId("changes").checked) unfold(row);
  if (!isVisible(row)) {
    const nearest = layout.rows.slice(layout.rows.indexOf(row)).find(isVisible) ?? layout.rows.findLast(isVisible);
    return nearest?.getBoundingClientRect().top;
  }
  const { top, height } = row.getBoundingClientRect();
  const { start, end } = row.place;
  return row.place.side === side ? top + height * Math.min(1, (token - start) / (end - start)) : top;
}
