// One entity, and a screen of passages to tick. Only those that have been on the screen are decided.
import { counted, element, number, percent } from "/shared/dom.js";
import { anchor, head, judged, link, text } from "./parts.js";
import { get } from "./server.js";
import { tick } from "./ticks.js";

const ONE_COLUMN = 6; // passages

export function passagesScreen(screen, app) {
  const { cards, entity } = screen, tops = new Set(), bottoms = new Set();
  const rows = cards.map((card, at) => {
    const passage = element("span", text(card.pieces, "span.text.passage")), { id } = card.question;
    const open = link("More", () => app.attempt(async () => {
      passage.replaceChildren(element("span.soft", "Entry ", element("bdi", id)), element("br"), text((await get("text", { id, entity })).pieces, "span.text"));
      open.remove();
    }));
    open.ariaLabel = `More: the whole of entry ${id}`;
    const aside = [element("span", percent(card.probability)), judged(card.judge_rating), !card.is_whole && open];
    const row = tick({ id: `passage-${at}`, key: String.fromCharCode(65 + at), ticked: card.ticked, entry: id, entity }, [passage], aside);
    return Object.assign(row, { title: `Entry ${id}` });
  });
  const seen = () => rows.filter((row) => tops.has(row) && bottoms.has(row));

  function noteSeen() {
    const limit = document.querySelector("footer").getBoundingClientRect().top, isInView = (y) => y >= 0 && y <= limit;
    for (const row of rows) {
      const { top, bottom } = row.querySelector("label").getBoundingClientRect();
      if (isInView(top)) tops.add(row);
      if (isInView(bottom)) bottoms.add(row);
    }
    app.redrawActions();
  }

  function confirm() {
    noteSeen();
    if (!seen().length) return rows[0].scrollIntoView();
    const answer = (row) => ({ question: cards[rows.indexOf(row)].question, verdict: row.querySelector("input").checked ? "accept" : "reject" });
    return app.decide(seen().map(answer), { entity });
  }

  const label = () => (seen().length < rows.length ? `Confirm the ${seen().length} shown of ${rows.length}` : `Confirm ${counted(rows.length, "passage")}`);
  const setAside = () => app.decide([{ question: { name: entity }, verdict: "skip" }]);
  const isAside = screen.set_aside.some(([name]) => name === entity), half = rows.length > ONE_COLUMN ? Math.ceil(rows.length / 2) : rows.length;
  const heading = head(element("bdi", entity), [`${counted(screen.n_own, "passage")}. Tick those that are about it`, ...screen.about].join(" · "), screen.left);
  heading.lastChild.before(element("details.menu", element("summary", "Other entities"), element("div.panel", entityList(screen, app))));
  return {
    parts: [heading, element("div.panel.passages.wide", [rows.slice(0, half), rows.slice(half)].map((own) => own.length > 0 && element("ul.ticks", own)))],
    actions: [
      { id: "confirm", label, key: "Enter", tone: "accept", run: confirm },
      ...(isAside ? [] : [{ id: "skip", label: "Set entity aside", key: "-", run: setAside }]),
    ],
    keys: [["A to T", "Tick or untick a passage"]],
    onScroll: noteSeen,
  };
}

export function entityList({ entities, set_aside }, app) {
  const choose = (name) => anchor(name, app.href({ entity: name }));
  const bringBack = ([name, step]) => element("li", choose(name), link("Bring back", () => app.undo(step)));
  return (entities.length > 0 || set_aside.length > 0) && element("section.side",
    entities.length > 0 && [element("h3", "Most suggestions"), element("ul.counts", entities.map(([name, n]) => element("li", choose(name), number(n))))],
    set_aside.length > 0 && [element("h3", "Set aside"), element("ul.counts", set_aside.map(bringBack))]);
}
