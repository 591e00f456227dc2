"""What the hosted embedders share, and what is particular to one."""

import pickle
import threading
import time
from email.utils import formatdate

import pytest
from hypothesis import given, strategies as st
from loopback import DROP, Reply
from sklearn.base import clone

from entitag import EmbeddingError, InputError, get_embedder
from entitag.embedding.hosted.openai import OpenAIEmbedder
from entitag.embedding.hosted.retries import ATTEMPTS, RATE_LIMIT_SECONDS, RequestFailure, Retrier


@given(st.text(max_size=400) | st.text("a 語🦦\n", min_size=60))
def test_pieces_fit_and_make_up_the_text(text):
    pieces = OpenAIEmbedder(max_tokens=80).split(text)
    assert "".join(pieces) == text
    assert all(len(piece.encode()) <= 32 for piece in pieces)


def test_words_are_kept_whole():
    pieces = get_embedder("cohere:embed-english-v3.0").split("heron otter " * 200)
    assert len(pieces) > 1
    assert all(set(piece.split()) == {"heron", "otter"} for piece in pieces)


def test_requests_overlap_up_to_the_limit(server):
    meeting, running, most = threading.Barrier(3, timeout=20), set(), []

    def meet(request):
        running.add(request.texts[0])
        most.append(len(running))
        if request.texts != ["0"]:
            meeting.wait()
        running.remove(request.texts[0])

    server.interfere = meet
    get_embedder("openai?batch_size=1&concurrency=3").embed(map(str, range(10)))
    assert max(most) == 3


def test_a_failure_ends_the_waits_of_other_requests(server):
    def interfere(request):
        if request.texts == ["wait"]:
            return request.error(429, headers={"Retry-After": "100"})
        return request.error(400) if request.texts == ["fail"] else None

    server.interfere = interfere
    with pytest.raises(EmbeddingError, match="refused the request"):
        get_embedder("openai", batch_size=1).embed(["first", "wait", "fail"])
    assert server.texts.count("wait") <= 1


@pytest.mark.parametrize(
    ("header", "value", "seconds"),
    [("retry-after-ms", "1500", 1.5), ("Retry-After", "soon", 0), ("Retry-After", None, 50)],
)
def test_ways_to_ask_for_a_wait(server, waits, header, value, seconds):
    headers = {header: value or formatdate(time.time() + 50, usegmt=True)}
    server.interfere = lambda request: None if waits else request.error(429, headers=headers)
    get_embedder("openai").embed(["elm"])
    assert waits == [pytest.approx(seconds, abs=0.5, rel=0.3)]


def test_a_rate_limit_is_given_more_than_a_minute(server, waits):
    server.interfere = lambda request: request.error(429)
    with pytest.raises(EmbeddingError, match="rate limit"):
        get_embedder("cohere").embed(["elm"])
    assert RATE_LIMIT_SECONDS <= sum(waits) <= RATE_LIMIT_SECONDS + 30


def test_a_rate_limit_is_waited_out_while_others_get_through(waits):
    retrier = Retrier()

    def unlucky():
        retrier.call(lambda: "another thread's reply")
        if len(waits) < 30:
            raise RequestFailure("busy", 429)
        return "at last"

    assert retrier.call(unlucky) == "at last"


@pytest.mark.parametrize("provider", ["openai", "cohere", "voyage", "gemini"])
def test_a_silent_server_times_out(server, waits, provider):
    server.interfere = lambda request: time.sleep(0.3) or Reply(DROP)
    with pytest.raises(EmbeddingError, match=r"cannot be reached at 127\.0\.0\.1"):
        get_embedder(provider, timeout=0.05).embed(["elm"])
    assert len(waits) == ATTEMPTS - 1


def test_openai_without_credit(server):
    server.interfere = lambda request: request.error(429, code="insufficient_quota")
    with pytest.raises(EmbeddingError, match="OpenAI says that the quota"):
        get_embedder("openai").embed(["elm"])
    assert len(server.requests) == 1


def test_repeated_indices(server):
    server.interfere = lambda request: Reply({"data": [{"index": 0, "embedding": [1.0, 2.0]}] * 2})
    with pytest.raises(EmbeddingError, match="indices"):
        get_embedder("openai").embed(["elm", "oak"])


def test_a_compatible_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.key = None
    assert get_embedder("openai").embed(["elm"]).shape == (1, 16)


def test_gemini_gives_its_wait_in_the_body(server, waits):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    server.interfere = lambda request: None if waits else request.error(429, details=details)
    get_embedder("gemini").embed(["elm"])
    assert waits == [37]


def test_gemini_is_told_the_task_as_each_model_wants(server):
    for model in ("gemini-embedding-2", "gemini-embedding-001"):
        get_embedder(f"gemini:{model}?input_type=RETRIEVAL_DOCUMENT").embed(["elm"])
    assert server.texts == ["title: none | text: elm", "elm"]
    assert [r.body["requests"][0].get("taskType") for r in server.requests] == [None, "RETRIEVAL_DOCUMENT"]


@pytest.mark.parametrize(
    "option", ["base_url=http://127.0.0.1:9", "api_key=k", "dimensions=many", "batch_size=0"]
)
def test_a_name_sets_no_endpoint_and_no_nonsense(option):
    with pytest.raises(InputError):
        get_embedder(f"openai?{option}")


def test_a_given_key_survives_a_clone_but_stays_in_this_process(server):
    server.key = "given-key"
    embedder = get_embedder("openai", api_key="given-key")
    clone(embedder, safe=False).embed(["elm"])
    assert b"given-key" not in pickle.dumps(embedder)
    assert "given-key" not in repr(embedder) + embedder.name
