// The path, and what follows from it at the present step. Nodes are numbered breadth first.

const $ = id => document.getElementById(id);
const { nodes, steps, chosen, ceiling, names, key, notes, barWidth } = JSON.parse($("data").textContent);
const count = nodes.parent.length;
const children = nodes.parent.map(() => []);
for (let i = 1; i < count; i++) children[nodes.parent[i]].push(i);

const state = {
  position: 0,
  picked: null,
  links: [], // every branch, with its g(t)
  cuts: [],
  subtreeCost: new Float64Array(count),
  leaves: new Int32Array(count),
};

const step = () => steps[state.position];
const isBranch = i => nodes.leafFrom[i] > step().index;
const isThere = i => i === 0 || isBranch(nodes.parent[i]);
const g = i => (nodes.cost[i] - state.subtreeCost[i]) / (state.leaves[i] - 1);
const isNextCut = i => nodes.leafFrom[i] === step().index + 1 && (i === 0 || nodes.leafFrom[nodes.parent[i]] > nodes.leafFrom[i]);

function setPosition(position) {
  state.position = Math.max(0, Math.min(position, steps.length - 1));
  state.links = [];
  for (let i = count - 1; i >= 0; i--) {
    let [cost, leaves] = isBranch(i) ? [0, 0] : [nodes.cost[i], 1];
    if (isBranch(i)) {
      state.links.push(i);
      for (const child of children[i]) {
        cost += state.subtreeCost[child];
        leaves += state.leaves[child];
      }
    }
    state.subtreeCost[i] = cost;
    state.leaves[i] = leaves;
  }
  state.cuts = state.links.filter(isNextCut).reverse();
  while (state.picked !== null && !isThere(state.picked)) state.picked = nodes.parent[state.picked];
}

function lineage(i) {
  const path = [i];
  while (i) path.push(i = nodes.parent[i]);
  return path.reverse();
}

function preorder(isOpen) {
  const order = [], waiting = [0];
  while (waiting.length) {
    const i = waiting.pop();
    order.push(i);
    if (isOpen(i)) for (let k = children[i].length; k--;) waiting.push(children[i][k]);
  }
  return order;
}

// A node's condition already holds all that the tests above it say of that feature.
function ruleOf(i) {
  const byFeature = new Map(lineage(i).slice(1).map(node => [nodes.tests[nodes.parent[node]], node]));
  const text = node => nodes.hasChoice[node] && byFeature.size > 1 ? `(${nodes.condition[node]})` : nodes.condition[node];
  return [...byFeature.values()].map(text).join(" and ") || "all rows";
}

const nearest = distance => steps.reduce((best, each, k) => distance(each) < distance(steps[best]) ? k : best, 0);
const nearestSize = leaves => nearest(each => Math.abs(Math.log(each.leaves / leaves)));

const formats = new Map();
function format(number, options) {
  const name = JSON.stringify(options);
  if (!formats.has(name)) formats.set(name, new Intl.NumberFormat("en-US", options));
  return formats.get(name).format(number).replace("-", "−");
}

// Short enough for a cell or an axis.
function brief(number, digits = 4) {
  const size = Math.abs(number);
  const notation = size >= 1e12 || (size > 0 && size < 1e-4) ? "scientific" : size >= 1e6 ? "compact" : "standard";
  return format(number, { maximumSignificantDigits: digits, notation });
}

function figure(number, digits = 4) {
  const size = Math.abs(number);
  return size >= 10 ** digits && size < 1e12 ? format(number, { maximumFractionDigits: 0 }) : brief(number, digits);
}

const leavesText = n => `${figure(n)} ${n === 1 ? "leaf" : "leaves"}`;

// Text always goes in as text, so a name from the data can never become markup.
function make(tag, attributes = {}, ...content) {
  const isHtml = /^(b|i|span|tr|td|li|button)$/.test(tag);
  const element = document.createElementNS(isHtml ? "http://www.w3.org/1999/xhtml" : "http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...content);
  return element;
}
