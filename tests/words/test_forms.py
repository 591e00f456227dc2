"""A name is found in its inflected forms, and across the end of a line."""

import textwrap

import pytest
from hypothesis import given, strategies as st

from entitag import Tagger, Vocabulary
from entitag.corpus.languages import _LANGUAGES
from entitag.words.matcher import NameMatcher
from entitag.words.rules import WordRules

NAMES = ["Mill Race", "kingfisher", "grey heron"]


def found(names, text, language="english"):
    matches = NameMatcher(Vocabulary(names), WordRules.current(language)).find(text)
    return [(names[column], text[start:end]) for column, start, end in matches]


@pytest.mark.parametrize(
    ("language", "name", "text", "written"),
    [
        ("polish", "Kraków", "Mieszkam w Krakowie od roku", "Krakowie"),
        ("polish", "pies", "Nie ma tu psów", "psów"),
        ("finnish", "vesi", "Lapset uivat vedessä", "vedessä"),
        ("ukrainian", "книга", "Він читає книгу", "книгу"),
        ("german", "Maus", "Futter für die Mäuse", "Mäuse"),
    ],
)
def test_inflected_forms_need_no_alias(language, name, text, written):
    assert found([name], text, language) == [(name, written)]


@pytest.mark.parametrize("language", sorted(_LANGUAGES))
def test_every_language_has_rules(language):
    assert found(["Xyzzy"], "- Xyzzy 1", language) == [("Xyzzy", "Xyzzy")]


def test_parts_of_compounds_carry_what_was_learned():
    ends = ["bau", "verein", "markt", "museum", "zeitung", "kunde", "freund", "schule"]
    texts = [f"Etwas über {start}{end}" for start in ("Garten", "Schiffs") for end in ends]
    tagger = Tagger(embedder="none", language="de").fit(texts, [["A"]] * 8 + [["B"]] * 8)
    new = tagger.predict_proba(["Etwas über Gartenzwerge", "Etwas über Schiffsglocken"])
    assert new.argmax(axis=1).tolist() == [0, 1]


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\r", " \n", "\n    ", "\r\n\t"])
def test_a_name_goes_on_across_one_line_break(gap):
    for name, written in [
        ("Mill Race", f"Mill{gap}Race"),
        ("Mill Race", f"Mill-{gap}Race"),
        ("kingfisher", f"king-{gap}fisher"),
    ]:
        assert found(NAMES, f"We saw the {written} today") == [(name, written)]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n  \n", ".\n"])
def test_a_blank_line_or_a_stop_ends_a_name(gap):
    assert found(NAMES, f"We saw the Mill{gap}Race day came") == []


@given(st.lists(st.sampled_from([*NAMES, "past", "a weir."]), max_size=12), st.integers(10, 30))
def test_wrapping_changes_no_match(phrases, width):
    text = " ".join(phrases)
    names = [[name for name, _ in found(NAMES, form)] for form in (text, textwrap.fill(text, width))]
    assert names[0] == names[1]
