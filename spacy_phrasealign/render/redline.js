// One running text, with what is gone struck out where it stood. It is also what is printed.

function addRedline(view) {
  if (view.section.querySelector(".redline")) return;
  const card = element("div", "layout redline card", view.section);
  const rows = [];
  let [sheet, reached] = [null, 0];
  let onlyOld = false; // whether the open block holds nothing of the new text yet
  let ended = false; // whether the last text written was the end of such a block
  view.badged = new Set();

  // Opens the block of this token, unless the text goes on in the open one.
  function enter(side, token) {
    const block = view.blockAt[side][token];
    const joins = side && onlyOld && sheet.block.kind === block.kind && !sheet.begun;
    if (sheet && !ended && (token !== block.start || joins)) return;
    const row = element("div", "passage unchanged", card);
    inLanguage(row, view, side);
    row.place = reached = side ? token : reached;
    rows.push(row);
    sheet = new Sheet(view, row, block, token !== block.start);
    [onlyOld, ended] = [true, false];
  }

  // `inPlace`: within the open block, whatever blocks it stood in.
  function write(mark, side, inPlace) {
    for (const run of runs(mark.ranges[side], view.blockAt[side])) {
      const block = view.blockAt[side][run[0]];
      if (isMarkup(view, side, block)) continue;
      if (!inPlace || !sheet) enter(side, run[0]);
      if (!side && /\s$/.test(view.tokens[0][run[0] - 1] ?? " ")) sheet.space ||= " ";
      const quiet = mark.look === "kept" && !mark.move && !view.meaningAt[side].slice(...run).some(Boolean);
      sheet.write(side, run, quiet ? undefined : mark, !side && (inPlace || !onlyOld));
      if (!quiet) rows.at(-1).classList.remove("unchanged");
      if (!side) sheet.space ||= " ";
      onlyOld &&= !side;
      ended = onlyOld && !inPlace && !view.markAt[0].slice(run[1], block.end).some(Boolean);
    }
  }

  for (const [number, left] of view.redline) {
    const mark = view.marks[number];
    if (left) view.moves[mark.move].marks.forEach((own) => write(own, 0));
    else if (mark.look === "dropped") write(mark, 0, Boolean(mark.move));
    else {
      if (mark.look !== "kept" && mark.ranges[0]) {
        enter(1, mark.ranges[1][0]);
        write(mark, 0, true);
      }
      write(mark, 1);
    }
  }
  for (const node of card.querySelectorAll(".unit")) node.classList.toggle("old", !node.shown.side);
  foldUnchanged(rows, "paragraphs");
}
