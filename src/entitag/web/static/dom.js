// Users' text only ever becomes text nodes, never HTML.

export const $ = (id) => document.getElementById(id);
export const number = (count) => Math.round(count).toLocaleString("en");
export const counted = (count, one, several = `${one}s`) => `${number(count)} ${count === 1 ? one : several}`;
export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;

/** A new element. `kind` is its tag and classes, as in "p.soft". A leading object gives its properties. */
export function element(kind, ...parts) {
  const [tag, ...classes] = kind.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (parts[0]?.constructor === Object) Object.assign(node, parts.shift());
  for (const part of parts.flat()) if (part) node.append(part);
  return node;
}
