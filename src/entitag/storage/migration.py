"""Bringing models of earlier formats up to date, before any object is built.

The names and numbers here are facts about those formats, so they never follow the code.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from entitag.corpus.languages import language_code, language_tag
from entitag.corpus.vocabulary import Entity
from entitag.storable import PARTS, STORABLE
from entitag.storage.stored import Stored, stored_objects

Attributes = dict[str, Any]

_KEPT_NAMES = (
    "entity", "vocabulary", "calibration", "thresholds", "recorded-embedder", "network", "learned",
    "exact-ridge", "local-ridge", "keyword", "hybrid", "kmeans", "gmm", "published-mixture", "kde",
    "projection", "gaussian", "rerank", "passages", "pair-scorer", "blend",
)  # fmt: skip
#: The part that each of format 1's own classes has become.
_PART_NAMES = {name: name for name in _KEPT_NAMES} | {
    "reader": "text-reader",
    "likeness": "kernel",
    "names": "name-index",
    "habits": "label-statistics",
    "company": "cooccurrence",
    "judge": "stacked-classifier",
    "witnesses": "example-index",
}

_STEMMED = (
    "ar", "ca", "da", "de", "el", "en", "es", "eu", "fi", "fr", "ga", "hi", "hu", "hy",
    "id", "it", "lt", "ne", "nl", "no", "pt", "ro", "ru", "sr", "sv", "ta", "tr", "yi",
)  # fmt: skip
_WORD_RULES = {
    "opening_boost": 2, "opening_words": 20, "variant_weight": 0.5, "root_letters": 5,
    "stop_words": (), "joins_lines": False, "gram_letters": 0, "gram_words": 0, "gram_weight": 0,
}  # fmt: skip

# Format 1's features, in the order of their columns. Only the local ridge had those of the neighbours.
_FIRST = [
    "ridge", "ridge_gap", "ridge_root", "centroid_cosine", "centroid_gap", "name_cosine", "name_gap",
    "name_coverage", "precise_cue", "balanced_cue", "entity_tags", "entity_mentions", "entity_unseen",
    "entity_precision", "entity_recall", "entity_unnamed_rate", "mention_precision",
    "precision_by_prominence", "precision_by_spelling", "mentioned", "mention_count", "mention_share",
    "first_word", "first_sentence", "name_length", "last_position", "capitalised", "lower_case",
    "exact_form", "free_standing",
]  # fmt: skip
_NEIGHBOURS = ["broad_vote", "sharp_vote", "nearest_likeness", "mean_likeness", "neighbour_coverage"]
_LAST = ["ridge_total", "entry_length", "entities_mentioned"]
_SECOND_PASS = [
    "log_odds", "probability", "probability_gap", "other_probabilities", "probability_share",
    "expected", "lift", "implied", "related_names",
]  # fmt: skip
_FEATURES_BY_COUNT = {
    len(names): names
    for first_pass in (_FIRST + _LAST, _FIRST + _NEIGHBOURS + _LAST)
    for names in (first_pass, first_pass + _SECOND_PASS)
}


def migrate(model: Any, format: int) -> Any:
    """Convert a stored model from this format to the current one."""
    if format == 1:
        model = _from_format_1(model)
    if format <= 2:  # these did not record the columns of a tag matrix
        model.attributes["indicator_names"] = model.attributes["label_language"] = None
        _add_languages_and_deprecation(model)
        _add_orthography(model)
        inputs = {"context_columns": [], "reads_inferred": False}
        model.attributes["text_inputs"] = Stored("part", "text-inputs", inputs)
        for stored in stored_objects(model):
            if _is_a(stored, "relevance"):
                stored.attributes["discount"] = 1.0
    return model


def _add_languages_and_deprecation(model: Stored) -> None:
    """Up to format 2, a model had one language, and dropped what was deprecated or excluded."""
    for stored in list(stored_objects(model)):
        if _is_a(stored, "entity"):
            stored.attributes.update(
                labels={}, alt_labels={}, descriptions={}, deprecated=False, replaced_by=()
            )
        elif _is_a(stored, "vocabulary"):
            stored.attributes["inactive"] = []
        elif _is_a(stored, "text-reader"):
            rules = stored.attributes["rules"]
            only = {
                "tags": (language_tag(rules.attributes["language"]),),
                "shares": (1.0,),
                "reads_column": False,
            }
            stored.attributes.update(rules=(rules,), languages=Stored("part", "languages", only))


def _add_orthography(model: Stored) -> None:
    """Up to format 2, all languages and scripts had the same rules for case and accents."""
    for stored in list(stored_objects(model)):
        if _is_a(stored, "word-rules"):
            orthography = {"own_letters": (), "turkic": False, "by_script": False}
            stored.attributes["orthography"] = Stored("part", "orthography", orthography)


def _from_format_1(model: Attributes) -> Stored:
    """Convert a model of format 1, which held every public attribute and numbered its features."""
    for stored in list(stored_objects(model)):
        if stored.name in _PART_NAMES:
            stored.kind, stored.name = "part", _PART_NAMES[stored.name]
        for name, upgrade in _UPGRADES.items():
            if _is_a(stored, name):
                upgrade(stored.attributes)
    for name in ("vocabulary_", "method_", "calibration_", "thresholds_", "witnesses_"):
        if name not in model:
            raise ValueError(f"it lacks its {name!r}")
    steps = {name: model.pop(f"{name}_") for name in ("method", "calibration", "thresholds")}
    steps.update(relevance=None, correction=None)
    _rename(model, vocabulary_="vocabulary", witnesses_="example_index")
    model["per_entity_thresholds"] = bool(model["per_entity_thresholds"])
    return Stored("part", "tagger", model | {"pipeline": Stored("part", "pipeline", steps)})


def _is_a(stored: Stored, part: str) -> bool:
    """Whether the object is this part, or of a user's class that inherits from it."""
    if stored.kind == "part":
        return stored.name == part
    return issubclass(STORABLE.get(stored.name, object), PARTS[part].kind)


def _rename(attributes: Attributes, **new_names: str) -> None:
    for old, new in new_names.items():
        if old in attributes:
            attributes[new] = attributes.pop(old)


def _entity(entity: Attributes) -> None:
    entity.update(vars(Entity(**entity)))


def _recorded_embedder(record: Attributes) -> None:
    record["content"] = None
    record["opening_characters"] = 640 if record["name"].startswith("local:") else None


def _text_reader(reader: Attributes) -> None:
    language = reader.pop("language")
    stemmer = code if (code := language_code(language)) in _STEMMED else ""
    morphology = {"stemmer": stemmer, "lemmatiser": "", "releases": "", "probes": ()}
    rules = {"language": language, "morphology": Stored("part", "morphology", morphology), **_WORD_RULES}
    reader["rules"] = Stored("part", "word-rules", rules)


def _kernel(kernel: Attributes) -> None:
    weights = kernel.pop("weights")
    kernel.update(idf=weights[:-1], unseen_idf=float(weights[-1]), vector_share=0.37, index=None)


def _label_statistics(statistics: Attributes) -> None:
    log_tags, log_mentions, _, precision, recall, log_unnamed_rate = statistics.pop("rates").T
    by_prominence, by_spelling = statistics.pop("precisions")
    precise_cues, balanced_cues = statistics.pop("cues")
    statistics.update(
        n_tags=np.expm1(log_tags),
        n_mentions=np.expm1(log_mentions),
        precision=precision,
        recall=recall,
        unnamed_rate=np.exp(log_unnamed_rate),
        precision_by_prominence=by_prominence,
        precision_by_spelling=by_spelling,
        precise_cues=precise_cues,
        balanced_cues=balanced_cues,
    )


def _network(network: Attributes) -> None:
    hidden = network.pop("hidden")
    network.update(features=_FEATURES_BY_COUNT[len(hidden) - 1], weights=hidden[:-1], biases=hidden[-1])


def _learned(learned: Attributes) -> None:
    if "judge_" in learned:
        _rename(learned, likeness_="kernel_", habits_="statistics_", judge_="classifier_")
        learned["prior_"] = None


def _gmm(gmm: Attributes) -> None:
    if "models_" in gmm:
        gmm.update({name: gmm.get(name) for name in ("space_", "corpus_")})


_UPGRADES: dict[str, Callable[[Attributes], None]] = {
    "entity": _entity,
    "recorded-embedder": _recorded_embedder,
    "text-reader": _text_reader,
    "kernel": _kernel,
    "label-statistics": _label_statistics,
    "name-index": lambda names: names.update(usage=None, directions=None),
    "network": _network,
    "gmm": _gmm,
    "exact-ridge": lambda ridge: _rename(ridge, likeness="kernel"),
    "local-ridge": lambda ridge: _rename(ridge, likeness="kernel"),
    "example-index": lambda index: _rename(index, likeness="kernel"),
    "stacked-classifier": lambda classifier: _rename(classifier, company="cooccurrence"),
    "learned": _learned,
}
