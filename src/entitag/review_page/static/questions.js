// One question at a time: a suggestion, a doubtful tag or an edge.
import { counted, element, percent } from "/shared/dom.js";
import { firstMarkLink, head, joined, judged, quoted, reason, text } from "./parts.js";

/** The three answers to a question, with the labels of the first two. */
export function verdicts(app, question, yes = "Accept", no = "Reject") {
  const action = (verdict, label, key) => ({ id: verdict, label, key, tone: verdict, run: () => app.decide([{ question, verdict }], { id: question.id }) });
  return [action("accept", yes, "A"), action("reject", no, "R"), action("skip", "Skip", "S")];
}

export function suggestionScreen({ cards: [card], entity, about, similar, left, view }, app) {
  const { question, tags } = card, body = text(card.pieces), isDoubt = view === "doubts";
  const title = isDoubt ? ["Keep the tag ", element("bdi", entity), "?"] : ["Is this about ", element("bdi", entity), "?"];
  const note = joined([`${percent(card.probability)} likely`, judged(card.judge_rating), ...about, card.skipped && "You skipped this before"], " · ");
  const labels = isDoubt ? ["Keep tag", "Remove tag"] : [];
  return {
    parts: [
      head(title, note, left),
      element("article.panel",
        element("p.soft", { id: "tags" }, "Entry ", element("bdi", question.id), tags.length ? `, tagged ${tags.join(", ")}` : ", untagged"),
        element("p.soft", reason(card.reason)), firstMarkLink(body), body),
      element("section.side", similar.length > 0 && element("h3", "Similar entries with this tag"), similar.map(quoted)),
    ],
    actions: verdicts(app, question, ...labels),
  };
}

export function edgeScreen({ cards: [{ question, entries, weight }], left, estimate }, app) {
  const [source, target] = question.edge.map((name) => element("bdi", name));
  return {
    parts: [
      head(["Is there a real link between ", source, " and ", target, "?"], `Together in ${counted(weight, "entry", "entries")}`, left),
      element("article.panel", entries.map(quoted)),
      estimate && element("p.soft", estimate),
    ],
    actions: verdicts(app, question),
  };
}
