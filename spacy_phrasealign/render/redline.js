// One running text, with what is gone struck out where it stood. It is also what is printed.
// Two languages have none: struck-out words of one would stand in the sentences of the other.

function addRedline(view) {
  if (view.redlined || view.translated) return;
  const layout = (view.redlined = newLayout(element("div", "layout redline card", view.section)));
  let [sheet, row] = [null, null];
  let onlyOld = false; // whether the open block holds nothing of the new text yet
  let ended = false; // whether the last text written was the end of such a block
  view.badged = new Set();

  function open(block, continued) {
    sheet?.finish();
    row = inLanguage(addRow(layout, "passage"), view, block.side);
    sheet = newSheet(view, row, block, continued);
    [onlyOld, ended] = [true, false];
  }

  // Opens the block of this token, unless the text goes on in the open one.
  function enter(side, token) {
    const block = view.blockAt[side][token];
    const joins = side && onlyOld && sheet.block.kind === block.kind;
    const goesOn = sheet && !ended && sheet.block.kind !== "row" && (token !== block.start || joins);
    if (!goesOn) open(block, token !== block.start);
  }

  for (const { mark, side, run, block, displaced, home } of rowByRow(view, blockByBlock(view, strokesOf(view)))) {
    if (home) {
      if (sheet?.block !== home) open(home, false);
    } else if (displaced && mark.ranges[1]) enter(1, mark.ranges[1][0]);
    else if (!displaced || !sheet) enter(side, run[0]);
    if (!displaced || !layout.rowAt[side][run[0]]) claim(view, layout, row, side, run);
    if (!side && /\s$/.test(view.tokens[0][run[0] - 1] ?? " ")) sheet.space ||= " ";
    const quiet = mark.look === "kept" && !mark.move && !view.meaningAt[side].slice(...run).some(Boolean);
    sheet.write(side, run, quiet ? undefined : mark, displaced);
    row.edited ||= !quiet;
    if (!side && (displaced || !mark.move)) sheet.space ||= " ";
    onlyOld &&= !side;
    ended = onlyOld && !displaced && endsBlock(view, side, block, run[1]);
  }
  sheet?.finish();
  for (const node of layout.card.querySelectorAll(".unit")) node.classList.toggle("old", !node.shown.side);
  arrange(view, layout, "paragraphs");
}

// What is written, a mark's share of one block at a time.
// displaced: old words that go into the open block, whatever blocks they stood in.
// alone: words that have no counterpart at this place.
function strokesOf(view) {
  const strokes = (mark, side, how) => [...runs(mark.ranges[side], view.blockAt[side])]
    .map((run) => ({ mark, side, run, block: view.blockAt[side][run[0]], ...how }))
    .filter(({ block }) => !isMarkup(view, side, block));
  return view.redline.flatMap(([number, left]) => {
    const mark = view.marks[number];
    if (left) return view.moves[mark.move].marks.flatMap((own) => strokes(own, 0, { alone: true }));
    if (mark.look === "dropped") return strokes(mark, 0, mark.move ? { displaced: true } : { alone: true });
    if (mark.look === "added") return strokes(mark, 1, { alone: true });
    return [...(mark.look === "kept" ? [] : strokes(mark, 0, { displaced: true })), ...strokes(mark, 1)];
  });
}

// Where old text goes and new text comes, both finish the open block before either starts the next.
// Otherwise words added at the end of a paragraph would follow those dropped from the start of the next.
function blockByBlock(view, strokes) {
  return [...runs([0, strokes.length], strokes.map((stroke) => stroke.alone))].flatMap((range) => {
    const stretch = strokes.slice(...range);
    if (!stretch[0].alone) return stretch;
    const [FINISHES, WHOLE, STARTS] = [0, 1, 2];
    const turns = new Map();
    for (const { side, block, run } of stretch) {
      const isOpen = turns.has(block) ? turns.get(block) === FINISHES : run[0] !== block.start;
      turns.set(block, isOpen ? FINISHES : endsBlock(view, side, block, run[1]) ? WHOLE : STARTS);
    }
    // Within a side the order stays, also where a move took only a part of a block.
    const reached = [FINISHES, FINISHES];
    for (const stroke of stretch) stroke.turn = reached[stroke.side] = Math.max(reached[stroke.side], turns.get(stroke.block));
    return stretch.sort((a, b) => a.turn - b.turn);
  });
}

// Gives the strokes of a table's row that row as their `home`, and brings them together. The marks
// alone would not: one row's last border may be paired with another's.
function rowByRow(view, strokes) {
  const newRows = new Map(view.blocks[1].filter((block) => "old" in block).map((block) => [block.old, block]));
  const homeOf = ({ mark, side, block, displaced }, previous) => {
    const counterpart = !side && newRows.get(block.start);
    if (counterpart && !(displaced && mark.move)) return counterpart;
    if (!displaced) return block;
    return mark.ranges[1] ? view.blockAt[1][mark.ranges[1][0]] : previous?.home;
  };
  const together = new Map();
  const order = [];
  strokes.forEach((stroke, n) => {
    const home = homeOf(stroke, strokes[n - 1]);
    if (home?.kind !== "row") return void order.push([stroke]);
    stroke.home = home;
    if (!together.has(home)) together.set(home, []);
    const own = together.get(home);
    const isFirst = !own.some((other) => other.side === home.side);
    // What moved within the row is struck out there once.
    const twin = own.findIndex((other) => other.side === stroke.side && other.run[0] === stroke.run[0]);
    if (twin < 0) own.push(stroke);
    else if (!stroke.displaced) own[twin] = stroke;
    if (isFirst && stroke.side === home.side) order.push(own);
  });
  return order.flat();
}

function endsBlock(view, side, block, token) {
  return !view.markAt[side].slice(token, block.end).some(Boolean);
}
