"""The options of the commands that fit a tagger."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.options.corpus import corpus_options
from entitag.cli.options.embedder import announce_cost, chosen_embedders, embedder_options
from entitag.cli.options.judge import chosen_judge
from entitag.cli.options.method import METHOD, METHOD_HELP, MethodSettings, method_options
from entitag.cli.shared import language_option, seed_option, threshold_options, together

if TYPE_CHECKING:
    from entitag.collection.collection import Collection
    from entitag.collection.source import CorpusSource
    from entitag.scoring.method import Method
    from entitag.words.detection import Languages

training_options = together(
    corpus_options,
    embedder_options(multiple=False),
    click.option("--method", type=METHOD, default="learned", help=METHOD_HELP),
    method_options,
    threshold_options,
    language_option,
    seed_option,
)


def open_for_fitting(
    *,
    tags_the_rest: bool,
    source: CorpusSource,
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    method: str,
    method_settings: MethodSettings,
    language: str,
    seed: int,
    judge: str | None = None,
    **settings: Any,
) -> Collection:
    """Read the collection that `training_options` describe, and announce what fitting it would cost.

    `tags_the_rest` says that the command will score all untagged entries, which must then be embedded too.
    """
    from entitag.collection.collection import Collection
    from entitag.judges.run import JudgeRun
    from entitag.review.taught import training_corpus
    from entitag.tagging.judging.notice import announce_fit
    from entitag.words.detection import Languages

    [chosen] = method_settings.apply([method])
    collection = Collection(
        source,
        require_tags=chosen.needs_tags or not len(source.listed(language)),
        method=chosen,
        language=language,
        random_state=seed,
        judge=chosen_judge(judge, dry_run),
        **settings,
    )
    languages = Languages.of(language, training_corpus(collection.journal).texts)
    embedders = chosen_embedders(embedder, vectors, languages.name) if chosen.uses_vectors else ["none"]
    collection.tagger.set_params(embedder=embedders[0])
    if isinstance(run := collection.tagger.judge, JudgeRun):
        announce_fit(run, training_corpus(collection.journal), collection.journal.vocabulary)
    texts = fitting_texts(collection, chosen, languages, seed, tags_the_rest or run is not None)
    announce_cost(embedders, texts, dry_run, chosen.embeds_openings)
    return collection


def fitting_texts(
    collection: Collection, method: Method, languages: Languages, seed: int, tags_the_rest: bool = False
) -> Iterator[str]:
    """Yield the texts that are embedded to fit a method, and with `tags_the_rest` those of all entries."""
    from entitag.review.taught import training_corpus
    from entitag.scoring.entries import Examples

    corpus, vocabulary = training_corpus(collection.journal), collection.journal.vocabulary
    examples, _ = Examples.from_corpus(
        corpus, None, vocabulary, languages, seed, method.most_untagged, method.needs_tags
    )
    yield from corpus.texts if tags_the_rest else examples.texts
    yield from method.entity_texts(examples.reader.described)
