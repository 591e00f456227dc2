// The search page. Its address holds the words as q, and the filters as entity and type.

const SHOWN_AT_ONCE = 15, FILTERS = ["entity", "type"];
const form = byId("search"), results = byId("results"), more = byId("more"), found = byId("found");
const encoded = {};  // for each filter, each value as Pagefind knows it
let pagefind, latest;

/** Pagefind's excerpt is text with marks, in which only angle brackets are escaped. */
function excerpt(html) {
  const text = (part) => part.replaceAll("&lt;", "<").replaceAll("&gt;", ">");
  return html.split(/<\/?mark>/).map((part, at) => at % 2 ? make("mark", {}, text(part)) : text(part));
}

function card(page) {
  return make("li", { className: "card" },
    make("a", { className: "title", dir: "auto", href: `.${page.raw_url}` }, page.meta.title),
    page.raw_url.startsWith("/entities/") && make("span", { className: "kicker" }, " Entity"),
    make("p", { className: "text" }, excerpt(page.excerpt)));
}

async function search() {
  const asked = Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  const filters = Object.fromEntries(FILTERS.filter((name) => asked[name]).map((name) => [name, encoded[name].get(asked[name])]));
  latest = asked;
  history.replaceState(null, "", `?${new URLSearchParams(asked)}`);
  const hits = Object.keys(asked).length ? (await pagefind.search(asked.q ?? null, { filters })).results : null;
  const show = async (start) => {
    more.hidden = true;
    const pages = await Promise.all((hits ?? []).slice(start, start + SHOWN_AT_ONCE).map((hit) => hit.data()));
    if (latest !== asked) return;
    if (!start) results.replaceChildren();
    results.append(...pages.map(card));
    found.textContent = hits ? counted(hits.length, "result") : "";
    more.hidden = results.children.length >= (hits?.length ?? 0);
    more.onclick = () => show(results.children.length);
  };
  await show(0);
}

const given = new URLSearchParams(location.search);
form.q.value ||= given.get("q") ?? "";
form.onsubmit = (event) => event.preventDefault();
try {
  pagefind = await import("../pagefind/pagefind.js");
  await pagefind.options({ excerptLength: 40 });
  const values = await pagefind.filters();
  for (const name of FILTERS) {
    encoded[name] = new Map(Object.keys(values[name] ?? {}).map((value) => [decodeURIComponent(value), value]));
    const options = [...encoded[name].keys()].sort(new Intl.Collator().compare);
    form.elements[name].append(...options.map((value) => new Option(value, value, false, value === given.get(name))));
    form.elements[name].hidden = !options.length;
  }
  form.oninput = search;
  await search();
} catch (error) {
  found.textContent = "The search could not be loaded.";
  throw error;
}
