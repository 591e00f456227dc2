// Proposals for the vocabulary: a new entity, an alias, or two entities that are one.
import { counted, element } from "/shared/dom.js";
import { completion } from "./completion.js";
import { head, link } from "./parts.js";
import { quoted } from "./questions.js";

export function nameScreen({ cards: [card], left }, app) {
  const { question, name, same_as, is_entity } = card;
  const answer = (verdict, label, asked = question) => () => app.decide([{ question: asked, verdict }], label);
  const merge = (from, into) => answer("accept", `${from} is now a name of ${into}`, { name: from, entity: into });
  const [own, other] = [name, same_as].map((words) => element("bdi", words));
  const title = !same_as ? ["Is ", own, " an entity?"] : is_entity ? ["Are ", own, " and ", other, " one entity?"] : ["Is ", own, " another name of ", other, "?"];
  const yes = same_as ? answer("accept", `${name} is now a name of ${same_as}`) : answer("accept", `Made the entity ${name}`);
  const others = [
    is_entity && link(`Merge them under the name ${name}`, merge(same_as, name)),
    same_as && !is_entity && link("It is an entity of its own", answer("accept", `Made the entity ${name}`, { name })),
    ...card.nearest.filter((near) => near !== same_as).map((near) => link(`It is a name of ${near}`, merge(name, near))),
  ];
  const chosen = element("p");
  const chooser = completion("owner", "It is a name of …", {
    onPick: (entity) => chosen.replaceChildren(element("button", { onclick: merge(name, entity) }, `Make it a name of ${entity}`)),
    onLeave: () => chosen.firstChild?.focus(),
  });
  return {
    parts: [
      head(title, `${is_entity ? "On" : "In"} ${counted(card.n_entries, "entry", "entries")} · ${card.spellings.join(", ")}`, left),
      element("article.panel", card.passages.map(quoted)),
      element("section.panel.side", element("h3", "Or else"), others.filter(Boolean).map((way) => element("p", way)), chooser, chosen),
    ],
    actions: [
      { id: "accept", label: is_entity ? `Merge into ${same_as}` : same_as ? "Add alias" : "Add entity", key: "A", tone: "accept", run: yes },
      { id: "reject", label: is_entity ? "Keep apart" : "Dismiss", key: "R", tone: "reject", run: answer("reject", `Dismissed ${name}`) },
      { id: "skip", label: "Skip", key: "S", run: answer("skip", `Skipped ${name}`) },
    ],
  };
}
