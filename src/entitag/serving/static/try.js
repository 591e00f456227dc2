import { $, element, percent } from "/shared/dom.js";

const CONTEXT = 40; // characters around a match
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

const tell = (error) => ($("said").textContent = error.message);

async function suggest(text) {
  if ([...text].length > MOST_CHARACTERS) throw new Error(TOO_LONG);
  const body = new URLSearchParams({ text, threshold: 0.02 });
  return (await call(`projects/${encodeURIComponent($("project").value)}/suggest`, { method: "POST", body })).results;
}

function show(text, results) {
  const letters = [...text];
  $("results").replaceChildren(...results.map((found) => result(letters, found)));
  $("results").hidden = !results.length;
  $("said").textContent = !results.length ? "No tag seems to apply."
    : results[0].evidence.unlike ? "This text looks unlike the tagged ones." : "";
}

let question = 0; // the number of the only request whose answer is still wanted

/** Take the tags away, and say something in their place. An answer that is on its way is dropped. */
function clear(message) {
  $("results").hidden = true;
  $("said").textContent = message;
  return ++question;
}

$("form").oninput = () => clear("");
$("form").onsubmit = (event) => {
  event.preventDefault();
  const text = $("text").value, own = clear("Looking for tags…");
  suggest(text).then((results) => own === question && show(text, results), (error) => own === question && tell(error));
};
call("projects").then(({ projects }) => $("project").append(...projects.map(({ project_id }) => new Option(project_id))), tell);
