// The pieces that screens are made of.
import { element, number } from "/shared/dom.js";

/** A text with its marks. Each mark knows which of the card's entities it speaks for. */
export function text(pieces, kind = "p.text") {
  return element(kind, pieces.map(({ text, mark, of }) => (mark ? element(`mark.${mark}`, { of }, text) : text)));
}

export function reason({ kind, words }) {
  const quoted = words.flatMap((word, at) => [at ? ", " : "", "“", element("bdi", word), "”"]);
  return { name: ["Says ", ...quoted], words: ["Not named, but has ", ...quoted], opening: ["Not named; alike in meaning"] }[kind];
}

export function head(title, note, left) {
  return element("div.head", element("h2", title), element("p.soft", note),
    left !== undefined && element("p.soft", { id: "left" }, `${number(left)} left`));
}

export const link = (label, onclick) => element("button.link", { onclick }, element("bdi", label));
export const notice = (title, ...parts) => element("section.panel.wide", element("h2", title), ...parts);

/** A row with a tick box, which `key` flips. */
export function tick({ id, key, ticked, name }, label, aside) {
  const box = element("input", { type: "checkbox", id, checked: ticked, value: name });
  box.dataset.key = key.toLowerCase();
  return element("li.tick", element("kbd", key), box, element("label", { htmlFor: id }, label), element("span.soft", aside));
}

/** Show a long text from its first mark, if that is far down. */
export function firstMarkLink(body) {
  const first = body.querySelector("mark.name") ?? body.querySelector("mark");
  const isFar = first && body.textContent.indexOf(first.textContent) > 1200;
  return isFar && link("Go to the first mark", () => first.scrollIntoView({ block: "center" }));
}
