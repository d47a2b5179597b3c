// One running text, with what is gone struck out where it stood. It is also what is printed.

function addRedline(view) {
  if (view.section.querySelector(".redline")) return;
  const card = element("div", "layout redline card", view.section);
  const rows = [];
  let [sheet, reached] = [null, 0];
  let onlyOld = false; // whether the open block holds nothing of the new text yet
  let ended = false; // whether the last text written was the end of such a block
  view.badged = new Set();

  function open(block, continued) {
    const row = element("div", "passage unchanged", card);
    row.place = reached;
    rows.push(row);
    sheet = new Sheet(view, row, block, continued);
    onlyOld = true;
  }

  function write(mark, side, inPlace) {
    for (const run of runs(mark.ranges[side], view.blockAt[side])) {
      const block = view.blockAt[side][run[0]];
      if (isMarkup(view, side, block)) continue;
      if (side) reached = run[0];
      const starts = run[0] === block.start && !inPlace;
      const joins = side && onlyOld && !ended && sheet?.block.kind === block.kind && !sheet.begun;
      if (!sheet || ended || (starts && !joins)) open(block, !starts);
      else if (!side && /\s$/.test(view.tokens[0][run[0] - 1] ?? " ")) sheet.space ||= " ";
      const quiet = mark.look === "kept" && !mark.move && !view.meaningAt[side].slice(...run).some(Boolean);
      sheet.write(side, run, quiet ? undefined : mark, !side && !onlyOld);
      if (!quiet) rows.at(-1).classList.remove("unchanged");
      if (!side) sheet.space ||= " ";
      onlyOld &&= !side;
      ended = onlyOld && !view.markAt[0].slice(run[1], block.end).some(Boolean);
    }
  }

  for (const [number, left] of view.redline) {
    const mark = view.marks[number];
    if (left) {
      for (const own of view.moves[mark.move].marks) write(own, 0);
      continue;
    }
    if (mark.look !== "kept" && mark.ranges[0]) write(mark, 0, Boolean(mark.move));
    if (mark.ranges[1]) write(mark, 1);
  }
  for (const node of card.querySelectorAll(".unit")) node.classList.toggle("old", !node.shown.side);
  foldUnchanged(rows, "paragraphs");
}
