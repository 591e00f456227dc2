// What a view shows when it has nothing, which always names the filters that are in force.
import { counted, element } from "/shared/dom.js";
import { activeFilters, withoutFilters } from "./filters.js";
import { anchor, notice } from "./parts.js";

export function nothingFound(title, app, ...parts) {
  const filters = activeFilters(app);
  if (!filters.length) return notice(title, ...parts);
  return notice(`${title} under ${filters.length > 1 ? "these filters" : "this filter"}`,
    element("p", element("bdi", filters.map(([, words]) => words).join(" · "))),
    element("p", anchor("Clear the filters", withoutFilters(app), "a.button")));
}

/** The end of a queue, with the way on. */
export const finished = (title) => ({ n_held }, app) => ({
  parts: [nothingFound(title, app,
    n_held > 0 && element("p", `The audit holds back ${counted(n_held, "entry", "entries")} until you finish or end it.`),
    element("p", anchor("See what is next", app.href({ view: "start" }), "a.button")))],
});
