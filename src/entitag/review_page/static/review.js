// The page's state: its address, the screen, and this tab's own steps.
import { $, element } from "/shared/dom.js";
import { drawFilters, listenToFilters } from "./filters.js";
import { drawActions, drawNavigation, drawStatus, showHelp } from "./frame.js";
import { guardNewScreen, listen } from "./input.js";
import { anchor, notice } from "./parts.js";
import { get, post } from "./server.js";
import { forgetTicks, keepTicks, ticksOnScreen } from "./ticks.js";
import { VIEWS } from "./views.js";

const POLL = 2000, KEPT_STEPS = 500; // milliseconds; steps that this tab can undo
let shown = { actions: [] }, busy = false, lastAsked = 0, lastEntity = "", outage = null;

const address = () => Object.fromEntries(new URLSearchParams(location.search));
const steps = () => JSON.parse(sessionStorage.getItem(shown.status?.log) ?? "[]");
const keep = (kept) => sessionStorage.setItem(shown.status.log, JSON.stringify(kept.slice(-KEPT_STEPS)));
const remember = (state) => history.replaceState({ ...history.state, ...state }, "");

const app = {
  view: () => (Object.hasOwn(VIEWS, address().view) ? address().view : "start"),
  viewSettings: (view = app.view()) => VIEWS[view],
  controls: () => Object.fromEntries(Object.entries(address()).filter(([name]) => app.viewSettings().controls.includes(name))),
  focus: () => $("work").focus({ preventScroll: true }),
  isBusy: () => busy || $("work").hasAttribute("aria-busy"),
  redrawActions: () => drawActions(shown.actions),
  tell: (...parts) => $("last").replaceChildren(element("span", parts)),
  back: () => (history.state?.isInner ? history.back() : app.go("?view=table")),

  /** The address with some controls changed. Another view gets the filters only if both are about the suggestions. */
  href({ view = app.view(), ...changes }) {
    const isCarried = view === app.view() || (VIEWS[view].sharesFilters && app.viewSettings().sharesFilters);
    const controls = Object.entries({ ...(isCarried ? app.controls() : {}), page: "", ...changes })
      .filter(([name, value]) => value && VIEWS[view].controls.includes(name) && !(name === "kind" && value === "decided" && view !== "entries"));
    return `?${new URLSearchParams([["view", view], ...controls])}`;
  },

  /** Show another address. The browser's Back button returns to this one, unless it is replaced. */
  go(href, { replace = false, extra = {}, moveOn = true } = {}) {
    remember({ scroll: scrollY });
    if (replace || href === location.search) history.replaceState({ isInner: history.state.isInner }, "", href);
    else history.pushState({ isInner: true }, "", href);
    lastEntity = "";
    return app.attempt(() => load(extra, moveOn));
  },

  /** Run some work, and show its failure. Returns whether it went well. */
  async attempt(work, prefix = "") {
    try {
      [$("error").hidden, outage] = [true, null];
      await work();
      return true;
    } catch (error) {
      showError(error, prefix);
      return false;
    }
  },

  /** Save a step, and then run `next` with the server's reply. Until that is over, nothing else decides anything. */
  async record(path, body, { id = "", next = () => load({}, true), onStale = () => load() } = {}) {
    if (app.isBusy()) return false;
    busy = true;
    let reply;
    const isSaved = await app.attempt(async () => {
      const ticks = ticksOnScreen();
      reply = await post(path, body).catch(async (error) => {
        if (error.status === 409) await onStale();
        throw error;
      });
      if (reply.step) keep([...steps(), { step: reply.step, href: location.search, ticks }]);
      const open = id || reply.id;
      app.tell(element("bdi", reply.message), " ", open && anchor(id ? "Correct" : "Open the entry", app.href({ view: "entry", id: open })));
    }, "Not saved. ");
    if (isSaved) await app.attempt(() => next(reply));
    busy = false;
    return isSaved;
  },

  /** Record the answers on a screen, and show the next one. */
  decide(answers, { id, entity = "", next } = {}) {
    const isWholeEntry = answers.some(({ ticked }) => ticked);
    lastEntity = entity;
    return app.record("decide", { answers }, {
      id,
      next(reply) {
        forgetTicks(answers.filter(({ verdict }) => verdict !== "skip").map(({ question }) => question.id));
        return next ? next(reply) : app.view() === "entry" ? app.back() : load({}, true);
      },
      onStale() {
        if (!isWholeEntry) return load();
        forgetTicks([id]);
        return app.view() === "audit" ? load() : app.go(app.href({ view: "entry", id }));
      },
    });
  },

  /** Take back a step. With `own`, this tab's record of it, its screen returns as it was left. */
  undo(step, own) {
    const forget = () => keep(steps().filter((kept) => kept.step !== step));
    return app.record("undo", { step }, {
      next(reply) {
        forget();
        keepTicks(own?.ticks ?? reply.ticks);
        if (own && own.href !== location.search) return app.go(own.href, { extra: { undone: step } });
        return load(own ? { undone: step } : {}, Boolean(own));
      },
      onStale: () => (forget(), load()),
    });
  },
};

function showError(error, prefix = "") {
  outage = [0, 403].includes(error.status) ? { wasUnsaved: Boolean(prefix) } : null;
  if (shown.status) Object.assign($("error"), { hidden: false, textContent: prefix + error.message });
  else $("work").replaceChildren(notice(error.status === 403 ? "This page is locked" : "The page cannot be shown", element("p", error.message)));
}

async function load(extra = {}, moveOn = false) {
  const asked = ++lastAsked, since = history.state?.since ?? "";
  $("work").setAttribute("aria-busy", true);
  const screen = await get("screen", { ...app.controls(), view: app.view(), prefer_entity: lastEntity, since, ...extra })
    .finally(() => asked === lastAsked && $("work").removeAttribute("aria-busy"));
  if (asked !== lastAsked) return;
  const { view, status } = screen, { draw, empty, isLive } = VIEWS[view], isEmpty = screen.cards?.length === 0;
  if (view !== app.view()) history.replaceState(history.state, "", `?view=${view}`);
  if (since === "") remember({ since: status.n_changes });
  drawNavigation(app, status);
  drawFilters(app, status);
  const drawn = isEmpty ? empty(screen, app) : draw(screen, app);
  const undo = {
    id: "undo", label: "Undo", key: "Ctrl+Z", otherKey: view === "entities" ? undefined : "u",
    isOff: () => !steps().length, run: () => app.undo(steps().at(-1).step, steps().at(-1)),
  };
  shown = { ...drawn, status, isLive: isLive || isEmpty || drawn.isLive, actions: [...(drawn.actions ?? []), undo] };
  const focused = $("work").contains(document.activeElement) && document.activeElement.id;
  $("work").className = view;
  $("work").replaceChildren(...drawn.parts.filter(Boolean));
  drawStatus(status);
  app.redrawActions();
  if (moveOn) {
    guardNewScreen();
    app.focus();
    // In a low window, a card starts at the top, and the header is a scroll away.
    scrollTo(0, screen.cards?.length && innerHeight < 600 ? $("work").offsetTop : 0);
  } else if (document.activeElement === document.body) ($(focused) ?? $("work")).focus({ preventScroll: true });
  shown.onScroll?.();
}

/** Follow the model and other tabs. A card never changes by itself, and nothing else does while it is in use. */
async function poll() {
  const status = await get("status").catch((error) => void (error.status < 404 && !outage && showError(error)));
  if (!status) return;
  if (outage) {
    app.tell("The server answers again.", outage.wasUnsaved && " Your last decision was not saved, so make it again.");
    [$("error").hidden, outage] = [true, null];
  }
  const hasChanged = status.n_changes !== shown.status?.n_changes || status.n_fits !== shown.status.n_fits;
  const isIdle = !app.isBusy() && !document.querySelector("main table:hover, main :focus, dialog[open]");
  if (!shown.status || (shown.isLive && hasChanged && isIdle)) await load().catch(showError);
  else drawStatus(status);
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  app.go(link.getAttribute("href"));
});
history.scrollRestoration = "manual";
addEventListener("popstate", async () => {
  document.querySelector("dialog[open]")?.close();
  lastEntity = "";
  if (await app.attempt(() => load({}, true))) scrollTo(0, history.state?.scroll ?? scrollY);
});
for (const event of ["scroll", "resize"]) addEventListener(event, () => shown.onScroll?.(), { passive: true });
$("open-help").onclick = () => showHelp(shown);
remember({});
listen(() => shown, app);
listenToFilters(app);
app.attempt(load);
setInterval(poll, POLL);
