import mimetypes
import os
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from queue import SimpleQueue
from urllib.parse import unquote
from urllib.request import url2pathname

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from entitag import Collection, Corpus, Entity, InputError, Tagger, Vocabulary, read_corpus, web
from entitag.review import apply_decisions, read_decisions
from entitag.review.journal import Journal, StaleError
from entitag.review.log import DecisionLog
from entitag.review_page.api import create_app
from entitag.review_page.cards import pieces
from entitag.review_page.controls import Controls
from entitag.review_page.reasons import Keywords, Reason
from entitag.review_page.screens import SCREENS
from entitag.review_page.session import Session
from entitag.web.token import opened_in_browser

CONTROLS = [field.name for field in fields(Controls)]
TYPED = st.sampled_from(
    ["otter", "007", "-1", "80", "1e99", "nan", '"', "named", "decided", "-text", "id", " "]
)


def journal_of(corpus, log):
    return Journal(corpus, Vocabulary(), DecisionLog({"": log}))


def client_of(session, collection=None):
    client = create_app(session, collection, "secret").test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = "Bearer secret"
    return client


@pytest.fixture
def client(corpus_path, suggest, log):
    return client_of(Session.of_file(journal_of(read_corpus(corpus_path), log), suggest(), "english"))


def question(client):
    return client.get("/api/screen?view=suggestions").json["cards"][0]["question"]


@pytest.fixture
def accept(client):
    return {"answers": [{"question": question(client), "verdict": "accept"}]}


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://example.org"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "example.org"},
    ],
)
def test_other_sites_can_neither_read_nor_post(client, accept, log, headers):
    assert client.get("/api/screen", headers=headers).status_code in (400, 403)
    assert client.post("/api/decide", json=accept, headers=headers).status_code in (400, 403)
    assert not log.exists()


@pytest.mark.parametrize("given", ["", "Bearer wrong", "Bearer secre", "Bearer é", "Basic c2VjcmV0"])
def test_without_the_token_nothing_is_read_decided_or_exported(client, accept, log, given):
    routes = [rule for rule in client.application.url_map.iter_rules() if rule.rule.startswith("/api/")]
    assert len(routes) > 10
    for route in routes:
        send = client.post if "POST" in route.methods else client.get
        assert send(route.rule, json=accept, headers={"Authorization": given}).status_code == 403
    assert not log.exists()
    with client.get("/api/status?token=secret", headers={"Authorization": ""}) as reply:
        assert (reply.status_code, reply.headers["Referrer-Policy"]) == (200, "no-referrer")


def test_the_browser_is_opened_through_a_private_file(monkeypatch):
    opened = SimpleQueue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opened_in_browser("http://127.0.0.1:1/?token=secret"):
        path = Path(url2pathname((address := opened.get(timeout=10)).removeprefix("file://")))
        assert "secret" not in address
        assert "url=http://127.0.0.1:1/?token=secret" in path.read_text()
        assert os.name == "nt" or path.parent.stat().st_mode & 0o077 == 0
    assert not path.exists()


@given(st.sampled_from(sorted(SCREENS)), st.dictionaries(st.sampled_from(CONTROLS), TYPED, max_size=4))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
def test_no_address_is_a_server_error(client, view, controls):
    assert client.get("/api/screen", query_string={"view": view, **controls}).status_code < 500


def test_forms_and_frames_are_refused(client, accept):
    assert client.post("/api/decide", data=accept).status_code == 415
    with client.get("/") as page:
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_it_binds_to_loopback_and_names_a_busy_port():
    with web.listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match="--port"):
            web.listen(port)


def test_repeated_and_stale_requests_change_nothing(client, accept, log):
    first, second = (client.post("/api/decide", json=accept) for _ in range(2))
    assert (first.status_code, second.status_code, len(read_decisions(log))) == (200, 409, 1)
    assert [client.post("/api/undo", json=first.json).status_code for _ in range(2)] == [200, 409]
    for least, status in [(0.5, 409), (-1, 400)]:
        offer = {"measure": "probability", "least": least, "count": 99, "controls": {}}
        assert client.post("/api/bulk", json=offer).status_code == status
    assert client.post("/api/decide", json=[]).status_code == 400
    assert read_decisions(log) == []


def test_of_two_decisions_at_the_same_moment_the_second_is_taken_back(corpus_path, log):
    one, other = (journal_of(read_corpus(corpus_path), log) for _ in range(2))
    one.record(one.on_entry(0, {"otter": "accept"}, "page"))
    with pytest.raises(StaleError):
        other.record(other.on_entry(0, {"otter": "reject"}, "page"), exclusive=True)
    assert [d.verdict for d in read_decisions(log)] == ["accept"]
    assert other.entry(0).known.tags == ["otter"]


def test_a_decision_that_cannot_be_saved_stays_open(client, accept, log):
    log.mkdir()
    assert "cannot be written" in client.post("/api/decide", json=accept).json["detail"]
    assert question(client) == accept["answers"][0]["question"]


def test_a_read_only_folder_is_refused_with_the_remedy(corpus_path):
    as_user = []
    if os.geteuid() == 0:  # who may write anywhere
        as_user = [shutil.which("setpriv") or pytest.skip("no setpriv"), "--bounding-set=-dac_override"]
    corpus_path.parent.chmod(0o555)
    command = [*as_user, sys.executable, "-m", "entitag", "review", corpus_path, "--port", "0"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    corpus_path.parent.chmod(0o755)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--log FILE" in done.stderr


def test_the_wrong_corpus_or_log_is_refused(corpus_path, suggest, log):
    with pytest.raises(InputError, match="none of these suggestions"):
        Session.of_file(journal_of(Corpus(["007"], ["Minutes of the meeting."], [[]]), log), suggest(), "en")
    with pytest.raises(InputError, match="not a decisions file"):
        DecisionLog({"": corpus_path})


FIELDS = [
    "id",
    "entity",
    "name",
    "edge",
    "question",
    "verdict",
    "ticked",
    "controls",
    "least",
    "count",
    "step",
    "ids",
]
STEPS = st.tuples(
    st.integers(0, 1),
    st.sampled_from(["otter", "heron", "(nothing else)"]),
    st.sampled_from([("accept", "page"), ("accept", "bulk"), ("reject", "entry"), ("skip", "page"), None]),
)


@given(st.lists(STEPS, max_size=8))
def test_the_page_and_every_command_agree(tmp_path_factory, steps):
    corpus, log = (
        Corpus(["1", "2"], ["An otter.", "A heron."], [[], ["heron"]]),
        tmp_path_factory.mktemp("r") / "l",
    )
    journal, made = journal_of(corpus, log), []
    for row, entity, how in steps:
        if how:
            made.append(journal.record(journal.on_entry(row, {entity: how[0]}, how[1])))
        elif made:
            journal.undo(made.pop(0))
    assert journal.reviewed().known() == (apply_decisions(corpus, log) if log.exists() else corpus).known()


def test_tags_accepted_in_bulk_train_nothing(sample, log):
    journal = journal_of(sample, log)
    untagged = [row for row, tags in enumerate(sample.tags) if not tags]
    journal.record([d for row in untagged for d in journal.on_entry(row, {"Zeus": "accept"}, "bulk")])
    before, after = (Tagger("none").fit(corpus).rank(sample) for corpus in (sample, journal.reviewed()))
    assert before == after


def test_without_a_name_the_telling_words_are_marked_and_none_that_entries_share_by_chance():
    otters, herons = ["It swims and eats fish.", "It swims in the weir."] * 5, ["It nests in a tree."] * 30
    texts = [*otters, "Haha, it swims.", "It cannot fly.", "It cannot sing.", *herons, "It cannot dive."]
    tags = [["otter"]] * 13 + [["heron"]] * 31
    keywords = Keywords.of(Corpus(list(map(str, range(44))), texts, tags), "english")
    text = "Haha, it cannot be swimming near a heron."
    found = keywords.reasons(text, [Entity("otter"), Entity("heron"), Entity("lynx")])
    assert [(kind, [text[start:end] for start, end in spans]) for kind, spans in found] == [
        ("words", ["swimming"]),
        ("name", ["heron"]),
        ("opening", [text[:-1]]),
    ]


@given(st.lists(st.tuples(st.integers(0, 10), st.integers(1, 10)), max_size=5))
def test_overlapping_marks_repeat_no_text(spans):
    text, reasons = "Red Sea turtle survey", [Reason("name", [(start, start + n)]) for start, n in spans]
    assert "".join(piece["text"] for piece in pieces(text, reasons, (0, len(text)))) == text


def test_as_on_windows_a_wrong_registry_does_not_kill_the_script(corpus_path, suggest, log):
    mimetypes.add_type("text/plain", ".js")
    session = Session.of_file(journal_of(read_corpus(corpus_path), log), suggest(), "english")
    with client_of(session).get("/static/review.js") as script:
        assert script.mimetype == "text/javascript"


def test_a_bug_is_the_servers_fault_and_not_the_requests(client, monkeypatch):
    monkeypatch.setattr("entitag.review_page.api.status", lambda session: {}["bug"])
    assert client.get("/api/status").status_code == 500


@given(
    st.sampled_from(["decide", "bulk", "undo", "redo", "tag", "entity"]),
    st.recursive(
        st.sampled_from([None, 1, "accept", "007", "(nothing else)"]),
        lambda inner: (
            st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=4)
        ),
    ),
)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_malformed_request_is_no_server_error(client, path, body):
    for sent in (body, {"answers": [body]}, {"answers": [{"question": body, "verdict": "accept"}]}):
        assert client.post(f"/api/{path}", json=sent).status_code < 500


def test_the_pages_export_tells_of_decisions_that_fit_no_entry(corpus_path, suggest):
    collection = Collection(corpus_path)
    collection.accept("007", "otter")
    client = client_of(Session.of_file(collection.journal, suggest(), "english"), collection)
    assert client.post("/api/export").headers["Entitag-Notice"] == ""
    corpus_path.write_text("id,text,tags\n7,A heron waits by the weir.,heron\n")
    assert unquote(client.post("/api/export").headers["Entitag-Notice"]).startswith("Left out: 1 of the")
