// What stands above a text: the verdict, and the list with an entry for each clause that differs.

function addSummary(view, section) {
  const { verdict, entries } = view;
  if (!verdict && view.groups.length <= 1) return;
  const summary = element("div", "summary card", section);
  if (verdict) {
    const line = element("p", verdict.changes.length ? "verdict differs" : "verdict", summary);
    element("b", "", line, verdict.headline);
    element("span", "", line, " " + verdict.chances);
  }
  for (const group of entries.filter((own) => !own.folded)) {
    element("h3", "", summary, group.heading);
    addEntries(view, summary, group.entries);
  }
  const folded = entries.find((own) => own.folded);
  if (folded) {
    const details = element("details", "", summary);
    element("summary", verdict ? "folded" : "count", details, verdict ? folded.heading : view.count);
    details.addEventListener("toggle", () => addEntries(view, details, folded.entries), { once: true });
  }
  const unmarked = verdict?.changes.filter((change) => change.stop === change).length;
  const more = unmarked ? ` And ${unmarked} in words that stayed as they were.` : "";
  if (verdict || !folded) element("p", "count", summary, view.count + more);
}

function addEntries(view, parent, entries) {
  const list = element("ol", "changes", parent);
  for (const entry of entries) {
    const link = element("a", "", element("li", "", list));
    link.href = "#";
    link.onclick = (event) => (event.preventDefault(), goTo(itemOfEntry(view, entry)));
    const head = element("span", "head", link);
    element("bdi", "where", head, entry.place);
    element("span", "kind", head, entry.kinds.join(", "));
    if (entry.kinds.length) element("span", "chance", head, entry.score.toFixed(2));
    for (const [kind, says] of entry.details) {
      const detail = element("span", "detail", link);
      element("b", "", detail, `${kind}: `);
      element("bdi", "", detail, says);
    }
    if (entry.places.length) element("span", "detail", link, `In: ${entry.places.join("; ")}`);
    for (const runs of entry.text) addExcerpt(view, inLanguage(element("span", "what", link), view, 1), runs);
  }
}

function itemOfEntry(view, { finding, mark: [side, token] }) {
  const mark = view.markAt[side][token] ?? view.marks[0];
  return view.verdict?.changes[finding] ?? mark.stop ?? mark;
}

// An edit that the check has cleared is drawn faintly beside those that it lists.
function addExcerpt(view, parent, runs) {
  for (const [look, old, now, listed] of runs) {
    if (look === "kept" && !listed) parent.append(now);
    else if (look === "label") element("span", "label", parent, now);
    else if (look === "kept" || look === "moved") element(look === "moved" ? "i" : "u", "", parent, now);
    else {
      const edit = element("span", view.verdict && !listed ? "faint" : "", parent);
      const shown = look === "form" ? withVisibleSpaces : (text) => text;
      if (old) inLanguage(element("del", "", edit, shown(old)), view, 0);
      if (old && now) edit.append(" ");
      if (now) inLanguage(element("ins", "", edit, shown(now)), view, 1);
    }
  }
}

// A change of form may lie in the spaces.
function withVisibleSpaces(text) {
  const hex = (c) => `[U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`;
  return text.replace(/ *\n\s*| /g, "\u00b7").replace(/[\s\p{Cf}\p{Variation_Selector}]/gu, hex);
}
