// Tells the words of a text from the markup that gives it its shape. The page shows no markup.

const MARKUP = { heading: /^\s*#+\s*/, bullet: /^\s*[-*+\u2022]\s*/, fence: /^\s*[`~]+/ };
const CELL_BORDER = /(?<!\\)\|/;
const MOST_MARKUP_TOKENS = 12;

// What a run within one block shows. In a table's row there is a piece for each cell that it touches.
function piecesOf(view, side, [start, end]) {
  const block = view.blockAt[side][start];
  if (block.kind === "rule") return [];
  if (block.kind === "row") return cellPieces(view, side, [start, end]);
  const text = textOf(view, side, [start, end]);
  if (!MARKUP[block.kind] || start - block.start > MOST_MARKUP_TOKENS) return [{ text }];
  const before = textOf(view, side, [block.start, start]);
  const markup = (before + text).match(MARKUP[block.kind])?.[0] ?? "";
  return [{ text: text.slice(Math.max(0, markup.length - before.length)) }];
}

function cellPieces(view, side, [start, end]) {
  const block = view.blockAt[side][start];
  const [before, upToEnd] = [start, end].map((token) => textOf(view, side, [block.start, token]).split(CELL_BORDER));
  return upToEnd.slice(before.length - 1).map((whole, n) => {
    const column = before.length + n - 2; // the row's first border opens column 0
    const text = n ? whole : whole.slice(before.at(-1).length);
    const isMerge = Boolean(text.trim()) && Object.values(view.merged).includes(block.cells[column]);
    return { column, isMerge, text: isMerge ? "" : text.replaceAll("\\|", "|") };
  });
}

// The words of any range, on one line and without markup.
function wordsOf(view, side, range) {
  const pieces = [...runs(range, view.blockAt[side])].flatMap((run) => piecesOf(view, side, run));
  return pieces.map((piece) => piece.text).join(" ").trim();
}

// Whether markup is all that this mark, or change of meaning, has on this side.
function isBareChange(view, side, item) {
  if (!item || (item.look === "kept" && !item.move)) return false;
  const whole = item.look === "kept" ? view.moves[item.move] : item;
  return ((whole.bare ??= [])[side] ??= !wordsOf(view, side, whole.ranges[side]));
}

// A rule or a fence is left out, unless a change would then have no place.
function isMarkup(view, side, block) {
  if (!["rule", "fence"].includes(block.kind)) return false;
  const marks = view.markAt[side].slice(block.start, block.end);
  const namesLanguage = Boolean(wordsOf(view, side, [block.start, block.end]));
  return !marks.some((mark) => isBareChange(view, side, mark) || (namesLanguage && mark && mark.look !== "kept"));
}

// The piece that stands for markup that changed. It says what the markup did.
function signOf(view, side, run) {
  const block = view.blockAt[side][run[0]];
  if (block.kind === "row") {
    const pieces = cellPieces(view, side, run);
    const merge = pieces.find((piece) => piece.isMerge);
    if (merge) return { ...merge, text: block.cells[merge.column] === view.merged.up ? "merged up" : "merged left" };
    const empty = pieces.find((piece) => block.cells[piece.column] === "");
    return empty ? { ...empty, text: "empty", isEmpty: true } : { ...pieces[0], text: "cell border" };
  }
  const columns = block.above?.cells?.length;
  const names = {
    heading: `heading ${block.level}`,
    fence: "code",
    rule: columns ? `${columns} column${columns === 1 ? "" : "s"}` : "line",
  };
  return { text: names[block.kind] ?? textOf(view, side, run) };
}
