// What surrounds every screen: the stages and their views, the progress, the actions and the help.
import { $, element, number } from "/shared/dom.js";
import { anchor } from "./parts.js";
import { STAGES, VIEWS } from "./views.js";

const PROGRESS = { entries: "untagged entries done", audit: "entries audited", edges: "links judged" };

export function drawNavigation(app, { name, views }) {
  const current = VIEWS[app.view()].parent ?? app.view();
  const stages = STAGES.map((stage) => ({ ...stage, views: stage.views.filter((view) => views.includes(view)) })).filter(({ views }) => views.length);
  const tab = (label, view, isCurrent) => Object.assign(anchor(label, app.href({ view })), { ariaCurrent: String(isCurrent) });
  $("stages").replaceChildren(...stages.map(({ title, views }) => tab(title, views[0], views.includes(current))));
  $("views").replaceChildren(...stages.find(({ views }) => views.includes(current)).views.map((view) => tab(VIEWS[view].title, view, view === current)));
  $("file").textContent = name;
  document.title = `${VIEWS[app.view()].title} · ${name} · entitag`;
}

/** The progress and the model's state. Both have a fixed size, so that a change moves nothing. */
export function drawStatus({ progress: { done, total, unit }, ...status }) {
  $("meter").hidden = !total;
  Object.assign($("progress"), { max: total || 1, value: done });
  $("done").replaceChildren(`${number(done)} of ${number(total)}`, element("span", ` ${PROGRESS[unit]}`));
  $("meter").title = $("done").textContent;
  const [state, words] = status.failure ? ["failed", `The model could not learn: ${status.failure}`]
    : status.is_provisional ? ["busy", "On words alone while embedding …"]
    : status.is_fitting ? ["busy", "Learning from your decisions …"]
    : status.unchecked ? ["ready", "No entry is tagged yet, so the probabilities are unchecked"]
    : status.n_fits > 1 ? ["ready", "The model has learned"] : ["", ""];
  Object.assign($("model"), { className: state, title: words }).firstChild.textContent = words;
}

const labelOf = ({ label }) => (typeof label === "function" ? label() : label);

/** The footer's buttons. Those that are there already stay, so that they keep the focus. */
export function drawActions(actions) {
  const isSame = actions.map(({ id }) => id).join() === [...$("actions").children].map(({ id }) => id).join();
  if (!isSame) $("actions").replaceChildren(...actions.map(({ id, key }) => element("button", { id }, element("span"), element("kbd", key))));
  for (const action of actions) {
    const button = Object.assign($(action.id), { className: action.tone ?? "", onclick: action.run, disabled: Boolean(action.isOff?.()) });
    [button.firstChild.textContent, button.lastChild.textContent] = [labelOf(action), action.key ?? ""];
  }
}

export function showHelp({ actions, keys = [] }) {
  const own = [...keys, ...actions.filter(({ id, key }) => key && id !== "undo").map((action) => [action.key, labelOf(action)])];
  $("own-keys").replaceChildren(...own.flatMap(([key, does]) => [element("dt", element("kbd", key)), element("dd", does)]));
  $("own-keys").hidden = $("own-keys").previousElementSibling.hidden = !own.length;
  $("help").showModal();
}
