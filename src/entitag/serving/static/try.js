import { $, counted, element, percent } from "/shared/dom.js";

const CONTEXT = 40; // characters around a match
const MOST_RESULTS = 100;
const MOST_BELOW = 5, LEAST_SCORE = 0.02; // of the results that are shown although they miss the threshold
const MOST_CHARACTERS = 1_000_000; // the API's limit on a text
const TOO_LONG = `This text is too long. Shorten it to ${MOST_CHARACTERS.toLocaleString("en")} characters or fewer.`;
const UNREACHABLE = "The server does not answer. Check that it is running, and try again.";
const ADVICE = {
  401: "The server did not accept the token. Reload the page, and give the token as the password.",
  413: TOO_LONG,
  503: "The server cannot tag just now. Try again in a moment.",
};

async function call(path, options) {
  // From the origin, since an address that holds the token cannot be fetched.
  const response = await fetch(`${location.origin}/v1/${path}`, options).catch(() => null);
  if (response?.ok) return response.json();
  throw new Error(ADVICE[response?.status] ?? (await response?.json().catch(() => null))?.detail ?? UNREACHABLE);
}

function result(letters, { label, uri, notation, score, evidence: { matches: [first], similar } }) {
  const part = (start, end) => letters.slice(Math.max(0, start), end).join("");
  const passage = first && [
    first.start > CONTEXT ? "…" : "", part(first.start - CONTEXT, first.start), element("mark", first.text),
    part(first.end, first.end + CONTEXT), first.end + CONTEXT < letters.length ? "…" : "",
  ];
  return element("li",
    element("p", element("b", { title: uri }, element("bdi", label)), notation && element("span.soft", notation),
      element("meter", { value: score, ariaLabel: "Probability" }), percent(score)),
    passage && element("p.text", passage),
    similar.length > 0 && element("p.soft", `Like the tagged entries ${similar.map(({ id }) => id).join(", ")}`));
}

async function listProjects() {
  const { projects } = await call("projects");
  $("project").replaceChildren(...projects.map(({ project_id }) => new Option(project_id)));
}

async function suggest(text) {
  if ([...text].length > MOST_CHARACTERS) throw new Error(TOO_LONG);
  if (!$("project").value) await listProjects();
  const body = new URLSearchParams({ text, limit: MOST_RESULTS });
  return (await call(`projects/${encodeURIComponent($("project").value)}/suggest`, { method: "POST", body })).results;
}

function say(message, isWaiting = false) {
  $("said").textContent = message;
  $("waiting").hidden = !isWaiting;
}

function show(text, results) {
  const letters = [...text];
  const passing = results.filter((found) => found.passes_threshold);
  const below = results.filter((found) => !found.passes_threshold && found.score >= LEAST_SCORE).slice(0, MOST_BELOW);
  const section = (kind, title, listed) => listed.length === 0 ? [] : element(`section.panel.${kind}`,
    element("h2", title), element("ul", listed.map((found) => result(letters, found))));
  $("results").replaceChildren(...[section("passing", "Suggested tags", passing), section("below", "Below the threshold", below)].flat());
  $("results").hidden = false;
  const outcome = passing.length ? `${counted(passing.length, "tag passes", "tags pass")} the threshold.` : "No tag passes the threshold.";
  say(results[0]?.evidence.unlike ? `${outcome} This text looks unlike the tagged ones.` : outcome);
}

let question = 0; // the number of the only request whose answer is still wanted

/** Hide the tags, and make any answer that is still on its way unwanted. Returns the next request's number. */
function clear() {
  $("results").hidden = true;
  say("");
  return ++question;
}

$("form").oninput = clear;
$("form").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value, own = clear();
  say("Looking for tags…", true);
  suggest(text).then((results) => own === question && show(text, results), (error) => own === question && say(error.message));
};
listProjects().catch((error) => say(error.message));
