// What the reader's buttons, keys and fingers do.

const chosenPosition = chosen === null ? 0 : chosen - steps[0].index;
let sought = null; // the node that is kept open and in view

function arrange() {
  fold(sought === null ? [] : lineage(sought));
  if (!view.isSteered) frame();
  if (sought !== null) reveal(sought);
  else if (view.isSteered) reveal(0);
  $("whole").textContent = view.isWhole || view.isSteered ? "Fit the text" : "Whole tree";
  draw();
}

// A step follows the next cut, unless the reader is to meet the tree from its root.
function go(position, { fromRoot = false } = {}) {
  setPosition(position);
  sought = fromRoot ? null : state.cuts[0] ?? 0;
  $("slider").value = 1000 * shareOfSize(step().leaves);
  $("slider").setAttribute("aria-valuetext", leavesText(step().leaves));
  $("first").disabled = $("back").disabled = state.position === 0;
  $("last").disabled = $("forward").disabled = state.position === steps.length - 1;
  for (const update of [writeFigures, writeLinks, writeRules, writeNode, drawCurve, drawEnvelope, arrange]) update();
}

function pick(i, { seek = false } = {}) {
  state.picked = i;
  writeNode();
  if (!seek) return draw();
  sought = i;
  arrange();
  $("stage").scrollIntoView({ block: "nearest" });
}

function toggle(i) {
  if (!isBranch(i) || view.isWhole) return;
  for (const above of lineage(i)) view.byHand.set(above, above !== i || !isOpen(i));
  sought = view.byHand.get(i) || !i ? i : nodes.parent[i];
  arrange();
}

function restart(isWhole) {
  Object.assign(view, { isWhole, isSteered: false, byHand: new Map() });
  sought = null;
}

function steer(change) {
  change();
  view.isSteered = true;
  $("whole").textContent = "Fit the text";
  draw();
}

const clicks = {
  first: () => go(0),
  back: () => go(state.position - 1),
  forward: () => go(state.position + 1),
  last: () => go(steps.length - 1),
  chosen: () => { restart(false); go(chosenPosition, { fromRoot: true }); },
  "zoom-in": () => steer(() => zoom(1.5)),
  "zoom-out": () => steer(() => zoom(1 / 1.5)),
  whole: () => { restart(!view.isWhole && !view.isSteered); arrange(); },
  close: () => pick(null),
};
for (const [id, action] of Object.entries(clicks)) $(id).onclick = action;
$("slider").oninput = () => go(nearestSize(sizeAtShare($("slider").value / 1000)));
$("rules").ontoggle = writeRules;

function walk(by) {
  const order = preorder(isOpen), i = order.at((order.indexOf(state.picked) + by) % order.length);
  sought = null;
  reveal(i);
  pick(i);
}

onkeydown = event => {
  const inTree = event.target === $("tree") && { ArrowDown: () => walk(1), ArrowUp: () => walk(-1), Enter: () => toggle(state.picked ?? 0) };
  const keys = {
    ArrowLeft: clicks.back, ArrowRight: clicks.forward, Home: clicks.first, End: clicks.last,
    "+": clicks["zoom-in"], "-": clicks["zoom-out"], Escape: clicks.close, ...inTree,
  };
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
};

// One finger pans and two pinch. A touch that hardly moves picks a node, and opens it if it is folded.
const fingers = new Map();
let touched = null, travelled = 0;

function grip() {
  const [a, b = a] = fingers.values(), { left, top } = $("tree").getBoundingClientRect();
  return { x: (a.x + b.x) / 2 - left, y: (a.y + b.y) / 2 - top, span: Math.hypot(a.x - b.x, a.y - b.y) };
}

$("tree").onpointerdown = event => {
  if (!fingers.size) [touched, travelled] = [event.target.closest(".node")?.dataset.node, 0];
  fingers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  $("tree").setPointerCapture(event.pointerId);
};
$("tree").onpointermove = event => {
  if (!fingers.has(event.pointerId)) return;
  const before = grip();
  fingers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  const after = grip();
  travelled += Math.hypot(after.x - before.x, after.y - before.y, after.span - before.span);
  if (travelled > 4) steer(() => {
    view.x -= (after.x - before.x) / view.scale;
    view.y -= (after.y - before.y) / view.scale;
    if (before.span) zoom(after.span / before.span, after.x, after.y);
  });
};
$("tree").onpointerup = $("tree").onpointercancel = event => {
  fingers.delete(event.pointerId);
  if (event.type !== "pointerup" || travelled > 4 || touched === undefined) return;
  const i = Number(touched), wasPicked = i === state.picked;
  pick(i);
  if (wasPicked || !isOpen(i)) toggle(i);
};
$("tree").addEventListener("wheel", event => {
  event.preventDefault();
  const { left, top } = $("tree").getBoundingClientRect();
  steer(() => zoom(Math.exp(-event.deltaY / 300), event.clientX - left, event.clientY - top));
}, { passive: false });

// The node's panel takes room from the tree, which must not then rearrange itself under the reader.
function measure() {
  const { clientWidth: width, clientHeight: height } = $("stage"), isWider = width !== view.width;
  Object.assign(view, { width, height });
  if (isWider || state.picked === null) return [drawCurve, drawEnvelope, arrange].forEach(update => update());
  reveal(state.picked);
  draw();
}

$("chosen").hidden = chosen === null;
$("rules").open = matchMedia("(max-width: 760px)").matches && steps[chosenPosition].leaves <= 30;
writeKey();
go(chosenPosition, { fromRoot: true });
measure();
new ResizeObserver(measure).observe($("stage"));
onpageshow = () => { $("slider").value = 1000 * shareOfSize(step().leaves); };
