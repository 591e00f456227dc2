"""The report: one page that needs no other file and no network."""

import html
import math
from collections.abc import Sequence
from datetime import date
from itertools import takewhile
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from scipy.sparse import csr_array

from entitag._util.files import StrPath
from entitag._util.outputs import output_path
from entitag.corpus.entry_text import shareable
from entitag.evaluation.bootstrap import RESAMPLED
from entitag.evaluation.result import Result
from entitag.evaluation.result_table import Key, ResultTable, shown
from entitag.metrics.edges import MIN_WEIGHT, cooccurrence
from entitag.report import figures
from entitag.report.advice import Advice, advice
from entitag.report.picture import entity_picture
from entitag.report.style import data_url, series
from entitag.scoring.matrix import is_tag, keep, pair_rows, values_at

N_MISTAKES = 5
N_PICTURES = 2
N_EDGES = 12
LONGEST_TEXT = 4000
# Pooled curves need this many test tags. With fewer, the rounds' thresholds and curves differ too much.
FEWEST_FOR_CURVES = 100


class EdgeWeights(NamedTuple):
    """Two entities, and how many test entries have both among their true tags and their predicted tags."""

    source: str
    target: str
    true: int
    predicted: int


def write_report(
    evaluation: ResultTable,
    path: StrPath,
    focus: Key | None = None,
    *,
    arguments: Sequence[str] = (),
    force: bool = False,
) -> None:
    """Write the report to a file.

    If the corpus has untagged entries, this fits once as `suggest` does, to count what each command writes.

    Args:
        evaluation: From `evaluate`.
        path: The HTML file.
        focus: The result that it describes in detail; by default the best.
        arguments: The corpus and its options as they are typed, for the title and the commands. For a saved
            model, its path comes first.
        force: Replace a file that is not entitag's own untouched output.
    """
    page = report_html(evaluation, focus, arguments=arguments)
    with output_path(path, force) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def report_html(evaluation: ResultTable, focus: Key | None = None, *, arguments: Sequence[str] = ()) -> str:
    """The report as a complete HTML document."""
    result = evaluation.best if focus is None else evaluation[focus]
    return _render(evaluation, result, arguments, advice(result, arguments))


def notebook_html(evaluation: ResultTable) -> str:
    """The report as an HTML iframe, which keeps its styles apart from the notebook's.

    It lacks the commands, so that showing an evaluation never fits a model or calls a provider.
    """
    return (
        '<iframe title="Tagging report" sandbox="allow-scripts" style="width:100%;height:800px;border:0" '
        f'srcdoc="{html.escape(_render(evaluation, evaluation.best, (), []))}"></iframe>'
    )


def _render(evaluation: ResultTable, result: Result, arguments: Sequence[str], rows: list[Advice]) -> str:
    environment = Environment(
        loader=PackageLoader("entitag.report"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"data_url": data_url, "shown": shown}
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    files = takewhile(lambda word: not word.startswith("-"), arguments)
    return environment.get_template("report.html").render(
        evaluation=evaluation,
        result=result,
        corpus=", ".join(PurePath(file).name for file in files),
        today=date.today(),
        advice=rows,
        has_curves=result.truth.nnz >= FEWEST_FOR_CURVES,
        series=series(evaluation.results),
        resampled=RESAMPLED,
        figures=figures,
        pictures=_pictures([result, *evaluation]),
        edges=_strongest_edges(result),
        entities=_entities(result),
    )


def _pictures(results: list[Result]) -> list[dict[str, Any]]:
    """Draw the most frequent entities, using the first of the results that has vectors."""
    for result in results:
        if result.embedder != "none":
            tagged = [entity for entity in result.entities() if entity.n_entries][:N_PICTURES]
            return [{"entity": entity, "figure": entity_picture(result, entity.name)} for entity in tagged]
    return []


def _strongest_edges(result: Result) -> dict[str, list[EdgeWeights]]:
    names = result.examples.vocabulary.names
    true, predicted = cooccurrence(result.truth), cooccurrence(result.predicted)

    def strongest(edges: csr_array) -> list[EdgeWeights]:
        top = np.argsort(-edges.data, kind="stable")[:N_EDGES]
        columns = pair_rows(edges), edges.indices, values_at(true, edges), values_at(predicted, edges)
        rows = np.column_stack(columns)[top].astype(int).tolist()
        return [EdgeWeights(names[source], names[target], *weights) for source, target, *weights in rows]

    curated = keep(true, true.data >= MIN_WEIGHT)
    novel = keep(
        predicted,
        (predicted.data >= MIN_WEIGHT) & ~is_tag(predicted, cooccurrence(result.examples.tags, MIN_WEIGHT)),
    )
    return {"curated": strongest(curated), "novel": strongest(novel)}


def _entities(result: Result) -> dict[str, Any]:
    """Collect the data for the table of entities. Mistakes index a list that holds each entry once."""
    examples, places = result.examples, dict[str, int]()
    names, n_tested = examples.vocabulary.names, result.truth.sum(axis=0).tolist()
    column, rows = {name: column for column, name in enumerate(names)}, []
    for name, _, precision, recall, f1, n_wrong, n_missed in result.entities():
        shares = [None if math.isnan(share) else round(share, 3) for share in (precision, recall, f1)]
        mistakes = [
            [[places.setdefault(id, len(places)), score and round(score, 3)] for id, _, score in kind]
            for kind in result.errors(name, N_MISTAKES)
        ]
        aliases = examples.vocabulary.by_name[name].aliases
        rows.append([name, n_tested[column[name]], *shares, n_wrong, n_missed, *mistakes, aliases])

    row_of, entries = {id: row for row, id in enumerate(examples.entries.ids or ())}, []
    for row in map(row_of.__getitem__, places):
        text = shareable(examples.entries.texts[row])
        tags = examples.tags.indices[slice(*examples.tags.indptr[row : row + 2])]
        matches = [[names[at], start, end] for at, start, end in examples.reader.find(text, LONGEST_TEXT)]
        cut = text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
        entries.append([cut, [names[at] for at in tags], matches])
    return {"rows": rows, "entries": [[id, *entry] for id, entry in zip(places, entries, strict=True)]}
