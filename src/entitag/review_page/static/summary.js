// The first screen and the last: what is done, what is left, the best next step, and the export.
import { counted, element, number } from "/shared/dom.js";
import { auditFigures } from "./checks.js";
import { STATES, anchor, head, joined, notice } from "./parts.js";
import { request } from "./server.js";

const NEXT = {
  entries: "Review by entry", entities: "Review by entity", doubts: "Look at the doubtful tags", edges: "Judge the links",
  check: "Go to the spot check", audit: "Go on with the audit", bulk: "Accept in bulk", export: "Go to the export",
};

function statesPanel({ states, n_entries }, app) {
  const present = Object.entries(states).filter(([, n]) => n).reverse(), n_left = states.untagged + states.skipped + states.audit;
  const segments = present.map(([state, n]) => {
    const segment = element(`span.${state}`);
    segment.style.flexGrow = n;
    return segment;
  });
  return element("section.panel", { id: "states" },
    element("h3", `${number(n_entries - n_left)} of ${counted(n_entries, "entry", "entries")} tagged or complete, ${number(n_left)} left`),
    element("div.stack", segments),
    element("ul.legend", present.map(([state, n]) =>
      element("li", element(`a.dot.${state}`, { href: app.href({ view: "table", state }) }, STATES[state]), " ", element("b", number(n))))));
}

export function startScreen(screen, app) {
  const { status, next } = screen, go = () => app.go(app.href({ view: next.view }));
  const stage = (title, about, views) => {
    const links = views.filter((view) => status.views.includes(view)).map((view) => anchor(app.viewSettings(view).title, app.href({ view })));
    return links.length > 0 && element("li.panel", element("h3", title), element("p", about), element("p.ways", links));
  };
  const checks = [status.spot_check && `Precision ${status.spot_check}.`, status.audit && auditFigures(status.audit)].filter(Boolean).join(" ");
  const note = [counted(screen.n_entries, "entry", "entries"), counted(screen.n_entities, "entity", "entities"), screen.file && `reviewing ${screen.file}`];
  return {
    parts: [
      head(element("bdi", status.name), joined(note, " · ")),
      statesPanel(screen, app),
      element("section.panel.next", element("h3", "Next step"), element("p", next.why),
        element("div.buttons", anchor(NEXT[next.view], app.href({ view: next.view }), "a.button.accept"))),
      element("ol.path.wide",
        stage("Look over", "Search and sort the entries, tidy the entities, or take any step back.", ["table", "vocabulary", "history"]),
        stage("Review", `${counted(screen.n_suggestions, "suggestion is", "suggestions are")} waiting, and ${counted(screen.n_doubts, "tag looks", "tags look")} doubtful.`, ["entries", "entities", "doubts", "names", "edges"]),
        stage("Check", checks || "Nothing is checked yet. A random sample shows how far to trust the rest.", ["check", "audit"]),
        stage("Finish", `${counted(screen.n_accepted, "tag")} accepted in review, and ${number(screen.n_bulk)} in bulk.`, ["bulk", "export"])),
      status.failure && element("p.warning.wide", `The model could not learn: ${status.failure}`),
      status.judgement && element("p.soft.wide", status.judgement),
      element("p.soft.wide", "Each decision is saved at once in ", element("code", status.log), ". Your own file is never changed."),
    ],
    actions: [{ id: "next", label: "Next step", key: "Enter", run: go }],
  };
}

async function download(app) {
  app.tell("Exporting …");
  const response = await request("export", { method: "POST" }).finally(() => app.tell()), disposition = response.headers.get("Content-Disposition");
  const name = decodeURIComponent((/filename\*=UTF-8''(.+)/.exec(disposition) ?? /filename="?([^"]+)/.exec(disposition))[1]);
  element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
  app.tell(`Exported ${name} to your downloads. ${decodeURIComponent(response.headers.get("Entitag-Notice"))}`.trim());
}

export function exportScreen({ status, states, n_accepted, n_bulk, n_removed, n_suggestions }, app) {
  const figures = [
    ["Tags accepted in review", n_accepted], ["Tags accepted in bulk, and marked as the model's", n_bulk], ["Tags of your own that were removed", n_removed],
    ["Entries that are still untagged", states.untagged + states.skipped + states.audit], ["Suggestions that are still waiting, and are left out", n_suggestions],
  ];
  return {
    parts: [notice(["Export ", element("bdi", status.name)],
      element("p", "You get a copy of your file with the tags as decided. You can go on afterwards, and export again."),
      element("ul.counts.ruled", figures.map(([label, n]) => element("li", label, element("b", number(n))))))],
    actions: [{ id: "export", label: "Download the export", key: "Enter", tone: "accept", run: () => app.attempt(() => download(app)) }],
  };
}
