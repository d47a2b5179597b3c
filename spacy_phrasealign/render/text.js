// Writes marked text in its shape: headings, items and paragraphs. It only makes text nodes.
"use strict";

// The legend, the tooltip and the lists all use these words.
const WORDS = {
  changed: "changed", unsure: "unsure", reworded: "reworded", added: "added", dropped: "dropped",
  moved: "moved", form: "case or form", kept: "unchanged",
};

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

function newSheet(view, parent, block, continued) {
  return new (block.kind === "row" ? RowSheet : Sheet)(view, parent, block, continued);
}

// One block, or one sentence of it, that is being written.
class Sheet {
  constructor(view, parent, block, continued) {
    Object.assign(this, { view, block, space: "" });
    const tag = { heading: `h${Math.min(block.level + 2, 6)}`, row: "table", bullet: "ul", item: "ol" };
    this.node = this.at = element(tag[block.kind] ?? "p", `block ${block.kind === "row" ? "cells" : block.kind}`, parent);
    this.node.classList.toggle("continued", continued);
    this.node.classList.toggle("spaced", !continued && !block.tight);
    this.node.style.setProperty("--level", Math.min(block.level, 24));
    if (["bullet", "item"].includes(block.kind)) this.at = element("li", "", this.node);
  }

  // `unit` is what lights up as one. `displaced`: old words that are shown beside the new ones.
  write(side, range, unit, displaced) {
    const { view } = this;
    for (const run of runs(range, view.markAt[side], view.meaningAt[side])) {
      const [mark, meaning] = [view.markAt[side][run[0]], view.meaningAt[side][run[0]]];
      const bare = isBareChange(view, side, mark) || isBareChange(view, side, meaning);
      const own = { side, mark, meaning, unit, bare, displaced, block: view.blockAt[side][run[0]] };
      (bare ? [signOf(view, side, run)] : piecesOf(view, side, run)).forEach((piece, n) => {
        if (n) this.space ||= " ";
        this.moveTo(piece, own);
        this.put(piece.text, own);
      });
      if (bare) this.space ||= " ";
    }
  }

  // Only a table's row has places to choose from, and cells to merge at the end.
  moveTo() {}
  finish() {}

  put(text, { side, mark, meaning, unit, bare, displaced }) {
    const words = text.trim();
    if (!words) return void (this.space += text);
    const goesOn = unit && unit === this.unit && side === this.side;
    if (goesOn || this.at.firstChild) (goesOn ? this.box : this.at).append(this.space + text.slice(0, text.indexOf(words)));
    Object.assign(this, { unit, side, space: text.slice(text.trimEnd().length) });
    if (!unit) return this.at.append(words);
    if (!goesOn) this.box = newUnit(this.view, this.at, unit, side);
    const move = this.view.moves[mark?.move];
    const endOfMove = displaced ? undefined : move;
    if (endOfMove && !this.view.badged.has(`${move.number},${side}`)) {
      this.view.badged.add(`${move.number},${side}`);
      moveLink(this.box, move, side, "badge");
    }
    const part = element("span", mark?.look, this.box, words);
    part.classList.toggle("moved", Boolean(move));
    part.classList.toggle("meaning", Boolean(meaning));
    part.classList.toggle("sign", bare);
    for (const item of [mark, meaning, endOfMove]) register(item, this.box);
    if (meaning && side === namedSide(meaning)) {
      if (meaning.tag && inSameLayout(meaning.tag, part)) meaning.tag.remove(); // it follows the last part
      (meaning.tag = element("b", "", this.box)).dataset.kind = meaning.kind;
    }
  }
}

// A change is named by its place in the new text, if it has one.
function namedSide(item) {
  return item.ranges[1] ? 1 : 0;
}

function newUnit(view, parent, item, side) {
  const box = element("span", item.labels && item.look !== "kept" ? "unit phrase" : "unit", parent);
  attach(box, view, item, side);
  const isStop = (item.look !== "kept" || item.move) && side === namedSide(item);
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
