// Proposals for the vocabulary: a new entity, an alias, or two entities that are one.
import { counted, element } from "/shared/dom.js";
import { completion } from "./completion.js";
import { head, link, quoted } from "./parts.js";
import { showNaming } from "./table.js";

const counts = ({ n_tags, n_naming }) => [n_tags && counted(n_tags, "tag"), `named in ${counted(n_naming, "entry", "entries")}`].filter(Boolean).join(", ");

function evidence(side) {
  return element("article.panel", element("h3", element("bdi", side.name), " ", element("span.soft", counts(side))),
    side.about && element("p.soft", side.about),
    side.passages.length ? side.passages.map(quoted) : element("p.soft", "Only the vocabulary has it."));
}

export function nameScreen({ cards: [card], left }, app) {
  const { question, is_entity, sides } = card, { name, entity: same_as } = question;
  const answer = (verdict, asked = question) => () => app.decide([{ question: asked, verdict }]);
  const merge = (from, into) => answer("accept", { name: from, entity: into, is_entity });
  const input = element("input", { id: "name", value: name, dir: "auto", autocomplete: "off" });
  const keepsOld = element("input", { type: "checkbox", checked: true });
  const keeping = element("label.soft", { hidden: true }, keepsOld, " Keep “", element("bdi", name), "” as an alias");

  function create() {
    const edited = input.value.trim(), edit = edited === name ? {} : { edited, keeps_old: keepsOld.checked };
    return app.decide([{ question: same_as ? { name } : question, verdict: "accept", ...edit }], { next: () => showNaming(app, edited) });
  }

  input.oninput = () => (keeping.hidden = input.value.trim() === name);
  input.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && create());
  const [own, other] = [name, same_as].map((words) => element("bdi", words));
  const title = !same_as ? ["Is ", own, " an entity?"] : is_entity ? ["Are ", own, " and ", other, " one entity?"] : ["Is ", own, " another name of ", other, "?"];
  const others = [
    is_entity && link(`Merge them under the name ${name}`, merge(same_as, name)),
    same_as && !is_entity && link("It is an entity of its own", create),
    ...card.nearest.filter((near) => near !== same_as).map((near) => link(`It is a name of ${near}`, merge(name, near))),
  ];
  const chosen = element("p");
  const chooser = completion("owner", "It is a name of …", {
    onPick(entity, box) {
      box.value = entity;
      chosen.replaceChildren(element("button", { onclick: merge(name, entity) }, `Make it a name of ${entity}`));
    },
    onLeave: () => chosen.firstChild?.focus(),
  });
  const editor = !same_as && [element("h3", element("label", { htmlFor: "name" }, "Its name")), input, keeping];
  return {
    parts: [
      head(title, card.spellings.length > 1 && `Written as ${card.spellings.join(", ")}`, left),
      element("div.sides", sides.map(evidence)),
      element("section.panel.side", editor, element("h3", "Or else"), others.filter(Boolean).map((way) => element("p", way)), chooser, chosen),
    ],
    actions: [
      { id: "accept", label: is_entity ? `Merge into ${same_as}` : same_as ? "Add alias" : "Add entity", key: "A", tone: "accept", run: same_as ? answer("accept") : create },
      { id: "reject", label: is_entity ? "Keep apart" : "Dismiss", key: "R", tone: "reject", run: answer("reject") },
      ...(same_as ? [] : [{ id: "edit", label: "Edit name", key: "E", run: () => (input.focus(), input.select()) }]),
      { id: "skip", label: "Skip", key: "S", run: answer("skip") },
    ],
  };
}
