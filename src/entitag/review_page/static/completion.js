// A box that completes the names and aliases of entities. Its list takes its own room, and so covers nothing.
import { element } from "/shared/dom.js";
import { get } from "./server.js";

/** `onPick` gets an entity's name. `onReply` gets the server's answer to what is typed. */
export function completion(id, label, { onPick, onReply = () => {}, onLeave }) {
  const list = element("ul", { id: `${id}-list`, hidden: true });
  const input = element("input", { id, placeholder: label, autocomplete: "off", dir: "auto" });
  const aria = { role: "combobox", "aria-label": label, "aria-controls": list.id, "aria-autocomplete": "list" };
  for (const [name, value] of Object.entries(aria)) input.setAttribute(name, value);
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", "Entities");
  let names = [], active = 0, asking = Promise.resolve();

  function show(found, place = 0) {
    [names, active] = [found, place];
    list.replaceChildren(...names.map(([name, spelling], at) => {
      const option = element("li", { id: `${id}-${at}` }, element("bdi", name), spelling !== name && ` (${spelling})`);
      option.setAttribute("role", "option");
      option.setAttribute("aria-selected", at === active);
      option.onmousedown = (event) => (event.preventDefault(), pick(name));
      return option;
    }));
    list.hidden = !names.length;
    if (names.length) list.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", list.hidden ? "" : `${id}-${active}`);
  }

  function pick(name) {
    show([]);
    onPick(name, input);
  }

  async function ask() {
    const typed = input.value.trim();
    const reply = typed ? await get("names", { typed }).catch(() => null) : null;
    if (typed !== input.value.trim()) return;
    show(reply?.names ?? []);
    onReply(typed, reply);
  }

  input.oninput = () => (asking = ask());
  input.closeList = () => show([]);
  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: names.length - 1 }[event.key];
    if (event.isComposing || !(event.key === "Enter" || (step !== undefined && names.length))) return;
    event.preventDefault();
    if (step !== undefined) return show(names, (active + step) % names.length);
    await asking; // Enter means the list for all that was typed
    if (names.length) pick(names[active][0]);
    else if (!event.repeat) onLeave(input);
  };
  show([]);
  return element("span.completion", input, list);
}
