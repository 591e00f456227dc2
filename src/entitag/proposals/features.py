"""Features that tell a name from an ordinary word: its spelling, its position and its neighbouring words."""

import numpy as np
from scipy.sparse import csr_array

from entitag._util.arrays import Floats, Ints, best_of_rows
from entitag.algorithms.feature_table import FeatureTable
from entitag.proposals.phrases import Phrases

N_NEIGHBOUR_WORDS = 60  # the commonest tokens, which tell a noun from a verb in any language


def phrase_features(phrases: Phrases) -> FeatureTable:
    """Compute the features of the phrases, with a row per phrase."""
    tokens, first, last, counts = phrases.tokens, phrases.first, phrases.last, phrases.counts
    starts = np.searchsorted(tokens.entry, tokens.entry[first])
    sentences = np.cumsum(tokens.is_break)
    is_inside = ~tokens.is_break[first - 1]
    has_capital = np.array([form[0].isupper() for form in tokens.forms])[tokens.form]
    is_capital = has_capital[first] & has_capital[last] & is_inside
    in_title = sentences[first] == sentences[starts]
    word_counts = np.bincount(tokens.stem)[tokens.stem]
    capital = phrases.share(is_capital) * counts / (1 + phrases.share(is_inside) * counts)
    titled = (phrases.share(in_title) * counts + 2 * in_title.mean()) / (counts + 2)
    return FeatureTable.of(
        {
            "entries": np.log(phrases.n_entries),
            "capitalised_entries": np.log1p(capital * phrases.n_entries),
            "titled_entries": np.log1p(phrases.share(in_title) * counts),
            "capital": capital,
            "titled": titled,
            "repeats": np.log((counts + 1) / (phrases.n_entries + 1)),
            "opens_sentence": phrases.share(~is_inside),
            "ends_sentence": phrases.share(tokens.is_break[last + 1]),
            "is_phrase": phrases.lengths > 1,
            "is_long": phrases.lengths > 2,
            "cohesion": np.log(counts / phrases.share(np.minimum(word_counts[first], word_counts[last]))),
            "fragment": np.maximum(
                _commonest_neighbour(phrases, first - 1), _commonest_neighbour(phrases, last + 1)
            ),
            "beside_capital": phrases.share(
                (has_capital[first - 1] & ~tokens.is_break[first - 2]) | has_capital[last + 1]
            ),
            "letters": np.log(
                phrases.share(np.array([len(form) for form in tokens.forms])[tokens.form[last]])
            ),
        }
    )


def neighbour_shares(phrases: Phrases, chosen: Ints) -> Floats:
    """Compute how often each common token precedes, and follows, each chosen phrase.

    The values are square roots of smoothed shares of the phrase's occurrences.
    """
    tokens = phrases.tokens
    rank = np.argsort(np.argsort(-np.bincount(tokens.stem), kind="stable")).clip(max=N_NEIGHBOUR_WORDS)
    sides = []
    for beside in (phrases.first - 1, phrases.last + 1):
        cells = np.ones(len(beside), np.float32), (phrases.phrase, rank[tokens.stem[beside]])
        sides.append(csr_array(cells, shape=(len(phrases), N_NEIGHBOUR_WORDS + 1))[chosen].toarray())
    return np.sqrt(np.hstack(sides) / (phrases.counts[chosen, None] + 2))


def _commonest_neighbour(phrases: Phrases, beside: Ints) -> Floats:
    """The share of each phrase's occurrences that repeat its commonest neighbouring word on one side."""
    tokens, width = phrases.tokens, len(phrases.tokens.stems)
    is_word = tokens.is_content_word[beside]
    keys, counts = np.unique(
        phrases.phrase[is_word].astype(np.int64) * width + tokens.stem[beside[is_word]], return_counts=True
    )
    return best_of_rows(keys // width, counts - 1.0, len(phrases)) / phrases.counts
