"""`entitag serve`, with Annif's real client."""

import logging
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import requests
import yaml
from annif_client import AnnifClient
from waiting import eventually

from entitag import InputError, Tagger, web
from entitag.embedding.cache import VectorCache
from entitag.serving import create_app
from entitag.serving.batching import MOST_WAITING, Batcher, BusyError
from entitag.tagging.thresholds import Thresholds

TEXT = "🦦 Perseus cut off the head of Medusa."
SUGGEST = "/v1/projects/myths/suggest"


def test_annifs_client_gets_the_librarys_results(start, tagger, sample):
    client = AnnifClient(start()[1] + "v1/")
    assert [project["project_id"] for project in client.projects] == ["myths"]
    assert client.api_info["title"] == "entitag REST API"
    assert client.get_project("myths")["vocab"]["size"] == len(tagger.classes_)
    with pytest.raises(ValueError, match="Project 'other' not found"):
        client.suggest("other", TEXT)
    assert client.detect_language("The king of the gods", ["ga", "en"])["results"][0]["language"] == "en"

    found = {result["label"]: result for result in client.suggest("myths", TEXT, threshold=0.5)}
    assert (found["Perseus"]["uri"], found["Perseus"]["notation"]) == ("http://example.org/perseus", "1.10")
    assert (found["Medusa"]["uri"], found["Medusa"]["notation"]) == ("urn:entitag:Medusa", None)
    assert found["Perseus"]["evidence"]["matches"] == [{"text": "Perseus", "start": 2, "end": 9}]
    batch = client.suggest_batch("myths", [{"text": TEXT, "document_id": "a"}, {"text": ""}], limit=1)
    assert [(d["document_id"], len(d["results"])) for d in batch] == [("a", 1), (None, 0)]

    questions = [(text, 1 + n % 5, n % 3 / 100) for n, text in enumerate(sample.texts[:60])]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda question: client.suggest("myths", *question), questions)
    for (text, limit, threshold), reply in zip(questions, replies, strict=True):
        expected = dict(tagger.rank([text], threshold, limit)[0])
        assert {result["label"]: result["score"] for result in reply} == pytest.approx(expected, abs=1e-5)


def test_schemathesis_finds_no_error_and_no_reply_outside_the_schema(start, tmp_path):
    (tmp_path / "schemathesis.toml").write_text('[parameters]\nproject_id = "myths"\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        sys.executable,
        "-m",
        "schemathesis.cli",
        "run",
        start()[1] + "v1/openapi.json",
        "--checks",
        checks,
    ]
    done = subprocess.run(
        [*command, "--seed", "0", "--max-examples", "20", "--phases", "coverage,fuzzing"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    assert "Tested: 8" in done.stdout


def test_what_learn_confirmed_survives_a_kill_and_takes_over(start, model, sample_path, tmp_path):
    corpus, before = shutil.copy(sample_path, tmp_path / "myths.csv"), model.read_bytes()
    options = "--corpus", corpus, "--token", "s3cret"
    process, address = start(*options)
    texts = [f"Three crones shared one eye and one tooth, says tale {word}." for word in "abcdefgh"]
    documents = [
        {"text": text, "subjects": [{"uri": "urn:entitag:Grey%20Sisters"}, {"uri": "urn:x"}]}
        for text in texts
    ]
    assert requests.post(address + "v1/projects/myths/learn", json=documents).status_code == 401
    AnnifClient(address.replace("//", "//any:s3cret@") + "v1/").learn("myths", documents)
    process.kill()

    client = AnnifClient(start(*options)[1].replace("//", "//any:s3cret@") + "v1/")
    eventually(
        lambda: "Grey Sisters" in [r["label"] for r in client.suggest("myths", "The crones had one eye.", 1)]
    )
    assert (model.read_bytes(), corpus.read_bytes()) == (before, sample_path.read_bytes())


def test_a_replaced_model_takes_over_and_a_broken_one_does_not(model, sample, caplog):
    client = create_app(model).test_client()

    def labels():
        return [
            result["label"] for result in client.post(SUGGEST, data={"text": "A Kraken."}).json["results"]
        ]

    model.write_bytes(b"half a file")
    eventually(lambda: "Kraken" not in labels() and "keeps its model" in caplog.text)
    Tagger("none", vocabulary=["Kraken"]).fit(sample).save(model, force=True)
    eventually(lambda: "Kraken" in labels())


def test_safe_defaults(cli, model, sample_path):
    assert "--no-token" in cli("serve", model, "--host", "0.0.0.0").stderr
    with pytest.raises(InputError, match="no_token=True"):
        create_app(model, corpora={"myths": sample_path})
    client = create_app(model).test_client()
    assert client.post("/v1/projects/myths/learn", json=[]).json["title"] == "Learning not allowed"
    for headers in (
        {"Origin": "https://example.org"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Host": "example.org"},
    ):
        assert client.get("/v1/projects", headers=headers).status_code in (400, 403)
    assert client.get("/v1/projects", environ_base={"REMOTE_ADDR": "192.0.2.1"}).status_code == 403

    client = create_app(model, token="s3cret").test_client()
    assert [client.get(path).status_code for path in ("/health", "/v1/projects")] == [200, 401]
    assert client.get("/v1/projects", headers={"Authorization": "Bearer s3cret"}).status_code == 200
    assert client.get("/v1/projects", auth=("s3cret", "wrong")).status_code == 401


@pytest.mark.parametrize(
    ("path", "sent", "status", "words"),
    [
        ("", {"data": {"text": "x" * 20_000_001}}, 413, "20,000,000 bytes"),
        ("", {"data": {"text": "x", "threshold": "nan"}}, 400, "threshold must be a number"),
        ("", {"data": {"text": "x", "language": "fi"}}, 400, "not supported by vocabulary"),
        ("", {"data": {"limit": "1"}}, 400, "'text' is a required property"),
        ("-batch", {"json": {"documents": [{"text": "x"}] * 33}}, 400, "maxItems: 32"),
        ("", {"data": {"text": "x", "metadata_title": "x" * 1_000_000}}, 400, "limit of 1,000,000"),
        ("-batch", {"json": {"documents": [{"document_id": "a"}]}}, 400, "'text' is a required property"),
        ("-batch", {"data": "[" * 100_000}, 400, "not valid JSON"),
        ("-batch", {"data": '{"documents": [{"text": "Zeus \\ud83e"}]}'}, 200, "Zeus"),
    ],
)
def test_limits_and_odd_requests(model, path, sent, status, words):
    reply = create_app(model).test_client().post(SUGGEST + path, **sent)
    assert reply.status_code == status
    assert words in reply.text


def test_too_many_waiting_requests_are_refused_at_once():
    go_on = threading.Event()
    batcher = Batcher(lambda questions: go_on.wait() and [-n for n in questions])
    with ThreadPoolExecutor(MOST_WAITING + 1) as pool:
        futures = [pool.submit(batcher, n) for n in range(MOST_WAITING + 1)]
        eventually(lambda: any(future.done() for future in futures))
        go_on.set()
    assert [type(future.exception()) for future in futures if future.exception()] == [BusyError]
    assert all(future.result() == -n for n, future in enumerate(futures) if not future.exception())


def test_a_served_text_is_neither_cached_nor_logged(sample, tmp_path, caplog):
    tagger = Tagger().fit(sample)
    tagger.save(tmp_path / "myths.entitag")
    caplog.set_level(logging.DEBUG, "entitag")
    before = VectorCache(tagger.embedder_.fingerprint).summary().n_vectors
    client = create_app(tmp_path / "myths.entitag").test_client()
    reply = client.post(f"{SUGGEST}?text=Perseus", data={"text": TEXT})
    client.get("/Perseus")
    assert reply.json["results"][0]["evidence"]["similar"][0].keys() == {"id", "similarity"}
    assert VectorCache(tagger.embedder_.fingerprint).summary().n_vectors == before
    assert f"POST {SUGGEST} 200" in caplog.text
    assert "Perseus" not in caplog.text


def test_tags_that_are_uris_are_served_as_they_are(sample, tmp_path):
    uris = [[f"http://example.org/{tag.replace(' ', '_')}" for tag in tags] for tags in sample.tags]
    tagger = Tagger("none").fit(list(sample.texts), uris)
    tagger.save(tmp_path / "myths.entitag")
    reply = create_app(tmp_path / "myths.entitag").test_client().post(SUGGEST, data={"text": TEXT})
    uri = reply.json["results"][0]["uri"]
    assert uri in tagger.classes_


def test_only_the_named_hosts_are_answered(cli, start, model):
    assert "--no-token" in cli("serve", model, "--port", "0", "--allow-host", "tags.example.org").stderr
    address = start("--no-token", "--allow-host", "Tags.Example.org")[1] + "v1/projects"
    for host, status in [("tags.example.org", 200), ("tags.example.org:8443", 200), ("example.org", 400)]:
        assert (
            requests.get(address, headers={"Host": host, "X-Forwarded-For": "192.0.2.1"}).status_code
            == status
        )
    assert (
        create_app(model).test_client().get("/v1/projects", headers={"Host": "[::1]:5000"}).status_code == 200
    )


def test_only_an_allowed_sites_page_can_call_the_server(start, browser):
    allowed, other = (start()[1] for _ in range(2))
    address = start("--token", "s3cret", "--allow-origin", allowed)[1]
    script = """url => fetch(url, {
        method: "POST",
        headers: {Authorization: "Bearer s3cret", "Content-Type": "application/json"},
        body: JSON.stringify({documents: [{text: "Perseus"}]}),
    }).then(reply => reply.status, () => "refused")"""
    page = browser.new_page(bypass_csp=True)  # the servers' own pages stand in for other sites
    for site, outcome in [(allowed, 200), (other, "refused")]:
        page.goto(site)
        assert page.evaluate(script, address + "v1/projects/myths/suggest-batch") == outcome
    page.close()


@pytest.mark.parametrize("origin", ["example.org", "*", "https://example.org/page", "null"])
def test_what_is_no_origin_is_refused(model, origin):
    with pytest.raises(InputError, match="is no origin"):
        create_app(model, allow_origins=[origin])


def test_a_batch_of_long_texts_is_accepted_and_the_api_is_described_in_yaml(model):
    client = create_app(model).test_client()
    documents = [{"text": "Perseus".ljust(132_000)}] * 32
    assert len(client.post(f"{SUGGEST}-batch", json={"documents": documents}).json) == 32
    assert yaml.safe_load(client.get("/v1/openapi.yaml").text) == client.get("/v1/openapi.json").json


@pytest.mark.parametrize("per_entity", [False, True])
def test_the_results_that_pass_the_threshold_are_the_models_tags(model, sample, per_entity):
    tagger = Tagger.load(model, mapped=False)
    if per_entity:
        own = np.random.default_rng(0).uniform(0.01, 0.99, len(tagger.vocabulary_))
        tagger.pipeline_ = replace(tagger.pipeline_, thresholds=Thresholds(0.5, own))
        tagger.save(model, force=True)
    texts, client = sample.texts[:32], create_app(model).test_client()
    replies = client.post(f"{SUGGEST}-batch?limit=99", json={"documents": [{"text": t} for t in texts]}).json
    passing = [[r["label"] for r in reply["results"] if r["passes_threshold"]] for reply in replies]
    assert passing == tagger.predict(texts)
    assert 0 < sum(map(len, passing)) < sum(len(reply["results"]) for reply in replies)


def test_no_token_overrides_a_token_and_still_answers_only_this_machine(start):
    address = start("--token", "s3cret", "--no-token", "--workers", "1")[1] + "v1/projects"
    assert requests.get(address).status_code == 200
    assert requests.get(address, headers={"Host": "example.org"}).status_code == 400


def test_each_application_has_its_own_limit_on_a_request(model):
    assert create_app(model).config["MAX_CONTENT_LENGTH"] == 20_000_000
    assert web.create_app(__name__, "review", None).config["MAX_CONTENT_LENGTH"] == 4_000_000
