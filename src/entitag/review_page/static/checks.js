// Measuring the suggestions: a spot check of single suggestions, and then an audit of whole entries.
import { element } from "/shared/dom.js";
import { entryScreen } from "./entry.js";
import { anchor, firstMarkLink, head, notice, text } from "./parts.js";
import { verdicts } from "./questions.js";

export const auditFigures = ({ n_reviewed, precision, recall }) => `Audit of ${n_reviewed}: precision ${precision}, recall ${recall}.`;
const estimate = (words) => words && element("p.soft.wide", { id: "estimate" }, words);

export function checkScreen({ cards: [card], entity, about, left, status }, app) {
  const body = text(card.pieces), { question } = card;
  return {
    parts: [
      head(["Is this about ", element("bdi", entity), "?"], ["A random suggestion. A skipped one counts as wrong", ...about].join(" · "), left),
      element("article.panel", element("p.soft", "Entry ", element("bdi", question.id)), firstMarkLink(body), body),
      estimate(status.spot_check && `Precision so far: ${status.spot_check}.`),
    ],
    actions: verdicts(app, question, "Yes", "No"),
  };
}

export function checkSummary({ status: { spot_check }, size, can_extend, can_draw }, app) {
  const button = (kind, id, label, body) => element(kind, { id, onclick: () => app.record("spot-check", body) }, label);
  const about = spot_check
    ? `Precision of the suggestions for untagged entries, as they were when the sample was drawn: ${spot_check}.`
    : `Answer yes or no on ${size} random suggestions for the untagged entries. That measures their precision, and shows how many are safe to accept unread.`;
  return {
    parts: [notice(spot_check ? "The spot check is done" : "How many of the suggestions are right?", element("p", { id: "estimate" }, about),
      element("div.buttons",
        spot_check && anchor("Accept what it vouches for", app.href({ view: "bulk" }), "a.button.accept"),
        can_extend && button("button", "more", `Check ${size} more`, { new: false }),
        can_draw && button(spot_check ? "button" : "button.accept", "draw", spot_check ? "Draw a new sample" : "Start a spot check", { new: true })))],
  };
}

export function auditScreen(screen, app) {
  const drawn = entryScreen(screen, app, "A random entry. Add any tag that is missing."), { audit } = screen.status;
  const end = { id: "end", label: "End the audit", key: "Ctrl+E", run: () => app.record("end-audit") };
  return { ...drawn, parts: [...drawn.parts, estimate(audit && auditFigures(audit))], actions: [...drawn.actions, ...(screen.can_end ? [end] : [])] };
}

export function auditSummary({ audits, can_draw }, app) {
  const draw = element(audits.length ? "button" : "button.accept", { id: "draw", onclick: () => app.record("audit") }, audits.length ? "Draw another sample" : "Draw a sample");
  const results = audits.map(({ n_reviewed, precision, recall }, at) => element("p",
    `Audit ${at + 1}, of ${n_reviewed}. Of the suggested tags, ${precision} were right. Of the true tags, ${recall} were suggested.`));
  const about = element("p", "After the spot check, tag up to 100 random untagged entries without seeing the model's ticks. That also measures how many tags it misses.");
  return { parts: [notice(audits.length ? "The audit is done" : "How many tags are missed?", audits.length ? results : about, can_draw && element("div.buttons", draw))] };
}
