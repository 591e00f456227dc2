"""Suggestions as data frames, and as previews in a terminal or a notebook."""

import pickle

import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from selectolax.lexbor import LexborHTMLParser

from entitag import Corpus, Suggestion, Tagger
from entitag.tagging.suggestion import EntrySuggestions, Evidence, SuggestionTable

COLUMNS = ["id", "entity", "probability", "kind", "evidence", "text", "tags", "matches", "similar"]


@pytest.fixture(scope="module")
def tagger():
    return Tagger("none", "keyword")


@pytest.fixture(scope="module")
def suggestions(tagger, sample):
    return tagger.fit_suggest(sample, doubtful=True)


@pytest.mark.parametrize("convert", ["to_pandas", "to_polars"])
def test_a_frame_holds_each_entry_with_its_evidence(suggestions, sample, convert):
    frame = getattr(suggestions, convert)()
    assert list(frame.columns) == list(getattr(SuggestionTable(), convert)().columns) == COLUMNS
    rows = [sample.ids.index(entry) for entry in frame["id"]]
    assert list(frame["text"]) == [sample.texts[row] for row in rows]
    assert list(map(list, frame["tags"])) == [sample.tags[row] for row in rows]
    for sentence, matches in zip(frame["evidence"], frame["matches"], strict=True):
        assert all(f'"{match}"' in sentence for match in matches)


def test_a_table_is_a_list_that_can_be_sliced_and_pickled(suggestions, sample):
    assert isinstance(suggestions, list)
    assert len(suggestions) == len(sample)
    assert suggestions[-1].text == sample.texts[-1]
    assert list(suggestions[5:].to_pandas()["id"]) == [s.id for entry in list(suggestions)[5:] for s in entry]
    assert pickle.loads(pickle.dumps(suggestions)).to_columns() == suggestions.to_columns()


def test_a_preview_is_short_and_builds_only_its_own_rows(monkeypatch):
    built = []
    monkeypatch.setattr(Evidence, "as_sentence", lambda *_: built.append(1) or "")
    entry = EntrySuggestions([Suggestion("Hera", 0.91234)], text="word\n" * 10_000)
    table = SuggestionTable([entry] * 2000 + [EntrySuggestions()])
    shown, _ = DisplayFormatter().format(table)
    assert len(built) == 20  # ten rows as text, and ten as HTML
    assert shown["text/plain"] == repr(table) == str(table)
    assert max(map(len, repr(table).splitlines())) < 100
    for preview in shown.values():
        assert len(preview) < 6000
        assert "2,000 suggestions for 2,000 of 2,001 entries" in preview
        assert "... and 1,990 more rows" in preview
        assert preview.count("0.912") == 10
    assert "0 suggestions" in repr(SuggestionTable())


def test_a_preview_shows_markup_and_control_characters_as_text():
    table = SuggestionTable([EntrySuggestions([Suggestion("<b>Io</b>", 1.0)], text="\x1b[2J", tags=["a&b"])])
    cells = [cell.text() for cell in LexborHTMLParser(table._repr_html_()).css("td")]
    assert cells == ["", "<b>Io</b>", "1.000", "new", "", r"\x1b[2J", "a&b"]
    assert r"\x1b[2J" in repr(table)


@pytest.mark.filterwarnings("ignore:Tags that differ only in case")
def test_kinds_follow_the_tags_that_an_entry_has(tagger, suggestions):
    texts, tags = ["Zeus and Hera quarrelled."] * 4, [[], ["zeus"], ["Kraken"], ["Zeus"]]
    corpus = Corpus(list("abcd"), texts, tags, automatic=[[], [], [], ["Zeus"]])
    kinds = [{s.entity: s.kind for s in entry} for entry in tagger.suggest(corpus)]
    assert [(kind["Zeus"], kind["Hera"]) for kind in kinds] == [
        ("new", "new"),
        ("existing", "missing"),
        ("missing", "missing"),
        ("existing", "new"),
    ]
    frame = pd.DataFrame({"id": list("abc"), "text": texts[:3], "tags": tags[:3]})
    assert [{s.entity: s.kind for s in entry} for entry in tagger.suggest(frame)] == kinds[:3]


def test_suggest_and_fit_suggest_agree_on_kinds(tagger, sample, suggestions):
    later = {(s.id, s.entity): s.kind for entry in tagger.suggest(sample, 0) for s in entry}
    kinds = {(s.kind, later[s.id, s.entity]) for entry in suggestions for s in entry if s.kind != "doubtful"}
    assert kinds == {("new", "new"), ("missing", "missing")}
