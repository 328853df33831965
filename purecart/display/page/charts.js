// The error curve, and the lines C_α(T) with their lower envelope. A click on either goes to a step.

const MOST_POINTS = 300, NEIGHBOURS = 4, SPREAD = 1.3;

// Clears a chart and draws its axes; the result maps values to pixels, and pixels to shares.
function axes(chart, [low, high], xTicks, xName) {
  const [width, height] = [chart.clientWidth, chart.clientHeight];
  let digits = 3;
  while (digits < 12 && low < high && brief(low, digits - 1) === brief(high, digits - 1)) digits++;
  const yTicks = [...new Set([low, (low + high) / 2, high])].map(y => [y, brief(y, digits)]);
  const left = 10 + 7.4 * Math.max(...yTicks.map(([, text]) => text.length));
  const [right, top, bottom] = [width - 22, 10, height - 38];
  const x = share => left + 8 + share * (right - left - 8);
  const y = value => bottom - 4 - (bottom - 4 - top) * (value - low) / (high - low || 1);
  chart.replaceChildren(
    make("path", { class: "axis", d: `M${left} ${top - 4}V${bottom}H${right + 8}` }),
    ...yTicks.map(([value, text]) => make("text", { class: "soft", x: left - 5, y: y(value) + 4, "text-anchor": "end" }, text)),
    ...xTicks.map(([share, text]) => make("text", { class: "soft", x: x(share), y: bottom + 16 }, text)),
    make("text", { class: "soft", x: x(0.5), y: bottom + 33 }, xName));
  const shareAt = event => (event.clientX - chart.getBoundingClientRect().left - x(0)) / (x(1) - x(0));
  return { x, y, top, bottom, shareAt };
}

// The slider and the curve share this scale, on which small trees get as much room as large ones.
const largest = Math.max(steps[0].leaves, 2);
const shareOfSize = leaves => 1 - Math.log(leaves) / Math.log(largest);
const sizeAtShare = share => largest ** (1 - share);
const polyline = points => "M" + points.map(point => point.map(n => n.toFixed(1)).join(" ")).join("L");

const plotted = [...new Map(steps.map(each => [Math.round(MOST_POINTS * shareOfSize(each.leaves)), each])).values()];
const errorRange = steps.reduce(([low, high], each) => [Math.min(low, each.y - each.spread), Math.max(high, each.y + each.spread)], [Infinity, -Infinity]);

function drawCurve() {
  const chart = $("curve");
  const sizes = [steps[0].leaves, ...[10000, 1000, 100, 10, 1].filter(n => shareOfSize(n) > 0.2)];
  const { x, y, shareAt } = axes(chart, errorRange, [...new Set(sizes)].map(n => [shareOfSize(n), figure(n)]), chosen === null ? "leaves, on a log scale" : "leaves; ○ chosen, ╌ least + 1 SE");
  const at = (each, spreads = 0) => [x(shareOfSize(each.leaves)), y(each.y + spreads * each.spread)];
  const dot = (each, kind, r) => make("circle", { class: kind, cx: at(each)[0], cy: at(each)[1], r });
  chart.append(
    make("path", { class: "faint", d: plotted.map(each => polyline([at(each, -1), at(each, 1)])).join("") }),
    make("path", { class: "series", d: polyline(plotted.map(each => at(each))) }));
  if (chosen !== null) {
    chart.append(
      make("path", { class: "limit", d: polyline([[x(0), y(ceiling)], [x(1), y(ceiling)]]) }),
      dot(steps[chosen - steps[0].index], "best", 8));
  }
  chart.append(dot(step(), "now", 5.5));
  chart.onclick = event => go(nearestSize(sizeAtShare(shareAt(event))));
}

// Trees of nearly one size have nearly one line, so a large tree's neighbours are spread out.
function neighbours() {
  const found = new Set();
  for (let k = -NEIGHBOURS; k <= NEIGHBOURS; k++) {
    const bySize = nearestSize(step().leaves / SPREAD ** k);
    found.add(steps[(k < 0 ? Math.min : Math.max)(state.position + k, bySize)]);
  }
  found.delete(undefined);
  return [...found];
}

function drawEnvelope() {
  const chart = $("envelope"), next = steps[state.position + 1];
  const near = neighbours();
  const from = near[0].alpha, to = from + 1.25 * (near.at(-1).alpha - from) || 1;
  const height = (each, alpha) => each.cost + alpha * each.leaves;
  const bestAt = alpha => steps.findLastIndex(each => each.alpha <= alpha);
  const lowest = alpha => height(steps[bestAt(alpha)], alpha);
  const corners = steps.slice(bestAt(from), bestAt(to) + 1).map(each => [each.alpha, height(each, each.alpha)]);
  const [low, high] = [lowest(from), lowest(to) + 0.35 * (lowest(to) - lowest(from))];
  const digits = Math.min(3 + Math.max(Math.ceil(Math.log10(to / (to - from) / 5)), 0), 9);
  const ticks = [[0, brief(from, digits)], [1, brief(to, digits)]];
  const { x, y, top, bottom, shareAt } = axes(chart, [low, high], ticks, "α; the lowest line wins");
  const place = alpha => x((alpha - from) / (to - from));
  const line = each => {
    const end = Math.min(to, (high - each.cost) / each.leaves);
    return end > from ? polyline([from, end].map(alpha => [place(alpha), y(height(each, alpha))])) : "";
  };
  const [start, end] = [place(step().alpha), place(next?.alpha ?? to)];
  const isLeft = start < x(0.5);
  chart.append(
    make("rect", { class: "interval", x: start, y: top - 4, width: Math.max(end - start, 1), height: bottom - top + 4 }),
    make("path", { class: "axis", d: near.map(line).join("") }),
    make("path", { class: "coming", d: next ? line(next) : "" }),
    make("path", { class: "series", d: polyline([...corners, [to, lowest(to)]].map(([alpha, cost]) => [place(alpha), y(cost)])) }),
    make("circle", { class: "now", cx: start, cy: y(height(step(), step().alpha)), r: 5.5 }),
    make("text", { x: start + (isLeft ? 22 : -4), y: bottom - 5, "text-anchor": isLeft ? "start" : "end" }, `α = ${brief(step().price)}`));
  chart.onclick = event => go(bestAt(from + Math.max(shareAt(event), 0) * (to - from)));
}
