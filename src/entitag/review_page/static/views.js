// The ways to review: what each is called, which controls it has, and what it shows when nothing is left.
import { counted, element } from "/shared/dom.js";
import { bulkScreen } from "./bulk.js";
import { entryScreen } from "./entry.js";
import { nameScreen } from "./names.js";
import { link, notice } from "./parts.js";
import { entityList, passagesScreen } from "./passages.js";
import { edgeScreen, suggestionScreen } from "./questions.js";

const ALL = ["search", "entity", "kind", "order", "least", "most", "named"];

function finished(screen, app) {
  if (app.isFiltered()) return [notice("Nothing is left under these filters", link("Clear the filters", app.clear))];
  const held = screen.n_held && element("p", `${counted(screen.n_held, "entry", "entries")} of the audit's sample are left, under Audit.`);
  return [notice("All done", held, element("p", "Export gives your file with the new tags. The decisions stay in ", element("code", screen.status.log), "."))];
}

function auditSummary({ status: { audit }, can_draw }, app) {
  const draw = element("button", { id: "draw", onclick: () => app.act("audit") }, audit ? "Draw a new sample" : "Draw a sample");
  const about = audit
    ? `Of the suggested tags, ${audit.precision} were right. Of the true tags, ${audit.recall} were suggested.`
    : "Tag up to 100 random untagged entries without seeing the model's ticks. That measures how many of its suggestions are right, and how many tags it misses.";
  return [notice(audit ? "The audit is done" : "How good are the suggestions?", element("p", about), can_draw && draw)];
}

export const VIEWS = {
  entries: { title: "By entry", controls: ALL, draw: entryScreen, empty: finished },
  correction: { controls: [], draw: entryScreen, empty: () => [notice("This entry cannot be changed here")] },
  entities: { title: "By entity", controls: ALL, draw: passagesScreen, empty: (screen, app) => [...finished(screen, app), entityList(screen, app)] },
  suggestions: { title: "One by one", controls: ALL, draw: suggestionScreen, empty: finished },
  bulk: { title: "In bulk", controls: ["search", "entity", "kind", "least", "named"], draw: bulkScreen },
  doubts: { title: "Doubtful tags", controls: ["search", "entity", "order"], draw: suggestionScreen, empty: () => [notice("No tag is left that looks wrong")] },
  audit: { title: "Audit", controls: [], draw: (screen, app) => entryScreen(screen, app, "A random entry. Add any tag that is missing."), empty: auditSummary },
  names: { title: "New names", controls: [], draw: nameScreen, empty: () => [notice("No name is left to propose")] },
  edges: { title: "Edges", controls: [], draw: edgeScreen, empty: ({ estimate }) => [notice("All done", element("p", estimate))] },
};
