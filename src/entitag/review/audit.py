"""Audits: a random sample of untagged entries is tagged in full, to estimate precision and recall."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from entitag._util.arrays import Ints
from entitag._util.files import StrPath
from entitag.corpus.cells import cell_text, is_ticked
from entitag.corpus.corpus import Corpus
from entitag.corpus.known import Known
from entitag.corpus.naming import EntityNames
from entitag.corpus.tables import write_table
from entitag.corpus.vocabulary import Vocabulary, as_vocabulary
from entitag.errors import InputError
from entitag.metrics.intervals import TAIL
from entitag.review.decisions import NOTHING_ELSE
from entitag.review.entry_finder import EntryFinder
from entitag.review.identity import EntryRef
from entitag.review.suggestions_file import (
    AUDIT,
    check_holds_no_decisions,
    row_key,
    suggestion_records,
    tag_row,
)
from entitag.tagging.outlook import ShareRange

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

COLUMNS = ("id", "entity", "decision", "kind", "text", "key", "suggested", "population")
LONGEST_TEXT = 30_000  # what a spreadsheet's cell can hold
MOST_OTHERS = 5  # entities that an entry is asked about besides its suggestions
LEAST_LIKELY = 0.1  # the probability that those need, given that the entry is on topic
SAMPLE_SIZE = 100


class Estimate(ShareRange):
    """A measured share with its 95% confidence interval. All three are NaN if there was nothing to count."""

    def __str__(self) -> str:
        if np.isnan(self.share):
            return "unknown, as there was no such tag"
        interval = (
            "all were counted" if self.low == self.high else f"95% interval {self.low:.0%} to {self.high:.0%}"
        )
        return f"{self.share:.0%} ({interval})"


class AuditResult(NamedTuple):
    """The precision and recall of all untagged entries' suggestions, as of when the sample was drawn."""

    precision: Estimate
    recall: Estimate
    n_reviewed: int
    population: int

    def __str__(self) -> str:
        return (
            f"From {self.n_reviewed:,} of the {self.population:,} untagged entries:\n"
            f"Precision: {self.precision}\nRecall: {self.recall}"
        )


class AuditSample(NamedTuple):
    """An audit's entries in random order, and the number of entries that they were drawn from.

    Attributes:
        asked: For each entry, the entities that might apply, and whether each was suggested.
    """

    asked: dict[EntryRef, dict[str, bool]]
    population: int

    def result(self, known: Mapping[EntryRef, Known], spelled: Callable[[str], str]) -> AuditResult | None:
        """Estimate precision and recall from the completed entries, or return None if there are none.

        `spelled` gives an entity's present name.
        """
        counts = []
        for entry, truth in known.items():
            if truth.complete or truth.audited:
                suggested = {
                    spelled(name) for name, is_suggested in self.asked[entry].items() if is_suggested
                }
                counts.append((len(suggested.intersection(truth.tags)), len(suggested), len(truth.tags)))
        if not counts:
            return None
        right, given, true = np.array(counts).T
        unsampled = max(0, 1 - len(counts) / self.population)
        precision, recall = _ratio_estimate(right, given, unsampled), _ratio_estimate(right, true, unsampled)
        return AuditResult(precision, recall, len(counts), self.population)


def write_audit(
    path: StrPath,
    tagger: Tagger,
    corpus: Corpus,
    size: int = SAMPLE_SIZE,
    random_state: int = 0,
    *,
    force: bool = False,
) -> int:
    """Write a random sample of the untagged entries for `entitag review`, and return their number.

    Each entry gets a row for every entity that might apply, by name and without a probability, and a last row
    that asks whether anything else does.
    """

    def candidates(rows: Ints) -> Iterator[tuple[list[str], list[str]]]:
        sample = corpus.select(rows)
        ranked_entries = zip(
            tagger.rank(sample), tagger.rank(sample, 0), tagger.on_topic(sample), strict=True
        )
        for tags, ranked, on_topic in ranked_entries:
            suggested = [name for name, _ in tags]
            yield (
                suggested,
                [name for name, p in ranked if name not in suggested and p > LEAST_LIKELY * on_topic],
            )

    return draw_audit(path, corpus, set(tagger.vocabulary_.names), candidates, size, random_state, force)


def draw_audit(
    path: StrPath,
    corpus: Corpus,
    entities: set[str],
    candidates: Callable[[Ints], Iterable[tuple[list[str], list[str]]]],
    size: int = SAMPLE_SIZE,
    random_state: int | None = None,
    force: bool = False,
) -> int:
    """Write a sample as `write_audit` does. `candidates` gives each entry's suggestions and runners-up."""
    rest = [
        row
        for row, known in enumerate(corpus.without_automatic().known())
        if not (known.checked or entities.intersection(known.tags))
    ]
    if size < 1 or not rest:
        raise InputError(
            f"An audit needs at least 1 entry, but {size} of {len(rest):,} untagged were asked for."
        )
    drawn = np.random.default_rng(random_state).permutation(rest)[:size]
    finder = EntryFinder(corpus)

    def rows() -> Iterator[list[object]]:
        for row, (suggested, others) in zip(drawn.tolist(), candidates(drawn), strict=True):
            entry, text = finder.ref(row), corpus.texts[row][:LONGEST_TEXT]
            for name in [*sorted(suggested + others[:MOST_OTHERS], key=str.casefold), NOTHING_ELSE]:
                key = row_key(entry, name)
                yield [entry.id, name, "", AUDIT, text, key, int(name in suggested), len(rest)]

    check_holds_no_decisions(path)
    write_table(path, COLUMNS, rows(), force=force)
    return len(drawn)


def estimate_audit(path: StrPath, corpus: Corpus, vocabulary: Vocabulary | None = None) -> AuditResult:
    """Estimate precision and recall from a reviewed sample. The corpus must have the decisions applied.

    With the vocabulary, a suggestion also counts under the name that its entity has been given since.
    """
    sample, known = read_audit(Path(path)), corpus.known()
    found = EntryFinder(corpus).find(sample.asked)
    sampled = {entry: known[rows[0]] for entry, rows in found.items() if rows}
    if (result := sample.result(sampled, EntityNames.of(as_vocabulary(vocabulary)))) is None:
        raise InputError(
            f"{path}: none of the {len(sample.asked):,} entries is finished. An entry counts once its row "
            f"{NOTHING_ELSE!r} is accepted."
        )
    return result


def is_audit(path: Path) -> bool:
    """Whether a file to review is a sample of whole entries."""
    return any("population" in cells for _, cells in islice(suggestion_records(path), 1))


def read_audit(path: Path) -> AuditSample:
    """Read a sample that `write_audit` wrote."""
    asked, population = defaultdict[EntryRef, dict[str, bool]](dict), 0
    for place, cells in suggestion_records(path):
        try:
            if (count := cell_text(cells.get("population")).strip()) and cell_text(cells.get("key")).strip():
                (entry, entity), population = tag_row(cells, by_key=True).subject, int(float(count))
                asked[entry][entity] = is_ticked(cells["suggested"], "suggested")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"{place}: this is not a row as `entitag audit` writes them ({error})."
            ) from error
    if not 0 < len(asked) <= population:
        raise InputError(
            f"{path}: this is not a sample as `entitag audit` writes them. Keep all its columns."
        )
    return AuditSample(asked, population)


def _ratio_estimate(parts: Ints, wholes: Ints, unsampled: float) -> Estimate:
    """Estimate the ratio of two totals from each sampled entry's counts, with Korn and Graubard's interval.

    That is Clopper and Pearson's interval at the effective sample size, since the tags of one entry are not
    independent. `unsampled` is the share of the population that the sample leaves out.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    if not wholes.any():
        return Estimate(np.nan, np.nan, np.nan)
    share, n_entries = float(parts.sum() / wholes.sum()), int(np.count_nonzero(wholes))
    if not unsampled:
        return Estimate(share, share, share)
    variance = np.square(parts - share * wholes).sum() / wholes.sum() ** 2 * n_entries / max(n_entries - 1, 1)
    n_tags = min(share * (1 - share) / variance, wholes.sum()) if variance > 1e-12 else n_entries
    if variance > 1e-12:  # which few entries estimate poorly
        n_tags *= (ndtri(TAIL) / stdtrit(max(n_entries - 1, 1), TAIL)) ** 2
    n_right, n_wrong = n_tags * share / unsampled, n_tags * (1 - share) / unsampled
    low = betaincinv(n_right, n_wrong + 1, TAIL) if n_right else 0
    high = betaincinv(n_right + 1, n_wrong, 1 - TAIL) if n_wrong else 1
    return Estimate(share, float(low), float(high))
