"""What every hosted provider must do, through its real SDK."""

import sys
import traceback

import numpy as np
import pytest
from fake_providers import KEY, PROVIDERS, FakeProviders, vector_of
from loopback import DROP, Reply

from entitag import EmbeddingError, MissingExtraError, get_embedder
from entitag.embedding.contract import check_embedder
from entitag.embedding.hosted.retries import ATTEMPTS

pytestmark = [pytest.mark.parametrize("provider", PROVIDERS), pytest.mark.usefixtures("waits")]


def assert_own_vectors(vectors, texts):
    np.testing.assert_allclose(vectors, [vector_of(text) for text in texts], atol=1e-6)


def test_contract(provider):
    check_embedder(provider)


def test_vectors_stay_with_their_texts(provider, server):
    embedder = get_embedder(provider, batch_size=2)
    embedder.embed(["elm", "oak"])
    server.requests.clear()
    texts = ["ash", "elm", "yew", "oak", "ash", "fir"]
    assert_own_vectors(embedder.embed(texts), texts)
    assert sorted(server.texts) == ["ash", "fir", "yew"]


def test_limits_are_kept_and_nothing_is_cut(provider, server):
    texts = (
        [f"note {n}" for n in range(2100)] + [f"{n} " + "語" * 2500 for n in range(50)] + ["long é " * 30_000]
    )
    vectors = get_embedder(provider, batch_size=10_000).embed(texts)
    assert_own_vectors(vectors[:2100], texts[:2100])
    assert any(text.endswith("long é ") for text in server.texts)
    assert all(
        r.body.get("truncate", "NONE") == "NONE" and not r.body.get("truncation") for r in server.requests
    )


@pytest.mark.parametrize(
    "tamper",
    [
        lambda v: v[:-1],
        lambda v: [v[0], v[1] * np.nan],
        lambda v: [v[0], v[1][:3]],
        lambda v: [v[0], v[1] * 0],
    ],
    ids=["short", "nan", "ragged", "zero"],
)
def test_a_bad_reply_is_an_error_and_is_not_cached(provider, server, tamper):
    server.tamper = tamper
    embedder = get_embedder(provider)
    with pytest.raises(EmbeddingError, match=provider):
        embedder.embed(["elm", "oak"])
    assert embedder.uncached(["elm", "oak"]) == ["elm", "oak"]


def test_a_page_in_place_of_a_reply(provider, server):
    server.interfere = lambda request: Reply(b"<html>Sign in</html>")
    with pytest.raises(EmbeddingError, match="malformed reply"):
        get_embedder(provider).embed(["elm"])
    assert len(server.requests) == 1


def test_each_setting_has_its_own_vectors(provider, server):
    get_embedder(provider).embed(["elm"])
    assert not get_embedder(provider, batch_size=3, api_key="other").uncached(["elm"])
    others = [get_embedder(other) for other in PROVIDERS if other != provider]
    others += [get_embedder(f"{provider}:other"), get_embedder(provider, base_url=f"{server.url}/other")]
    others.append(get_embedder(provider, dimensions=8))
    if "input_type" in others[-1].name_options:
        others.append(get_embedder(provider, input_type="other"))
    assert all(other.uncached(["elm"]) for other in others)
    assert get_embedder(f"{provider}?dimensions=8").embed(["elm"]).shape == (1, 8)


def test_paid_work_survives_a_failure(provider, server):
    texts = ["ash", "elm", "fir", "oak", "yew", "box"]
    server.interfere = lambda request: request.error(503) if "yew" in request.texts else None
    with pytest.raises(EmbeddingError, match=r"keeps failing.*HTTP 503"):
        get_embedder(provider, batch_size=2).embed(texts)
    assert server.texts.count("yew") == ATTEMPTS
    server.requests.clear()
    server.interfere = lambda request: None
    assert_own_vectors(get_embedder(provider, batch_size=2).embed(texts), texts)
    assert server.texts == ["yew", "box"]


def test_retry_after_is_honoured(provider, server, waits):
    server.interfere = lambda r: r.error(429, headers={"Retry-After": "2"}) if not waits else None
    assert_own_vectors(get_embedder(provider).embed(["elm"]), ["elm"])
    assert waits == [2]


def test_passing_faults_are_retried(provider, server):
    faults = [Reply(DROP), Reply(b"<html>", 429), Reply({"message": "busy"}, 529), Reply(b"<html>", 408)]
    server.interfere = lambda request: faults.pop() if faults else None
    assert_own_vectors(get_embedder(provider).embed(["elm"]), ["elm"])
    assert len(server.requests) == 5


def test_a_wrong_key_fails_at_once_and_is_not_shown(provider, server):
    server.key = "another"
    embedder = get_embedder(provider, batch_size=1)
    with pytest.raises(EmbeddingError, match=embedder.service.key_variables[0]) as caught:
        embedder.embed(["ash", "elm", "oak"])
    assert len(server.requests) == 1
    assert KEY not in "".join(traceback.format_exception(caught.value))


def test_an_unknown_model(provider, server):
    with pytest.raises(EmbeddingError, match=rf"{provider}:nonesuch: .* does not offer this model"):
        get_embedder(f"{provider}:nonesuch").embed(["elm"])
    assert len(server.requests) == 1


def test_a_wait_of_hours_is_a_spent_quota(provider, server):
    server.interfere = lambda request: request.error(429, headers={"Retry-After": "86400"})
    with pytest.raises(EmbeddingError, match="quota or credit is used up"):
        get_embedder(provider).embed(["elm"])
    assert len(server.requests) == 1


def test_a_missing_extra_matters_only_for_new_texts(provider, monkeypatch):
    get_embedder(provider).embed(["elm"])
    embedder = get_embedder(provider)
    monkeypatch.setitem(sys.modules, embedder.service.sdk, None)
    assert_own_vectors(embedder.embed(["elm"]), ["elm"])
    with pytest.raises(MissingExtraError, match=rf"entitag\[{embedder.service.extra}\]"):
        embedder.embed(["oak"])


def test_a_missing_key_is_named(provider, server, monkeypatch):
    variable = get_embedder(provider).service.key_variables[0]
    monkeypatch.delenv(variable)
    with pytest.raises(EmbeddingError, match=variable):
        get_embedder(provider).embed(["elm"])


def test_the_environments_key_goes_to_no_other_endpoint(provider, monkeypatch, cache):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Proxy-Key: {KEY}\nAuthorization: Bearer {KEY}")
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    with FakeProviders() as other:
        other.key = "its-own"
        url = other.environment[get_embedder(provider).service.url_variable]
        with pytest.raises(EmbeddingError, match="api_key"):
            get_embedder(provider, base_url=url).embed(["elm"])
        assert_own_vectors(get_embedder(provider, base_url=url, api_key="its-own").embed(["elm"]), ["elm"])
    assert KEY not in str(other.requests)
    assert not any(b"its-own" in file.read_bytes() for file in cache.rglob("*") if file.is_file())
