"""What `suggest` would give the untagged entries, which cross-validation says nothing about."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from entitag._util.arrays import Floats
from entitag.corpus.corpus import Corpus
from entitag.scoring.matrix import Scores
from entitag.tagging.checks import CheckedSuggestions
from entitag.tagging.outlook import Outlook
from entitag.tagging.tagger import Tagger
from entitag.tagging.thresholds import Thresholds


class ScoredRest(NamedTuple):
    """A model's probabilities for the sample of untagged entries that it was fitted with.

    Attributes:
        on_topic: Each entry's chance of being about anything in the vocabulary.
        n_entries: The untagged entries that the sample was drawn from.
        threshold: The one that fitting chose.
    """

    scores: Scores
    on_topic: Floats
    n_entries: int
    threshold: float

    def outlook(self, threshold: float) -> Outlook:
        """Count the suggestions from a threshold up, and forecast their precision."""
        return Outlook.of(Thresholds(threshold).passing(self.scores).data, self.on_topic, self.n_entries)


@dataclass
class Rest:
    """An unfitted tagger and what `suggest` would fit it on. Nothing is embedded until `scored` is read."""

    tagger: Tagger
    corpus: Corpus
    checks: CheckedSuggestions | None = None

    @cached_property
    def scored(self) -> ScoredRest | None:
        """Fit as `suggest` does, and score the untagged entries. None if each entry has a tag or a decision.

        A round's model will not do: it learns from fewer entries, and so gives other probabilities.
        """
        if (sample := self.tagger.fit_sample(self.corpus, checks=self.checks)) is None:
            return None
        scores, on_topic = self.tagger.pipeline_.assess(sample.entries)
        return ScoredRest(scores, on_topic, sample.population, self.tagger.threshold_)
