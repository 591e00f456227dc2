"""Reading hard-wrapped text as if it were on one line. A blank line still ends a sentence."""

from collections.abc import Iterator
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from entitag._util.arrays import Ints
from entitag.words.rules import WordRules
from entitag.words.tokens import BREAKS, STOP

_HYPHENS, _SOFT_HYPHEN = ("-", "‐"), "\xad"


class Unwrapped(NamedTuple):
    """Words without their line breaks, and where each starts and ends among the original words."""

    stems: list[str]
    written: list[str]
    firsts: Ints
    ends: Ints


def unwrappings(stems: list[str], written: list[str], rules: WordRules) -> Iterator[Unwrapped]:
    """Yield the words without line breaks, and again with any words split by a hyphen there joined.

    Both are needed, as `Mill-/Race` is two words and `king-/fisher` is one.
    """
    stops = compress(count(), map(STOP.__eq__, stems)) if rules.joins_lines else ()
    line_ends = {at for at in stops if written[at][-1] == "\n" or written[at].startswith(_HYPHENS)}
    wraps = [at for at in line_ends if at - 1 not in line_ends and at + 1 not in line_ends]
    ends = np.arange(1, len(stems) + 1)
    yield _without(wraps, stems, written, ends)

    hyphenated = [
        at
        for at in wraps
        if 0 < at < len(stems) - 1
        and (written[at].startswith(_HYPHENS) or written[at - 1].endswith(_SOFT_HYPHEN))
        and stems[at - 1] not in BREAKS
        and stems[at + 1] not in BREAKS
    ]
    if hyphenated:
        joined = rules.words([written[at - 1].rstrip(_SOFT_HYPHEN) + written[at + 1] for at in hyphenated])
        stems, written, ends, second_halves = list(stems), list(written), ends.copy(), []
        for at, stem, word in zip(hyphenated, joined.stems, joined.written, strict=True):
            if len(word) == 1:
                stems[at - 1], written[at - 1], ends[at - 1] = stem[0], word[0], at + 2
                second_halves.append(at + 1)
        yield _without(wraps + second_halves, stems, written, ends)


def _without(dropped: list[int], stems: list[str], written: list[str], ends: Ints) -> Unwrapped:
    kept = np.ones(len(stems), bool)
    kept[dropped] = False
    if dropped:
        flags = kept.tolist()
        stems, written = list(compress(stems, flags)), list(compress(written, flags))
    return Unwrapped(stems, written, np.flatnonzero(kept), ends[kept])
