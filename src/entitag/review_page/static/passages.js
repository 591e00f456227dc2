// One entity, and a screen of passages to tick.
import { counted, element, number, percent, rated } from "/shared/dom.js";
import { head, link, text, tick } from "./parts.js";
import { get } from "./server.js";

export function passagesScreen(screen, app) {
  const { cards, entity } = screen;
  const rows = cards.map((card, at) => {
    const passage = element("span", text(card.pieces, "span.text.passage")), { id } = card.question;
    const open = link("Whole entry", () => app.attempt(async () => {
      passage.replaceChildren(text((await get("text", { id, entity })).pieces, "span.text"));
      open.remove();
    }));
    const aside = [element("bdi", id), ` · ${percent(card.probability)}${rated(card)}`, element("br"), !card.is_whole && open];
    return tick({ id: `passage-${at}`, key: String.fromCharCode(65 + at), ticked: card.ticked, name: `${id} ${entity}` }, [passage], aside);
  });

  function confirm() {
    const verdicts = rows.map((row) => (row.querySelector("input").checked ? "accept" : "reject"));
    const accepted = verdicts.filter((verdict) => verdict === "accept").length;
    const answers = cards.map(({ question }, at) => ({ question, verdict: verdicts[at] }));
    return app.decide(answers, `${entity}: ${accepted} accepted, ${cards.length - accepted} rejected`, "", entity);
  }

  const setAside = () => app.decide([{ question: { name: entity }, verdict: "skip" }], `Set ${entity} aside`);
  const isAside = screen.set_aside.some(([name]) => name === entity);
  const note = [`Untick the passages that are not about it. ${counted(screen.n_own, "passage")} in all.`, ...screen.about].join(" · ");
  return {
    parts: [head(element("bdi", entity), note, screen.left), element("ul.panel.ticks.passages", rows), entityList(screen, app)],
    actions: [
      { id: "confirm", label: `Confirm ${counted(cards.length, "passage")}`, key: "Enter", tone: "accept", run: confirm },
      ...(isAside ? [] : [{ id: "skip", label: "Set entity aside", key: "-", run: setAside }]),
    ],
  };
}

export function entityList({ entities, set_aside }, app) {
  const choose = (name) => link(name, () => app.look({ entity: name }));
  const bringBack = ([name, step]) => element("li", choose(name), link("Bring back", () => app.undo(step, `${name} is back`)));
  return element("section.side",
    entities.length > 0 && [element("h3", "Most suggestions"), element("ul.counts", entities.map(([name, n]) => element("li", choose(name), number(n))))],
    set_aside.length > 0 && [element("h3", "Set aside"), element("ul.counts", set_aside.map(bringBack))]);
}
