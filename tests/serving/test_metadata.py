"""A request's metadata is read as the same record is in a corpus."""

import json
import shutil

import pytest
from hypothesis import given, strategies as st

from entitag import Collection, Tagger, read_corpus
from entitag.review.taught import taught_documents
from entitag.serving import create_app
from entitag.serving.documents import document_text
from entitag.tagging.text_inputs import TextInputs

PROJECT = "/v1/projects/myths"
FIELDS = st.sampled_from(
    ["title", "Abstract", "dc.title", "title_fi", "keywords", "id", "text", "author", ""]
)


def scores(results):
    return {result["label"]: result["score"] for result in results}


@pytest.mark.parametrize("text", [{}, {"text": ""}])
def test_a_title_alone_is_tagged(model, text):
    client = create_app(model).test_client()
    expected = client.post(f"{PROJECT}/suggest", data={"text": "Perseus and Medusa"}).json["results"]
    form = client.post(f"{PROJECT}/suggest", data={"metadata_title": "Perseus and Medusa"} | text).json
    documents = [{"metadata": {"title": "Perseus and Medusa"}} | text]
    [batch] = client.post(f"{PROJECT}/suggest-batch", json={"documents": documents}).json
    assert form["results"] == batch["results"] == expected
    assert "Perseus" in scores(expected)


@given(st.text(max_size=20), st.dictionaries(FIELDS, st.text(max_size=20), max_size=5))
def test_a_document_has_the_text_that_it_has_in_a_corpus(text, metadata):
    document = {"text": text, "metadata": metadata}
    assert document_text(document, TextInputs([])) == read_corpus([document]).texts[0]


@pytest.mark.parametrize("column", ["author", "metadata.author"])
def test_a_field_that_the_model_knows_as_context_is_read_as_context(sample, tmp_path, column):
    def record(text, author):
        metadata = {"title": "A tale", "author": author}
        return {"text": text, "metadata": metadata} if "." in column else {"content": text, **metadata}

    rows = [
        record(text, "Ovid" if "Zeus" in tags else "Hesiod") | {"subjects": tags}
        for text, tags in zip(sample.texts, sample.tags, strict=True)
    ]
    (path := tmp_path / "myths.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    tagger = Tagger("none").fit(read_corpus(path, context_columns=column))
    tagger.save(tmp_path / "myths.entitag")
    client = create_app(tmp_path / "myths.entitag").test_client()

    def served(**author):
        form = {"text": "The god was angry.", "metadata_title": "A tale", **author}
        return scores(client.post(f"{PROJECT}/suggest", data=form).json["results"])

    asked = read_corpus([record("The god was angry.", "Ovid")], context_columns=column)
    assert served(metadata_author="Ovid") == pytest.approx(dict(tagger.rank(asked, 0, 10)[0]))
    assert served(metadata_author="Ovid")["Zeus"] > served().get("Zeus", 0)
    assert {"title", "author"} <= set(client.get(PROJECT).json["metadata_fields"])


def test_learn_records_a_title_with_the_text(model, sample_path, tmp_path):
    corpus = shutil.copy(sample_path, tmp_path / "myths.csv")
    client = create_app(model, corpora={"myths": corpus}, no_token=True).test_client()
    documents = [
        {"text": "They shared one eye.", "metadata": {"title": "The crones", "shelf": "B4"}},
        {"metadata": {"title": "One tooth for three"}},
        {"metadata": {"shelf": "B5"}},
    ]
    subjects = {"subjects": [{"uri": "urn:entitag:Perseus"}]}
    assert client.post(f"{PROJECT}/learn", json=[d | subjects for d in documents]).status_code == 204
    taught = taught_documents(Collection(corpus, embedder="none").journal)
    assert taught.texts == ["The crones\nThey shared one eye.", "One tooth for three"]
