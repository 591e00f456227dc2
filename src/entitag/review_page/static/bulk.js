// Accepting everything above a probability.
import { counted, element, number } from "/shared/dom.js";
import { link, notice } from "./parts.js";

export function bulkScreen({ offers, steps, status }, app) {
  const row = ({ least, count, n_wrong }) => {
    const accept = () => app.act("bulk", { least, count, controls: app.controls() }, `Accepted ${counted(count, "tag")} in bulk`);
    const button = element("button", { disabled: !count, onclick: accept }, `Accept all from ${least}`);
    const wrong = status.unchecked ? "unknown" : count ? `about ${number(n_wrong)} (${Math.round((100 * n_wrong) / count)}%)` : "";
    return element("tr", [button, number(count), wrong].map((cell) => element("td", cell)));
  };
  const titles = element("tr", ["Probability", "Tags", "Expected to be wrong"].map((title) => element("th", title)));
  const earlier = steps.map(([step, count]) =>
    element("p", `${counted(count, "tag")} accepted in bulk. `, link("Take them back", () => app.undo(step, `Took back ${counted(count, "tag")}`))));
  return {
    parts: [notice("Accept the surest suggestions unread",
      element("p.soft", "They stay marked as the model's, and it does not learn from them. The expected errors are the model's own word, "
        + "and an audit measures the real ones. The filters apply, and “Probability from” adds a row."),
      element("table", element("thead", titles), element("tbody", offers.map(row))), earlier)],
  };
}
