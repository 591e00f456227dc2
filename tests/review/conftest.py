import subprocess
import sys

import pytest
from browser_support import browser  # noqa: F401

from entitag import Suggestion, read_corpus
from entitag.review import write_suggestions
from entitag.tagging.suggestion import Evidence, Match, SimilarEntry

CORPUS = """id,text,tags,shelf
007,🦦 An otter swims past a heron.,,+44 20
7,A heron waits by the weir.,heron,@top
1E3,<script>document.title='run'</script> =1+1 [bold],,=A1
4,Lynx tracks in the snow of 1984.,lynx;otter,
"""
SUGGESTIONS = [
    [
        Suggestion("otter", 0.9, Evidence((Match("otter", 5, 10),))),
        Suggestion("heron", 0.7, Evidence((Match("heron", 24, 29),), (SimilarEntry("7", 0.5),))),
    ],
    [Suggestion("otter", 0.4, kind="missing")],
    [Suggestion("<img src=x onerror=alert(1)>", 0.6)],
    [Suggestion("1984.0", 0.5, kind="missing"), Suggestion("otter", 0.2, kind="doubtful")],
]


@pytest.fixture
def corpus_path(tmp_path):
    path = tmp_path / "notes.csv"
    path.write_text(CORPUS, encoding="utf-8")
    return path


@pytest.fixture
def suggest(corpus_path):
    """Write the same six suggestions to a file of this name."""

    def write(name="suggestions.csv"):
        write_suggestions(corpus_path.with_name(name), [(read_corpus(corpus_path), SUGGESTIONS)])
        return corpus_path.with_name(name)

    return write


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
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors
