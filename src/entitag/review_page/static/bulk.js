// Accepting suggestions unread: as many as a spot check vouches for, or everything from a probability up.
import { counted, element } from "/shared/dom.js";
import { stepsTable } from "./history.js";
import { anchor, head, readPercentage, text } from "./parts.js";

const asPercent = (share) => Number((100 * share).toFixed(2));
const describe = (measure, least) => (measure === "precision" ? `At ${asPercent(least)}% precision` : `From ${asPercent(least)}% up`);

export function bulkScreen({ offers, verified, chosen, examples, steps, status }, app) {
  const choose = (changes) => app.go(app.href({ cut: "", verified: "", ...changes }), { replace: true, moveOn: false });
  const option = (measure, control, usualNote) => ({ least, count, note }) => element("li", element("label.offer",
    element("input", {
      type: "radio", name: "offer", id: `${measure}-${asPercent(least)}`, checked: measure === chosen.measure && least === chosen.least,
      onchange: () => choose({ [control]: asPercent(least) }),
    }),
    element("b", describe(measure, least)), element("span", counted(count, "tag")), element("span.soft", note || usualNote)));
  const own = element("input", { type: "number", id: "cut", min: Math.round(100 * status.least), max: 100, step: "any" });
  own.onchange = () => readPercentage(own) && choose({ cut: own.value });
  const example = ({ id, entity, pieces }) => element("div.quote",
    element("p.soft", element("span.tag.automatic", element("bdi", entity)), " on entry ", element("bdi", id)), text(pieces, "p.text.passage"));
  const accept = () => app.record("bulk", { ...chosen, controls: app.controls() });
  return {
    parts: [
      head("Accept the surest suggestions unread", "They stay marked as the model's, and it does not learn from them."),
      status.is_provisional && element("p.warning.wide", "The entries are still being embedded. These numbers will change, so nothing can be accepted yet."),
      element("section.panel",
        element("h3", "As many as a spot check vouches for"),
        verified.length ? element("ul", verified.map(option("precision", "verified", "Checked, with 90% confidence")))
          : element("p.soft", "Nothing has been checked yet. ", status.views.includes("check") && anchor("Start with a spot check", app.href({ view: "check" }))),
        element("h3", "From a probability up"),
        element("ul", offers.map(option("probability", "cut", "")), element("li", element("label.offer.own", "Or from ", own, " %")))),
      element("section.panel", { id: "examples" }, element("h3", `${describe(chosen.measure, chosen.least)}: examples at random`),
        examples.length ? examples.map(example) : element("p.soft", chosen.count ? "The audit holds back all of these entries." : "No suggestion is waiting there.")),
      steps.length > 0 && element("div.panel.wide.sheet", stepsTable(steps, app)),
    ],
    actions: [{ id: "accept", label: `Accept ${counted(chosen.count, "tag")}`, tone: "accept", isOff: () => !chosen.count || status.is_provisional, run: accept }],
    isLive: status.is_provisional,
  };
}
