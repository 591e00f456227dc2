// Users' text only ever becomes text nodes, never HTML.

const byId = (id) => document.getElementById(id);
const counted = (count, one, several = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : several}`;

/** A new element with these properties. Children that are false or empty are left out. */
function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(2).filter(Boolean));
  return node;
}
