import pytest
from fake_providers import FakeJudges


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every provider's endpoint, so that no test can reach a live one. Retries do not wait."""
    monkeypatch.setattr("entitag.embedding.parallel.pause", lambda seconds: None)
    with FakeJudges() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server
