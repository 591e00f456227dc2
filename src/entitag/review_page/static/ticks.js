// The tick boxes. What the curator has set is kept until it is decided, so it outlasts a redraw, Back and Undo.
import { element } from "/shared/dom.js";

const kept = new Map(); // by entry, and then by entity

/** Each tick is an entry's id, an entity, and whether it is ticked. */
export function keepTicks(ticks) {
  for (const [id, entity, isTicked] of ticks) kept.set(id, (kept.get(id) ?? new Map()).set(entity, isTicked));
}

export const keptTicks = (id) => kept.get(id) ?? new Map();
export const forgetTicks = (ids) => ids.forEach((id) => kept.delete(id));
export const ticksOnScreen = () => [...document.querySelectorAll("main .tick input")].map((box) => [box.entry, box.value, box.checked]);

/** A row with a tick box, which `key` flips. */
export function tick({ id, key, ticked, entry, entity }, label, aside) {
  const box = element("input", { type: "checkbox", id, checked: keptTicks(entry).get(entity) ?? ticked, value: entity, entry });
  box.dataset.key = key.toLowerCase();
  box.onchange = () => keepTicks([[entry, entity, box.checked]]);
  return element("li.tick", element("kbd", key), box, element("label", { htmlFor: id }, label), element("span.soft", aside));
}
