// What stands above a text: the verdict, the count, and lists of links to the changes.

function addSummary(view, section) {
  const { verdict } = view;
  const listsEdits = view.groups.length > 1;
  if (!verdict && !listsEdits) return;
  const summary = element("div", "summary card", section);
  if (verdict) {
    const line = element("p", verdict.changes.length ? "verdict differs" : "verdict", summary);
    element("b", "", line, verdict.headline);
    element("span", "", line, " " + verdict.chances);
    if (verdict.changes.length) addList(view, summary, verdict.changes);
  }
  const edits = view.stops.filter((stop) => !stop.kind);
  if (!edits.length) return void element("p", "count", summary, view.count);
  if (!listsEdits) return;
  const details = element("details", "", summary);
  element("summary", "count", details, view.count);
  details.addEventListener("toggle", () => addList(view, details, edits), { once: true });
}

function addList(view, parent, items) {
  const list = element("ol", "changes", parent);
  for (const item of items) {
    const link = element("a", "", element("li", "", list));
    link.href = "#";
    link.onclick = (event) => (event.preventDefault(), goTo(item));
    element("span", item.kind ? "kind" : "look", link, item.kind ?? WORDS[item.look]);
    const what = element("span", "what", link);
    item.ranges.forEach((range, side) => {
      if (!range || (item.look === "moved" && !side)) return;
      if (what.firstChild) what.append(" \u2192 ");
      const tag = item.look === "moved" ? "i" : side ? "ins" : "del";
      inLanguage(element(tag, "", what, shortened(shownText(view, item, side), 110)), view, side);
    });
    element("span", "where", link, whereIs(view, item));
    if (item.kind) element("span", "chance", link, item.score.toFixed(2));
  }
}

// A change of form may lie in the spaces, so those are made visible.
function shownText(view, item, side) {
  const text = textOf(view, side, item.ranges[side]).trim();
  if (item.look !== "form") return text;
  const hex = (c) => `[U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`;
  return text.replace(/ *\n\s*| /g, "\u00b7").replace(/[\s\p{Cf}\p{Variation_Selector}]/gu, hex);
}

// The heading that a change stands under, or else the number of its sentence.
function whereIs(view, item) {
  const side = item.ranges[1] ? 1 : 0;
  const token = item.ranges[side][0];
  const heading = view.blockAt[side][token]?.heading;
  if (heading) return shortened(textOf(view, side, [heading.start, heading.end]).replace(MARKUP.heading, ""), 36);
  const lines = view.lines[side];
  return lines.length > 1 ? `${side ? "" : "old "}sentence ${lines.findLastIndex(([start]) => start <= token) + 1}` : "";
}
