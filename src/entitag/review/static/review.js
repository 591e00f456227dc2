// Users' text only ever becomes text nodes, never HTML.

const QUESTIONS = {
  new: "Is this entry about",
  missing: "Is this entry also about",
  doubtful: "This tag looks wrong. Is the entry about",
  audit: "Is this entry about",
  closing: "Add any tag that is still missing. Then:",
  edge: "Is there a real link between",
};
const KEYS = { a: "accept", r: "reject", s: "skip", u: "undo" };
const SIGNS = { accept: "✓", reject: "✕", skip: "–" };

const $ = (id) => document.getElementById(id);
const number = (count = 0) => count.toLocaleString("en");
const view = new URLSearchParams(location.search); // in the address, so that it survives a reload
const options = new Map();
let state = { item: null, recent: [] };
let busy = false;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  for (const child of children) node.append(child);
  return node;
}

async function call(path, body) {
  const sending = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}?${view}`, sending).catch(() => {
    throw new Error("The server does not answer. Start entitag review again, then carry on here.");
  });
  const reply = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(reply.error ?? `The server refused (${response.status}).`);
  return reply;
}

/** Ask the server, and move on only when it has answered. Returns whether it did. */
async function update(path, body) {
  busy = true;
  try {
    state = await call(path, body);
    $("error").hidden = true;
    draw();
  } catch (error) {
    $("error").textContent = (body ? "Not saved. " : "") + error.message;
    $("error").hidden = false;
  }
  busy = false;
  return $("error").hidden;
}

async function decide(verdict) {
  const item = verdict === "undo" ? state.recent[0] : state.item;
  if (busy || !item) return; // a key pressed early must not decide an item that nobody has seen
  const wasOpen = verdict !== "undo" && !item.verdict;
  if (await update("decide", { key: item.key, verdict })) {
    const isOpen = verdict === "undo" && !state.item.verdict;
    count(item.entity, Number(isOpen) - Number(wasOpen));
  }
}

function count(entity, change) {
  const option = options.get(entity);
  if (!option) return;
  option.dataset.open = Math.max(0, Number(option.dataset.open ?? 0) + change);
  option.textContent = `${entity} (${number(Number(option.dataset.open))})`;
}

function look(name, value) {
  view.delete("skipped");
  if (value) view.set(name, value);
  else view.delete(name);
  history.replaceState(null, "", `?${view}`);
  document.activeElement.blur(); // give the letter keys back to the review
  update("next");
}

function draw() {
  const { item, tally, recent } = state;
  const total = Object.values(tally).reduce((sum, part) => sum + part, 0);
  $("tally").replaceChildren(
    element("b", "", `${number(tally.open)} left`),
    ` of ${number(total)}`,
    element("span", "", ` · ${number(tally.accept)} accepted · ${number(tally.reject)} rejected`),
    element("span", "", tally.skip ? ` · ${number(tally.skip)} skipped` : ""),
  );
  for (const part of $("progress").children) part.style.width = `${(100 * (tally[part.className] ?? 0)) / (total || 1)}%`;
  for (const verdict of Object.keys(SIGNS)) $(verdict).disabled = !item;
  $("undo").disabled = $("recent-box").hidden = !recent.length;
  $("recent").replaceChildren(...recent.map(recentLine));
  $("similar-box").hidden = !item?.similar.length;
  $("card").hidden = !item;
  $("done").hidden = Boolean(item);
  if (item) drawCard(item);
  else drawDone(tally, total);
}

function drawCard(item) {
  const doubtful = item.kind === "doubtful";
  const closing = item.kind === "closing";
  const share = `${Math.min(99, Math.round(100 * item.probability))}%`;
  $("card").dataset.kind = item.kind;
  $("ask").textContent = QUESTIONS[item.kind] ?? QUESTIONS.new;
  $("names").textContent = closing ? "Is that all?" : item.names.join(" ↔ ");
  $("about").textContent = item.about.join(" · ");
  $("sureness").hidden = ["edge", "audit", "closing"].includes(item.kind);
  $("add").hidden = !closing;
  $("added").value = "";
  $("sureness").style.setProperty("--share", share);
  $("probability").textContent = share;
  $("accept").firstChild.textContent = doubtful ? "Keep tag" : closing ? "That is all" : "Accept";
  $("reject").firstChild.textContent = doubtful ? "Remove tag" : closing ? "Cannot tell" : "Reject";
  $("entries").replaceChildren(...item.entries.map(entryBlock));
  $("similar").replaceChildren(...item.similar.map(similarBlock));

  const box = $("entries");
  const first = box.querySelector("mark");
  const hidden = first && first.offsetTop + 2 * first.offsetHeight > box.clientHeight;
  box.scrollTop = hidden ? first.offsetTop - box.clientHeight / 3 : 0;
  document.querySelector("main").scrollTop = 0;
  if (document.activeElement === document.body) box.focus({ preventScroll: true }); // so that arrow keys scroll it
}

function drawDone(tally, total) {
  const entity = view.get("entity");
  $("done-title").textContent = !total ? "Nothing to review" : entity ? `${entity} is done` : "All done";
  $("revisit").textContent = `Look again at ${number(tally.skip)} skipped`;
  $("revisit").hidden = !tally.skip;
  $("everything").hidden = !entity;
}

function entryBlock({ id, pieces, tags = [], accepted = [] }) {
  const meta = element("p", "meta", element("span", "", `Entry ${id}`));
  for (const tag of tags) meta.append(element("span", "tag", tag));
  for (const tag of accepted) meta.append(element("span", "tag accept", `✓ ${tag}`));
  const text = element("p", "text");
  text.dir = "auto";
  pieces.forEach((piece, place) => text.append(place % 2 ? element("mark", "", piece) : piece));
  const hint = pieces.length === 1 ? [element("p", "hint", "No name was found in this text.")] : [];
  return element("article", "", meta, text, ...hint);
}

function similarBlock({ id, similarity, text }) {
  const meta = element("p", "meta", element("span", "", `Entry ${id}`), `similarity ${similarity.toFixed(2)}`);
  return element("li", "", meta, Object.assign(element("p", "excerpt", text), { dir: "auto" }));
}

function recentLine({ names, id, verdict }) {
  const sign = Object.assign(element("b", "", SIGNS[verdict]), { title: verdict });
  return element("li", verdict, sign, element("span", "", names.join(" ↔ ")), element("span", "", id ?? ""));
}

async function start() {
  const overview = await call("overview");
  for (const [entity, open] of overview.entities) {
    options.set(entity, $("entity").appendChild(new Option("", entity)));
    count(entity, open);
  }
  if (!options.has(view.get("entity"))) view.delete("entity");
  $("entity").value = view.get("entity") ?? "";
  $("order").value = view.get("order") ?? "most-sure";
  $("filters").hidden = $("next-tags").hidden = !options.size;
  $("next-edges").hidden = options.size > 0 || overview.audit;
  $("next-audit").hidden = !overview.audit;
  for (const name of overview.addable) $("addable").append(new Option(name));
  $("log").textContent = overview.log;
}

for (const verdict of Object.values(KEYS)) $(verdict).addEventListener("click", () => decide(verdict));
for (const name of ["entity", "order"]) $(name).addEventListener("change", () => look(name, $(name).value));
$("add").addEventListener("submit", async (event) => {
  event.preventDefault();
  const entity = $("added").value.trim();
  if (!entity || (!busy && (await update("add", { key: state.item.key, entity })))) $("entries").focus();
});
$("revisit").addEventListener("click", () => look("skipped", "yes"));
$("everything").addEventListener("click", () => look("entity", ($("entity").value = "")));
document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const verdict = event.ctrlKey || event.metaKey ? key === "z" && "undo" : KEYS[key];
  if (key === "t" && !event.ctrlKey && !event.metaKey && !$("add").hidden && event.target !== $("added")) {
    event.preventDefault();
    $("added").focus();
  }
  if (!verdict || event.repeat || event.altKey || event.target.matches("select, input")) return;
  event.preventDefault();
  decide(verdict);
});
start().finally(() => update("next"));
