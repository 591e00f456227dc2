// A whole entry with a list of tags to tick: by entry, in an audit, and to correct an earlier one.
import { $, element, percent, rated } from "/shared/dom.js";
import { completion } from "./completion.js";
import { firstMarkLink, head, link, reason, text, tick } from "./parts.js";

const ORIGINS = { tag: "your tag", accepted: "accepted", bulk: "the model's", rejected: "rejected" };

export function entryScreen({ cards: [card], left }, app, note) {
  const { question, choices } = card, body = text(card.pieces);
  const list = element("ul.ticks", { id: "choices" }), creator = element("p.soft", { id: "creator" });
  const boxes = () => [...list.querySelectorAll("input")];

  function add(choice) {
    const at = list.children.length;
    const why = choice.reason && (choice.origin !== "tag" || choice.reason.kind === "name") && reason(choice.reason);
    const label = [element("b", element("bdi", choice.entity)), why && element("span.soft", why)];
    const aside = ORIGINS[choice.origin] ?? (choice.probability ? percent(choice.probability) + rated(choice) : "");
    const row = tick({ id: `choice-${at}`, key: at < 9 ? String(at + 1) : "", ticked: choice.ticked, name: choice.entity }, label, aside);
    const light = (on) => () => body.querySelectorAll("mark").forEach((mark) => mark.classList.toggle("lit", on && mark.of.includes(at)));
    list.append(Object.assign(row, { title: choice.about ?? "", onmouseenter: light(true), onmouseleave: light(false) }));
  }

  function pick(name) {
    const box = boxes().find(({ value }) => value === name);
    if (box) box.checked = true;
    else add({ entity: name, ticked: true });
    $("add").value = "";
    creator.replaceChildren();
    $("add").focus();
  }

  function offerNew(typed, reply) {
    const create = async () => {
      if (await app.record("decide", { answers: [{ question: { name: typed }, verdict: "accept" }] }, `Made the entity ${typed}`)) pick(typed);
    };
    const nearest = reply?.nearest.flatMap((name) => [link(name, () => pick(name)), "? "]) ?? [];
    const parts = reply && !reply.is_known ? [link(`Make a new entity “${typed}”`, create)] : [];
    creator.replaceChildren(...(nearest.length ? ["Did you mean ", ...nearest] : []), ...parts);
  }

  function confirm(isEmpty) {
    const names = (wanted) => boxes().filter(({ checked }) => (checked && !isEmpty) === wanted).map(({ value }) => value);
    const [ticked, unticked] = [names(true), names(false)];
    return app.decide([{ question, verdict: "accept", ticked, unticked }], `Entry ${question.id}: ${ticked.join(", ") || "no tag"}`, question.id);
  }

  choices.forEach(add);
  const adder = completion("add", "Type to add a tag", { onPick: pick, onReply: offerNew, onLeave: (input) => input.value.trim() || app.focus() });
  const state = card.checked ? "Complete. You can change it." : card.skipped ? "You skipped this before." : note;
  return {
    parts: [
      head(["Entry ", element("bdi", question.id)], state, left),
      element("article.panel", firstMarkLink(body), body),
      element("section.panel.side", element("h3", choices.length ? "Tick every tag that applies" : "Nothing is suggested"), list, creator, adder),
    ],
    actions: [
      { id: "confirm", label: "Confirm", key: "Enter", tone: "accept", run: () => confirm(false) },
      { id: "none", label: "No tag applies", key: "0", run: () => confirm(true) },
      { id: "skip", label: "Skip", key: "-", run: () => app.decide([{ question, verdict: "skip" }], `Skipped entry ${question.id}`, question.id) },
    ],
    typesInto: "add",
  };
}
