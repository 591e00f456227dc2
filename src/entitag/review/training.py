"""Fitting a tagger on all that a journal knows: tags, decisions, taught documents and spot checks."""

from typing import TYPE_CHECKING, Any

import numpy as np

from entitag.review.journal import Journal
from entitag.review.spot_check import SpotCheck
from entitag.review.taught import training_corpus
from entitag.tagging.suggestion import SuggestionTable

if TYPE_CHECKING:
    from entitag.tagging.checks import CheckedSuggestions
    from entitag.tagging.scored_pairs import ScoredPairs
    from entitag.tagging.tagger import Tagger


def fit(tagger: Tagger, journal: Journal) -> Tagger:
    """Fit a model to be saved. A taught document replaces the entries that have its text."""
    tagger.set_params(vocabulary=journal.vocabulary)
    return tagger.fit(training_corpus(journal, replacing=True), **_fit_options(journal))


def fit_suggest(tagger: Tagger, journal: Journal, **options: Any) -> SuggestionTable:
    """Fit, and suggest for each entry of the corpus, with the options of `Tagger.fit_suggest`."""
    tagger.set_params(vocabulary=journal.vocabulary)
    suggestions = tagger.fit_suggest(training_corpus(journal), **_fit_options(journal), **options)
    return suggestions[: len(journal.corpus)]


def fit_candidates(tagger: Tagger, journal: Journal, **options: Any) -> list[ScoredPairs]:
    """As `fit_suggest`, but as matrices. Rows past the end of the corpus are taught documents."""
    tagger.set_params(vocabulary=journal.vocabulary)
    return tagger.fit_candidates(training_corpus(journal), **_fit_options(journal), **options)


def _fit_options(journal: Journal) -> dict[str, Any]:
    """The spot checks, and the collection's name in the cache. A table in memory is known by its size."""
    files = ", ".join(str(path.resolve()) for path in journal.paths.values())
    name = files or f"a table of {len(journal.corpus):,} entries"
    return {"checks": spot_checks(journal), "cache_as": name}


def spot_checks(journal: Journal) -> CheckedSuggestions | None:
    """The yes and no answers of all spot checks, if there are any."""
    from entitag.tagging.calibration import Correction
    from entitag.tagging.checks import CheckedSuggestions

    rows = []
    for check in SpotCheck.all(journal):
        model = check.file.model
        uncorrected = Correction(model.slope, model.shift).inverse()
        rows += [
            (uncorrected.of(np.array(drawn.suggestion.probability)), state == "right", model.n_examples)
            for drawn, state in check.answered()
            if state in ("right", "wrong")
        ]
    return CheckedSuggestions(*map(np.array, zip(*rows, strict=True))) if rows else None
