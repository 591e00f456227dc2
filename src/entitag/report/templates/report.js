// The table of entities. Users' text only ever enters the page as text nodes.
const { rows, entries } = JSON.parse(document.getElementById("data").textContent);
const table = document.getElementById("entity-table");
const [search, more, count] = ["search", "more", "count"].map((id) => document.getElementById(id));
const headings = [...table.tHead.rows[0].cells];
const PAGE = 15, EXCERPT = 280;
let sortedBy = 1, ascending = false, limit = PAGE;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function namePattern(name) {
  return new RegExp(`(${name.replace(/[.*+?^$|()[\]{}\\]/g, "\\$&").replace(/[- ]/g, "[- ]")})`, "i");
}

function mistake(name, [place, score]) {
  const [id, text] = entries[place], pattern = namePattern(name);
  const marked = (part) => part.split(pattern).map((piece, at) => (at % 2 ? element("mark", {}, piece) : piece));
  const start = Math.max(0, Math.min(text.search(pattern) - EXCERPT / 4, text.length - EXCERPT));
  let excerpt = text.slice(start, start + EXCERPT);
  if (start) excerpt = excerpt.replace(/^(\S{0,20}\s)?/, "…");
  if (start + EXCERPT < text.length) excerpt = excerpt.replace(/(\s\S{0,20})?$/, "…");
  const body = element("p", { dir: "auto" }, ...marked(excerpt));
  const expand = () => body.replaceWith(element("p", { dir: "auto", className: "whole" }, ...marked(text)));
  if (text.length > EXCERPT) body.append(" ", element("button", { onclick: expand }, "Read on"));
  const scored = score === null ? "not a candidate" : `score ${score.toFixed(3)}`;
  return element("article", {}, element("small", {}, `Entry ${id} · ${scored}`), body);
}

function mistakes(name, title, note, list) {
  const items = list.length ? list.map((item) => mistake(name, item)) : [element("p", {}, "None.")];
  return element("div", {}, element("h4", {}, title), element("p", { className: "note" }, note), ...items);
}

function entityRow([name, nEntries, precision, recall, f1, nWrong, nMissed, wrong, missed]) {
  const toggle = element("button", { ariaExpanded: "false" }, element("bdi", {}, name));
  const bar = element("span", { className: "bar", style: `--share: ${100 * f1}%` });
  const cells = [[toggle], [nEntries], [precision.toFixed(2)], [recall.toFixed(2)], [f1.toFixed(2), bar], [nWrong], [nMissed]];
  const row = element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  toggle.onclick = () => {
    const open = toggle.ariaExpanded === "true";
    toggle.ariaExpanded = String(!open);
    if (open) return row.nextSibling.remove();
    const both = element("div", { className: "pair mistakes" },
      mistakes(name, "False positives", "Given, but not in the corpus. Surest first.", wrong),
      mistakes(name, "False negatives", "In the corpus, but missed. Lowest score first.", missed));
    row.after(element("tr", {}, element("td", { colSpan: cells.length }, both)));
  };
  return row;
}

function draw() {
  const wanted = search.value.trim().toLowerCase(), order = new Intl.Collator().compare;
  const compare = sortedBy ? (a, b) => a[sortedBy] - b[sortedBy] : (a, b) => order(a[0], b[0]);
  const found = rows.filter(([name]) => name.toLowerCase().includes(wanted));
  found.sort((a, b) => (ascending ? compare(a, b) : compare(b, a)));
  table.tBodies[0].replaceChildren(...found.slice(0, limit).map(entityRow));
  headings.forEach((heading, at) => (heading.ariaSort = at !== sortedBy ? null : ascending ? "ascending" : "descending"));
  count.textContent = `${Math.min(limit, found.length)} of ${found.length} entities.`;
  more.hidden = limit >= found.length;
}

headings.forEach((heading, at) => {
  heading.onclick = () => {
    [sortedBy, ascending] = [at, at === sortedBy ? !ascending : at === 0];
    draw();
  };
});
search.oninput = draw;
more.onclick = () => {
  limit *= 4;
  draw();
};
draw();
