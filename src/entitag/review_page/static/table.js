// The table of all entries, with a selection to add a tag to or to remove one from.
import { counted, element, number, percent } from "/shared/dom.js";
import { completion } from "./completion.js";
import { nothingFound } from "./endings.js";
import { activeFilters } from "./filters.js";
import { STATES, anchor, ask, head, link, pager, table, text } from "./parts.js";

// The selection outlasts a change of page or order, and a look at an entry. It ends when the filters change.
let selection = { filters: "", ids: new Set(), isAll: false };

/** Go to the entries that name an entity and lack its tag. */
export const showNaming = (app, entity) => app.go(app.href({ view: "table", entity, having: "named" }));

function tagDialog(app, verdict, count, selected) {
  const isAdded = verdict === "accept", entries = counted(count, "entry", "entries");
  let entity = app.controls().entity ?? "";
  const choose = (name) => ((entity = name ?? ""), (agree.disabled = !entity));
  const box = completion("selection-tag", "Type a tag", {
    onPick: (name, input) => ((input.value = name), choose(name), agree.focus()),
    onReply: (typed, reply) => choose(reply?.exact),
    onLeave: () => agree.click(),
  });
  box.firstChild.value = entity;
  const next = () => ((selection.filters = null), app.go(location.search, { moveOn: false }));
  const agree = ask(app, {
    title: isAdded ? `Add a tag to ${entries}` : `Remove a tag from ${entries}`, parts: [box],
    yes: isAdded ? "Add the tag" : "Remove the tag", tone: verdict, run: () => app.record("tag", { ...selected, entity, verdict }, { next }),
  });
  choose(entity);
}

export function tableScreen(screen, app) {
  const { rows, n_rows } = screen, controls = app.controls(), filters = JSON.stringify(activeFilters(app));
  if (filters !== selection.filters) selection = { filters, ids: new Set(), isAll: false };
  const count = () => (selection.isAll ? n_rows : selection.ids.size), summary = element("p.selection.soft");
  const boxes = rows.map(({ id }) => element("input", { type: "checkbox", value: id, ariaLabel: `Select entry ${id}` }));
  const everyBox = element("input", { type: "checkbox", id: "select-page", ariaLabel: "Select all on this page" });

  function drawSelection() {
    for (const box of boxes) box.checked = selection.isAll || selection.ids.has(box.value);
    everyBox.checked = boxes.every(({ checked }) => checked);
    everyBox.indeterminate = !everyBox.checked && boxes.some(({ checked }) => checked);
    const setAll = (isAll) => () => (Object.assign(selection, { isAll, ids: new Set() }), drawSelection(), app.redrawActions());
    summary.replaceChildren(...[
      count() > 0 && element("b", `${number(count())} selected`),
      count() < n_rows && link(`Select all ${number(n_rows)}`, setAll(true)),
      count() > 0 && link("Select none", setAll(false)),
    ].filter(Boolean));
  }

  function select(changed, isOn) {
    if (selection.isAll) Object.assign(selection, { isAll: false, ids: new Set(boxes.map(({ value }) => value)) });
    for (const { value } of changed) isOn ? selection.ids.add(value) : selection.ids.delete(value);
    drawSelection();
    app.redrawActions();
  }

  let lastClicked = 0;
  boxes.forEach((box, at) => (box.onclick = ({ shiftKey }) => {
    select(shiftKey ? boxes.slice(Math.min(at, lastClicked), Math.max(at, lastClicked) + 1) : [box], box.checked);
    lastClicked = at;
  }));
  everyBox.onclick = () => select(boxes, everyBox.checked);
  drawSelection();

  const cells = rows.map(({ id, pieces, tags, n_tags, suggestions, state }, at) => {
    const href = app.href({ view: "entry", id });
    return [
      element("label", boxes[at]), anchor(id, href), element("a", { href, tabIndex: -1 }, text(pieces, "span.text.passage")),
      [...tags.map(([name, origin]) => element(`span.tag.${origin}`, element("bdi", name))), n_tags > tags.length && element("span.soft", `and ${number(n_tags - tags.length)} more`)],
      suggestions.map(([name, chance]) => element("span.tag.suggested", element("bdi", name), " ", element("small", percent(chance)))),
      element(`span.dot.${state}`, STATES[state]),
    ];
  });
  const columns = [["select", element("label", everyBox)], ["id", "Id", "id"], ["opening", "Text", "text"], ["tags", "Tags", "-tags"],
    ["suggestions", "Suggestions", "-suggestions"], ["state", "State", "state"]];
  const isNaming = controls.entity && controls.having === "named", entries = counted(n_rows, "entry", "entries");
  const heading = isNaming
    ? head([`${entries} ${n_rows === 1 ? "names" : "name"} `, element("bdi", controls.entity)], "Select those that are about it, and add the tag.")
    : head(entries);
  heading.append(summary);
  const change = (verdict) => () => tagDialog(app, verdict, count(), selection.isAll ? { controls, count: n_rows } : { ids: [...selection.ids] });
  return {
    parts: rows.length ? [heading, element("div.panel.wide.sheet", table(app, columns, cells)), pager(app, screen)] : [nothingFound("No entry was found", app)],
    actions: [
      { id: "add-tag", label: "Add a tag", key: "A", tone: "accept", isOff: () => !count(), run: change("accept") },
      { id: "remove-tag", label: "Remove a tag", key: "R", isOff: () => !count(), run: change("reject") },
      ...(isNaming && history.state?.isInner ? [{ id: "back", label: "Back", key: "Backspace", run: app.back }] : []),
    ],
    keys: [["Shift", "With a click, select all rows from the last one"]],
  };
}
