import pytest
from hypothesis import given, strategies as st

from entitag import InputError
from entitag.words.search_index import SearchIndex, match_spans, phrases_of

TEXTS = {
    "1": "Brandon wrote of Rand's sword.",
    "2": "The red sea, and a\nRED   heron. Café 12",
    "3": "A sea that is red",
    "12": "heron 北京大学 C++",
    "4": "heron heron heron",
}


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("rand", ["1"]),
        ("ran", []),
        ("sea red", ["3", "2"]),
        ('"red sea"', ["2"]),
        ("“a red heron” CAFE", ["2"]),
        ('"red heron', ["2"]),
        ("12", ["12", "2"]),
        ("heron", ["4", "12", "2"]),
        ("北京", ["12"]),
        ("京北", []),
        ("c++", ["12"]),
        ('" . "', []),
    ],
)
def test_a_search_finds_whole_words_and_phrases_and_an_id_first(query, ids):
    hits = SearchIndex(list(TEXTS), list(TEXTS.values())).search(query)
    assert [list(TEXTS)[position] for position in hits.positions] == ids


def test_a_very_long_query_is_refused():
    with pytest.raises(InputError, match="up to 50 words"):
        phrases_of("word " * 51)


WORDS = st.lists(st.sampled_from(["a", "A.", "b", "é", "e,", "ab", "\n"]), max_size=6).map(" ".join)


@given(st.lists(WORDS, max_size=4), WORDS)
def test_the_index_counts_what_is_marked_in_each_text(texts, phrase):
    index = SearchIndex([], texts)
    for words in phrases_of(f'"{phrase}"'):
        assert index.counts(words).tolist() == [len(match_spans(text, [words])) for text in texts]
