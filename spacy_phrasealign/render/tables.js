// Writes a table's row. Its cells lie on the grid that tables.py gives to both versions of the table.

class RowSheet extends Sheet {
  constructor(view, parent, block, continued) {
    super(view, parent, block, continued);
    this.grid = view.tables[block.table];
    const row = this.node.insertRow();
    row.style.gridTemplateColumns = this.grid.widths.map(([least, most]) => `minmax(${least}em, ${most}fr)`).join(" ");
    this.cells = this.grid.widths.map(() => element(block.header ? "th" : "td", "", row));
    this.at = this.cells[0];
    this.isRedline = Boolean(parent.closest(".redline"));
  }

  // Words from outside this table stay in the cell that was written last.
  moveTo({ column, text, isEmpty }, { side, block }) {
    if (block.table !== this.block.table || !text.trim()) return;
    const places = this.grid.columns[side];
    const place = places[Math.max(0, Math.min(column, places.length - 1))];
    if (this.cells[place] !== this.at) Object.assign(this, { at: this.cells[place], unit: null, space: " " });
    if (isEmpty && side && this.isRedline && !this.at.firstChild) this.strikeOutWhatLeft(block, place);
  }

  // A value that slid into another column has no mark of its own, as its words are the same.
  strikeOutWhatLeft(block, place) {
    const old = this.view.blockAt[0][block.old];
    const text = old?.cells[this.grid.columns[0].indexOf(place)];
    if (text && !Object.values(this.view.merged).includes(text)) element("span", "", element("span", "old", this.at), text);
  }

  finish() {
    const { block, view } = this;
    let last = null;
    this.cells.forEach((cell, place) => {
      const column = this.grid.columns[block.side].indexOf(place);
      const sign = cell.firstChild ? "" : block.cells[column];
      if (sign === view.merged.left && last) {
        last.style.gridColumn = `span ${++last.colSpan}`;
        return cell.remove();
      }
      last = cell;
      cell.classList.toggle("absent", column < 0 && !cell.firstChild);
      cell.classList.toggle("goes-on", block.below?.cells[column] === view.merged.up);
      if (sign === view.merged.up) cell.dataset.above = textAbove(view, block, column);
    });
  }
}

// What a cell that is merged upwards holds. It is repeated where the rows above are out of sight.
function textAbove(view, row, column) {
  while (row?.cells?.[column] === view.merged.up) row = row.above;
  const text = row?.cells?.[column] ?? "";
  return text === view.merged.left ? "" : text.replaceAll("\\|", "|");
}

// The width, in em, under which a table's amounts would break.
function leastWidth(view, block) {
  return view.tables[block.table]?.widths.reduce((sum, [least]) => sum + least, 0) ?? 0;
}
