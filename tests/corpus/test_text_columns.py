"""Text columns that are chosen by their content, nested fields and Annif's metadata. All is model-written."""

import json
import logging
import pickle

import pytest
from hypothesis import given, strategies as st

from entitag import InputError, read_corpus
from entitag.corpus import limits
from entitag.corpus.entry_text import TextLayout, context_of, shareable, variants
from entitag.corpus.reading import read_batches

CALIBRE = """authors,comments,tags,title,id,uuid
A. Writer,A study of otters along northern rivers.,"Otters, Rivers",Low Water,1,a-8001
B. Writer,<div><p>One year spent <b>watching</b> herons &amp; cranes.</p></div>,Herons,Grey Days,2,a-8002
C. Writer,,,The Pool,3,a-8003
"""
BOOKMARKS = {
    "lists": [{"id": "l1", "name": "Walks"}],
    "bookmarks": [
        {"title": "Otters on the weir", "tags": ["otter"], "content": {"url": "https://example.org/a"}},
        {"title": None, "tags": [], "content": {"text": "Saw an otter by the river."}},
    ],
}


def lines(*objects):
    return "".join(json.dumps(item) + "\n" for item in objects)


def is_chosen(cells, tags=("otter", "heron", "")):
    rows = [
        {"title": f"The short life of animal {'abc'[n]}", "tags": tag, "other": cell}
        for n, (cell, tag) in enumerate(zip(cells, tags, strict=False))
    ]
    return read_corpus(rows).texts != [row["title"] for row in rows]


def test_prose_is_read_and_announced_but_not_shared(read, caplog):
    with caplog.at_level(logging.INFO):
        corpus = read("a.csv", CALIBRE)
    assert corpus.tags == [["Otters", "Rivers"], ["Herons"], []]
    assert corpus.texts == [
        "Low Water\nA study of otters along northern rivers.",
        "Grey Days\nOne year spent watching herons & cranes.",
        "The Pool",
    ]
    assert "holds prose: 'comments'" in caplog.text
    assert corpus.shareable().texts == ["Low Water", "Grey Days", "The Pool"]
    named = read("a.csv", CALIBRE, tag_separator=",", text_columns=["title", "comments"], strip_html=True)
    assert named.shareable().texts == corpus.texts


def test_nothing_is_guessed_beside_a_named_text(read):
    for header, options in (("text", {}), ("title", {"text_columns": "title"})):
        corpus = read("a.csv", CALIBRE.replace("title", header), tag_separator=",", **options)
        assert corpus.texts == ["Low Water", "Grey Days", "The Pool"]


@pytest.mark.parametrize(
    "cells",
    [
        ["Eine Studie über die Otter an den Flüssen des Nordens.", "Ein Jahr mit den Reihern am Teich."],
        ["北の川に住むカワウソについての研究です。", "サギを観察して過ごした一年の記録。"],
        ["ok", "I read this twice, see https://example.org/a for the errata.", "meh"],
        ["Tutkimus pohjoisten jokien saukoista talvella."],
    ],
)
def test_prose_in_any_script(cells):
    assert is_chosen(cells)


@pytest.mark.parametrize(
    "cells",
    [
        ["https://example.org/a-study-of-otters https://a.org/b https://a.org/c https://a.org/d urn:a:b"],
        ["/home/a/Zotero/storage/Marsh - 2020 - A study of otters along the rivers.pdf"],
        ["C:\\Books\\a study of otters along the northern rivers.epub"],
        ["isbn:9780000000019, doi:10.1000/xyz123, oclc:4711, lccn 2020 123456, asin B00ABC"],
        ["Marsh, Anna; Reed, Ben; van der Berg, Carl; de la Tour, Dora"],
        ["Anna Marsh and Ben Reed and Carl van Berg and Dora Tour"],
        ["otters, rivers, fish, northern forests, winter, tracks"],
        ['["one long item of a list", "another long item of it"]'],
        ["This work may be copied by anyone for any purpose."] * 3,
        ["short life of animal a, The", "short life of animal b, The"],
    ],
)
def test_what_is_no_prose(cells):
    assert not is_chosen(cells)


def test_a_translation_of_the_tags_is_no_text():
    otters, herons = "uttrar i de norra älvarna", "hägrar vid de södra dammarna"
    assert not is_chosen([otters, herons, otters], ["otter", "heron", "otter"])
    assert not is_chosen([otters, f"{herons}; {otters}", ""], ["otter", "heron;otter", ""])


def test_batches_choose_the_same_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLED_RECORDS", 2)
    (path := tmp_path / "a.csv").write_text(CALIBRE + "Written by somebody who is unknown,Short.,,Ice,4,0\n")
    texts = [text for batch in read_batches(path, 1) for text in batch.texts]
    assert texts == read_corpus(path, tag_separator=",").texts
    assert texts[3] == "Ice\nShort."


def test_a_file_without_a_usual_text_is_told_where_its_prose_is(read):
    with pytest.raises(InputError, match=r"text_columns\. There is prose in 'comments'"):
        read("a.csv", CALIBRE.replace("title", "Titel"))


@given(st.lists(st.text("ab \n", max_size=3), min_size=2, max_size=6), st.data())
def test_a_text_knows_its_parts(parts, data):
    names, n_named = tuple("abcdef"[: len(parts)]), data.draw(st.integers(1, len(parts)))
    text = pickle.loads(pickle.dumps(TextLayout(names, names[n_named:], context=("z",)).text(parts, "Heron")))
    assert text.parts == parts
    assert shareable(text) == "\n".join(filter(None, parts[:n_named])) in set(variants(text))
    assert context_of(shareable(text)) == "Heron"


def test_nested_text_in_one_list_of_several(read):
    for document in (BOOKMARKS, {"title": "My export", "data": BOOKMARKS}):
        corpus = read("a.json", json.dumps(document), text_columns=["title", "Content.Text"])
        assert corpus.texts == ["Otters on the weir", "Saw an otter by the river."]
        assert corpus.tags == [["otter"], []]
    with pytest.raises(InputError, match=r"'content' holds an object.*There is prose in 'content.text'"):
        read("a.json", json.dumps(BOOKMARKS))
    with pytest.raises(InputError, match=r"no 'content.txt' column.*'content.text'"):
        read("a.json", json.dumps(BOOKMARKS), text_columns=["title", "content.txt"])


def test_lists_that_fit_equally_well(read):
    document = json.dumps({"train": [{"text": "a"}], "test": [{"text": "b"}]})
    with pytest.raises(InputError, match=r"'train', 'test' could all be the entries.*sheet"):
        read("a.json", document)
    assert read("a.json", document, sheet="test").texts == ["b"]


def test_every_option_reaches_into_objects_and_lists(read):
    record = {
        "a": {"id": 7, "dc.title": "Otters", "set": "I", "by": [{"name": "Marsh"}, {"name": "Reed"}, {}]},
        "b": [{"terms": [{"term": "otter"}, {"term": "river"}]}, {"terms": [{"term": "ice"}]}],
    }
    names = {"id_column": "a.id", "text_columns": "a.dc.title", "tags_column": "b.terms.term"}
    corpus = read("a.jsonl", lines(record), **names, group_column="a.set", context_columns="a.by.name")
    assert (corpus.ids, corpus.texts, corpus.groups) == (["7"], ["Otters"], ["I"])
    assert (corpus.tags, context_of(corpus.texts[0])) == ([["otter", "river", "ice"]], "Marsh\nReed")


def test_nested_tags_do_not_change_what_identifies_an_entry(read):
    before, after = (
        read("a.jsonl", lines({"text": "a", "meta": {"tags": tags, "year": 1}}), tags_column="meta.tags")
        for tags in ([], ["otter"])
    )
    assert (before.fingerprints, before.cell_digests) == (after.fingerprints, after.cell_digests)


@pytest.mark.parametrize("field", ["tags", "keywords", "subject", "label_text"])
@pytest.mark.parametrize("text", [{}, {"text": "It slid down the bank."}])
def test_annifs_metadata(read, field, text):
    metadata = {"title": "An otter", field: "mammals", "author": "Heron, C."}
    documents = lines(
        {**text, "metadata": metadata, "subjects": [{"label": "otter"}]}, {**text, "metadata": metadata}
    )
    corpus = read("a.jsonl", documents)
    assert corpus.tags == [["otter"], []]
    assert corpus.shareable().texts == ["\n".join(["An otter", *text.values()])] * 2
    assert read("a.jsonl", documents, tags_column=f"metadata.{field}").tags == [["mammals"]] * 2
