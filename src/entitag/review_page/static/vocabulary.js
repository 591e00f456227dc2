// The list of all entities, where they are added, renamed, merged and excluded.
import { counted, element, number } from "/shared/dom.js";
import { completion } from "./completion.js";
import { nothingFound } from "./endings.js";
import { anchor, ask, head, joined, link, pager, table } from "./parts.js";
import { get } from "./server.js";
import { showNaming } from "./table.js";

const MOST_ALIASES = 8;
const CHANGES = {
  add: { title: () => "Add an entity", yes: "Add", field: "Its name" },
  rename: { title: (entity) => `Rename ${entity}`, yes: "Rename", field: "Its new name" },
  merge: { title: (entity) => `Merge ${entity} into another entity`, yes: "Merge" },
  exclude: { title: (entity) => `Exclude ${entity}?`, yes: "Exclude", tone: "reject" },
};

/** Ask for a change. It can be made only once the server has said how many tags it affects. */
function changeDialog(app, change, entity = "") {
  const { title, yes, field, tone } = CHANGES[change], effect = element("p", { id: "effect", ariaLive: "polite" });
  let name = "", previewing;

  async function preview(typed) {
    [name, agree.disabled] = [typed, true];
    const isAsked = typed || change === "exclude";
    const { message, isRefusal } = isAsked ? await get("entity", { change, entity, name }).catch(({ message }) => ({ message, isRefusal: true })) : {};
    if (typed !== name) return;
    Object.assign(effect, { textContent: message ?? "", className: isRefusal ? "warning" : "" });
    agree.disabled = !isAsked || Boolean(isRefusal);
  }

  const input = field && element("input", { id: "new-name", value: entity, dir: "auto", autocomplete: "off", oninput: () => (previewing = preview(input.value.trim())) });
  if (input) input.onkeydown = async (event) => event.key === "Enter" && !event.isComposing && (event.preventDefault(), await previewing, agree.click());
  const chooser = change === "merge" && completion("merge-into", "The entity that stays", {
    onPick: async (picked, box) => ((box.value = picked), await preview(picked), agree.focus()),
    onReply: (typed, reply) => preview(reply?.exact ?? ""),
    onLeave: () => agree.click(),
  });
  const next = change === "add" ? (reply) => showNaming(app, reply.entity) : () => app.go(location.search, { moveOn: false });
  const agree = ask(app, {
    title: element("bdi", title(entity)), parts: [input && element("label.field", field, input), chooser, effect], yes, tone,
    run: () => app.record("entity", { change, entity, name }, { next }),
  });
  if (input) input.select();
  preview("");
}

function cellsOf({ entity, about, uri, aliases, links, n_tags, n_waiting }, app) {
  const more = (n) => n > 0 && ` and ${number(n)} more`;
  const count = (n, unit, href) => element(n ? "a" : "span.soft", n ? { href } : {}, number(n), element("span.unit", ` ${unit}`));
  const address = /^https?:\/\//.test(uri) ? element("a", { href: uri, target: "_blank", rel: "noreferrer" }, uri) : uri;
  const action = (change) => Object.assign(link(CHANGES[change].yes, () => changeDialog(app, change, entity)), { ariaLabel: `${CHANGES[change].yes} ${entity}` });
  return [
    [element("b", element("bdi", entity)), about.length > 0 && element("p.soft", element("bdi", about.join(" · ")))],
    count(n_tags, n_tags === 1 ? "tag" : "tags", app.href({ view: "table", entity, having: "tagged" })),
    count(n_waiting, "waiting", app.href({ view: "entities", entity })),
    [...joined(aliases.slice(0, MOST_ALIASES).map((alias) => element("bdi", alias)), ", "), more(aliases.length - MOST_ALIASES)],
    [uri && element("p", address), ...links.map(([kind, names, n]) => element("p", element("span.soft", `${kind} `),
      joined(names.map((name) => anchor(name, app.href({ search: name }))), ", "), more(n - names.length)))],
    ["rename", "merge", "exclude"].map(action),
  ];
}

export function vocabularyScreen(screen, app) {
  const { rows, n_rows, excluded } = screen;
  const columns = [["name", "Entity", "name"], ["count", "Tags", "-tags"], ["waiting", "Waiting", "-waiting"], ["aliases", "Aliases"], ["links", "Links"], ["change", "Change"]];
  return {
    parts: [
      ...(rows.length
        ? [head(counted(n_rows, "entity", "entities")), element("div.panel.wide.sheet", table(app, columns, rows.map((row) => cellsOf(row, app)), "-tags")), pager(app, screen)]
        : [nothingFound("No entity was found", app)]),
      excluded.length > 0 && element("section.panel.wide", element("h3", "Excluded"),
        element("ul.counts", excluded.map(([name, step]) => element("li", element("bdi", name), link("Bring back", () => app.undo(step)))))),
    ],
    actions: [{ id: "add-entity", label: "Add an entity", key: "A", tone: "accept", run: () => changeDialog(app, "add") }],
  };
}
