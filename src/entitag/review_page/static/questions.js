// One question at a time: a suggestion, a doubtful tag or an edge.
import { counted, element, percent, rated } from "/shared/dom.js";
import { firstMarkLink, head, reason, text } from "./parts.js";

/** The three answers. `yes` and `no` are each a button's label, and the same once it is done. */
export function verdicts(app, question, subject, yes = ["Accept", "Accepted"], no = ["Reject", "Rejected"]) {
  const action = (verdict, [label, done], key) => ({
    id: verdict, label, key, tone: verdict, run: () => app.decide([{ question, verdict }], `${done} ${subject}`, question.id),
  });
  return [action("accept", yes, "A"), action("reject", no, "R"), action("skip", ["Skip", "Skipped"], "S")];
}

export const quoted = ({ id, pieces }) => element("div", element("p.soft", "Entry ", element("bdi", id)), text(pieces));

export function suggestionScreen({ cards: [card], entity, about, similar, left, view }, app) {
  const { question, tags } = card, body = text(card.pieces), isDoubt = view === "doubts";
  const title = isDoubt ? ["Keep the tag ", element("bdi", entity), "?"] : ["Is this about ", element("bdi", entity), "?"];
  const note = [`${percent(card.probability)} likely${rated(card)}`, ...about, card.skipped && "You skipped this before"].filter(Boolean).join(" · ");
  const labels = isDoubt ? [["Keep tag", "Kept"], ["Remove tag", "Removed"]] : [];
  return {
    parts: [
      head(title, note, left),
      element("article.panel",
        element("p.soft", { id: "tags" }, "Entry ", element("bdi", question.id), tags.length ? `, tagged ${tags.join(", ")}` : ", untagged"),
        element("p.soft", reason(card.reason)), firstMarkLink(body), body),
      element("section.side", similar.length > 0 && element("h3", "Similar entries with this tag"), similar.map(quoted)),
    ],
    actions: verdicts(app, question, `${entity} on entry ${question.id}`, ...labels),
  };
}

export function edgeScreen({ cards: [{ question, entries, weight }], left, estimate }, app) {
  const [source, target] = question.edge.map((name) => element("bdi", name));
  return {
    parts: [
      head(["Is there a real link between ", source, " and ", target, "?"], `Together in ${counted(weight, "entry", "entries")}`, left),
      element("article.panel", entries.map(quoted)),
      element("p.soft", estimate),
    ],
    actions: verdicts(app, question, question.edge.join(" ↔ ")),
  };
}
