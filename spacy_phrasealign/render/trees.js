// Draws a row's two trees, the source above and the target below, with the links between them.
"use strict";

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
    const children = [];
    while (roots.length && roots.at(-1).start >= start) children.unshift(roots.pop());
    const word = view.tokens[side][start].trim();
    const text = children.length ? label : word.length > 24 ? word.slice(0, 23) + "\u2026" : word;
    const node = { start, end, text, children, width: 7.4 * text.length + 14, height: 0 };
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
  return { nodes, width, height: Math.max(0, ...roots.map((root) => root.height)) };
}

function drawTrees(view, sentences, parent, attach) {
  const [step, gap, margin] = [32, 96, 16];
  const trees = sentences.map((own, side) => layOut(view, side, own));
  const width = Math.max(...trees.map((tree) => tree.width)) + 2 * margin;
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
  for (const pair of view.pairs) {
    const ends = pair.ranges.map((range, side) => at[side].get(String(range)));
    if (!ends.every(Boolean)) continue;
    ends.forEach((node, side) => {
      node.hue = pair.hue;
      node.box.classList.add("paired");
      attach(node.box, view, pair, side);
    });
    if (ends.some((node) => node.height)) attach(curve(...ends, "bridge"), view, pair);
  }
  for (const link of view.links) {
    const ends = link.map((token, side) => at[side].get(`${token},${token + 1}`));
    if (ends.every(Boolean)) curve(...ends, "link").style.setProperty("--hue", ends[0].hue ?? ends[1].hue ?? 215);
  }
}
