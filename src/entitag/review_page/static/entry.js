// A whole entry with a list of tags to tick: by entry, in an audit, and opened from the table.
import { $, counted, element, percent } from "/shared/dom.js";
import { completion } from "./completion.js";
import { ask, firstMarkLink, head, joined, judged, link, reason, text } from "./parts.js";
import { get } from "./server.js";
import { keepTicks, keptTicks, tick } from "./ticks.js";

const ORIGINS = { tag: "your tag", removed: "your tag, removed", accepted: "accepted", bulk: "from bulk", rejected: "rejected" };
const HELD = ["tag", "accepted", "bulk"]; // the origins of the tags that the entry has

export function entryScreen({ cards: [card], left }, app, note) {
  const { question, choices } = card, { id } = question, body = text(card.pieces);
  const list = element("ul.ticks", { id: "choices" }), creator = element("p.soft", { id: "creator", ariaLive: "polite" });
  const title = element("h3", "Nothing is suggested"), boxes = () => [...list.querySelectorAll("input")];

  function add(choice) {
    const at = list.children.length, { entity, origin, ticked } = choice;
    const why = choice.reason && (origin !== "tag" || choice.reason.kind === "name") && reason(choice.reason);
    const label = [element("b", element("bdi", entity)), why && element("span.soft", why)];
    const state = element("span.state", ORIGINS[origin] ?? (choice.probability ? percent(choice.probability) : ""));
    const aside = [state, HELD.includes(origin) && element("span.going", "will go"), judged(choice.judge_rating)];
    const row = tick({ id: `choice-${at}`, key: at < 9 ? String(at + 1) : "", ticked, entry: id, entity }, label, aside);
    const light = (on) => () => body.querySelectorAll("mark").forEach((mark) => mark.classList.toggle("lit", on && mark.of.includes(at)));
    list.append(Object.assign(row, { title: choice.about ?? "", onmouseenter: light(true), onmouseleave: light(false) }));
    title.textContent = "Tick every tag that applies";
  }

  function pick(entity) {
    const box = boxes().find(({ value }) => value === entity);
    keepTicks([[id, entity, true]]);
    if (box) box.checked = true;
    else add({ entity });
    $("add").value = "";
    $("add").closeList();
    creator.replaceChildren();
    $("add").focus();
  }

  function offerNew(typed, reply) {
    const create = () => app.record("entity", { change: "add", entity: "", name: typed }, { next: ({ entity }) => pick(entity), onStale() {} });
    const nearest = reply?.nearest.flatMap((name) => [link(name, () => pick(name)), "? "]) ?? [];
    const parts = reply && !reply.exact ? [link(`Make a new entity “${typed}”`, create)] : [];
    creator.replaceChildren(...(nearest.length ? ["Did you mean ", ...nearest] : []), ...parts);
  }

  function send(isEmpty) {
    const names = (wanted) => boxes().filter(({ checked }) => (checked && !isEmpty) === wanted).map(({ value }) => value);
    return app.decide([{ question, verdict: "accept", ticked: names(true), unticked: names(false) }], { id });
  }

  /** A name that was typed and not picked is added if an entity has it. Otherwise the page asks. */
  async function confirm() {
    const input = $("add"), typed = input.value.trim();
    if (!typed) return send(false);
    let reply;
    if (!(await app.attempt(async () => (reply = await get("names", { typed })), "Not saved. ")) || !input.isConnected) return;
    if (reply.exact) return pick(reply.exact), send(false);
    offerNew(typed, reply);
    creator.prepend(element("strong.warning", "Not confirmed yet: no entity is named “", element("bdi", typed), "”. Pick one, or empty the box."));
    input.focus();
  }

  function confirmEmpty() {
    const held = choices.filter(({ origin }) => HELD.includes(origin));
    if (!held.length) return send(true);
    ask(app, {
      title: [`Remove ${counted(held.length, "tag")} from entry `, element("bdi", id), "?"],
      parts: [
        element("p", joined(held.map(({ entity, origin }) => element("span", element("b", element("bdi", entity)), ` (${ORIGINS[origin]})`)), ", ")),
        element("p.soft", "Undo, History or a tick on the entry brings a tag back."),
      ],
      yes: `Remove ${counted(held.length, "tag")}`, tone: "reject", run: () => send(true),
    });
  }

  choices.forEach(add);
  for (const [entity, isTicked] of keptTicks(id)) if (isTicked && !choices.some((choice) => choice.entity === entity)) add({ entity });
  const adder = completion("add", "Type to add a tag", { onPick: pick, onReply: offerNew, onLeave: (input) => input.value.trim() || app.focus() });
  const state = card.checked ? "Complete. You can change it." : card.skipped ? "You skipped this before." : note;
  return {
    parts: [
      head(["Entry ", element("bdi", id)], state, left),
      element("article.panel", firstMarkLink(body), body),
      element("section.panel.side", title, list, adder, creator),
    ],
    actions: [
      { id: "confirm", label: "Confirm", key: "Enter", tone: "accept", run: confirm },
      { id: "none", label: "No tag applies", key: "0", run: confirmEmpty },
      app.view() === "entry"
        ? { id: "back", label: "Back", key: "Backspace", run: app.back }
        : { id: "skip", label: "Skip", key: "-", run: () => app.decide([{ question, verdict: "skip" }], { id }) },
    ],
    keys: [["1 to 9", "Tick or untick a tag"], ["A to Z", "Type a tag to add"]],
    typesInto: "add",
  };
}
