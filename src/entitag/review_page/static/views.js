// The curator's path: its stages, and each stage's views with their controls.
import { element } from "/shared/dom.js";
import { bulkScreen } from "./bulk.js";
import { auditScreen, auditSummary, checkScreen, checkSummary } from "./checks.js";
import { finished } from "./endings.js";
import { entryScreen } from "./entry.js";
import { historyScreen } from "./history.js";
import { nameScreen } from "./names.js";
import { anchor, notice } from "./parts.js";
import { entityList, passagesScreen } from "./passages.js";
import { edgeScreen, suggestionScreen } from "./questions.js";
import { exportScreen, startScreen } from "./summary.js";
import { tableScreen } from "./table.js";
import { vocabularyScreen } from "./vocabulary.js";

export const STAGES = [
  { title: "Look over", views: ["start", "table", "vocabulary", "history"] },
  { title: "Review", views: ["entries", "entities", "suggestions", "doubts", "names", "edges"] },
  { title: "Check", views: ["check", "audit"] },
  { title: "Finish", views: ["bulk", "export"] },
];

const queue = { controls: ["search", "entity", "kind", "order", "least", "most", "named"], sharesFilters: true, empty: finished("Nothing is left") };

function noEntry({ is_held }, app) {
  const why = element("p", "Its suggestions would spoil the audit's figures. ", anchor("Go on with the audit, or end it", app.href({ view: "audit" })));
  return { parts: [is_held ? notice("The open audit holds this entry back", why) : notice("No entry has this id")] };
}

/** `draw` makes a screen, and `empty` one that has no card. A view that `isLive` follows other tabs by itself. */
export const VIEWS = {
  start: { title: "Summary", controls: [], draw: startScreen, isLive: true },
  table: { title: "Entries", controls: ["search", "entity", "having", "state", "sort", "page"], draw: tableScreen, isTable: true },
  entry: { title: "Entry", parent: "table", controls: ["id"], draw: entryScreen, empty: noEntry },
  vocabulary: { title: "Entities", controls: ["search", "sort", "page"], draw: vocabularyScreen, isTable: true, searches: "Search names and aliases" },
  history: { title: "History", controls: ["page"], draw: historyScreen, isLive: true },
  entries: { ...queue, title: "By entry", draw: entryScreen },
  entities: { ...queue, title: "By entity", draw: passagesScreen, empty: (screen, app) => ({ parts: [...queue.empty(screen, app).parts, entityList(screen, app)] }) },
  suggestions: { ...queue, title: "One by one", draw: suggestionScreen },
  doubts: { ...queue, title: "Doubtful tags", controls: ["search", "entity", "order"], draw: suggestionScreen, empty: finished("No tag is left that looks wrong") },
  names: { title: "New names", controls: [], draw: nameScreen, empty: finished("No name is left to propose") },
  edges: { title: "Edges", controls: [], draw: edgeScreen, empty: ({ estimate }) => ({ parts: [notice("All done", element("p", estimate))] }) },
  check: { title: "Spot check", controls: [], draw: checkScreen, empty: checkSummary },
  audit: { title: "Audit", controls: [], draw: auditScreen, empty: auditSummary },
  bulk: { title: "In bulk", controls: ["search", "entity", "kind", "named", "cut", "verified"], sharesFilters: true, draw: bulkScreen },
  export: { title: "Export", controls: [], draw: exportScreen, isLive: true },
};
