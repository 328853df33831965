// What is written around the tree: the step's figures, the weakest links, the rules and a node's story.

const LISTED_LINKS = 5, LISTED_RULES = 100;

function writeFigures() {
  const now = step(), next = steps[state.position + 1];
  $("heading").textContent = `${document.title}: ${leavesText(now.leaves).replace(" ", "\u00a0")}`;
  const figures = [
    ["step", `${figure(now.index)} of ${figure(steps.at(-1).index)}${now.index === chosen ? " (chosen)" : ""}`],
    ["α", `${figure(now.price, 6)} ${next ? `to ${figure(next.price, 6)}` : "and up"}`],
    [`${names.cost} cost`, figure(now.cost)],
    ...chosen === null ? [] : [[names.curve, `${figure(now.y)} ± ${figure(now.spread, 2)}`]],
    ...now.brier === null ? [] : [["Brier score", figure(now.brier)]],
    ...state.position === 0 && now.index ? [["earlier steps", "too large for this page"]] : [],
  ];
  $("figures").replaceChildren(...figures.map(([name, value]) => make("span", {}, `${name} `, make("b", {}, value))));
}

// The few weakest that are not cut, without sorting them all.
function runnersUp(wanted) {
  const found = [];
  for (const i of wanted > 0 ? state.links : []) {
    if (nodes.leafFrom[i] === step().index + 1 || (found.length === wanted && g(i) >= g(found.at(-1)))) continue;
    found.push(i);
    found.sort((a, b) => g(a) - g(b)).length = Math.min(found.length, wanted);
  }
  return found;
}

function writeLinks() {
  const { cuts } = state, listed = cuts.slice(0, LISTED_LINKS);
  const row = i => {
    const button = make("button", { title: `${nodes.tests[i]}, where ${ruleOf(i)}` }, nodes.tests[i] + (i ? "" : " (root)"));
    const terms = [nodes.cost[i], state.subtreeCost[i], state.leaves[i], g(i)].map(term => make("td", {}, brief(term)));
    const element = make("tr", { class: isNextCut(i) ? "next" : "" }, make("td", {}, button), ...terms);
    element.onclick = () => pick(i, { seek: true });
    return element;
  };
  $("links").hidden = !cuts.length;
  $("links").tBodies[0].replaceChildren(...[...listed, ...runnersUp(LISTED_LINKS - listed.length)].map(row));
  $("cuts-name").textContent = !cuts.length ? "Nothing is left to cut"
    : cuts.length === 1 ? "Next cut: the weakest link" : `Next cut: ${figure(cuts.length)} links that tie as weakest`;
  const [i] = cuts;
  $("why").textContent = !cuts.length ? "From this α on, no split saves as much as its leaves cost."
    : `For each leaf removed, the cost rises by g(t) = (${brief(nodes.cost[i])} − ${brief(state.subtreeCost[i])})`
    + ` ÷ (${figure(state.leaves[i])} − 1) = ${brief(g(i))}. Once α, the price of a leaf, reaches that, the branch goes.`;
}

const forecastOf = i => `${nodes.predicts[i]} (${nodes.rate[i].includes("%") ? `${nodes.rate[i]}; ` : ""}${nodes.size[i]})`;

function writeRules() {
  if (!$("rules").open) return;
  const leaves = preorder(isBranch).filter(i => !isBranch(i));
  const item = i => make("li", {}, ruleOf(i), " → ", make("b", {}, forecastOf(i)));
  $("rules").querySelector("ol").replaceChildren(...leaves.slice(0, LISTED_RULES).map(item));
  const more = leaves.length > LISTED_RULES ? [`… and ${figure(leaves.length - LISTED_RULES)} more.`] : [];
  $("rules").querySelector("p").textContent = [...more, ...notes].join(" ");
}

function fateOf(i) {
  const last = steps[nodes.leafFrom[i] - steps[0].index];
  if (!children[i].length || last === steps[0]) return "";
  const when = `step ${figure(last.index)}, at α = ${figure(last.price, 6)}`;
  if (!isBranch(i)) return `Its branch on ${nodes.tests[i]} was cut in ${when}.`;
  const isTaken = i && nodes.leafFrom[nodes.parent[i]] === nodes.leafFrom[i];
  return `It tests ${nodes.tests[i]}, and has ${leavesText(state.leaves[i])} that cost ${figure(state.subtreeCost[i])}, so g(t) = ${figure(g(i))}. `
    + (isTaken ? `A weaker link above takes it along in ${when}.` : `It is the weakest link in ${when}.`);
}

function writeNode() {
  const i = state.picked;
  $("about").hidden = i === null;
  if (i === null) return;
  $("rule").textContent = ruleOf(i);
  $("outcome").textContent = `→ ${forecastOf(i)}`;
  $("facts").textContent = `${names.stats}: ${nodes.stats[i]}. As a leaf it costs C(t) = ${figure(nodes.cost[i])}.`;
  $("fate").textContent = fateOf(i);
}

function writeKey() {
  const entry = (text, attributes) => make("span", {}, attributes ? make("i", attributes) : "", text);
  $("key").replaceChildren(
    ...key.map(([text, colour]) => entry(text, colour !== "none" && { style: `background: ${colour}` })),
    entry("next cut", { class: "next" }),
    entry("holds it, folded", { class: "hides-next" }));
  $("curve-name").textContent = names.curve[0].toUpperCase() + names.curve.slice(1) + (chosen === null ? "" : " ± 1 SE");
}
