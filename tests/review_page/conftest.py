import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from browser_support import browser  # noqa: F401
from page_support import open_page, served
from playwright.sync_api import expect
from review_fixtures import corpus_path, suggest  # noqa: F401

from entitag import Collection
from entitag.review_page.session import Session

expect.set_options(timeout=30_000)  # some screens wait for a fit


@pytest.fixture
def log(corpus_path):  # noqa: F811
    return corpus_path.with_name("notes.decisions.jsonl")


@pytest.fixture
def visit(page, corpus_path, suggest):  # noqa: F811
    """Open the review of a file, by default the six suggestions, and give its address."""
    with ExitStack() as servers:

        def open_review(query="view=suggestions", suggestions=None, tab=page):
            collection = Collection(corpus_path)
            session = Session.of_file(collection.journal, suggestions or suggest(), "english")
            open_page(tab, address := servers.enter_context(served(session, collection)), query)
            return address

        yield open_review


@pytest.fixture(scope="session")
def myths_server(sample_path, tmp_path_factory):
    """The address of one review of the sample, whose model learns, and the collection's arguments."""
    path = shutil.copy(sample_path, tmp_path_factory.mktemp("page"))
    options = {
        "source": path,
        "vocabulary": sample_path.with_name("myths-vocabulary.csv"),
        "embedder": "none",
    }
    collection = Collection(**options)
    with served(Session.learning(collection), collection) as address:
        yield address, options


@pytest.fixture
def myths(myths_server):
    """That review's collection as a script opens it. Its decisions are deleted after each test."""
    yield (collection := Collection(**myths_server[1]))
    for path in collection.source.log.files.values():
        path.unlink(missing_ok=True)


@pytest.fixture
def browse(page, myths, myths_server):
    """Open that review with a query."""
    return lambda query="", tab=page: open_page(tab, myths_server[0], query)


@pytest.fixture
def start_review():
    """Start `entitag review` as a user does, and give its process and its address."""
    started = []

    def start(*arguments, port=0):
        command = [sys.executable, "-m", "entitag", "review", *arguments, "--port", str(port)]
        started.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def page(browser):  # noqa: F811
    """A browser tab, whose scripts must raise no error."""
    tab, errors = browser.new_context().new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.context.close()
    assert not errors
