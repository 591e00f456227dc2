"""Cross-validation of every embedder with every method."""

import inspect
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from entitag._util.files import StrPath
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.embedding.embedder import Embedder
from entitag.embedding.lookup import resolve_embedder
from entitag.errors import InputError, for_user, option
from entitag.evaluation.bootstrap import Bootstrap
from entitag.evaluation.judging import RoundJudge
from entitag.evaluation.rest import Rest
from entitag.evaluation.result import Result
from entitag.evaluation.result_table import ResultTable
from entitag.evaluation.rounds import plan_rounds
from entitag.evaluation.saved_model import as_tagger, score_model
from entitag.evaluation.trial import Embedded, Trial
from entitag.judges.judge import Judge
from entitag.judges.lookup import judge_run
from entitag.judges.run import JUDGE_LIMIT, JudgeRun
from entitag.methods.registry import get_method
from entitag.scoring.entries import Examples
from entitag.scoring.method import Method
from entitag.tagging.judging.notice import announce
from entitag.tagging.pipeline import Trainer
from entitag.tagging.tagger import Tagger
from entitag.terminal import progress

log = logging.getLogger(__name__)

MOST_UNTAGGED = 1000  # the untagged entries that `Outlook` is estimated on; more would slow a first run
FOR_A_MODEL = {"corpus", "model", "random_state", "before_embedding"}


class Evaluation(ResultTable):
    """A `Result` for each configuration. It prints as a table, and shows as the report in a notebook.

    Index it by position, by method, by embedder, or by `(embedder, method)`.
    """

    def _repr_html_(self) -> str:
        from entitag.report import notebook_html  # which loads matplotlib

        return notebook_html(self)


def evaluate(
    corpus: Corpus,
    embedders: Sequence[str | Embedder] | str | Embedder = ("local",),
    methods: Sequence[str | Method] | str | Method = ("learned",),
    *,
    model: StrPath | Tagger | None = None,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    language: str = "auto",
    as_published: bool = False,
    n_folds: int | None = None,
    new_folds: bool = False,
    keep_groups: bool | None = None,
    rounds: Iterable[int] | None = None,
    per_entity_thresholds: bool = False,
    target_precision: float | None = None,
    random_state: int = 0,
    judge: str | Judge | JudgeRun | None = None,
    judge_limit: int = JUDGE_LIMIT,
    map_rounds: Callable[..., Iterable[Any]] = map,
    before_embedding: Callable[[list[Embedder], list[str]], None] | None = None,
) -> Evaluation:
    """Measure how well each embedder and method would tag entries that it has not seen.

    Round k tests on fold k, chooses the threshold on the next fold, and trains on the others. It knows
    only the entities of the vocabulary and of its training entries. Entries that are tagged or marked
    complete are scored, without any tags that came from review. A sample of the untagged ones gives the
    `outlook`.

    Args:
        corpus: The entries. Its `splits` or `folds`, where it has them, fix the rounds.
        embedders: Names or objects; `"none"` is words alone.
        methods: Names or objects. One that uses no vectors runs once, whatever the embedders.
        model: A saved model's path or a fitted `Tagger`, to score on the whole corpus in place of
            cross-validation. It brings its own settings, so only `random_state` and `before_embedding` may
            be given with it. For a hosted embedder, pass `Tagger.load(path, embedder="openai")`.
        vocabulary: Aliases, descriptions, exclusions and further entities.
        language: The language or languages of the texts, as for `Tagger`.
        as_published: Follow the study's protocol: its forms of the representations, its grids of thresholds,
            scores that are not calibrated, all tag names known, and folds that ignore groups.
        n_folds: Three or more. By default the corpus's own number, or five.
        new_folds: Ignore the corpus's own folds or split.
        keep_groups: True makes new folds that keep each group whole, and False lets new folds split groups.
        rounds: Run only the rounds with these numbers, from 0.
        per_entity_thresholds: Let each entity have its own threshold.
        target_precision: Choose the threshold to reach this precision, and not the best F1.
        random_state: Seeds the folds, the methods and the intervals.
        judge: "provider:model" or a `Judge`. Each configuration is then also measured with its ratings and,
            if there are untagged entries, as taught by its ratings of those.
        judge_limit: The most entries to send to the judge. All rounds have an equal share.
        map_rounds: A `map` that runs the rounds, for instance on a cluster. It must keep their order.
        before_embedding: Called with the embedders and the texts that they will be given, once the settings
            have been checked and before any text is embedded.

    Returns:
        The results, which print as a table.
    """
    arguments = dict(locals())
    if not isinstance(corpus, Corpus):
        raise InputError(f"evaluate takes a Corpus, not {type(corpus).__name__}. Use entitag.read_corpus.")
    if model is not None:
        _refuse_settings(arguments)
        result = score_model(corpus, as_tagger(model), random_state, before_embedding)
        return Evaluation([result], f"{_counts(result.examples)} {_trained_on(result)}")
    listed = as_vocabulary(vocabulary)
    chosen = [get_method(method, as_published=as_published) for method in _listed(methods, "method")]
    trainers = {
        m: Trainer(m, per_entity_thresholds, target_precision, calibrate=not as_published) for m in chosen
    }
    curated = corpus.curated()
    most_untagged = min(MOST_UNTAGGED, *(method.most_untagged for method in chosen))
    if as_published:
        listed = listed.with_tags(curated.tags)
        curated, keep_groups = curated.tagged(), bool(keep_groups)
    examples, rows = Examples.from_corpus(curated, None, listed, language, random_state, most_untagged)
    tagged = curated.select(rows)
    plan = plan_rounds(
        tagged,
        examples,
        n_folds=n_folds,
        new_folds=new_folds,
        keep_groups=keep_groups,
        rounds=rounds,
        random_state=random_state,
    )
    specs = _listed(embedders, "embedder") if any(method.uses_vectors for method in chosen) else []
    configurations = _configurations(
        examples, [resolve_embedder(spec, examples.language) for spec in specs], chosen
    )
    round_judge = None
    if judge is not None:
        if as_published:
            raise InputError(f"The study's protocol has no judge, so leave out {option('as_published')}.")
        run = replace(judge_run(judge, judge_limit), exact=True)
        round_judge = RoundJudge(run, run.limit // (len(configurations) * len(plan.rounds)))
        n_entries = sum(round_judge.most_entries(len(r.train), len(r.test), examples) for r in plan.rounds)
        announce(run, len(configurations) * n_entries, curated, listed)
    _embed(configurations, before_embedding)

    log.info("Evaluating %d configurations. %s", len(configurations), plan.description)
    trials = [
        Trial(embedded, trainers[method], round, with_outlook=round is plan.rounds[0], judge=round_judge)
        for embedded, method in configurations
        for round in plan.rounds
    ]
    round_results = iter(list(progress(map_rounds(Trial.run, trials), "Evaluating", len(trials), "round")))
    bootstrap = Bootstrap(tagged.groups or [None] * len(tagged), random_state)
    results, uses = [], Counter[tuple[str, str]]()
    for embedded, method in configurations:
        embedder = embedded.examples.entries.embedder
        names = ("none" if embedder is None else embedder.name, method.name)
        uses[names] += 1
        name = f"{method.name} #{uses[names]}" if uses[names] > 1 else method.name
        own = list(islice(round_results, len(plan.rounds)))
        rest = Rest(Tagger(embedder or "none", method, listed, random_state, language=language), corpus)
        results.append(
            Result(
                names[0],
                name,
                trainers[method].gives_probabilities,
                embedded.examples,
                plan.rounds,
                own,
                bootstrap,
                method.embeds_openings,
                target_precision,
                as_published,
                rest if examples.untagged else None,
            )
        )
        results += results[-1].with_judge()
    return Evaluation(results, f"{_counts(examples)} {plan.description}")


def _refuse_settings(arguments: dict[str, Any]) -> None:
    """Refuse any argument of `evaluate` that is not at its default and has no meaning for a fitted model."""
    for name, parameter in inspect.signature(evaluate).parameters.items():
        value, default = arguments[name], parameter.default
        if name not in FOR_A_MODEL and (type(value) is not type(default) or value != default):
            raise InputError(
                f"A model brings its own settings and is scored on the whole corpus, so leave out {name}."
            )


def _trained_on(result: Result) -> str:
    if not result.n_trained_on:
        return "The model was trained on none of these entries."
    return f"The model was trained on {result.n_trained_on:,} of these entries, which flatters the figures."


def _counts(examples: Examples) -> str:
    n_empty = int((np.diff(examples.tags.indptr) == 0).sum())
    empty = f" and {n_empty:,} that are complete with no tag" if n_empty else ""
    return f"{len(examples) - n_empty:,} tagged entries{empty}, {len(examples.vocabulary):,} entities."


def _listed(given: Any, what: str) -> list[Any]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not listed:
        raise InputError(f"Name at least one {what} to evaluate.")
    return listed


def _configurations(
    examples: Examples, embedders: list[Embedder | None], methods: list[Method]
) -> list[tuple[Embedded, Method]]:
    """Pair each embedder with each method that can use it. Methods without vectors come last, once each."""
    words_alone, configurations = Embedded(examples), []
    for embedder in embedders:
        embedded = words_alone if embedder is None else Embedded(examples.with_embedder(embedder))
        for method in methods:
            if embedder is None and method.needs_vectors:
                if not any(embedders):
                    raise InputError(
                        f'{method.name} needs vectors, so it cannot work with the embedder "none".'
                    )
            elif method.uses_vectors:
                configurations.append((embedded, method))
    return configurations + [(words_alone, method) for method in methods if not method.uses_vectors]


def _embed(
    configurations: list[tuple[Embedded, Method]],
    before_embedding: Callable[[list[Embedder], list[str]], None] | None,
) -> None:
    """Read and embed the texts once for all rounds. Refuse an embedder that was fine-tuned on them."""
    examples = configurations[0][0].examples
    texts = list(examples.entries.texts)
    all_entries = dict.fromkeys(embedded.examples.entries for embedded, _ in configurations)
    embedders = {entries: entries.embedder for entries in all_entries if entries.embedder is not None}
    for embedder in embedders.values():
        if seen := embedder.count_seen(texts):
            raise InputError(
                f"{embedder.name} was fine-tuned on {seen:,} of these entries, so its figures would flatter "
                f"it. Use {for_user('entitag.FineTuned', '--finetune')}, which tunes anew in each round."
            )
    if before_embedding:
        names = [
            text for _, method in configurations for text in method.entity_texts(examples.reader.described)
        ]
        before_embedding(list(embedders.values()), examples.texts + list(dict.fromkeys(names)))
    for embedded, method in configurations:
        own = embedded.examples
        learns = (
            own.entries in embedders and type(embedders[own.entries]).trained_on is not Embedder.trained_on
        )
        for entries in own.collection:
            entries.read_by(own.reader)
            if entries.embedder is not None and not learns:
                entries.vectors_of(method.embeds_openings)
