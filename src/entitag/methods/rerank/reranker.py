"""Reranking a first method's best entities with a cross-encoder."""

from numbers import Integral
from typing import Annotated, Self

import numpy as np
from scipy.special import logit

from entitag._util.arrays import Floats, Ints
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.local.torch_models import import_torch
from entitag.errors import InputError
from entitag.judges.cross_encoder import CrossEncoderJudge
from entitag.judges.passages import PASSAGE_WORDS, Passages
from entitag.methods.registry import get_method
from entitag.methods.rerank.blend import Blend
from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, is_tag, keep, ranks, stack, with_values
from entitag.scoring.method import HELD_OUT_BLOCKS, HeldOut, Method
from entitag.storable import FITTED, model_part
from entitag.terminal import progress

#: This many entries are enough to learn the blend's five parameters.
BLEND_ENTRIES = 400
#: An entry's training negatives: the wrong entities that the first method ranks highest, and random others.
HARD_NEGATIVES, RANDOM_NEGATIVES = 3, 2
#: Scores are cached this many at a time, so an interrupted run loses little.
PAIRS_AT_ONCE = 1024


@model_part("rerank", shares=("entities",))
class Rerank(Method):
    """A cross-encoder reads each entry against the entities that a first method ranks highest.

    The two scores are joined into probabilities by weights learned on entries that neither was trained on.
    This needs the `sentence-transformers` extra.

    Args:
        first: The method that picks the candidates.
        cross_encoder: A folder, or a repository on the model hub. Its own code is never run.
        top: The number of candidates per entry. Other entities get no score.
        train: Train the cross-encoder on the tags, with the first method's mistakes as negatives.
        passage_words: How much of the entry the cross-encoder reads for each entity.
    """

    gives_probabilities = True
    most_untagged = BLEND_ENTRIES  # each is reranked, which is slow

    first: str | Method
    cross_encoder: str
    top: int
    train: bool
    passage_words: int
    first_: Annotated[Method, FITTED]
    scorer_: CrossEncoderJudge
    passages_: Passages
    blend_: Blend

    def __init__(
        self,
        first: str | Method = "learned",
        cross_encoder: str = CrossEncoderJudge.default_model,
        top: int = 50,
        train: bool = False,
        passage_words: int = PASSAGE_WORDS,
    ) -> None:
        self.first = first
        self.cross_encoder = cross_encoder
        self.top = top
        self.train = train
        self.passage_words = passage_words

    @property
    def name(self) -> str:
        first = get_method(self.first).name
        details = [first] * (first != "learned") + ["trained"] * bool(self.train)
        return f"rerank ({', '.join(details)})" if details else "rerank"

    @property
    def uses_vectors(self) -> bool:  # type: ignore[override]
        return get_method(self.first).uses_vectors

    @property
    def needs_vectors(self) -> bool:  # type: ignore[override]
        return get_method(self.first).needs_vectors

    @property
    def embeds_openings(self) -> bool:  # type: ignore[override]
        return get_method(self.first).embeds_openings

    def entity_texts(self, vocabulary: Vocabulary) -> list[str]:
        return get_method(self.first).entity_texts(vocabulary)

    def fit(self, examples: Examples) -> Self:
        self.fit_held_out(examples)
        return self

    def fit_held_out(self, examples: Examples, *, every_row: bool = False) -> HeldOut:
        for setting in ("top", "passage_words"):
            if not isinstance(value := getattr(self, setting), Integral) or int(value) < 1:
                raise InputError(f"{setting} must be a whole number from 1 up, not {value!r}.")
        import_torch()
        self.scorer_, self.first_ = CrossEncoderJudge(str(self.cross_encoder)), get_method(self.first)
        self.passages_ = Passages(examples.reader, self.passage_words)
        rows, scores = self.first_.fit_held_out(examples, every_row=every_row)
        scored, candidates = examples.select(rows), self._candidates(scores)

        blocks, second = self._blocks(scored, every_row), []
        for block in blocks:
            if self.train:
                others = np.delete(np.arange(len(scored)), block)
                self.scorer_ = self._trained(scored.select(others), candidates[others])
            second.append(self._cross_encoder_scores(scored.entries.select(block), candidates[block]))
        held = np.concatenate(blocks)
        first, read = candidates[held], stack(second, candidates.shape[1])
        known = scored.known[held]
        (measured, truth), (reread, _) = known.measurable(first), known.measurable(read)
        self.blend_ = Blend.fit(
            measured, reread.data, is_tag(measured, truth), self.first_.gives_probabilities
        )
        return HeldOut(rows[np.sort(held)], self.blend_(first, read.data)[np.argsort(held)])

    def score(self, entries: Entries) -> Scores:
        candidates = self._candidates(self.first_.score(entries))
        return self.blend_(candidates, self._cross_encoder_scores(entries, candidates).data)

    def _candidates(self, scores: Scores) -> Scores:
        """Keep the first method's best scores for each entry, with probabilities turned into log-odds."""
        best = keep(scores, ranks(scores) < self.top)
        if not self.first_.gives_probabilities:
            return best
        return with_values(best, logit(np.clip(best.data, 1e-6, 1 - 1e-6)))

    def _cross_encoder_scores(self, entries: Entries, candidates: Scores) -> Scores:
        step = max(1, PAIRS_AT_ONCE // self.top)
        scores: list[Floats] = [np.empty(0, np.float32)]
        for start in progress(range(0, len(entries), step), "Reranking", unit="batch"):
            rows = slice(start, start + step)
            scores.append(self.scorer_.scores(self.passages_.pairs(entries.texts[rows], candidates[rows])))
        return with_values(candidates, np.concatenate(scores))

    def _blocks(self, examples: Examples, every_row: bool) -> list[Ints]:
        """Return the blocks of examples to hold out. With `train`, each block costs one training."""
        n_blocks = HELD_OUT_BLOCKS if self.train else 1
        if every_row:
            return examples.blocks(n_blocks)
        curated = np.flatnonzero(examples.known.is_measurable)
        return [curated[examples.select(curated).blocks(max(n_blocks, -(-len(curated) // BLEND_ENTRIES)))[0]]]

    def _trained(self, examples: Examples, candidates: Scores) -> CrossEncoderJudge:
        """Train a new cross-encoder on the decided pairs, and on negatives from among the candidates."""
        rng = np.random.default_rng(examples.random_state)
        wrong = keep(candidates, examples.known.is_no(candidates))
        priority = (ranks(wrong) < HARD_NEGATIVES) + rng.random(wrong.nnz)
        negatives = keep(wrong, ranks(with_values(wrong, priority)) < HARD_NEGATIVES + RANDOM_NEGATIVES)
        training_pairs = examples.known.stated + with_values(negatives, np.ones(negatives.nnz, bool))
        pairs = self.passages_.pairs(examples.entries.texts, training_pairs)
        order = rng.permutation(training_pairs.nnz)
        scorer = CrossEncoderJudge(str(self.cross_encoder))
        scorer.train([pairs[at] for at in order], is_tag(training_pairs, examples.tags)[order])
        return scorer
