"""The study's tables, each beside its published figures."""

from collections.abc import Iterable, Sequence
from operator import call
from textwrap import fill, shorten

import published

from entitag import Evaluation
from entitag.evaluation.result import Result
from entitag.study import Disambiguation, Discovery
from entitag.terminal import printable, table

#: By embedder, method, and whether the method is in its published form.
Disambiguations = dict[tuple[str, str, bool], Disambiguation]


def shown(value: float) -> str:
    return f"{value:.3f}".replace("nan", "n/a")


def section(title: str, explanation: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return f"\n== {printable(title)} ==\n{fill(printable(explanation), 110)}\n\n{table(header, rows)}"


def models(as_published: Evaluation) -> str:
    ours = [(r.embedder, _figures(r)) for r in as_published.results if r.method == "kmeans"]
    theirs = [(f"published: {name}", figures) for name, figures in published.FIGURES.items()]
    formats = ["{:,.0f}".format if column == "Novel edges" else shown for column in published.COLUMNS]
    rows = [[name, *map(call, formats, figures, strict=True)] for name, figures in ours + theirs]
    explanation = "K-means as published. The edge figures add the true tags to the predicted ones."
    return section("Models", explanation, ["Embedder", *published.COLUMNS], rows)


def representations(as_published: Evaluation, defaults: Evaluation) -> str:
    before = {(r.embedder, r.method): shown(r.mean["tag_f1"]) for r in as_published.results}
    rows = [
        [
            r.embedder,
            r.method,
            shown(published.REPRESENTATIONS[r.method]) if r.method in published.REPRESENTATIONS else "",
            before.get((r.embedder, r.method), ""),
            *(shown(r.mean[metric]) for metric in ("tag_f1", "macro_f1", "map_entry", "edge_f1")),
        ]
        for r in defaults.results
    ]
    explanation = (
        "Tag F1 in the study (with Azure OpenAI), here as published, and here by entitag's defaults. The "
        "last three columns are for the defaults; their edge F1 is of the predicted tags alone."
    )
    header = ["Embedder", "Method", "Study", "As published", "Default", "Macro F1", "MAP", "Edge F1"]
    return section("Representations", explanation, header, rows)


def sparsity(kmeans: Result, best: Result) -> str:
    rows = [
        [a.label, published.SPARSITY[a.label], a.n_entities, shown(a.f1), shown(b.f1)]
        for a, b in zip(kmeans.sparsity(), best.sparsity(), strict=True)
    ]
    explanation = f"Entities by their number of entries, with the Tag F1 of {kmeans.name} and of {best.name}."
    header = ["Entries", "Entities in the study", "Entities here", "F1, k-means as published", "F1, best"]
    return section("Sparsity", explanation, header, rows)


def errors(result: Result, entity: str) -> str:
    kinds = zip(("false positive", "false negative"), result.errors(entity, n=5), strict=True)
    rows = [
        [kind, m.id, "none" if m.score is None else shown(m.score), shorten(m.text, 90, placeholder="...")]
        for kind, mistakes in kinds
        for m in mistakes
    ]
    explanation = f"The worst mistakes of {result.name}. A false positive may be a tag that is missing."
    return section(f"Errors for {entity}", explanation, ["Kind", "Entry", "Score", "Text"], rows)


def disambiguation(results: Disambiguations, about_cases: str) -> str:
    rows = [
        [embedder, method + ", as published" * old, *map(shown, (*result.at(), result.curve.best_f1))]
        for (embedder, method, old), result in results.items()
    ]
    first = next(iter(results.values()))
    always_yes = 2 * first.is_about.sum() / (first.is_about.sum() + len(first.is_about))
    explanation = (
        f"{about_cases} Entries kept out of training because they hold a case: {first.n_left_out}. Entities "
        f"with no tagged entry: {', '.join(first.untagged) or 'none'}. The first three figures are at the "
        f"method's own threshold. The best F1 is tuned on the cases; the study's was "
        f"{published.BEST_DISAMBIGUATION_F1}. Always saying yes gives {always_yes:.3f}."
    )
    return section(
        "Disambiguation", explanation, ["Embedder", "Method", "Precision", "Recall", "F1", "Best F1"], rows
    )


def similarity(nearest: dict[str, dict[str, list[tuple[str, float]]]]) -> str:
    rows = [
        [entity, embedder, ", ".join(f"{name} {cosine:.2f}" for name, cosine in others)]
        for embedder, entities in nearest.items()
        for entity, others in entities.items()
    ]
    explanation = "The cosines between the means of the entities' entries."
    return section("Similar entities", explanation, ["Entity", "Embedder", "Nearest"], sorted(rows))


def discovery(results: dict[str, Discovery]) -> str:
    rows = [
        [name, shown(d.threshold), *(f"{n:,}" for n in (d.new_tags, d.newly_tagged, d.edges, d.isolated))]
        for name, d in results.items()
    ]
    first = next(iter(results.values()))
    rows.insert(
        0, ["curated tags alone", "", "", "", f"{first.edges_before:,}", f"{first.isolated_before:,}"]
    )
    header = ["", "Threshold", "New tags", "Newly tagged entries", "Edges", "Isolated entities"]
    return section("Discovery", "What each method's own threshold adds. More is not better.", header, rows)


def rankings(as_published: Evaluation, disambiguations: Disambiguations) -> str:
    measures = {"Tag F1": 0, "MAP": 1, "Edge F1": 3, "Weight correlation": 5}
    ours = {r.embedder: _figures(r) for r in as_published.results if r.method == "kmeans"}
    here = {
        "Disambiguation": {
            name: r.curve.best_f1
            for (name, method, old), r in disambiguations.items()
            if old and method == "kmeans"
        },
        **{title: {name: figures[at] for name, figures in ours.items()} for title, at in measures.items()},
    }
    study = {title: {name: f[at] for name, f in published.FIGURES.items()} for title, at in measures.items()}
    rows = [
        [where, title, *(f"{name} {shown(values[name])}" for name in _ranked(values))]
        for where, rankings in (("here", here), ("study", study))
        for title, values in rankings.items()
    ]
    if len(ours) == 1:
        verdict = "Name two or more embedders to test that here."
    elif len({tuple(_ranked(values)) for values in here.values()}) > 1:
        verdict = "Here too, the ranking changes with the measure."
    else:
        verdict = "Here every measure gives the same ranking."
    explanation = f"The study's central finding: which embedder is best depends on the measure. {verdict}"
    places = [f"Rank {place + 1}" for place in range(max(len(ours), len(published.FIGURES)))]
    return section("Rankings", explanation, ["", "Measure, with k-means as published", *places], rows)


def _figures(result: Result) -> tuple[float, ...]:
    return tuple(result.mean[metric] for metric in published.COLUMNS.values())


def _ranked(values: dict[str, float]) -> list[str]:
    return sorted(values, key=lambda name: -values[name] if values[name] == values[name] else 2)  # NaN last
