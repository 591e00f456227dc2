// The pieces that screens are made of.
import { element, number, percent } from "/shared/dom.js";

export const STATES = {
  untagged: "Untagged", skipped: "Skipped", audit: "In the audit", bulk: "Tagged in bulk", partly: "Partly reviewed", tagged: "Tagged by you", complete: "Complete",
};

/** A text with its marks. Each mark knows which of the card's entities it speaks for. */
export function text(pieces, kind = "p.text") {
  return element(kind, pieces.map(({ text, mark, of }) => (mark ? element(`mark.${mark}`, { of }, text) : text)));
}

export function reason({ kind, words }) {
  const quoted = words.flatMap((word, at) => [at ? ", " : "", "“", element("bdi", word), "”"]);
  return { name: ["Says ", ...quoted], words: ["Not named, but has ", ...quoted], opening: ["Not named, and no word stands out"] }[kind];
}

export function head(title, note, left) {
  return element("div.head", element("h2", title), element("p.soft", note),
    left !== undefined && element("p.soft", { id: "left" }, `${number(left)} left`));
}

export const link = (label, onclick) => element("button.link", { type: "button", onclick }, element("bdi", label));
export const anchor = (label, href, kind = "a") => element(kind, { href }, element("bdi", label));
export const notice = (title, ...parts) => element("section.panel.notice", element("h2", title), ...parts);
export const quoted = ({ id, pieces }) => element("div.quote", element("p.soft", "Entry ", element("bdi", id)), text(pieces, "p.text.passage"));
export const judged = (rating) => typeof rating === "number" && element("span.judged", `judge ${percent(rating)}`);
export const joined = (parts, separator) => parts.filter(Boolean).flatMap((part, at) => [at ? separator : "", part]);

/** Show a long text from its first mark, if that is far down. */
export function firstMarkLink(body) {
  const first = body.querySelector("mark.name") ?? body.querySelector("mark");
  const isFar = first && body.textContent.indexOf(first.textContent) > 1200;
  return isFar && link("Go to the first mark", () => first.scrollIntoView({ block: "center" }));
}

/** What a box holds as a percentage, where 0.8 means 80. If that is out of its bounds, the box says so, and this is null. */
export function readPercentage(input) {
  if (input.valueAsNumber > 0 && input.valueAsNumber < 1) input.value = Number((100 * input.valueAsNumber).toFixed(2));
  return input.reportValidity() ? input.value : null;
}

/** A table. A column is its class, its title and, if it can be sorted, the order that a first click asks for. */
export function table(app, columns, rows, usualSort = "") {
  const sort = app.controls().sort ?? usualSort, reversed = sort.startsWith("-") ? sort.slice(1) : `-${sort}`;
  const headers = columns.map(([name, title, first]) => {
    const isSorted = first && [sort, reversed].includes(first);
    const header = element(`th.${name}`, { scope: "col" }, first ? anchor(title, app.href({ sort: isSorted ? reversed : first })) : title);
    return Object.assign(header, isSorted ? { ariaSort: sort.startsWith("-") ? "descending" : "ascending" } : {});
  });
  return element("table.list", element("thead", element("tr", headers)),
    element("tbody", rows.map((cells) => element("tr", cells.map((cell, at) => element(`td.${columns[at][0]}`, cell))))));
}

export function pager(app, { page, n_pages, n_rows, first, rows }) {
  const turn = (label, to) => (to >= 1 && to <= n_pages && to !== page ? anchor(label, app.href({ page: to }), "a.button") : element("span.button", { ariaDisabled: "true" }, label));
  return n_pages > 1 && element("nav.pager", { ariaLabel: "Pages" }, turn("First", 1), turn("Previous", page - 1),
    element("span.soft", `${number(first)} to ${number(first + rows.length - 1)} of ${number(n_rows)}`), turn("Next", page + 1), turn("Last", n_pages));
}

/** Ask before a step. `run` is called if the curator agrees. Returns the button that does so. */
export function ask(app, { title, parts, yes, tone = "accept", run }) {
  const agree = element(`button.${tone}`, { id: "agree" }, yes);
  const cancel = element("button", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const form = element("form", element("h2", { id: "question" }, title), ...parts, element("div.buttons", agree, cancel));
  const dialog = element("dialog", { onclose: () => (dialog.remove(), app.focus()) }, form);
  dialog.setAttribute("aria-labelledby", "question");
  form.onsubmit = (event) => (event.preventDefault(), dialog.close(), run());
  document.body.append(dialog);
  dialog.showModal();
  return agree;
}
