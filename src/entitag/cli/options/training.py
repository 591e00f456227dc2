"""The options of the commands that fit a tagger."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from entitag._util.files import check_outputs
from entitag.cli.options.corpus import corpus_options
from entitag.cli.options.embedder import announce_cost, chosen_embedders, embedder_options
from entitag.cli.options.method import METHOD, METHOD_HELP, MethodSettings, method_options
from entitag.cli.shared import language_option, seed_option, threshold_options, together

if TYPE_CHECKING:
    from entitag.collection.source import CorpusSource
    from entitag.corpus.corpus import Corpus
    from entitag.corpus.vocabulary import Vocabulary
    from entitag.tagging.tagger import Tagger

training_options = together(
    corpus_options,
    embedder_options(multiple=False),
    click.option("--method", type=METHOD, default="learned", help=METHOD_HELP),
    method_options,
    threshold_options,
    language_option,
    seed_option,
)


def prepare(
    output: Path, tags_the_rest: bool, *, source: "CorpusSource", **options: Any
) -> "tuple[Tagger, Corpus]":
    """The unfitted tagger and the corpus that `training_options` ask for. Announces any cost."""
    check_outputs([output], [*source.inputs, options["vectors"]])
    [method] = options["method_settings"].apply([options["method"]])
    vocabulary = source.vocabulary(options["language"])
    corpus = source.read_with(vocabulary, require_tags=method.needs_tags or not len(vocabulary))
    return make_tagger(corpus, vocabulary, tags_the_rest, **options), corpus


def make_tagger(
    corpus: "Corpus",
    vocabulary: "Vocabulary",
    tags_the_rest: bool,
    *,
    embedder: str | None,
    vectors: Path | None,
    dry_run: bool,
    method: str,
    method_settings: MethodSettings,
    language: str,
    seed: int,
    **thresholds: Any,
) -> "Tagger":
    """The same for a corpus that has been read."""
    from entitag.scoring.entries import Examples
    from entitag.tagging.tagger import Tagger

    [chosen] = method_settings.apply([method])
    embedders = chosen_embedders(embedder, vectors, language) if chosen.uses_vectors else ["none"]

    def texts() -> "Iterator[str]":
        examples, _ = Examples.from_corpus(
            corpus, None, vocabulary, language, seed, chosen.most_untagged, chosen.needs_tags
        )
        yield from corpus.texts if tags_the_rest else examples.texts
        yield from chosen.entity_texts(examples.vocabulary)

    announce_cost(embedders, texts(), dry_run, chosen.embeds_openings)
    return Tagger(embedders[0], chosen, vocabulary, seed, language=language, **thresholds)
