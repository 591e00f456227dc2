// The page's state: the controls, the screen, and this tab's own decisions.
import { $, counted, element, number } from "/shared/dom.js";
import { completion } from "./completion.js";
import { listen } from "./keys.js";
import { link } from "./parts.js";
import { get, post, request } from "./server.js";
import { VIEWS } from "./views.js";

const POLL = 2000, DOUBLE_CLICK = 350; // milliseconds
const address = new URLSearchParams(location.search); // so that the controls survive a reload
const form = $("controls");
let shown = { actions: [] }, view = address.get("view"), log = "";
let busy = false, lastAsked = 0, lastEntity = "";

const steps = () => JSON.parse(sessionStorage.getItem(log) ?? "[]");
const keep = (kept) => sessionStorage.setItem(log, JSON.stringify(kept.slice(-1000)));

const app = {
  controls: () => Object.fromEntries([...address].filter(([name]) => VIEWS[view]?.controls.includes(name) ?? true)),
  isFiltered: () => Object.keys(app.controls()).some((name) => name !== "order"),
  focus: () => $("work").focus({ preventScroll: true }),
  clear: () => app.look(Object.fromEntries(VIEWS.entries.controls.map((name) => [name, ""]))),

  /** Change some controls, or the view. */
  look(changes) {
    for (const [name, value] of Object.entries(changes)) value ? address.set(name, value) : address.delete(name);
    history.replaceState(null, "", `?${address}`);
    [view, lastEntity] = [address.get("view") ?? view, ""];
    fillControls();
    return app.attempt(load);
  },

  /** Run some work, and show its failure. Returns whether it went well. */
  async attempt(work, prefix = "") {
    try {
      $("error").hidden = true;
      await work();
      return true;
    } catch (error) {
      Object.assign($("error"), { hidden: false, textContent: prefix + error.message });
      return false;
    }
  },

  /** Save a step, and then run `next`. Until that is over, no key or click decides anything. */
  async record(path, body, label, { id = "", entity = "", next = () => {}, onStale = () => {} } = {}) {
    if (busy || $("work").hasAttribute("aria-busy")) return false;
    busy = true;
    const isSaved = await app.attempt(async () => {
      const { step } = await post(path, body).catch(async (error) => {
        if (error.status === 409) {
          onStale();
          await showWhatChanged(id);
        }
        throw error;
      });
      if (step) keep([...steps(), { step, label, id, entity }]);
      tell(label, id);
    }, "Not saved. ");
    if (isSaved) await app.attempt(next);
    busy = false;
    return isSaved;
  },

  act: (path, body, label, about) => app.record(path, body, label, { ...about, next: () => load({}, true) }),

  decide(answers, label, id, entity) {
    lastEntity = entity ?? "";
    return app.act("decide", { answers }, label, { id, entity });
  },

  /** Take back one of this tab's steps, and show its entry or entity again if the controls let it through. */
  async undo(step, label) {
    const own = steps().find((kept) => kept.step === step) ?? {};
    const next = () => load({ prefer: own.id ?? "", prefer_entity: own.entity ?? "" }, true);
    const forget = () => keep(steps().filter((kept) => kept.step !== step));
    await app.record("undo", { step }, label, { next: () => (forget(), next()), onStale: forget });
  },
};

const undoLast = {
  id: "undo", label: "Undo", key: "Ctrl+Z", otherKey: "u",
  run: () => steps().slice(-1).forEach(({ step, label }) => app.undo(step, `Undone: ${label}`)),
};

function tell(label = "", id = "") {
  const correct = id && link("Correct", () => app.attempt(() => load({ view: "correction", prefer: id }, true)));
  $("last").replaceChildren(element("span", element("bdi", label), " ", correct));
}

/** Draw the screen as it is now, with the ticks that were set on passages that are still open. */
async function showWhatChanged(id) {
  const boxes = () => [...document.querySelectorAll(".passages input")];
  const ticks = new Map(boxes().map((box) => [box.value, box.checked]));
  const isEntry = id && ["entries", "correction"].includes(shown.view);
  await load(isEntry ? { view: "correction", prefer: id } : {});
  for (const box of boxes()) box.checked = ticks.get(box.value) ?? box.checked;
}

async function load(extra = {}, moveOn = false) {
  const asked = ++lastAsked;
  $("work").setAttribute("aria-busy", true);
  const screen = await get("screen", { ...app.controls(), view, prefer_entity: lastEntity, ...extra })
    .finally(() => asked === lastAsked && $("work").removeAttribute("aria-busy"));
  if (asked !== lastAsked) return;
  if (screen.view !== "correction") view = screen.view;
  const { draw, empty } = VIEWS[screen.view];
  const drawn = screen.cards?.length === 0 ? { parts: empty(screen, app) } : draw(screen, app);
  const back = { id: "back", label: "Back", key: "Backspace", run: () => app.attempt(() => load({}, true)) };
  const own = (drawn.actions ?? []).filter(({ id }) => screen.view !== "correction" || id !== "skip");
  const undo = screen.view === "entities" ? { ...undoLast, otherKey: undefined } : undoLast;
  shown = { ...drawn, view: screen.view, actions: [...own, ...(screen.view === "correction" ? [back] : []), undo] };
  drawStatus(screen.status);
  drawFrame(screen.status.views);
  $("work").replaceChildren(...drawn.parts);
  if (moveOn || document.activeElement === document.body) app.focus();
  if (moveOn) innerHeight < 600 || innerWidth < 600 ? $("work").scrollIntoView() : scrollTo(0, 0);
}

function drawFrame(views) {
  $("views").replaceChildren(...views.map((name) => {
    const tab = element("button", { onclick: () => app.look({ view: name }) }, VIEWS[name].title);
    tab.setAttribute("aria-current", name === view);
    return tab;
  }));
  $("actions").replaceChildren(...shown.actions.map(({ id, label, key, tone, run }) =>
    element(tone ? `button.${tone}` : "button", { id, onclick: run, disabled: id === "undo" && !steps().length }, label, element("kbd", key))));
  const { controls } = VIEWS[shown.view];
  $("filters").hidden = !controls.length;
  for (const control of form.elements) (control.closest("label, #entity-box") ?? control).hidden = !controls.includes(control.name || "entity");
  form.elements.kind.lastElementChild.disabled = view !== "entries";
  if (view !== "entries" && address.get("kind") === "decided") app.look({ kind: "" });
}

function drawStatus(status) {
  const { n_entries, n_curated, n_done, audit } = status;
  log = status.log;
  Object.assign($("progress"), { max: n_entries - n_curated || 1, value: n_entries > n_curated ? n_done - n_curated : 1 });
  $("done").textContent = `${number(n_done - n_curated)} of ${counted(n_entries - n_curated, "untagged entry", "untagged entries")} now tagged or confirmed.`;
  $("estimate").textContent = audit ? `Audit of ${audit.n_reviewed}: precision ${audit.precision}, recall ${audit.recall}.`
    : status.spot_check && `Precision of the suggestions: ${status.spot_check}.`;
  $("model").textContent = status.failure ? `The model could not learn: ${status.failure}`
    : status.is_fitting ? "Learning from your decisions …"
    : status.unchecked ? "No entry is tagged yet, so the probabilities are unchecked."
    : status.n_fits > 1 ? "The model has learned from your decisions." : "";
  Object.assign(form.elements.least, { min: status.least, placeholder: status.threshold.toFixed(2) });
}

function fillControls() {
  for (const control of form.elements) {
    const value = address.get(control.name || "entity") ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }
}

async function download() {
  const response = await request("export", { method: "POST" }), disposition = response.headers.get("Content-Disposition");
  const name = decodeURIComponent((/filename\*=UTF-8''(.+)/.exec(disposition) ?? /filename="?([^"]+)/.exec(disposition))[1]);
  element("a", { href: URL.createObjectURL(await response.blob()), download: name }).click();
  tell(`Exported ${name} to your downloads. ${decodeURIComponent(response.headers.get("Entitag-Notice"))}`.trim());
}

$("entity-box").append(completion("entity", "All entities", {
  onPick: (entity) => app.look({ entity }),
  onReply: (typed) => typed || app.look({ entity: "" }),
  onLeave: app.focus,
}));
form.onsubmit = (event) => event.preventDefault();
form.onchange = ({ target }) => {
  if (target.name) app.look({ [target.name]: target.type === "checkbox" ? target.checked && "yes" : target.value.trim() });
  else fillControls();
};
$("export").onclick = () => app.attempt(download);
// The second click of a double click would land on a screen that nobody has read.
let lastClick = { timeStamp: -Infinity };
document.addEventListener("click", (event) => {
  if (!event.detail || !event.target.closest("button")) return;
  const isNear = Math.hypot(event.clientX - lastClick.clientX, event.clientY - lastClick.clientY) < 5;
  if (event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK)) event.stopPropagation();
  else lastClick = event;
}, true);
// After a click, Space must scroll, and not click again.
document.addEventListener("click", (event) => event.detail && document.activeElement.matches("button, main [type=checkbox]") && app.focus(), true);
const narrow = matchMedia("(max-width: 52rem)");
(narrow.onchange = () => ($("filters").open = !narrow.matches))();
listen(() => shown, app);
fillControls();
app.attempt(load);
setInterval(() => get("status").then(drawStatus, () => {}), POLL);
