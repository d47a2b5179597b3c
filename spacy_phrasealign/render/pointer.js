// Lighting a phrase and its partner. Hovering lights them for a moment, a click until Escape.
// The change that a step or a link led to is lit whenever nothing else is.
let [lit, held, resting, tipFor] = [[], null, null, null];

const TIP_GAP = 8;

function shownNodes(item) {
  return item.nodes.filter((node) => node.isConnected && node.closest(".layout.shown"));
}

function light(item, node) {
  for (const old of lit) old.classList.remove("lit");
  lit = item ? shownNodes(item) : [];
  for (const now of lit) now.classList.add("lit");
  tipFor = node;
  if (node) describe(node.shown, document.getElementById("tip"));
  placeTip();
}

function hold(node) {
  [held, resting] = [node?.shown.item, null];
  light(held, node);
}

// A change of form may be invisible without its tip.
function restOn(item, node) {
  [held, resting] = [null, item];
  light(item, item.look === "form" ? node : null);
}

function lookOf(view, item) {
  if (view.translated && ["kept", "reworded"].includes(item.look)) return view.verdict ? "translated" : "translated, not checked";
  return item.move && item.look === "kept" ? "" : (WORDS[item.look] ?? item.look);
}

function describe({ view, item, side }, tip) {
  const tokens = item.ranges[side] ? view.meaningAt[side].slice(...item.ranges[side]) : [];
  const kinds = new Set(tokens.filter(Boolean).map((change) => change.kind));
  const facts = [
    lookOf(view, item),
    item.move && WORDS.moved,
    kinds.size && `meaning: ${[...kinds].join(", ")}`,
    item.labels?.some(Boolean) && item.labels.map((own) => own || "word").join(" \u2192 "),
    typeof item.score === "number" && `score ${item.score.toFixed(2)}`,
  ];
  tip.replaceChildren();
  element("b", "", tip, facts.filter(Boolean).join(" \u00b7 "));
  if (!item.ranges.every(Boolean) || (item.look === "kept" && !view.translated)) return;
  // An arrow between two texts that run from the right would point from new to old.
  const apart = view.translated || view.languages.some((own) => own.direction === "rtl");
  for (const own of [0, 1]) {
    if (own && !apart) tip.append(" \u2192 ");
    inLanguage(element(apart ? "div" : "span", "", tip, shortened(tipText(view, item, own), 140)), view, own);
  }
}

// A change of form may lie in the spaces, so those are made visible.
function tipText(view, item, side) {
  const text = wordsOf(view, side, item.ranges[side]) || signOf(view, side, item.ranges[side]).text;
  if (item.look !== "form") return text;
  const hex = (c) => `[U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`;
  return text.replace(/ *\n\s*| /g, "\u00b7").replace(/[\s\p{Cf}\p{Variation_Selector}]/gu, hex);
}

// Within the window, and as near to the phrase as it can be without covering it or its partner.
function placeTip() {
  const tip = document.getElementById("tip");
  const box = tipFor?.isConnected && tipFor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  tip.hidden = !box || box.bottom <= 0 || box.top > clientHeight;
  if (tip.hidden) return;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  const left = Math.max(TIP_GAP, Math.min(box.left, clientWidth - width - TIP_GAP));
  const keptClear = [...lit.filter((node) => !node.matches("path")), document.querySelector("nav")];
  const others = keptClear.map((node) => node.getBoundingClientRect()).filter((own) => own.left < left + width && own.right > left);
  const around = (own) => [own.bottom + TIP_GAP, own.top - TIP_GAP - height];
  const further = others.flatMap(around).sort((a, b) => Math.abs(a - box.top) - Math.abs(b - box.top));
  const tops = [...around(box), ...further].filter((top) => top >= TIP_GAP && top + height <= clientHeight - TIP_GAP);
  const top = tops.find((own) => others.every((other) => other.bottom <= own || other.top >= own + height));
  Object.assign(tip.style, { left: `${left}px`, top: `${top ?? tops[0] ?? TIP_GAP}px` });
}

function followPointer() {
  const unitOf = (event) => event.target.closest?.(".unit, g.paired");
  const hover = (node) => held || light(node?.shown.item ?? resting, node);
  // Not "mouseover": a step scrolls other text under a pointer that lies still.
  let pointer;
  addEventListener("mousemove", (event) => {
    const [before, node] = [pointer, unitOf(event)];
    pointer = `${event.clientX},${event.clientY}`;
    if (pointer !== before && node !== tipFor) hover(node);
  });
  addEventListener("focusin", (event) => hover(unitOf(event)));
  addEventListener("keyup", (event) => event.key === "Tab" && ((held = resting = null), hover(unitOf(event))));
  addEventListener("click", (event) => {
    if (event.target.closest("a, button, label, summary")) return;
    hold(unitOf(event));
    if (held) setCurrent(held);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") hold(null);
    if (event.key === "Enter" && event.target.shown) (hold(event.target), setCurrent(held));
  });
  for (const name of ["scroll", "resize"]) addEventListener(name, placeTip, { capture: true, passive: true });
}
