import pytest
from fake_providers import FakeProviders


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache for each test."""
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Every provider's endpoint, so that no test can reach a live one."""
    with FakeProviders() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        for name in ("COHERE_API_KEY", "GEMINI_API_KEY"):
            monkeypatch.delenv(name, raising=False)
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The waits between retries, recorded and not slept."""
    waits = []
    monkeypatch.setattr("entitag.embedding.parallel.pause", waits.append)
    return waits
