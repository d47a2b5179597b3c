// The two texts side by side, a row for each group of sentences that correspond.

function addColumns(view, section) {
  const card = element("div", "layout columns card", section);
  card.classList.toggle("numbered", view.lines.some((own) => own.length > 1));
  const names = element("div", "row names", card);
  for (const name of view.names) element("div", "side", names, name);
  view.markedRows = [];
  const layout = (view.columns = newLayout(card));
  for (const [number, sides] of view.rows) {
    const group = view.groups[number];
    const isShown = (side, n) => !isMarkup(view, side, view.blockAt[side][view.lines[side][n][0]]);
    const lines = [0, 1].map((side) => (sides.includes(side) ? group.lines[side].filter((n) => isShown(side, n)) : []));
    if (!lines.flat().length) continue;
    const row = addRow(layout, "row");
    row.edited = group.changed;
    lines.forEach((own, side) => own.forEach((n) => claim(view, layout, row, side, view.lines[side][n])));
    const cells = [0, 1].map(() => element("div", "side", row));
    cells.forEach((cell, side) => inLanguage(cell, view, side));
    const drawn = { cells, lines, group };
    if (group.parsed || group.changed) view.markedRows.push(drawn);
    else drawRow(view, drawn, [[], []]);
    if (group.parsed && row.blocks.some((block) => block.kind !== "rule")) addTreesButton(view, row, group);
  }
  arrange(view, layout, "sentences");
}

function addTreesButton(view, row, group) {
  const button = element("button", "", row, "Trees");
  button.setAttribute("aria-expanded", false);
  button.onclick = () => {
    const open = row.querySelector(".trees");
    button.setAttribute("aria-expanded", !open);
    const ranges = group.lines.map((own, side) => own.map((n) => view.lines[side][n]));
    if (open) open.remove();
    else drawTrees(view, ranges, element("div", "trees", row));
  };
}

function drawRow(view, { cells, lines, group }, units) {
  cells.forEach((cell, side) => {
    cell.replaceChildren();
    for (const n of lines[side]) {
      const line = view.lines[side][n];
      const block = view.blockAt[side][line[0]];
      const sheet = newSheet(view, cell, block, block.start !== line[0]);
      sheet.node.dataset.number = n + 1;
      for (const run of runs(line, units[side])) sheet.write(side, run, units[side][run[0]]);
      if (line[1] < block.end && sheet.space) sheet.at.append(" ");
      sheet.finish();
    }
    if (group.moved && !lines[side].length) {
      const marks = view.markAt[side].slice(...view.lines[side][group.lines[side][0]]);
      const move = view.moves[marks.find((mark) => mark?.move)?.move];
      const words = `${side ? "Moved to" : "Moved from"} sentence ${group.lines[side][0] + 1}`;
      if (move) moveLink(cell, move, 1 - side, "stub", words);
    }
  });
}

function drawLevel(view, level) {
  const phrases = (view.levels[level - 1] ?? []).map((n) => view.pairs[n]);
  const hues = [215, 32, 285, 170, 340, 52, 250, 100];
  phrases.sort((a, b) => a.ranges[0][0] - b.ranges[0][0]).forEach((pair, n) => (pair.hue = hues[n % hues.length]));
  const units = owners([...view.marks, ...phrases.filter((pair) => pair.look !== "kept")]);
  view.badged = new Set();
  for (const row of view.markedRows) drawRow(view, row, units);
  for (const item of view.items) item.nodes = item.nodes.filter((node) => node.isConnected);
}

// Old goes above new in a narrow window, and in a table that is too wide to stand there twice.
function stackWhatIsTooWide(view) {
  const { card } = view.columns;
  const narrow = matchMedia("(max-width: 700px)").matches;
  const [smallestType, gutters] = [12, 192]; // in px, as in view.css
  const width = card.parentNode.clientWidth;
  card.classList.toggle("stacked", narrow);
  for (const table of card.querySelectorAll(".table")) {
    table.classList.toggle("stacked", narrow || 2 * table.least * smallestType + gutters > width);
  }
}
