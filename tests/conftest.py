import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import entitag
from entitag.cli import main
from entitag.embedding.lookup import installed_embedders
from entitag.judges.lookup import installed_judges
from entitag.methods.registry import installed_methods

pytest_plugins = ["quick"]

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", max_examples=50, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def session_cache(tmp_path_factory):
    """Keep tests out of the user's own vector cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ENTITAG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def sample_path():
    return ROOT / "examples" / "myths.csv"


@pytest.fixture(scope="session")
def sample(sample_path):
    return entitag.read_corpus(sample_path)


@pytest.fixture(scope="session")
def corpora():
    """The folder of research corpora, which cannot be shipped."""
    if not os.environ.get("ENTITAG_CORPORA"):
        pytest.skip("set ENTITAG_CORPORA to the folder of research corpora")
    return Path(os.environ["ENTITAG_CORPORA"])


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process. An unexpected exception fails the test."""
    return lambda *args, **options: CliRunner().invoke(
        main, [str(arg) for arg in args], catch_exceptions=False, **options
    )


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a one-module plugin with this source."""

    def forget_plugins():
        installed_embedders.cache_clear()
        installed_judges.cache_clear()
        installed_methods.cache_clear()

    def install(name, source):
        (tmp_path / f"plugin_{name}.py").write_text(source)
        (info := tmp_path / f"plugin_{name}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: plugin_{name}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[entitag]\n{name} = plugin_{name}\n")
        monkeypatch.syspath_prepend(tmp_path)
        forget_plugins()

    yield install
    forget_plugins()
