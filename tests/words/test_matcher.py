import sys
import unicodedata
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import assume, example, given, settings, strategies as st

from entitag import Entity, InputError, Vocabulary
from entitag.corpus.languages import language_code, language_name
from entitag.words.detection import Languages
from entitag.words.matcher import NameMatcher
from entitag.words.mentions import unpack_mentions
from entitag.words.rules import WordRules
from entitag.words.text_reader import TextReader
from entitag.words.tokens import Tokeniser, lower

tokens = Tokeniser(by_script=True, turkic=False).tokens


def found(names, text, language="english"):
    vocabulary = Vocabulary(names)
    matches = NameMatcher(vocabulary, WordRules.current(language)).find(text)
    return [(vocabulary.names[column], text[start:end]) for column, start, end in matches]


@pytest.mark.parametrize("name_form", ["NFC", "NFD"])
@pytest.mark.parametrize("text_form", ["NFC", "NFD"])
def test_accents_are_no_word_boundaries(name_form, text_form):
    name, written = (unicodedata.normalize(form, "Malmö") for form in (name_form, text_form))
    assert found(["Sal", name], unicodedata.normalize(text_form, "Salé harbour")) == []
    assert found(["Sal", name], f"ferry to {written}") == [(name, written)]


@pytest.mark.parametrize(
    ("names", "text", "expected"),
    [
        (["奈良", "大阪", "art"], "奈良から大阪2日間", ["奈良", "大阪"]),
        (["奈良", "大阪", "art"], "a cart of apples", []),
        (["กรุงเทพ"], "ไปกรุงเทพวันนี้", ["กรุงเทพ"]),
        (["C", "C++", "C#", ".NET"], "ported to C++.", ["C++"]),
        (["C", "C++", "C#", ".NET"], "C#/.NET shop", ["C#", ".NET"]),
        (["C", "C++", "C#", ".NET"], "a fishing net", []),
        (["Red Sea", "sea turtle"], "Red Sea turtle survey", ["Red Sea", "Sea turtle"]),
        (["sea turtle", "Red Sea"], "Red Sea turtle survey", ["Red Sea", "Sea turtle"]),
        (["Red Sea"], "The sky was red. Sea birds left.", []),
        (["shardblades", "air-travel"], "a Shardblade", ["Shardblade"]),
        (["shardblades", "air-travel"], "air travel", ["air travel"]),
        (["Kaladin"], "KALADIN’S spear and Kaladin's oath", ["KALADIN", "Kaladin"]),
        (["Don"], "I don't know", []),
        (["Malmö", "Tromsø"], "Malmo and Tromso", ["Malmo", "Tromso"]),
        (["St Louis", "Mrs. Dalloway"], "St. Louis, Mrs Dalloway", ["St. Louis", "Mrs Dalloway"]),
        (["Mercury (planet)", "Lear, Edward"], "Edward Lear saw Mercury", ["Edward Lear", "Mercury"]),
        (["salt", "pepper"], "salt+pepper", ["salt", "pepper"]),
        (["???", "€"], "What??? 5 €", ["€"]),
    ],
)
def test_names_as_people_write_them(names, text, expected):
    assert [written for _, written in found(names, text)] == expected


def test_aliases_match():
    assert found([Entity("Heracles", ("Hercules",))], "Hercules won") == [("Heracles", "Hercules")]


def test_the_language_picks_the_stemmer():
    assert found(["Haus"], "in den Häusern", "de") == [("Haus", "Häusern")]
    assert found(["Haus"], "in den Häusern", "en") == []


def test_languages_by_name_or_code():
    assert (language_name("de-AT"), language_code("German")) == ("german", "de")
    with pytest.raises(InputError, match="Unknown language 'klingon'"):
        language_name("klingon")


def test_mentions_record_how_a_name_is_used():
    reader = TextReader.current(Vocabulary(["Ruin", "Red Sea", "sea"]), Languages())
    rows, columns, traits = unpack_mentions(
        reader.read(["", "It is ruined. We fear Ruin", "the Red Sea"]).mentions
    )
    assert (rows.tolist(), columns.tolist()) == ([1, 2, 2], [0, 1, 2])
    assert traits["count"].tolist() == [2, 1, 1]
    assert traits["first_word"].tolist() == [2, 1, 2]
    assert traits["exact"].tolist() == traits["capital"].tolist() == [0.5, 1, 1]
    assert traits["free"].tolist() == [1, 1, 0]


@given(st.text() | st.text("ยาพบลม้ๆฯ๑ក្ကकष्\u200d।서울은İ'da .\n\U000e0100"), st.booleans(), st.booleans())
def test_spans_hold_the_tokens(text, by_script, turkic):
    tokeniser = Tokeniser(by_script, turkic)
    spans = tokeniser.spans(text)
    assert [text[start:end] for start, end in spans] == tokeniser.tokens(text)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert tokeniser.spans(text, 2) == spans[:2]


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_text_is_split_as_any_other(text):
    assert tokens(f"é {text}") == ["é", *tokens(f"e {text}")[1:]]


@given(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=12), st.text(max_size=20))
def test_a_name_matches_itself(name, after):
    assume(lower(name) not in WordRules.current("en").stop_words)
    assert found([name], f"see {name} {after}")


@given(st.lists(st.text("ab C.!-'é奈\n", max_size=30), min_size=1, max_size=5))
@example(["ab\n", "ab\n"])
def test_a_text_reads_the_same_alone_and_among_others(texts):
    reader = TextReader.current(Vocabulary(["a", "a b", "ab!", "奈", "C"]), Languages())
    together = reader.read(texts)
    for row, text in enumerate(texts):
        for kind in ("terms", "mentions"):
            alone, among = getattr(reader.read([text]), kind), getattr(together[row : row + 1], kind)
            assert (alone.indices.tolist(), alone.data.tolist()) == (
                among.indices.tolist(),
                among.data.tolist(),
            )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Are they here? They are. Ares is.", ["Ares"]),
        ("Who told the WHO? Ask Those Who Know.", ["WHO"]),
        ("May I? You may see May in May.", ["May", "May"]),
        ("It can open cans.", ["cans"]),
        ("the will of the people", ["will of the people"]),
    ],
)
def test_a_stop_word_is_a_mention_only_when_written_as_the_name(text, expected):
    matcher = NameMatcher(
        Vocabulary(["Ares", "WHO", "May", "cans", "will of the people"]), WordRules.current("en")
    )
    assert [text[start:end] for _, start, end in matcher.find(text)] == expected


@given(st.lists(st.text("ab c.", max_size=15), max_size=5), st.sets(st.integers(0, 4)))
def test_a_narrowed_reading_equals_a_new_one(texts, columns):
    wide = TextReader.current(Vocabulary(["a b", "b", "c", "b c", "ab"]), Languages())
    narrow = TextReader.current(
        Vocabulary(wide.vocabulary.entities[column] for column in sorted(columns)), wide.languages
    )
    assert narrow.is_within(wide)
    ours, fresh = narrow.narrow(wide.read(texts), wide), narrow.read(texts)
    assert (ours.mentions != fresh.mentions).nnz == (ours.name_parts != fresh.name_parts).nnz == 0


@settings(derandomize=True, max_examples=500)
@given(st.text("aZéßΩяЁ09 \n\r\t.-‐'’”)+#$£°€…—\xa0×st,/", max_size=30))
def test_a_text_has_the_same_tokens_whatever_other_scripts_follow(text):
    assert tokens(f"{text} x 奈") == [*tokens(f"{text} x"), "奈"]


MARKS = st.text(st.sampled_from("\u0301\u0344\xad\ufe0e\ufe0f\U000e0100\u20e3\u064e"), min_size=1, max_size=3)


@given(MARKS)
def test_marks_without_a_letter_are_no_words(marks):
    assert found(["Hera"], f"Hera {marks} went") == [("Hera", "Hera")]
    assert found(["Hera"], f"{marks}Hera,{marks}") == [("Hera", "Hera")]
    assert found(["Red Sea"], f"the Red {marks} Sea {marks}") == [("Red Sea", f"Red {marks} Sea")]
    assert found([f"Red {marks} Sea {marks}"], "the Red Sea") == [(f"Red {marks} Sea {marks}", "Red Sea")]
    assert found([marks], f"Hera {marks} went") == []


@pytest.mark.parametrize("selector", ["\ufe0e", "\ufe0f", "\U000e0100"])
def test_a_variation_selector_does_not_hide_a_name(selector):
    assert found(["葛飾"], f"葛{selector}飾区") == [("葛飾", f"葛{selector}飾")]


@pytest.mark.parametrize(
    ("language", "by_script"), [("en", False), ("en", True), ("ar", True), ("tr", True), ("vi", True)]
)
def test_no_character_in_unicode_has_an_empty_stem_or_hides_the_name_before_it(language, by_script):
    characters = [
        character
        for character in map(chr, range(sys.maxunicode + 1))
        if unicodedata.category(character) not in ("Cn", "Co")  # unassigned, or for private use
    ]
    rules, text = WordRules.current(language), " ".join(f"Hera {character}" for character in characters)
    rules = replace(rules, orthography=replace(rules.orthography, by_script=by_script))
    assert all(rules.words([text]).stems[0])
    matches = NameMatcher(Vocabulary(["Hera"]), rules).find(text)
    assert [text[start:end] for _, start, end in matches] == ["Hera"] * len(characters)


PIECES = st.lists(
    st.one_of(
        st.text(max_size=3), MARKS, st.sampled_from(["Hera", " ", "-\n", "ـ", "ยา", "은", "'", "I", "ال"])
    ),
    max_size=6,
)


@settings(max_examples=200)
@given(PIECES.map("".join), PIECES.map("".join), st.sampled_from(["en", "fi", "ar", "tr", "vi", "mul"]))
def test_any_name_can_be_looked_for_in_any_text(name, other, language):
    assume(name.strip())
    reader, text = TextReader.current(Vocabulary([name]), Languages((language,))), f"{name} {other}"
    matches = reader.find(text)
    assert all(0 <= start < end <= len(text) for _, start, end in matches)
    assert unpack_mentions(reader.read([text]).mentions)[2]["count"].sum() == len(matches)
