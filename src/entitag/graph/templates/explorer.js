// The explorer's state lives in the address: entity, with (the other end of an edge), hide, weight, unreviewed,
// show and view. Everything on the page is made from it.

const graph = JSON.parse(byId("graph-data").textContent);
const colours = new Map(graph.types), numbers = new Map(graph.nodes.map((node, number) => [node.name, number]));
const labelOf = (node) => node.label ?? node.name;
// The most entities, the most links for each, and the most neighbours of an entity in focus.
const LIMITS = { overview: [...graph.overview, 18], more: [150, 3, 60], all: [Infinity, Infinity, Infinity] };
const WEIGHTS = [...new Set(graph.edges.flatMap((edge) => edge.slice(2)))].filter(Boolean).sort((a, b) => a - b);
const MOST_ON_RING = 24, LISTED_AT_ONCE = 25, GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const hasAddress = location.protocol !== "about:";  // a notebook's frame has none

let state = new URLSearchParams(location.hash.slice(1));

const drawing = new Drawing(byId("stage"), byId("drawing"), {
  onPick: (item) => item ? item.a ? openEdge(item.a, item.b) : focusOn(item) : state.has("with") && change({ with: null }),
  onMove: (view) => remember({ view: `${view}` === "1,0,0" ? null : view.join("_") }, "replaceState"),
});

function remember(changes, how) {
  for (const [key, value] of Object.entries(changes)) {
    state.delete(key);
    for (const item of [value ?? []].flat()) state.append(key, item);
  }
  if (hasAddress) history[how](null, "", `#${state}`);
}

function change(changes, how = "pushState") {
  remember(changes, how);
  render();
}

const focusOn = (node) => change({ entity: node?.name, with: null, view: null });

function openEdge(a, b) {
  const [first, second] = b.name === state.get("entity") ? [b, a] : [a, b];
  change({ entity: first.name, with: second.name, ...(first.name !== state.get("entity") && { view: null }) });
}

/** The nodes and edges that pass the filters, the most important first. The entity in focus always passes. */
function filtered() {
  const hidden = new Set(state.getAll("hide")), withUnread = state.get("unreviewed") !== "no";
  const least = Number(state.get("weight")) || 1;
  const nodes = graph.nodes.map((node, number) => ({
    ...node, number, label: labelOf(node), tooltip: labelOf(node), edges: [],
    size: node.curated + (withUnread ? node.suggested : 0), colour: colours.get(node.type).slice(4, -1),
  }));
  const passes = (node) => !hidden.has(node.type) || node.name === state.get("entity");
  const edges = graph.edges
    .map(([a, b, all, curated], number) => ({ number, a: nodes[a], b: nodes[b], weight: withUnread ? all : curated, isNovel: !curated }))
    .filter((edge) => edge.weight >= least && passes(edge.a) && passes(edge.b))
    .sort((first, second) => second.weight - first.weight);
  for (const edge of edges) {
    edge.tooltip = `${edge.a.label} and ${edge.b.label}: ${edge.weight}`;
    edge.a.edges.push(edge);
    edge.b.edges.push(edge);
  }
  return { nodes, edges, passes };
}

const across = (edge, node) => edge.a === node ? edge.b : edge.a;

/** The most connected nodes, each with its heaviest edges among them. */
function overview(nodes, mostNodes, mostEach) {
  const shown = new Set(), edges = new Set();
  for (const node of nodes) {
    if (shown.size >= mostNodes) break;
    if (node.edges.length) shown.add(node);
    if (node.edges.length && !node.edges.some((edge) => across(edge, node).number < mostNodes)) shown.add(across(node.edges[0], node));
  }
  for (const node of shown) {
    for (const edge of node.edges.filter((own) => shown.has(across(own, node))).slice(0, mostEach)) edges.add(edge);
  }
  return [[...shown], [...edges]];
}

/** A node in the middle of its neighbours: a few on a ring, or many on a spiral with the closest inside. */
function neighbourhood(centre, edges) {
  const neighbours = edges.map((edge) => across(edge, centre)), isRing = neighbours.length <= MOST_ON_RING;
  const ordered = isRing ? neighbours.toSorted((a, b) => a.type.localeCompare(b.type)) : neighbours;
  ordered.forEach((node, step) => {
    const angle = step * (isRing ? 2 * Math.PI / ordered.length : GOLDEN_ANGLE);
    const radius = isRing ? (ordered.length > 12 && step % 2 ? 0.72 : 1) : Math.sqrt((step + 3) / (ordered.length + 2));
    Object.assign(node, { x: radius * Math.cos(angle), y: radius * Math.sin(angle) });
  });
  return [[Object.assign(centre, { x: 0, y: 0 }), ...neighbours], edges];
}

function render() {
  const { nodes, edges, passes } = filtered(), detail = Object.hasOwn(LIMITS, state.get("show")) ? state.get("show") : "overview";
  const [mostNodes, mostEach, mostNeighbours] = LIMITS[detail], centre = nodes[numbers.get(state.get("entity"))];
  const edge = centre?.edges.find((own) => across(own, centre).name === state.get("with"));
  const shown = centre
    ? neighbourhood(centre, centre.edges.filter((own, rank) => rank < mostNeighbours || own === edge))
    : (detail === "all" && !state.has("weight")) || !graph.edges.length
      ? [nodes.filter((node) => (node.size || !node.suggested) && passes(node)).slice(0, mostNodes), edges]  // also those without an edge
      : overview(nodes, mostNodes, mostEach);
  const view = state.get("view")?.split("_").map(Number);
  drawing.show(...shown, edge, view?.length === 3 && view.every(Number.isFinite) && view[0] > 0 ? view : undefined);

  byId("shown").textContent = `${shown[0].length.toLocaleString("en")} of ${counted(graph.whole[0], "entity", "entities")}, `
    + `${shown[1].length.toLocaleString("en")} of ${counted(graph.whole[1], "link")}`;
  const step = Math.min(d3.bisectLeft(WEIGHTS, Number(state.get("weight")) || 0), WEIGHTS.length - 1);
  byId("weight").value = step;
  byId("weight-label").textContent = `${WEIGHTS[step] ?? 1}+ entries`;
  byId("detail").value = detail;
  byId("unread").checked = state.get("unreviewed") !== "no";
  for (const box of byId("types").querySelectorAll("input")) box.checked = !state.getAll("hide").includes(box.value);

  const panel = byId("panel"), hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...(edge ? edgePanel(centre, edge) : centre ? nodePanel(centre) : overviewPanel(edges)).filter(Boolean));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
}

const action = (text, onclick) => make("button", { type: "button", className: "link", onclick }, text);
const dot = (node) => make("span", { className: "dot", style: `--colour: var(${node.colour})` });
const unreadMark = () => make("span", { className: "unread" }, "unreviewed");
const entryCount = (count) => counted(count, "entry", "entries");
const pageLink = (node) => node.page && make("p", {}, make("a", { href: node.page }, `All about ${node.label}`));

/** A list that shows its first items, and more at a click. */
function longList(className, items, describe) {
  const list = make("ul", { className: `plain ${className}` }), more = make("button", { type: "button" }, "Show more");
  more.onclick = () => {
    const start = list.children.length;
    list.append(...items.slice(start, start + LISTED_AT_ONCE).map((item) => make("li", {}, describe(item))));
    more.hidden = list.children.length === items.length;
  };
  more.onclick();
  return make("div", {}, list, more);
}

function linkList(edges, names) {
  if (!edges.length) return make("p", { className: "soft" }, "There are no links to show.");
  return longList("links", edges, (edge) => [
    make("span", {}, names(edge), edge.isNovel && [" ", unreadMark()]),
    Object.assign(action(entryCount(edge.weight), () => openEdge(edge.a, edge.b)), { title: edge.tooltip }),
  ]);
}

const nodeButton = (node) => action(node.label, () => focusOn(node));

function overviewPanel(edges) {
  const dashes = edges.some((edge) => edge.isNovel) ? " A dashed link rests on tags that nobody has reviewed." : "";
  return [
    make("h2", {}, "What occurs together"),
    make("p", { className: "soft" }, `Choose an entity to see its neighbours, or a link to read the entries that join the two.${dashes}`),
    make("h3", { className: "kicker" }, "The strongest links"),
    linkList(edges, (edge) => [nodeButton(edge.a), " and ", nodeButton(edge.b)]),
  ];
}

function nodePanel(node) {
  return [
    action("← The whole graph", () => focusOn(null)),
    make("h2", {}, node.label),
    make("p", { className: "soft" }, dot(node), [node.type, entryCount(node.size)].filter(Boolean).join(" · ")),
    node.description && make("p", { className: "text" }, node.description),
    pageLink(node),
    make("h3", { className: "kicker" }, "Occurs with"),
    linkList(node.edges, (edge) => [dot(across(edge, node)), nodeButton(across(edge, node))]),
  ];
}

function edgePanel(centre, edge) {
  const entries = make("div", {}, "Loading…");
  entriesOf(edge).then(
    (found) => entries.replaceChildren(longList("previews", found, ([heading, text, page, isUnread]) => [
      make(page ? "a" : "span", { className: "soft", ...(page && { href: page }) }, heading),
      isUnread && unreadMark(),
      make("p", { className: "text" }, text),
    ])),
    () => entries.replaceChildren("The entries could not be loaded. They need the site to be on a web server."),
  );
  return [
    action(`← ${centre.label}`, () => change({ with: null })),
    make("h2", {}, nodeButton(centre), " and ", nodeButton(across(edge, centre))),
    make("p", { className: "soft" }, `Together in ${entryCount(edge.weight)}`),
    entries,
  ];
}

/** A site keeps an edge's entries in a file of the less connected of its two nodes. */
async function entriesOf(edge) {
  const { previews, edges } = graph.entries ?? await (await fetch(edge.b.entries)).json();
  return edges[edge.number]
    .filter((number) => number >= 0 || state.get("unreviewed") !== "no")
    .map((number) => [...previews[number < 0 ? ~number : number], number < 0]);
}

function setUpControls() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const find = byId("find");
  const named = (typed) => {
    const found = graph.nodes.filter((node) => [labelOf(node), ...node.aliases ?? []].some((name) => plain(name).includes(plain(typed))));
    const rank = (node) => (labelOf(node) !== typed) + (plain(labelOf(node)) !== plain(typed)) + !plain(labelOf(node)).startsWith(plain(typed));
    return found.sort((a, b) => rank(a) - rank(b));
  };
  const go = () => {
    const [best] = named(find.value);
    if (!find.value.trim()) return;
    if (!best) return void (byId("shown").textContent = "No entity has that name.");
    find.value = "";
    focusOn(best);
  };
  find.oninput = (event) => {
    if (event.inputType === "insertReplacementText" || !event.inputType) return go();  // chosen from the list
    byId("names").replaceChildren(...named(find.value).slice(0, 10).map((node) => make("option", { value: labelOf(node) })));
  };
  find.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    go();
  };

  byId("detail").onchange = ({ target }) => change({ show: target.value, view: null });
  byId("weight").max = WEIGHTS.length - 1;
  byId("weight").oninput = ({ target }) => change({ weight: target.valueAsNumber ? WEIGHTS[target.value] : null }, "replaceState");
  byId("unread-choice").hidden = !graph.nodes.some((node) => node.suggested);
  byId("unread").onchange = ({ target }) => change({ unreviewed: target.checked ? null : "no" });
  byId("types").hidden = graph.types.length < 2;
  byId("types").append(...graph.types.map(([type, colour]) =>
    make("label", { style: `--colour: ${colour}` }, make("input", { type: "checkbox", value: type }), type || "no type")));
  byId("types").onchange = () => change({ hide: [...byId("types").querySelectorAll("input:not(:checked)")].map((box) => box.value) });

  byId("zoom-in").onclick = () => drawing.zoomBy(1.5);
  byId("zoom-out").onclick = () => drawing.zoomBy(1 / 1.5);
  byId("zoom-fit").onclick = () => change({ view: null }, "replaceState");
  byId("stage").onkeydown = (event) => {
    const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
    if (!step) return;
    event.preventDefault();
    drawing.moveBy(...step);
  };
  addEventListener("hashchange", () => {
    state = new URLSearchParams(location.hash.slice(1));
    render();
  });
}

setUpControls();
render();
