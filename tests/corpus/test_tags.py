import ast
import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given, strategies as st

from entitag import InputError, Tagger, Vocabulary, read_corpus
from entitag.corpus.cells import clean_name
from entitag.corpus.reading import read_batches
from entitag.corpus.tag_cells import written_tags
from entitag.corpus.tag_styles import MARKINGS, TagStyle


def column(*cells):
    file = io.StringIO()
    csv.writer(file).writerows([["text", "tags"], *([f"entry {n}", cell] for n, cell in enumerate(cells))])
    return file.getvalue()


@pytest.mark.parametrize(
    "cells",
    [
        ["otter", "heron", "otter, heron"],
        ["otter|lynx", "heron|lynx"],
        ["otter\nheron"],
        ["otter、heron"],
        ["otter", "heron", "otter heron"],
        ["otter", "heron", "otter/heron"],
        ["otter", "heron", "otter,heron", "heron;otter"],
        ["otter,heron", "heron,lynx", "lynx,otter", "heron;otter"],
        ["otter,heron", "heron;"],
        ["urn:otter|urn:heron"],
    ],
)
def test_joined_tags_are_refused_and_the_remedy_works(read, cells):
    with pytest.raises(InputError, match=r"line \d.*If that separates tags") as refusal:
        read("a.csv", column(*cells))
    remedy = ast.literal_eval(re.search(r"tags, use tag_separator=(.*)\. If", str(refusal.value))[1])
    corpus = read("a.csv", column(*cells), tag_separator=remedy)
    assert {tag.removeprefix("urn:") for tags in corpus.tags for tag in tags} <= {"otter", "heron", "lynx"}


def test_a_comma_may_be_part_of_a_name(read):
    text = column("otter", "Perth, Scotland")
    assert read("a.csv", text, tag_separator=";").tags[1] == ["Perth, Scotland"]
    assert read("a.csv", text, vocabulary=["Perth, Scotland"]).tags[1] == ["Perth, Scotland"]
    assert read("a.csv", column("Perth, Scotland;maps", "Perth, Scotland")).tags[1] == ["Perth, Scotland"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["[1, 0]", "[0, 1]"], "vector"),
        (["[1. 0. 0.]"], "vector"),
        (["1;0", "0;0"], "vector"),
        (["0.9,0.1"], "vector"),
        (['["otter", "her'], "piece of JSON"),
        (['c("otter", "heron")'], "piece of JSON"),
        (["{name: otter}"], "piece of JSON"),
        (['{"otter": 0.7, "heron": 0.2}'], "1 or 0"),
        (['[{"uri": "urn:1", "score": 0.7}]'], "no span or score"),
    ],
)
def test_what_is_no_tag_is_refused_with_any_separator(read, cells, cause):
    for separator in (None, ",", ";"):
        with pytest.raises(InputError, match=f"line 2.*{cause}"):
            read("a.csv", column(*cells), tag_separator=separator)


def test_flags_in_lists_and_columns_are_refused(read):
    with pytest.raises(InputError, match="vector"):
        read_corpus([{"text": "a", "label": np.array([1, 0])}, {"text": "b", "label": [True, False]}])
    with pytest.raises(InputError, match="vector"):
        read("a.csv", "text,otter,heron\na,1,0\n", tags_column=["otter", "heron"])


def test_a_list_is_never_split_but_is_refused_if_plainly_joined():
    tags = ["a, b", "salt; trade", "x|y", "#1"]
    assert read_corpus([{"text": "a", "tags": tags}]).tags == [tags]
    with pytest.raises(InputError, match=r"row 3.*an item of the list"):
        read_corpus([{"text": tag, "tags": [tag]} for tag in ("otter", "heron", "otter, heron")])


def test_marks_among_plain_tags_are_part_of_the_name(read):
    cells = ["<script>", "[bold]", "#1", "=1+1", "C#", "otter"]
    assert read("a.csv", column(*cells)).tags == [[cell] for cell in cells]
    assert read("a.csv", column("#MeToo", "#a #b"), vocabulary=["#MeToo"]).tags == [["#MeToo"], ["a", "b"]]


def test_a_dictionary_of_noes_rejects():
    assert read_corpus([{"text": "a", "cats": {"otter": 0, "heron": None}}]).rejected == [["otter"]]


def test_every_named_column_counts(cli, tmp_path):
    (path := tmp_path / "a.csv").write_text("text,People,Places\nZeus on Crete,Zeus,Crete\nHera,Hera,\n")
    options = ["--tags-column", "people", "--tags-column", "places", "--curated-only"]
    assert "3 tags, 3 entities" in cli("graph", path, *options, "-o", tmp_path / "out.csv").stderr


@given(
    st.sampled_from([None, *MARKINGS]),
    st.lists(st.text("a #<>[]{},;|:_\"'", max_size=5).map(clean_name).filter(bool), unique=True),
)
def test_each_style_reads_back_what_it_writes(marking, names):
    style = TagStyle(marking=marking)
    assert style.split(written_tags(style.join(names))) == names


def test_case_follows_one_rule_in_every_format(read):
    tags = ["Turkey", "turkey ", "Turkey"]
    entries = [{"text": f"entry {n}", "tags": [tag]} for n, tag in enumerate(tags)]
    for source in (
        lambda **options: read("a.csv", column(*tags), **options),
        lambda **o: read_corpus(entries, **o),
    ):
        with pytest.warns(UserWarning, match="merged: 'turkey' as 'Turkey'"):
            assert source().tags == [["Turkey"]] * 3
        assert source(vocabulary=["TURKEY"]).tags == [["TURKEY"]] * 3
        assert source(vocabulary=["Turkey", "turkey"]).tags == [["Turkey"], ["turkey"], ["Turkey"]]


def test_fit_follows_that_rule_too():
    texts, tags = (
        ["Zeus threw", "Zeus ruled", "Old Zeus", "Hera ruled"],
        [[" Zeus"], ["Zeus"], ["zeus"], ["Hera"]],
    )
    with pytest.warns(UserWarning, match="'zeus' as 'Zeus'"):
        assert list(Tagger("none").fit(texts, tags).classes_) == ["Hera", "Zeus"]
    assert list(Tagger("none", vocabulary=["Zeus", "zeus"]).fit(texts, tags).classes_) == [
        "Zeus",
        "zeus",
        "Hera",
    ]


def test_an_entry_with_very_many_tags_changes_no_other(sample):
    texts, tags = [*sample.texts, "An index of everything"], [*sample.tags, [f"term {n}" for n in range(900)]]
    plain = Tagger("none").fit(sample.texts, sample.tags)
    with pytest.warns(UserWarning, match="far more tags.*'306'"):
        crowded = Tagger("none").fit(texts, tags)
    assert crowded.threshold_ == plain.threshold_
    assert crowded.rank(sample.texts[-20:]) == plain.rank(sample.texts[-20:])
    with pytest.raises(InputError, match=r"position 0.*limit of 1,000"):
        Tagger("none").fit(["a"], [[f"term {n}" for n in range(5000)]])


@pytest.mark.parametrize(
    "mark", [" • ", "·", "~", "::", ":", " > ", "\\", "_", "-", ".", "*", " -- ", "\x1e", "・"]
)
def test_any_mark_between_tags_is_refused_and_the_remedy_works(read, mark):
    tags = [["otter"], ["heron"], ["otter", "heron"], ["heron", "otter"]]
    text = column(*map(mark.join, tags))
    with pytest.raises(InputError, match="If that separates tags") as refusal:
        read("a.csv", text)
    remedy = ast.literal_eval(re.search(r"tags, use tag_separator=(.*)\. If", str(refusal.value))[1])
    assert read("a.csv", text, tag_separator=remedy).tags == tags


def test_an_unusual_mark_is_refused_even_if_no_tag_recurs(read):
    with pytest.raises(InputError, match="holds '•'"):
        read("a.csv", column("grey heron • mill pond", "sea otter • kelp", "urn:lynx • urn:snow"))


@pytest.mark.parametrize(
    "cells",
    [
        ["Animals > Otters", "Animals > Herons", "Animals", "Places > Weirs", "Places > Ponds"],
        ["AC/DC", "TCP/IP", "R&D", "sci-fi", "Node.js", "Star Wars: A New Hope", "col·lecció", "otter"],
        [
            f"{a}_{b}"
            for a in ("alarm", "list", "mail", "news", "song")
            for b in ("add", "ask", "cut", "get", "set")
        ],
        [f"{a}.{b}" for a in range(590, 599) for b in range(590, 599)],
    ],
)
def test_marks_within_names_are_read(read, cells):
    assert read("a.csv", column(*cells)).tags == [[cell] for cell in cells]


def test_minus_one_is_unlabelled(read, tmp_path):
    for labels in ([0, 1, 2, -1], [[0], [1], [2], [-1]], [0.0, 1.0, 2.0, -1.0]):
        assert read_corpus({"text": list("abcd"), "label": labels}).tags == [["0"], ["1"], ["2"], []]
    assert (
        read("a.csv", column("-1", "-1.0")).tags == next(read_batches(tmp_path / "a.csv", 9)).tags == [[], []]
    )


def test_minus_one_on_a_scale_is_refused_and_both_remedies_work(read):
    text = column("0", "1", "0", "-1")
    with pytest.raises(InputError, match=r"line 5.*unlabelled, use vocabulary=Vocabulary\(excluded"):
        read("a.csv", text)
    assert read("a.csv", text, vocabulary=Vocabulary(excluded=["-1"])).tags[3] == []
    assert read("a.csv", text, vocabulary=["-1"]).tags[3] == ["-1"]
