// Lighting a phrase and its partner. Hovering lights them for a moment, a click until Escape.
let [lit, pinned, tipFor] = [[], null, null];

function shownNodes(item) {
  const layout = document.body.classList.contains("as-redline") ? ".redline" : ".columns";
  return item.nodes.filter((node) => node.isConnected && node.closest(layout));
}

function light(item, node) {
  for (const old of lit) old.classList.remove("lit");
  lit = item ? shownNodes(item) : [];
  for (const now of lit) now.classList.add("lit");
  tipFor = node;
  if (node) describe(node.shown, document.getElementById("tip"));
  placeTip();
}

function pin(item, node) {
  pinned = item;
  light(item, node);
}

function describe({ view, item, side }, tip) {
  const tokens = view.meaningAt[side].slice(...item.ranges[side]);
  const kinds = new Set(tokens.filter(Boolean).map((change) => change.kind));
  const facts = [
    item.move && item.look === "kept" ? "" : (WORDS[item.look] ?? item.look),
    item.move && WORDS.moved,
    kinds.size && `meaning: ${[...kinds].join(", ")}`,
    item.labels?.some(Boolean) && item.labels.map((own) => own || "word").join(" \u2192 "),
    typeof item.score === "number" && `score ${item.score.toFixed(2)}`,
  ];
  tip.replaceChildren();
  element("b", "", tip, facts.filter(Boolean).join(" \u00b7 "));
  if (item.ranges.every(Boolean) && item.look !== "kept") {
    tip.append([0, 1].map((own) => shortened(shownText(view, item, own), 140)).join(" \u2192 "));
  }
}

// Under the phrase, or else above it, and always within the window.
function placeTip() {
  const tip = document.getElementById("tip");
  const box = tipFor?.isConnected && tipFor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  tip.hidden = !box || box.bottom <= 0 || box.top > clientHeight;
  if (tip.hidden) return;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  const below = box.bottom + 8 + height < clientHeight - 8;
  tip.style.left = `${Math.max(8, Math.min(box.left, clientWidth - width - 8))}px`;
  tip.style.top = `${Math.max(8, below ? box.bottom + 8 : box.top - 8 - height)}px`;
}

function followPointer() {
  const unitOf = (event) => event.target.closest?.(".unit, g.paired");
  const hover = (event) => pinned || light(unitOf(event)?.shown.item, unitOf(event));
  addEventListener("mouseover", hover);
  addEventListener("focusin", hover);
  addEventListener("keyup", (event) => event.key === "Tab" && ((pinned = null), hover(event)));
  addEventListener("click", (event) => {
    if (event.target.closest("a, button, label, summary")) return;
    const node = unitOf(event);
    pin(node?.shown.item, node);
    if (node) setCurrent(node.shown.item);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") pin(null);
    if (event.key === "Enter" && event.target.shown) pin(event.target.shown.item, event.target);
  });
  for (const name of ["scroll", "resize"]) addEventListener(name, placeTip, { capture: true, passive: true });
}
