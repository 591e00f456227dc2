// The table of entities. Users' text only ever enters the page as text nodes.
const { rows, entries } = JSON.parse(document.getElementById("data").textContent);
const table = document.getElementById("entity-table");
const [search, more, count] = ["search", "more", "count"].map((id) => document.getElementById(id));
const headings = [...table.tHead.rows[0].cells];
const PAGE = 15, EXCERPT = 280;
const NOT_CONSIDERED = "“Not considered” means that the method gave the entity no score for that entry, so no threshold " +
  "would find it. Either it did not know the entity, or nothing in the text made it a candidate. An alias or more examples may help.";
let sortedBy = null, ascending = false, limit = PAGE;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A part of a text, given as its characters, with the entity's names marked. */
function marked(letters, spans, from, to) {
  const parts = [];
  for (const [, start, end] of spans.filter(([, start]) => start < to)) {
    if (start < from) continue;
    parts.push(letters.slice(from, start).join(""), element("mark", {}, letters.slice(start, end).join("")));
    from = end;
  }
  return [...parts, letters.slice(from, to).join("")];
}

function mistake(name, [place, score]) {
  const [id, text, tags, matches] = entries[place], letters = [...text];
  const spans = matches.filter(([entity]) => entity === name);
  const start = Math.max(0, Math.min((spans[0]?.[1] ?? 0) - EXCERPT / 4, letters.length - EXCERPT));
  const body = element("p", { dir: "auto" }, start ? "…" : "", ...marked(letters, spans, start, start + EXCERPT));
  const expand = () => body.replaceWith(element("p", { className: "whole" }, ...marked(letters, spans, 0, letters.length)));
  if (letters.length > EXCERPT) body.append("… ", element("button", { onclick: expand }, "Read on"));
  const scored = score === null ? "not considered" : `score ${score.toFixed(3)}`;
  return element("article", {}, element("small", {}, `Entry ${id} · ${scored} · its tags: ${tags.join(", ") || "none"}`), body);
}

function mistakes(name, title, note, list) {
  const items = list.length ? list.map((item) => mistake(name, item)) : [element("p", {}, "None.")];
  if (list.some(([, score]) => score === null)) note += ` ${NOT_CONSIDERED}`;
  return element("div", {}, element("h4", {}, title), element("p", { className: "note" }, note), ...items);
}

function entityRow([name, nTags, precision, recall, f1, nWrong, nMissed, wrong, missed]) {
  const toggle = element("button", { ariaExpanded: "false" }, element("bdi", {}, name));
  const bar = element("span", { className: "bar" }, element("span", { style: `width: ${100 * f1}%` }));
  const cells = [[toggle], [nTags], [precision?.toFixed(2) ?? "–"], [recall?.toFixed(2) ?? "–"], [f1.toFixed(2), bar], [nWrong], [nMissed]];
  const row = element("tr", {}, ...cells.map((content) => element("td", {}, ...content)));
  toggle.onclick = () => {
    const open = toggle.ariaExpanded === "true";
    toggle.ariaExpanded = String(!open);
    if (open) return row.nextSibling.remove();
    const both = element("div", { className: "pair mistakes" },
      mistakes(name, "Wrong", "Given, but not in the corpus. Surest first.", wrong),
      mistakes(name, "Missed", "In the corpus, but missed. Lowest score first.", missed));
    row.after(element("tr", {}, element("td", { colSpan: cells.length }, both)));
  };
  return row;
}

const plain = (name) => name.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[-_]/g, " ").toLowerCase();

function draw() {
  const wanted = plain(search.value.trim()), order = new Intl.Collator().compare;
  const figure = (row) => (sortedBy === null ? row[5] + row[6] : row[sortedBy] ?? -1);
  const compare = sortedBy === 0 ? (a, b) => order(a[0], b[0]) : (a, b) => figure(a) - figure(b);
  const found = rows.filter((row) => [row[0], ...row.at(-1)].some((name) => plain(name).includes(wanted)));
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
onbeforeprint = () => document.querySelectorAll("details").forEach((part) => (part.open = true));
more.onclick = () => {
  limit *= 4;
  draw();
};
draw();
