"""The prior: a network trained on other collections, which scores candidates before any is tagged.

`benchmarks/train_prior.py` writes `prior.json`, and names its sources.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
from scipy.special import expit

from entitag._util.arrays import Floats
from entitag.algorithms.feature_table import FeatureTable
from entitag.algorithms.network import Network
from entitag.methods.learned.candidates import Candidates
from entitag.methods.learned.features import mentioned, pair_features
from entitag.scoring.entries import Examples
from entitag.storable import model_part

FILE = files("entitag.methods.learned") / "prior.json"
#: The features that need no tagged entry.
FEATURES = [
    "mentioned", "mention_count", "mention_share", "first_word", "first_sentence", "last_position",
    "name_length", "capitalised", "lower_case", "exact_form", "free_standing", "rival_entities",
    "title_share", "any_name_coverage", "any_name_in_opening", "entities_mentioned",
    "usage_rate", "usage_repeats", "usage_earliness", "usage_capitals", "name_standing", "name_standing_gap",
]  # fmt: skip
NAMED, UNNAMED = -1.0, -4.5  # the log-odds that the network corrects
# The prior has half weight at HALF_WAY complete entries. From LAST_ENTRY on it would cost accuracy.
HALF_WAY, LAST_ENTRY = 24, 150
PARTIAL_ENTRY = 0.5  # what a partly reviewed entry counts as
USUAL_TAGS = 1.75  # per entry, among its candidates
SHIFTS = np.linspace(-1, 1.5, 11)  # about the range that our corpora need; more would tag off-topic ones
HALF_SHIFT_ENTRIES = 10  # a sample of this many texts gets half of the estimated shift
SAMPLE_ENTRIES = 400  # the most texts from which the shift is estimated


def starting_log_odds(candidates: Candidates) -> Floats:
    """Return the log-odds that the prior's network corrects, by whether the entity is named."""
    return np.where(mentioned(candidates), NAMED, UNNAMED).astype(np.float32)


def prior_features(candidates: Candidates) -> FeatureTable:
    """Compute the features that the prior's network is trained on."""
    return pair_features.compute(candidates, FEATURES)


def shipped_network(with_vectors: bool) -> Network:
    """Load the network in `prior.json`: the one that uses name vectors, or the one for words alone."""
    stored = json.loads(FILE.read_bytes())["vectors" if with_vectors else "words"]
    return Network(
        stored.pop("features"), **{name: np.array(values, np.float32) for name, values in stored.items()}
    )


def prior_weight(examples: Examples) -> float:
    """Return the prior's weight, which falls from 1 to 0 as the number of examples grows."""
    n_entries = np.where(examples.complete, 1, PARTIAL_ENTRY).sum()
    return float(1 / (1 + (n_entries / HALF_WAY) ** 2)) if n_entries < LAST_ENTRY else 0.0


@model_part("prior")
@dataclass(frozen=True)
class Prior:
    """A network over the features that need no tagged entry.

    Attributes:
        shift: Added to the log-odds. How often a name is a tag differs much between collections.
        weight: The prior's weight beside the collection's own networks, from 0 to 1.
    """

    network: Network
    shift: float
    weight: float

    @classmethod
    def fit(cls, sample: Iterable[Candidates], with_vectors: bool, weight: float) -> Prior:
        """The shipped prior, shifted so that a sample gets about the usual number of tags."""
        shipped = cls(shipped_network(with_vectors), 0.0, weight)
        parts, sizes = zip(
            *((shipped._log_odds(batch), len(batch.profiles)) for batch in sample), strict=True
        )
        log_odds, n_entries = np.concatenate(parts), sum(sizes)
        expected = [expit(log_odds + shift).sum() / n_entries for shift in SHIFTS]
        shift = np.interp(USUAL_TAGS, expected, SHIFTS) * n_entries / (n_entries + HALF_SHIFT_ENTRIES)
        return replace(shipped, shift=float(shift))

    def __call__(self, candidates: Candidates) -> Floats:
        """Each pair's probability."""
        return expit(self._log_odds(candidates) + self.shift)

    def _log_odds(self, candidates: Candidates) -> Floats:
        table = pair_features.compute(candidates, self.network.features)
        return starting_log_odds(candidates) + self.network(table)

    def shares(self, candidates: Candidates) -> Floats:
        """Return the prior's weight in each pair's probability, which falls as the entity gains tags."""
        n_tags = candidates.statistics.n_tags[candidates.columns]
        return self.weight / (1 + (1 - self.weight) * n_tags)
