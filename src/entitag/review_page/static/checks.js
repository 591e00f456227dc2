// Measuring the suggestions: a spot check of single suggestions, and then an audit of whole entries.
import { element } from "/shared/dom.js";
import { firstMarkLink, head, notice, text } from "./parts.js";
import { verdicts } from "./questions.js";

export function checkScreen({ cards: [card], entity, about, left }, app) {
  const body = text(card.pieces), { question } = card;
  return {
    parts: [
      head(["Is this about ", element("bdi", entity), "?"], ["A random suggestion. A skipped one counts as wrong", ...about].join(" · "), left),
      element("article.panel", element("p.soft", "Entry ", element("bdi", question.id)), firstMarkLink(body), body),
    ],
    actions: verdicts(app, question, `${entity} on entry ${question.id}`, ["Yes", "Accepted"], ["No", "Rejected"]),
  };
}

export function checkSummary({ status: { spot_check }, size, can_extend, can_draw }, app) {
  const button = (id, label, body) => element("button", { id, onclick: () => app.act("spot-check", body) }, label);
  const about = spot_check
    ? `Precision of the suggestions for untagged entries, as they were when the sample was drawn: ${spot_check}. “In bulk” accepts those that the checks vouch for.`
    : `Answer yes or no on ${size} random suggestions for the untagged entries. That measures their precision, and shows how many are safe to accept unread.`;
  return [notice(spot_check ? "The spot check is done" : "How many of the suggestions are right?", element("p", about),
    can_extend && button("more", `Check ${size} more`, { new: false }), " ",
    can_draw && button("draw", spot_check ? "Draw a new sample" : "Start a spot check", { new: true }))];
}

export const endAudit = (app) => ({ id: "end", label: "End the audit", key: "Ctrl+E", run: () => app.act("end-audit", {}, "Ended the audit") });

export function auditSummary({ audits, can_draw }, app) {
  const draw = element("button", { id: "draw", onclick: () => app.act("audit") }, audits.length ? "Draw another sample" : "Draw a sample");
  const results = audits.map(({ n_reviewed, precision, recall }, at) => element("p",
    `Audit ${at + 1}, of ${n_reviewed}. Of the suggested tags, ${precision} were right. Of the true tags, ${recall} were suggested.`));
  const about = element("p", "After the spot check, tag up to 100 random untagged entries without seeing the model's ticks. That also measures how many tags it misses.");
  return [notice(audits.length ? "The audit is done" : "How many tags are missed?", audits.length ? results : about, can_draw && draw)];
}
