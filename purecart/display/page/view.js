// The drawn tree: which branches are open, where their cards lie, and the part that is in view.

const CARD = 61, LINE = 14, GAP = 10, BUS = 10, MARGIN = 22;
const LEGIBLE = 0.94, LARGEST = 1.35, BLURRED = 0.3, MOST_CARDS = 150;

const view = {
  x: 0, y: 0, scale: 1, width: 1, height: 1,
  isWhole: false,
  isSteered: false,
  byHand: new Map(), // branches that the reader has opened or folded
  open: new Set(),
  bottom: 0,
};
const [centre, level, leftEnd, rightEnd] = [0, 0, 0, 0].map(() => new Float64Array(count));
const isOpen = i => isBranch(i) && (view.isWhole || view.open.has(i));

// Leaves stand side by side, each branch is centred over its children, and each depth has a row.
function layOut() {
  const order = preorder(isOpen), labelLines = [];
  for (const i of order) {
    level[i] = i && level[nodes.parent[i]] + 1;
    labelLines[level[i]] = Math.max(labelLines[level[i]] ?? 0, nodes.edge[i].length);
  }
  const room = i => Math.max(nodes.width[i], nodes.edgeWidth[i]) + GAP;
  const childrensRoom = i => isOpen(i) ? children[i].reduce((sum, child) => sum + rightEnd[child], 0) : 0;
  for (let k = order.length; k--;) rightEnd[order[k]] = Math.max(room(order[k]), childrensRoom(order[k]));
  leftEnd[0] = 0;
  for (const i of order) {
    let x = leftEnd[i] + (rightEnd[i] - childrensRoom(i)) / 2;
    if (isOpen(i)) for (const child of children[i]) x = (leftEnd[child] = x) + rightEnd[child];
    rightEnd[i] += leftEnd[i];
  }
  const tops = [0];
  for (const lines of labelLines.slice(1)) tops.push(tops.at(-1) + CARD + BUS + 17 + LINE * lines);
  for (const i of order.reverse()) {
    const middle = isOpen(i) ? (centre[children[i][0]] + centre[children[i].at(-1)]) / 2 : 0;
    centre[i] = Math.min(Math.max(middle, leftEnd[i] + room(i) / 2), rightEnd[i] - room(i) / 2);
    level[i] = tops[level[i]];
  }
  view.bottom = tops.at(-1) + CARD;
}

const fittingScale = () => Math.min((view.width - 8) / rightEnd[0], (view.height - 2 * MARGIN) / view.bottom);

// Opens the way to what must be seen, and then the heaviest branches for as long as text stays legible.
function fold(wanted) {
  view.open = new Set([0, ...wanted]);
  for (const [i, opened] of view.byHand) if (opened) view.open.add(i);
  for (const [i, opened] of view.byHand) if (!opened && !wanted.includes(i)) view.open.delete(i);
  layOut();
  const least = Math.min(LEGIBLE, view.isWhole ? 0 : fittingScale());
  const waiting = view.isWhole ? [] : preorder(isOpen).filter(i => isBranch(i) && !isOpen(i));
  for (let tries = 0; waiting.length && tries < 60; tries++) {
    const i = waiting.sort((a, b) => nodes.weight[a] - nodes.weight[b]).pop();
    if (view.byHand.has(i)) continue;
    const widthBefore = rightEnd[0];
    view.open.add(i);
    layOut();
    if (fittingScale() >= least && rightEnd[0] <= Math.max(widthBefore, (view.width - 8) / LEGIBLE)) {
      waiting.push(...children[i].filter(isBranch));
    } else {
      view.open.delete(i);
      layOut();
    }
  }
}

function frame() {
  view.scale = Math.min(view.isWhole ? fittingScale() : Math.max(fittingScale(), LEGIBLE), LARGEST);
  const half = view.width / view.scale / 2;
  view.x = (rightEnd[0] <= 2 * half ? rightEnd[0] / 2 : centre[0]) - half;
  view.y = -MARGIN / view.scale;
}

// Pans just far enough to show a node, and what lies right under it if there is room.
function reveal(i) {
  view.scale = Math.min(view.scale, Math.max(view.width / (nodes.width[i] + 2 * GAP), LEGIBLE));
  const [width, height] = [view.width / view.scale, view.height / view.scale];
  const below = isOpen(i) ? level[children[i][0]] : level[i];
  const show = (left, right, top, bottom) => {
    view.x = right - left > width ? (left + right - width) / 2 : Math.min(Math.max(view.x, right - width), left);
    view.y = Math.min(Math.max(view.y, bottom - height), top);
  };
  show(leftEnd[i], rightEnd[i], level[i] - MARGIN, below + CARD + MARGIN);
  show(centre[i] - nodes.width[i] / 2 - GAP, centre[i] + nodes.width[i] / 2 + GAP, level[i] - MARGIN, level[i] + CARD);
}

function zoom(factor, x = view.width / 2, y = view.height / 2) {
  const scale = Math.min(Math.max(view.scale * factor, Math.min(fittingScale(), 0.5)), 4);
  view.x += x / view.scale - x / scale;
  view.y += y / view.scale - y / scale;
  view.scale = scale;
  view.isSteered = true;
}

function tag(text, y, kind) {
  const width = 7.2 * text.length + 12;
  return make("g", { class: `tag ${kind}` },
    make("rect", { x: -width / 2, y, width, height: 17, rx: 8.5 }), make("text", { y: y + 12.5 }, text));
}

function cardOf(i, hidesCut) {
  const [width, isLeaf] = [nodes.width[i], !isBranch(i)];
  const kinds = { node: true, leaf: isLeaf, next: isNextCut(i), "hides-next": hidesCut, picked: i === state.picked };
  const box = { x: -width / 2, width, height: CARD, rx: 6 };
  const bar = (x, share, more) => make("rect", { x: barWidth * (x - 0.5), y: CARD - 12, width: barWidth * share, height: 5, ...more });
  // A number is already the leaf's name.
  const lines = isLeaf && nodes.rate[i].endsWith(` ${nodes.value[i]}`) && !nodes.rate[i].includes("%")
    ? [nodes.rate[i], "", nodes.size[i]] : [isLeaf ? nodes.value[i] : nodes.feature[i], nodes.rate[i], nodes.size[i]];
  let filled = 0;
  const card = make("g", {
    class: Object.keys(kinds).filter(kind => kinds[kind]).join(" "),
    "data-node": i,
    transform: `translate(${centre[i]} ${level[i]})`,
  },
    make("rect", { class: "box", ...box, style: isLeaf ? `stroke: ${nodes.colour[i]}` : "" }),
    isLeaf ? make("rect", { ...box, fill: nodes.colour[i], opacity: nodes.shade[i] }) : "",
    ...lines.filter(Boolean).map((line, k, all) => make("text", { y: 15 + LINE * (k + (3 - all.length) / 2), class: k ? "soft" : "name" }, line)),
    bar(0, 1, { class: "track" }),
    ...nodes.bar[i].map(([share, fill]) => bar((filled += share) - share, share, { fill })),
    ...nodes.edge[i].map((line, k, all) => make("text", { y: -5 - LINE * (all.length - 1 - k) }, line)));
  if (isNextCut(i)) card.append(tag(`g = ${brief(g(i))}`, CARD - 3, "cut"));
  else if (!isLeaf && !isOpen(i)) card.append(tag(`+ ${leavesText(state.leaves[i])}`, CARD - 3, "more"));
  return card;
}

// Only what is in view is drawn, and from afar a card is a speck and a sliver of a subtree is skipped.
function draw() {
  const [right, bottom] = [view.x + view.width / view.scale, view.y + view.height / view.scale];
  const isSeen = i => rightEnd[i] > view.x && leftEnd[i] < right && level[i] < bottom + CARD;
  const shown = preorder(i => isOpen(i) && isSeen(i) && (rightEnd[i] - leftEnd[i]) * view.scale > 3);
  const picked = new Set(state.picked === null ? [] : lineage(state.picked));
  const edges = { plain: "", doomed: "", picked: "" };
  for (const i of shown.slice(1)) {
    const parent = nodes.parent[i];
    const kind = picked.has(i) ? "picked" : nodes.leafFrom[parent] === step().index + 1 ? "doomed" : "plain";
    edges[kind] += `M${centre[parent]} ${level[parent] + CARD}v${BUS + 9}H${centre[i]}V${level[i] - 4 - LINE * nodes.edge[i].length}`;
  }
  const seen = shown.filter(i => isSeen(i) && level[i] + 2 * CARD > view.y);
  const aboveCuts = new Set(state.cuts.slice(0, 50).flatMap(i => lineage(i).slice(0, -1)));
  const ring = i => make("circle", { class: "ring next", cx: centre[i], cy: level[i] + CARD / 2, r: 9 / view.scale });
  const speck = i => `M${centre[i] - nodes.width[i] / 2} ${level[i]}h${nodes.width[i]}v${CARD}h${-nodes.width[i]}z`;
  const cards = view.scale < BLURRED || seen.length > MOST_CARDS
    ? [make("path", { class: "specks", d: seen.map(speck).join("") }), ...state.cuts.slice(0, 50).map(ring)]
    : seen.map(i => cardOf(i, aboveCuts.has(i) && !isOpen(i)));
  $("tree").setAttribute("viewBox", `${view.x} ${view.y} ${right - view.x} ${bottom - view.y}`);
  $("tree").replaceChildren(...Object.entries(edges).map(([kind, d]) => make("path", { class: `edges ${kind}`, d })), ...cards);
}
