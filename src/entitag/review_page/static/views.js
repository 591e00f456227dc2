// The ways to review: what each is called, which controls it has, and what it shows when nothing is left.
import { counted, element } from "/shared/dom.js";
import { bulkScreen } from "./bulk.js";
import { auditSummary, checkScreen, checkSummary, endAudit } from "./checks.js";
import { entryScreen } from "./entry.js";
import { nameScreen } from "./names.js";
import { link, notice } from "./parts.js";
import { entityList, passagesScreen } from "./passages.js";
import { edgeScreen, suggestionScreen } from "./questions.js";

const ALL = ["search", "entity", "kind", "order", "least", "most", "named"];

function finished(screen, app) {
  if (app.isFiltered()) return [notice("Nothing is left under these filters", link("Clear the filters", app.clear))];
  const held = screen.n_held && element("p", `${counted(screen.n_held, "entry", "entries")} of the audit's sample are held back until you finish or end it, under Audit.`);
  return [notice("All done", held, element("p", "Export gives your file with the new tags. The decisions stay in ", element("code", screen.status.log), "."))];
}

function auditScreen(screen, app) {
  const drawn = entryScreen(screen, app, "A random entry. Add any tag that is missing.");
  return { ...drawn, actions: [...drawn.actions, ...(screen.can_end ? [endAudit(app)] : [])] };
}

export const VIEWS = {
  entries: { title: "By entry", controls: ALL, draw: entryScreen, empty: finished },
  correction: { controls: [], draw: entryScreen, empty: () => [notice("This entry cannot be changed here")] },
  entities: { title: "By entity", controls: ALL, draw: passagesScreen, empty: (screen, app) => [...finished(screen, app), entityList(screen, app)] },
  suggestions: { title: "One by one", controls: ALL, draw: suggestionScreen, empty: finished },
  bulk: { title: "In bulk", controls: ["search", "entity", "kind", "least", "named"], draw: bulkScreen },
  doubts: { title: "Doubtful tags", controls: ["search", "entity", "order"], draw: suggestionScreen, empty: () => [notice("No tag is left that looks wrong")] },
  check: { title: "Spot check", controls: [], draw: checkScreen, empty: checkSummary },
  audit: { title: "Audit", controls: [], draw: auditScreen, empty: auditSummary },
  names: { title: "New names", controls: [], draw: nameScreen, empty: () => [notice("No name is left to propose")] },
  edges: { title: "Edges", controls: [], draw: edgeScreen, empty: ({ estimate }) => [notice("All done", element("p", estimate))] },
};
