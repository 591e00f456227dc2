import { $, element, percent } from "/shared/dom.js";

const CONTEXT = 40; // characters around a match

async function call(path, options) {
  // From the origin, since an address that holds the token cannot be fetched.
  const response = await fetch(`${location.origin}/v1/${path}`, options);
  if (response.ok) return response.json();
  throw new Error(response.status === 413 ? await response.text() : (await response.json()).detail);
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

$("form").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("text").value, body = new URLSearchParams({ text, threshold: 0.02 });
  $("results").hidden = true;
  const reply = await call(`projects/${encodeURIComponent($("project").value)}/suggest`, { method: "POST", body }).catch(tell);
  if (!reply.results) return;
  $("results").replaceChildren(...reply.results.map((found) => result([...text], found)));
  $("results").hidden = !reply.results.length;
  $("said").textContent = !reply.results.length ? "No tag seems to apply."
    : reply.results[0].evidence.unlike ? "This text looks unlike the tagged ones." : "";
};
call("projects").then(({ projects }) => $("project").append(...projects.map(({ project_id }) => new Option(project_id))), tell);
