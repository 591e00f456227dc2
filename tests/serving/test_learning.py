"""`serve --corpus`: one decisions log, one refit, and no reliance on file times."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from waiting import eventually

from entitag import Collection, InputError, Tagger, read_corpus
from entitag.collection.background import BackgroundFit
from entitag.corpus.tables import write_table
from entitag.review.taught import taught_documents
from entitag.serving import create_app

DOCUMENTS = [
    {
        "text": f"Three crones shared one eye and one tooth, says tale {word}.",
        "subjects": [{"uri": "urn:entitag:Grey%20Sisters"}, {"uri": "urn:unknown"}],
    }
    for word in "abcdefgh"
]
QUESTION = "The crones had one eye."


@pytest.fixture(scope="module")
def tagger(sample):
    return Tagger("none", vocabulary=["Grey Sisters"]).fit(sample)


@pytest.fixture
def folder(tagger, sample_path, tmp_path):
    (folder := tmp_path / "served").mkdir()
    tagger.save(folder / "greek.entitag")
    shutil.copy(sample_path, folder / "myths.csv")
    return folder


def client_of(folder):
    corpora = {"greek": folder / "myths.csv"}
    return create_app(folder / "greek.entitag", corpora=corpora, no_token=True).test_client()


def has_learned(client):
    results = client.post("/v1/projects/greek/suggest", data={"text": QUESTION, "limit": 1}).json["results"]
    return [result["label"] for result in results] == ["Grey Sisters"]


def test_what_is_taught_trains_everything_is_never_exported_and_needs_no_file_times(folder, sample):
    client = client_of(folder)
    assert client.post("/v1/projects/greek/learn", json=DOCUMENTS).status_code == 204
    collection = Collection(folder / "myths.csv", embedder="none")
    assert collection.fit().predict([QUESTION]) == [["Grey Sisters"]]
    assert len(collection.suggest()) == len(collection.to_pandas()) == len(sample)
    collection.export(folder / "out.csv")
    assert read_corpus(folder / "out.csv").texts == sample.texts
    eventually(lambda: has_learned(client))

    (folder / "greek.entitag").chmod(0o600)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    os.utime(copy / "greek.learned.entitag", (0, 0))
    assert has_learned(client_of(copy))
    assert has_learned(client)

    collection.undo()
    eventually(lambda: not has_learned(client))


def test_the_documents_of_the_last_release_are_migrated_once(folder):
    content = "".join(json.dumps(document) + "\n" for document in DOCUMENTS) + '{"text": "cut sho'
    (old := folder / "greek.learned.jsonl").write_text(content)
    client = client_of(folder)
    eventually(lambda: has_learned(client))
    client_of(folder)
    assert len((folder / "myths.decisions.jsonl").read_text().splitlines()) == len(DOCUMENTS)
    assert old.read_text() == content


@pytest.mark.parametrize("mistake", ["another corpus", "another text column", "another separator"])
def test_the_wrong_corpus_is_refused_at_the_start(folder, sample, mistake):
    texts, tags = sample.texts, sample.tags
    if mistake == "another corpus":
        texts, tags = texts[:8], tags[:8]
    elif mistake == "another text column":
        texts = [text[:20] for text in texts]
    else:
        (folder / "entitag.toml").write_text('tag-separator = "@"\n')
        tags = ["~".join(own) for own in tags]
    write_table(folder / "myths.csv", ["text", "tags"], zip(texts, tags, strict=True), force=True)
    with pytest.raises(InputError, match="not the corpus that the model was fitted on"):
        client_of(folder)


def test_a_corpus_that_has_grown_and_been_sorted_is_accepted(folder, sample):
    rows = [*zip(sample.texts, sample.tags, strict=True), *((f"Tale {n}", ["Zeus"]) for n in range(900))]
    write_table(folder / "myths.csv", ["text", "tags"], rows[:10:-1], force=True)
    assert not has_learned(client_of(folder))


def test_a_failed_refit_is_logged_and_tried_again(folder, caplog):
    client = client_of(folder)
    away = (folder / "myths.csv").rename(folder / "away.csv")
    client.post("/v1/projects/greek/learn", json=DOCUMENTS)
    eventually(lambda: "greek could not learn, and will try again" in caplog.text)
    away.rename(folder / "myths.csv")
    eventually(lambda: has_learned(client))


def test_a_killed_fit_is_tried_again_and_closing_spares_other_processes(tmp_path):
    def fit():
        if not (tmp_path / "tried").exists():
            (tmp_path / "tried").touch()
            os._exit(1)
        print("What a library prints is no result.")
        return 7

    results = []
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        fitting = BackgroundFit("A test", fit, results.append, keep_process=True)
        fitting.request()
        eventually(lambda: not fitting.is_running)
        fitting.close()
        assert (results, fitting.failure, other.poll()) == ([7], "", None)
        other.communicate(b"\n")


@pytest.mark.parametrize("sent", ["http://example.org/otter", "urn:entitag:http%3A%2F%2Fexample.org%2Fotter"])
def test_a_tag_that_is_a_uri_is_learned_also_as_release_0_2_stored_it(sent, tmp_path):
    otter = "http://example.org/otter"
    (path := tmp_path / "zoo.csv").write_text(f"id,text,tags\n1,An otter swims,{otter}\n")
    document = {"text": "It floats on its back", "subjects": [{"uri": sent}]}
    (tmp_path / "zoo.learned.jsonl").write_text(json.dumps(document) + "\n")
    journal = Collection(path, embedder="none").journal
    assert [list(tags) for tags in taught_documents(journal).tags] == [[otter]]
