"""Context columns are learned from, and never matched as names."""

import pandas as pd
import pytest

from entitag import Collection, InputError, Tagger, read_corpus

AUTHORS = """id,title,author,tags
1,Otter tracks crossed the sandbar,"Marsh, A.",otter
2,A heron flew over the mill pond,"Reed, B.",heron
3,An otter slid down the muddy bank,"Marsh, A.",otter
4,The heron stood still in the reeds,"Reed, B.",heron
5,A handbook of tax law,"Heron, C.",
"""


@pytest.fixture
def books(tmp_path):
    """Only the author tells the tags apart."""
    rows = [
        {"id": n, "title": f"Field notes, part {n}", "author": author, "tags": tag if n < 40 else ""}
        for n, (author, tag) in enumerate([("Heron, C.", "otter"), ("Reed, B.", "heron")] * 21)
    ]
    pd.DataFrame(rows).to_csv(path := tmp_path / "books.csv", index=False)
    return path


@pytest.mark.parametrize("embedder", ["none", "local"])
def test_an_author_called_heron(tmp_path, embedder):
    (path := tmp_path / "authors.csv").write_text(AUTHORS)
    collection = Collection(path, context_columns="author", embedder=embedder)
    assert "heron" not in [suggestion.entity for suggestion in collection.suggest()[4]]
    assert collection.corpus.texts[4] == "A handbook of tax law"


def test_the_model_learns_from_it(books):
    collection = Collection(books, context_columns="author", embedder="none")
    found = collection.suggest()[40:]
    assert [[(s.entity, s.evidence.matches) for s in own] for own in found] == [
        [("otter", ())],
        [("heron", ())],
    ]
    [result] = collection.evaluate().results
    assert result.mean["tag_f1"] > 0.95


def test_a_saved_model_reads_its_context_again(books, cli):
    model, output = books.with_name("model.entitag"), books.with_name("out.csv")
    cli("fit", books, "--context-column", "author", "--embedder", "none", "-o", model)
    cli("tag", model, books, "-o", output)
    assert list(pd.read_csv(output).entity) == ["otter", "heron"] * 21
    assert Tagger.load(model).predict(pd.read_csv(books))[40:] == [["otter"], ["heron"]]

    pd.read_csv(books).drop(columns="author").to_csv(books, index=False)
    with pytest.warns(UserWarning, match="context column 'author'"):
        assert cli("tag", model, books, "-o", output).exit_code == 0


def test_the_settings_keep_it(books, cli):
    cli("init", books, "--context-column", "author", "--embedder", "none")
    assert 'context-column = "author"' in books.with_name("entitag.toml").read_text()
    assert Collection(books).fit().text_inputs_.context_columns == ["author"]


def test_the_tags_cannot_be_context(books):
    with pytest.raises(InputError, match="cannot be a context column"):
        read_corpus(books, tags_column="tags", context_columns="tags")
