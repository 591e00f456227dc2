// The search box and the filters. Whatever is in force is listed under them, even while they are closed.
import { $, element } from "/shared/dom.js";
import { completion } from "./completion.js";
import { STATES, anchor, readPercentage } from "./parts.js";

const TYPING_PAUSE = 250; // milliseconds
const form = $("controls"), { search, least, most } = form.elements, wide = matchMedia("(min-width: 52.01rem)");
const fields = () => [...form.elements].filter((field) => field.matches("input, select"));
const nameOf = (field) => field.name || field.id;
let isOpen = false;

/** The filters in force, each as the controls that it sets and its description. */
export function activeFilters(app) {
  const controls = app.controls(), option = (name) => [...form.elements[name].options].find(({ value }) => value === controls[name])?.text;
  const bounds = [controls.least, controls.most].map((bound) => bound && Math.min(100, Math.max(1, bound)));
  const [from, to] = bounds[0] > bounds[1] ? bounds.reverse() : bounds;
  return [
    [["search"], `Search: ${controls.search}`],
    [["entity", "having"], controls.entity && [`Entity: ${controls.entity}`, controls.having && option("having")?.toLowerCase()].filter(Boolean).join(", ")],
    [["state"], option("state")],
    [["kind"], option("kind")],
    [["least", "most"], `Probability ${from && to ? `${from}% to ${to}%` : from ? `from ${from}%` : `up to ${to}%`}`],
    [["named"], "Named in the text"],
  ].filter(([names, words]) => words && names.some((name) => controls[name]));
}

export const withoutFilters = (app, filters = activeFilters(app)) =>
  app.href(Object.fromEntries(filters.flatMap(([names]) => names).map((name) => [name, ""])));

export function drawFilters(app, status) {
  const view = app.viewSettings(), controls = app.controls();
  for (const field of fields()) {
    const value = controls[nameOf(field)] ?? "";
    (field.closest("label, #entity-box") ?? field).hidden = !view.controls.includes(nameOf(field));
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field !== document.activeElement) field.value = value;
  }
  form.elements.having.hidden ||= !controls.entity;
  form.elements.kind.lastElementChild.disabled = app.view() !== "entries";
  search.placeholder = search.ariaLabel = view.searches ?? 'Search ids, words, "phrases"';
  least.min = most.min = Math.round(100 * status.least);
  least.placeholder = controls.most ? least.min : Math.max(least.min, Math.round(100 * status.threshold));
  const filters = activeFilters(app);
  $("active").replaceChildren(...filters.map((filter) =>
    element("li", Object.assign(anchor(filter[1], withoutFilters(app, [filter])), { title: "Remove this filter" }))));
  $("active").hidden = !filters.length;
  drawPanel(app);
}

/** A table has room to show its search and filters at all times. */
function drawPanel(app) {
  const view = app.viewSettings(), hasFilters = view.controls.includes("entity"), isFixed = view.isTable && (wide.matches || !hasFilters);
  form.classList.toggle("open", isOpen || Boolean(view.isTable));
  $("filters").hidden = !hasFilters || !(isOpen || isFixed);
  Object.assign($("open-filters"), { hidden: !hasFilters || isFixed, ariaExpanded: String(isOpen) });
}

export function focusSearch(app) {
  if (search.hidden) return;
  isOpen ||= !search.checkVisibility();
  drawPanel(app);
  search.focus();
  search.select();
}

export function listenToFilters(app) {
  let pause;
  const apply = (name, value, replace = false) =>
    value === (app.controls()[name] ?? "") || app.go(app.href({ [name]: value }), { moveOn: false, replace });

  function applyField(field) {
    clearTimeout(pause);
    if (field.type === "number" && readPercentage(field) === null) return false;
    return apply(field.name, field.type === "checkbox" ? (field.checked ? "yes" : "") : field.value.trim());
  }

  /** Hand the keys to the screen. */
  function leave() {
    isOpen = false;
    app.focus();
    drawPanel(app);
  }

  form.elements.state.append(...Object.entries(STATES).map(([value, label]) => element("option", { value }, label)));
  $("entity-box").append(completion("entity", "All entities", {
    onPick: (entity, input) => ((input.value = entity), apply("entity", entity), leave()),
    onReply: (typed) => typed || apply("entity", ""),
    onLeave: leave,
  }));
  $("entity").addEventListener("blur", ({ target }) => (target.value = app.controls().entity ?? "", target.closeList()));
  form.onsubmit = (event) => event.preventDefault();
  form.onchange = ({ target }) => target.name && applyField(target);
  form.onkeydown = (event) => {
    const { key, target, isComposing } = event;
    if (isComposing || !(key === "Escape" || (key === "Enter" && target.matches("input[name]")))) return;
    event.preventDefault(); // Esc would empty the search box
    event.stopPropagation();
    if (!target.name || applyField(target) || key === "Escape") leave();
  };
  search.oninput = () => {
    clearTimeout(pause);
    const typed = search.value.trim(), view = app.view();
    const update = () => view === app.view() && apply("search", typed, Boolean(typed && app.controls().search));
    if (app.viewSettings().isTable || !typed) pause = setTimeout(update, TYPING_PAUSE);
  };
  $("open-filters").onclick = () => ((isOpen = !isOpen), drawPanel(app));
  wide.onchange = () => drawPanel(app);
}
