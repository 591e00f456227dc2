"""The study's disambiguation test: telling an entity from an ordinary word that is spelled like it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Bools, Floats
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.embedding.embedder import Embedder
from entitag.errors import InputError
from entitag.methods.registry import get_method
from entitag.metrics.tags import Counts
from entitag.scoring.curve import Curve, sweep
from entitag.scoring.entries import Entries
from entitag.scoring.matrix import tag_matrix, values_at
from entitag.scoring.method import Method
from entitag.tagging.pipeline import Trainer
from entitag.words.copies import text_key
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

# A shorter text can turn up inside an entry by chance.
_SHORTEST_QUOTE = 20


class Case(NamedTuple):
    """A text, an entity, and whether the text is about it."""

    text: str
    entity: str
    is_about: bool


class Figures(NamedTuple):
    """How well the cases were classified at one threshold."""

    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, eq=False)
class Disambiguation:
    """A method's scores on labelled cases.

    Attributes:
        scores: Each case's score; minus infinity where the method did not consider the entity.
        is_about: Each case's label.
        threshold: The threshold that the method chose on the corpus, without seeing the cases.
        untagged: The cases' entities that had no tagged entry to learn from.
        n_left_out: How many tagged entries were kept out of training because they hold a case's text.
    """

    scores: Floats
    is_about: Bools
    threshold: float
    untagged: list[str]
    n_left_out: int

    def at(self, threshold: float | None = None) -> Figures:
        """Return the precision, recall and F1 at a threshold, which by default is the method's own."""
        yes = np.isfinite(self.scores) & (self.scores >= (self.threshold if threshold is None else threshold))
        counts = Counts(*np.sum([self.is_about, yes, yes & self.is_about], axis=1))
        return Figures(float(counts.precision), float(counts.recall), float(counts.f1))

    @property
    def curve(self) -> Curve:
        """The precision-recall curve. Its `best_f1` is chosen on the cases, so it is optimistic."""
        scored = np.isfinite(self.scores)
        return sweep(self.scores[scored], self.is_about[scored], int(self.is_about.sum()))


def measure_disambiguation(
    corpus: Corpus,
    cases: Iterable[tuple[str, str, bool]],
    embedder: str | Embedder = "local",
    method: str | Method = "learned",
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    language: str = "auto",
    as_published: bool = False,
    random_state: int = 0,
) -> Disambiguation:
    """Train on the corpus and score (text, entity, yes or no) cases.

    The cases' entities join the vocabulary. Entries that hold a case's text are not trained on. The other
    arguments are those of `evaluate`.
    """
    listed = [Case(*case) for case in cases]
    if not listed or any(case.is_about not in (True, False) for case in listed):
        raise InputError("Give one or more cases, each a text, an entity, and True or False.")
    texts, entities = [case.text for case in listed], [[case.entity] for case in listed]
    vocabulary = as_vocabulary(vocabulary).with_tags([*corpus.tags, *entities])
    if excluded := {case.entity for case in listed}.intersection(vocabulary.excluded):
        raise InputError(f"There is a case for {min(excluded)!r}, which the vocabulary excludes.")
    unseen = corpus.select(_rows_without(corpus.texts, texts))
    chosen = get_method(method, as_published=as_published)
    trainer = Trainer(chosen, calibrate=chosen.gives_probabilities)
    examples, _ = trainer.examples(unseen, embedder, vocabulary, language, random_state)
    pipeline = trainer.fit(examples).for_untagged
    scores = pipeline.score(Entries(texts, examples.entries.embedder))
    return Disambiguation(
        values_at(scores, tag_matrix(entities, vocabulary.names), -np.inf),
        np.array([case.is_about for case in listed], bool),
        pipeline.thresholds.overall,
        sorted({case.entity for case in listed}.difference(*unseen.tags)),
        len(corpus.tagged()) - len(unseen.tagged()),
    )


def cases_from_tags(
    corpus: Corpus, n: int = 100, language: str = "auto", random_state: int = 0
) -> list[Case]:
    """Make cases from entries that name an entity, and label each by whether it has that entity as a tag.

    At most a tenth of the tagged entries is taken. A tag that the curators missed makes a wrong label.
    """
    tagged, random = corpus.tagged(), np.random.default_rng(random_state)
    vocabulary = Vocabulary().with_tags(tagged.tags)
    reader, names = TextReader.current(vocabulary, Languages.of(language, corpus.texts)), vocabulary.names
    cases: list[Case] = []
    for row in random.permutation(len(tagged)):
        if len(cases) >= min(n, len(tagged) // 10):
            break
        if named := sorted({column for column, _, _ in reader.find(tagged.texts[row])}):
            entity = names[random.choice(named)]
            cases.append(Case(tagged.texts[row], entity, entity in tagged.tags[row]))
    return cases


def _rows_without(texts: Sequence[str], cases: Sequence[str]) -> list[int]:
    """Return the positions of the texts that neither equal a case nor quote one."""
    keys = {text_key(case) for case in cases}
    quotes = [quote for key in keys if len(quote := key.strip(".… ")) >= _SHORTEST_QUOTE]
    return [
        row
        for row, key in enumerate(map(text_key, texts))
        if key not in keys and not any(quote in key for quote in quotes)
    ]
