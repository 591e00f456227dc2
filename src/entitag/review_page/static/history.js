// Every step, from any tab, command or script, and taking any one back.
import { counted, element } from "/shared/dom.js";
import { anchor, head, notice, pager, table } from "./parts.js";

const SOURCES = { page: "Page", entry: "Whole entry", spreadsheet: "Spreadsheet", python: "Python", bulk: "Bulk", export: "Export", learn: "Server", sample: "Sample" };
const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function cellsOf({ step, time, via, description, undone, id }, app) {
  const [label, run] = undone ? ["Restore", () => app.record("redo", { step })] : ["Take back", () => app.undo(step)];
  return [
    element("time", { dateTime: time }, new Date(time).getTime() ? when.format(new Date(time)) : "Unknown"),
    [element(undone ? "s" : "span", element("bdi", description)), undone && element("span.soft", " taken back"), " ", id && anchor("Open", app.href({ view: "entry", id }))],
    SOURCES[via] ?? via,
    via !== "export" && element("button", { id: `step-${step}`, onclick: run }, label),
  ];
}

export function stepsTable(rows, app) {
  return table(app, [["time", "When"], ["what", "Step"], ["via", "How"], ["undo", "Change"]], rows.map((row) => cellsOf(row, app)));
}

export function historyScreen(screen, app) {
  if (!screen.n_rows) return { parts: [notice("Nothing has been decided yet", element("p", "Every step will be listed here, whichever tab, command or script makes it."))] };
  return {
    parts: [
      head(counted(screen.n_rows, "step"), "From any tab, command or script. Taking one back leaves the others as they are."),
      element("div.panel.wide.sheet", stepsTable(screen.rows, app)), pager(app, screen),
    ],
  };
}
