// Accepting suggestions unread: as many as a spot check vouches for, or everything above a probability.
import { counted, element, number, percent } from "/shared/dom.js";
import { link, notice } from "./parts.js";

const table = (titles, rows) => element("table",
  element("thead", element("tr", titles.map((title) => element("th", title)))),
  element("tbody", rows.map((cells) => element("tr", cells.map((cell) => element("td", cell))))));

export function bulkScreen({ offers, verified, steps }, app) {
  const button = (label, count, path, body) => element("button",
    { disabled: !count, onclick: () => app.act(path, { ...body, count }, `Accepted ${counted(count, "tag")} in bulk`) }, label);
  const checked = verified.map(({ precision, count, advice }) =>
    [button(`Accept at ${percent(precision)} precision`, count, "verified", { precision }), number(count), advice || "Checked, with 90% confidence"]);
  const forecast = offers.map(({ least, count, precision }) =>
    [button(`Accept all from ${least}`, count, "bulk", { least, controls: app.controls() }), number(count), precision]);
  const earlier = steps.map(([step, count]) =>
    element("p", `${counted(count, "tag")} accepted in bulk. `, link("Take them back", () => app.undo(step, `Took back ${counted(count, "tag")}`))));
  return {
    parts: [notice("Accept the surest suggestions unread",
      element("p.soft", "They stay marked as the model's, and it does not learn from them."),
      element("h3", "As many as the spot check vouches for"),
      verified.length ? table(["Precision", "Tags", "Evidence"], checked) : element("p", link("Start with a spot check", () => app.look({ view: "check" }))),
      element("h3", "From a probability up"),
      element("p.soft", "The filters apply, and “Probability from” adds a row."),
      table(["Probability", "Tags", "Their precision"], forecast), earlier)],
  };
}
