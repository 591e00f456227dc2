"""A small corpus with six suggestions. Import the fixtures into a conftest.py."""

import pytest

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
