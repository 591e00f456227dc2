// The keyboard. Nothing typed into a box or a menu decides, and Space and the arrows are left to the browser.
import { $ } from "/shared/dom.js";

/** The key as a Latin keyboard has it: by its letter if it has a Latin one, and else by its place. */
function latin({ key, code }) {
  if (/^[a-z-]$/i.test(key) && !code.startsWith("Digit")) return key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(code)?.[1].toLowerCase() ?? key.toLowerCase();
}

export function listen(current, app) {
  document.addEventListener("keydown", (event) => {
    const { target } = event, key = latin(event), { actions, typesInto } = current();
    if (key === "escape") return app.focus();
    if (event.altKey || target.matches("select, input:not([type=checkbox]), #controls *")) return;
    if (key === "enter" && target.matches("button, summary")) return;
    const command = event.ctrlKey || event.metaKey;
    if (typesInto && !command && (/^\p{L}$/u.test(event.key) || ["Dead", "Process", "+"].includes(event.key))) {
      if (event.key === "+") event.preventDefault();
      return $(typesInto).focus();
    }
    const pressed = command ? `ctrl+${key}` : event.shiftKey && key === "enter" ? "" : key;
    const action = actions.find((action) => [action.key.toLowerCase(), action.otherKey].includes(pressed));
    const box = [...document.querySelectorAll("main [data-key]")].find(({ dataset }) => pressed && dataset.key === pressed);
    if (!action && !box) return;
    event.preventDefault();
    if (event.repeat) return;
    if (box) box.click();
    else action.run();
  });
}
