"""entitag's metrics as scorers for scikit-learn."""

from dataclasses import dataclass
from typing import Any

from entitag import metrics
from entitag.corpus.naming import with_one_spelling
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError
from entitag.scoring.matrix import tag_matrix
from entitag.tagging.inputs import TagLists, Texts, as_corpus

_OF_TAGS = {name: getattr(metrics, name) for name in ("tag_f1", "precision", "recall", "macro_f1", "edge_f1")}
_OF_SCORES = {name: getattr(metrics, name) for name in ("map_entry", "map_entity", "precision_at_1", "ndcg")}
_OF_SCORES["f1_at_5"] = metrics.f1_at_k


@dataclass(frozen=True)
class _Scorer:
    metric: str

    def __call__(self, estimator: Any, texts: Texts, tags: TagLists | None = None) -> float:
        tagger, texts = _final_tagger(estimator, texts)
        columns = Vocabulary(tagger.indicator_names_) if tagger.indicator_names_ else tagger.vocabulary_
        corpus = with_one_spelling(as_corpus(texts, tags, vocabulary=columns), tagger.vocabulary_).curated()
        names = tagger.vocabulary_.with_tags(corpus.tags).names
        entities = set(names)
        corpus = corpus.select(row for row, known in enumerate(corpus.known()) if known.is_complete(entities))
        if not len(corpus):
            raise InputError("None of these entries has a tag, so there is nothing to score.")
        truth = tag_matrix(corpus.tags, names)
        if self.metric in _OF_TAGS:
            predicted = ([name for name, _ in ranked] for ranked in tagger.rank(corpus))
            return _OF_TAGS[self.metric](truth, tag_matrix(predicted, names))
        scores = tagger.scores(corpus) @ tag_matrix([[name] for name in tagger.classes_], names)
        return _OF_SCORES[self.metric](truth, scores.sorted_indices())


def _final_tagger(estimator: Any, texts: Texts) -> tuple[Any, Texts]:
    """Find the tagger inside any searches and pipelines, and transform the texts as they would."""
    from sklearn.pipeline import Pipeline  # which loads much that tagging does not need

    if hasattr(estimator, "best_estimator_"):
        return _final_tagger(estimator.best_estimator_, texts)
    if isinstance(estimator, Pipeline):
        return _final_tagger(estimator[-1], estimator[:-1].transform(texts) if len(estimator) > 1 else texts)
    if not hasattr(estimator, "indicator_names_"):
        kind = type(estimator).__name__
        raise InputError(f"This {kind} is not a fitted Tagger, or a pipeline or search that ends in one.")
    return estimator, texts


def scorer(metric: str) -> _Scorer:
    """A metric for the `scoring` of `cross_val_score` or `GridSearchCV`.

    It scores a `Tagger`, or a `Pipeline` or fitted search that ends in one.
    Untagged entries are left out, and a tag that the model does not know counts as missed.

    Args:
        metric: `tag_f1`, `precision`, `recall`, `macro_f1`, `edge_f1`, `map_entry`, `map_entity`,
            `precision_at_1`, `f1_at_5` or `ndcg`.
    """
    if metric not in _OF_TAGS | _OF_SCORES:
        raise InputError(f"There is no scorer {metric!r}. Choose one of {', '.join(_OF_TAGS | _OF_SCORES)}.")
    return _Scorer(metric)
