"""`entitag evaluate`: cross-validate and compare."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options, given
from entitag.cli.options.embedder import announce_cost, chosen_embedders, embedder_options
from entitag.cli.options.method import METHOD, METHOD_HELP, MethodSettings, method_options
from entitag.cli.shared import (
    OUTPUT_FILE,
    fold_options,
    force_option,
    language_option,
    note,
    seed_option,
    threshold_options,
)

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource
    from entitag.evaluation.result import Result


@click.command(cls=GroupedHelp)
@corpus_options
@embedder_options(multiple=True)
@click.option(
    "--method",
    "methods",
    type=METHOD,
    multiple=True,
    default=["learned"],
    help=f"{METHOD_HELP} Repeat it to compare several.",
)
@method_options
@click.option("--finetune", is_flag=True, help="Also try an embedder that is fine-tuned in each round.")
@click.option(
    "--as-published", is_flag=True, help="Follow the study's protocol, with its own representations."
)
@threshold_options
@fold_options
@language_option
@seed_option
@click.option("--scheduler", metavar="ADDRESS", help="Run the rounds on this Dask cluster.")
@click.option("--json", "json_path", type=OUTPUT_FILE, help="Write every figure to this file.")
@click.option("--report", type=OUTPUT_FILE, help="Write a self-contained HTML report to this file.")
@force_option
def evaluate(
    source: "CorpusSource",
    embedder: tuple[str, ...],
    vectors: Path | None,
    dry_run: bool,
    methods: tuple[str, ...],
    method_settings: MethodSettings,
    finetune: bool,
    rounds: tuple[int, ...],
    language: str,
    seed: int,
    scheduler: str | None,
    json_path: Path | None,
    report: Path | None,
    force: bool,
    **settings: Any,
) -> None:
    """Measure how well tagging works on the tagged entries of CORPUS, and compare configurations."""
    check_outputs([json_path, report], [*source.inputs, vectors], force)
    chosen = method_settings.apply(list(dict.fromkeys(methods)))
    openings = all(method.embeds_openings or not method.uses_vectors for method in chosen)
    import entitag
    from entitag.words.detection import Languages

    collection = entitag.Collection(source, require_tags=True, language=language, random_state=seed)
    languages = Languages.of(language, collection.corpus.texts)
    embedders = chosen_embedders(embedder, vectors, languages.name)
    if finetune:
        embedders.append(entitag.get_embedder("finetuned", languages.name))
    with ExitStack() as stack:
        if scheduler:
            from entitag.distributed import cluster_map

            settings["map_rounds"] = stack.enter_context(cluster_map(scheduler))
        evaluation = collection.evaluate(
            embedders=embedders,
            methods=chosen,
            rounds=rounds or None,
            before_embedding=partial(announce_cost, dry_run=dry_run, openings=openings),
            **settings,
        )
    click.echo(evaluation)
    if json_path:
        evaluation.write_json(json_path, force=force)
        note(f"Wrote {json_path}")
    if report:
        entitag.report.write_report(
            evaluation, report, arguments=_for_suggest(evaluation.best, embedders), force=force
        )
        note(f"Wrote {report}")


def _for_suggest(best: "Result", embedders: Sequence[object]) -> list[str]:
    """The arguments that make `suggest` fit what was evaluated."""
    from entitag.cli.commands.suggest import suggest

    context = click.get_current_context()
    words, names = [str(path) for path in context.params["corpus"]], context.params["embedder"]
    chosen = best.examples.entries.embedder or "none"
    spelled = [
        name
        for name, embedder in zip(dict.fromkeys(names), embedders, strict=False)
        if embedder is chosen or embedder == chosen
    ]
    left_out = {
        "corpus",
        "embedder",
        "dry_run",
        "force",
        "target_precision",
        "per_entity_thresholds",
        *(["vectors"] if spelled else []),
    }
    for option in suggest.params:
        if option.name not in left_out and given(option.name or ""):
            value = context.params[option.name or ""]
            for item in value if isinstance(value, tuple) else [value]:
                words += [option.opts[-1]] if item is True else [option.opts[-1], str(item)]
    return words + [word for name in spelled[:1] for word in ("--embedder", name)]
