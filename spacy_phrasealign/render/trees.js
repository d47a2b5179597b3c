// Draws a row's two trees, the source above and the target below, with the links between them.

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

function shape(tag, parent, attributes) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

// The nodes within some sentences, each with its x, its height above the words and its children.
function layOut(view, side, sentences) {
  const nodes = [];
  const roots = [];
  let width = 0;
  for (const [start, end, label] of view.trees[side]) {
    if (!sentences.some(([a, b]) => a <= start && end <= b)) continue;
    if (!wordsOf(view, side, [start, end])) continue; // markup
    const isPhrase = end - start > 1 || roots.at(-1)?.start === start;
    if (isPhrase && view.parses[side].length) continue; // arcs take their place
    const children = [];
    while (roots.length && roots.at(-1).start >= start) children.unshift(roots.pop());
    const word = wordsOf(view, side, [start, start + 1]);
    const text = children.length ? label : word.length > 24 ? word.slice(0, 23) + "\u2026" : word;
    const node = { start, end, text, children, width: 7.4 * (text.length + (text.match(WIDE)?.length ?? 0)) + 14, height: 0 };
    if (children.length) {
      node.x = (children[0].x + children.at(-1).x) / 2;
      node.height = 1 + Math.max(...children.map((child) => child.height));
    } else {
      node.x = width + node.width / 2;
      width += node.width + 8;
    }
    nodes.push(node);
    roots.push(node);
  }
  if (view.languages[side].direction === "rtl") for (const node of nodes) node.x = width - node.x;
  return { nodes, width, height: Math.max(0, ...roots.map((root) => root.height)) };
}

// A dependency arc passes over all that lie within it.
function addArcs(tree, parse) {
  const words = new Map(tree.nodes.map((node) => [node.start, node]));
  const arcs = parse.map(([word, head, label]) => ({ word: words.get(word), head: words.get(head), label }));
  tree.arcs = arcs.filter((arc) => arc.word && arc.head);
  for (const arc of tree.arcs) [arc.from, arc.to] = [arc.word.start, arc.head.start].sort((a, b) => a - b);
  tree.arcs.sort((a, b) => a.to - a.from - (b.to - b.from));
  for (const arc of tree.arcs) {
    const within = tree.arcs.filter((other) => other.height && other.from < arc.to && arc.from < other.to);
    arc.height = 1 + Math.max(0, ...within.map((other) => other.height));
    tree.height = Math.max(tree.height, arc.height);
  }
}

function drawArcs(view, trees, svg, step) {
  trees.forEach((tree, side) => {
    for (const arc of tree.arcs) {
      const [{ word, head }, out] = [arc, side ? 1 : -1];
      const [x, y, turn] = [head.x + Math.sign(word.x - head.x) * 8, word.y + 11 * out, word.y + step * arc.height * out];
      arc.box = shape("g", svg, { class: "arc phrase" });
      const tip = `m-3 ${5 * out}l3 ${-5 * out}l3 ${5 * out}`;
      shape("path", arc.box, { d: `M${x} ${y}V${turn}H${word.x}V${y}${tip}` });
      const [middle, width] = [(x + word.x) / 2, 6.4 * arc.label.length + 6];
      shape("rect", arc.box, { x: middle - width / 2, y: turn - 8, width, height: 16, rx: 4 });
      shape("text", arc.box, { x: middle, y: turn }).textContent = arc.label;
    }
  });
  view.arcs.forEach((words, n) => {
    const arcs = trees.map((tree, side) => tree.arcs.find((arc) => arc.word.start === words[side]));
    if (!arcs.every(Boolean)) return;
    const item = {
      look: "arc", labels: arcs.map((arc) => arc.label), ranges: arcs.map((arc) => [arc.from, arc.to + 1]),
      hue: (215 + n * 137) % 360, nodes: [],
    };
    arcs.forEach((arc, side) => (arc.box.classList.add("paired"), attach(arc.box, view, item, side)));
  });
}

function drawTrees(view, sentences, parent) {
  const [step, gap, margin] = [32, 96, 16];
  const trees = sentences.map((own, side) => layOut(view, side, own));
  const width = Math.max(...trees.map((tree) => tree.width)) + 2 * margin;
  trees.forEach((tree, side) => addArcs(tree, view.parses[side]));
  const top = margin + step * trees[0].height;
  const height = top + gap + step * trees[1].height + margin;
  const svg = shape("svg", parent, { width, height, role: "group", "aria-label": "The two trees" });
  const lines = shape("g", svg, {});
  const curve = (a, b, kind) => {
    const middle = (a.y + b.y) / 2;
    const d = `M${a.x} ${a.y}C${a.x} ${middle} ${b.x} ${middle} ${b.x} ${b.y}`;
    return shape("path", lines, { d, class: kind });
  };

  const at = trees.map((tree, side) => {
    const found = new Map();
    for (const node of tree.nodes) {
      node.x += (width - tree.width) / 2;
      node.y = side ? top + gap + step * node.height : top - step * node.height;
      for (const child of node.children) {
        shape("path", lines, { d: `M${node.x} ${node.y}H${child.x}V${child.y}`, class: "branch" });
      }
      node.box = shape("g", svg, { class: node.height ? "phrase" : "word" });
      const { x, y } = node;
      shape("rect", node.box, { x: x - node.width / 2, y: y - 11, width: node.width, height: 22, rx: 5 });
      shape("text", node.box, { x, y }).textContent = node.text;
      found.set(`${node.start},${node.end}`, node);
    }
    return found;
  });
  drawArcs(view, trees, svg, step);
  for (const pair of view.pairs) {
    const ends = pair.ranges.map((range, side) => at[side].get(String(range)));
    if (!ends.every(Boolean)) continue;
    ends.forEach((node, side) => {
      node.hue = pair.hue;
      node.box.classList.add("paired");
      attach(node.box, view, pair, side);
      if (!side) node.box.setAttribute("tabindex", 0);
    });
    if (ends.some((node) => node.height)) attach(curve(...ends, "bridge"), view, pair);
  }
  for (const link of view.links) {
    const ends = link.map((token, side) => at[side].get(`${token},${token + 1}`));
    if (ends.every(Boolean)) curve(...ends, "link").style.setProperty("--hue", ends[0].hue ?? ends[1].hue ?? 215);
  }
}
