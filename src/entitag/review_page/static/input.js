// The keyboard and the mouse. Nothing typed into a box or a menu decides, and Space and the arrows are left to the browser.
import { $ } from "/shared/dom.js";
import { focusSearch } from "./filters.js";

const DOUBLE_PRESS = 450, GLANCE = 250, SAME_PLACE = 5; // milliseconds, milliseconds and pixels
let last = null, guardedUntil = 0;

/** The second of two quick presses would decide a screen that nobody has read. So for a moment, the same one is ignored. */
export function guardNewScreen() {
  guardedUntil = last ? Math.max(last.timeStamp + DOUBLE_PRESS, performance.now() + GLANCE) : 0;
}

function isSecondPress(event) {
  const isSame = event.type === last?.type && (event.type === "keydown"
    ? event.key === last.key && !event.ctrlKey && !event.metaKey
    : Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SAME_PLACE);
  if (isSame && event.timeStamp < guardedUntil) return true;
  [last, guardedUntil] = [event, 0];
  return false;
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** The key as a Latin keyboard has it: by its letter if it has a Latin one, and else by its place. */
function latin({ key, code }) {
  if (/^[a-z-]$/i.test(key) && !code.startsWith("Digit")) return key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? key.toLowerCase();
}

function onKey(event, { actions, typesInto }, app) {
  const { target } = event, key = latin(event), command = event.ctrlKey || event.metaKey;
  if (document.querySelector("dialog[open]")) return;
  if (key === "escape") return app.focus();
  if (event.altKey || target.matches("select, input:not([type=checkbox], [type=radio])")) return;
  if (key === "enter" && target.matches("a, button, summary")) return;
  if (!command && ["?", "/"].includes(event.key)) {
    event.preventDefault();
    return event.key === "?" ? $("open-help").click() : focusSearch(app);
  }
  if (app.isBusy()) return;
  if (typesInto && !command && (/^\p{L}$/u.test(event.key) || ["Dead", "Process", "+"].includes(event.key))) {
    if (event.key === "+") event.preventDefault();
    return $(typesInto).focus();
  }
  const pressed = command ? `ctrl+${key}` : event.shiftKey && key === "enter" ? "" : key;
  const action = actions.find((action) => [action.key?.toLowerCase(), action.otherKey].includes(pressed));
  const box = [...document.querySelectorAll("main [data-key]")].find(({ dataset }) => pressed && dataset.key === pressed);
  if (!action && !box) return;
  event.preventDefault();
  if (event.repeat) return;
  if (box) {
    box.click();
    box.closest("li").scrollIntoView({ block: "nearest" });
  } else if (!action.isOff?.()) action.run();
}

export function listen(current, app) {
  document.addEventListener("keydown", (event) => {
    const decides = event.key === "Enter" || (event.key.length === 1 && event.key !== " " && !event.target.matches("input"));
    if ((isSecondPress(event) && decides) || (event.repeat && event.key === "Enter")) ignore(event);
  }, true);
  document.addEventListener("input", () => (guardedUntil = 0));
  document.addEventListener("keydown", (event) => onKey(event, current(), app));
  document.addEventListener("click", (event) => {
    if (!event.detail) return; // it came from a key
    if ((isSecondPress(event) || event.detail > 1) && event.target.closest("button")) return ignore(event);
    // After a click, Space must scroll, and not click again.
    if (document.activeElement.matches("header button, footer button, main :is(button, [type=checkbox])")) app.focus();
  }, true);
}
