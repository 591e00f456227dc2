import pytest

from entitag import Corpus, InputError, read_corpus
from entitag.review import read_decisions
from entitag.review.cards import pieces
from entitag.review.server import create_app, create_server
from entitag.review.session import Session


@pytest.fixture
def session(corpus_path, suggest):
    return Session(read_corpus(corpus_path), suggest(), corpus_path.with_name("log.jsonl"))


@pytest.fixture
def client(session):
    return create_app(session).test_client()


@pytest.fixture
def accept(client):
    return {"key": client.get("/api/next").json["item"]["key"], "verdict": "accept"}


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
def test_other_sites_can_neither_read_nor_post(session, client, accept, headers):
    assert client.get("/api/next", headers=headers).status_code in (400, 403)
    assert client.post("/api/decide", json=accept, headers=headers).status_code in (400, 403)
    assert not session.log.paths[""].exists()


def test_forms_and_frames_are_refused(client, accept):
    assert client.post("/api/decide", data=accept).status_code == 415
    with client.get("/") as page:
        assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_it_binds_to_loopback_and_names_a_busy_port(session):
    server = create_server(session)
    try:
        assert server.effective_host == "127.0.0.1"
        with pytest.raises(InputError, match="--port"):
            create_server(session, port=int(server.effective_port))
    finally:
        server.close()


def test_repeated_and_stale_requests_change_nothing(session, client, accept):
    assert [client.post("/api/decide", json=accept).status_code for _ in range(2)] == [200, 200]
    assert len(read_decisions(session.log.paths[""])) == 1
    undo = accept | {"verdict": "undo"}
    assert [client.post("/api/decide", json=undo).status_code for _ in range(2)] == [200, 409]
    assert client.post("/api/decide", json=accept | {"key": "other"}).status_code == 409
    assert client.post("/api/decide", json=[]).status_code == 400


def test_a_decision_that_cannot_be_saved_stays_open(session, client, accept):
    session.log.paths[""].mkdir()
    assert "cannot be written" in client.post("/api/decide", json=accept).json["error"]
    assert client.get("/api/next").json["item"]["key"] == accept["key"]


def test_the_wrong_corpus_or_log_is_refused(session, corpus_path, suggest):
    with pytest.raises(InputError, match="none of these suggestions"):
        Session(Corpus(["007"], ["Minutes of the budget meeting."], [[]]), suggest(), session.log.paths[""])
    with pytest.raises(InputError, match="not a decisions file"):
        Session(session.corpus, suggest(), corpus_path)


def test_overlapping_matches_repeat_no_text():
    assert pieces("Red Sea turtle survey", [(0, 7), (4, 7), (4, 14)]) == [
        "",
        "Red Sea",
        "",
        " turtle",
        " survey",
    ]
