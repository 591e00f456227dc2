"""`entitag evaluate`: cross-validate and compare, or score a saved model."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.outputs import check_outputs
from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import corpus_options, given
from entitag.cli.options.embedder import announce_cost, chosen_embedders, embedder_options, load_model
from entitag.cli.options.judge import chosen_judge, judge_options
from entitag.cli.options.method import METHOD, METHOD_HELP, MethodSettings, method_options
from entitag.cli.options.training import fitting_texts
from entitag.cli.shared import (
    INPUT_FILE,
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
    from entitag.embedding.embedder import Embedder
    from entitag.evaluation.cross_validation import Evaluation

# Besides the options that say how to read the corpus, only these have a meaning for a saved model.
FOR_A_MODEL = {"model", "embedder", "vectors", "dry_run", "seed", "json_path", "report", "force"}


@click.command(cls=GroupedHelp)
@corpus_options
@click.option(
    "--model",
    type=INPUT_FILE,
    help="Score this saved model, and do not cross-validate. Name a hosted one's provider with --embedder.",
)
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
@judge_options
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
    source: CorpusSource,
    model: Path | None,
    json_path: Path | None,
    report: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Measure how well tagging works on the tagged entries of CORPUS, and compare configurations."""
    check_outputs([json_path, report], [*source.inputs, model, options["vectors"]], force)
    if model:
        evaluation, arguments = _score_model(source, model, **options)
    else:
        evaluation, arguments = _cross_validate(source, report is not None, **options)
    click.echo(evaluation)
    if json_path:
        evaluation.write_json(json_path, force=force)
        note(f"Wrote {json_path}")
    if report:
        from entitag.report import write_report

        write_report(evaluation, report, arguments=arguments, force=force)
        note(f"Wrote {report}")


def _cross_validate(
    source: CorpusSource,
    with_report: bool,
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
    judge: str | None,
    **settings: Any,
) -> tuple[Evaluation, list[str]]:
    """Evaluate, and also return the arguments that make `suggest` and `fit` use the best configuration."""
    chosen = method_settings.apply(list(dict.fromkeys(methods)))
    openings = all(method.embeds_openings or not method.uses_vectors for method in chosen)
    settings["judge"] = chosen_judge(judge, dry_run)
    import entitag
    from entitag.cli.commands.fit import fit
    from entitag.words.detection import Languages

    collection = entitag.Collection(source, require_tags=True, language=language, random_state=seed)
    languages = Languages.of(language, collection.corpus.texts)
    embedders = chosen_embedders(embedder, vectors, languages.name)
    spellings = [["--embedder", name] for name in dict.fromkeys(embedder)]
    if vectors or not embedder:
        spellings.append(["--vectors", str(vectors)] if vectors else [])
    if finetune:
        embedders.append(entitag.get_embedder("finetuned", languages.name))
        spellings.append(["--embedder", "finetuned"])

    def announce(used: list[Embedder], texts: Iterable[str]) -> None:
        if with_report and used and not settings["as_published"]:  # it fits with more untagged entries
            texts = chain(texts, *(fitting_texts(collection, method, languages, seed) for method in chosen))
        announce_cost(used, dict.fromkeys(texts), dry_run, openings)

    with ExitStack() as stack:
        if scheduler:
            from entitag.distributed import cluster_map

            settings["map_rounds"] = stack.enter_context(cluster_map(scheduler))
        evaluation = collection.evaluate(
            embedders=embedders, methods=chosen, rounds=rounds or None, before_embedding=announce, **settings
        )
    best = evaluation.best.examples.entries.embedder or "none"
    spelling = next((words for words, own in zip(spellings, embedders, strict=True) if own == best), [])
    left_out = {"embedder", "vectors", "target_precision", "per_entity_thresholds"}
    if evaluation.best.without_judge is None:
        left_out |= {"judge", "judge_limit"}
    return evaluation, _arguments_for(
        fit, left_out | method_settings.unused_by((evaluation.best.without_judge or evaluation.best).method)
    ) + spelling


def _score_model(
    source: CorpusSource,
    model: Path,
    embedder: tuple[str, ...],
    vectors: Path | None,
    dry_run: bool,
    seed: int,
    **_: Any,
) -> tuple[Evaluation, list[str]]:
    """Score a saved model, and also return the arguments that make `tag` apply it to the same corpus."""
    from entitag.cli.commands.tag import tag
    from entitag.collection.collection import Collection
    from entitag.collection.source import READ_OPTIONS

    allowed = {*FOR_A_MODEL, *READ_OPTIONS, "corpus", "decisions", "no_decisions", "label_language"}
    for option in click.get_current_context().command.params:
        if option.name not in allowed and given(option.name or ""):
            raise click.UsageError(
                f"{'/'.join(option.opts + option.secondary_opts)} cannot be given with --model, which brings "
                "its own settings and is scored on the whole corpus."
            )
    if len(embedder) > 1:
        raise click.UsageError("A model has one embedder, so give --embedder at most once with --model.")
    tagger = load_model(model, next(iter(embedder), None), vectors)
    tagger.label_language = source.label_language or tagger.label_language
    announce = partial(announce_cost, dry_run=dry_run, openings=tagger.method_.embeds_openings)
    evaluation = Collection(source).evaluate(tagger, random_state=seed, before_embedding=announce)
    return evaluation, _arguments_for(tag, set())


def _arguments_for(command: click.Command, left_out: set[str]) -> list[str]:
    """Repeat the options of this command line that another command also has, to show how to run that one."""
    values, words = click.get_current_context().params, []
    for parameter in command.params:
        name = parameter.name or ""
        if name not in {*left_out, "force"} and given(name):
            flag = parameter.opts[-1:] if isinstance(parameter, click.Option) else []
            for item in values[name] if isinstance(values[name], tuple) else [values[name]]:
                words += flag if item is True else [*flag, str(item)]
    return words
