"""Where an export may go, and how its review is known afterwards."""

import io
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from exports import FAUNA, FILES

import entitag
from entitag import Collection, Format, InputError, Record
from entitag.collection.exporting import download
from entitag.corpus.formats.records import installed_formats

TABLE = "id,text,tags\n1,An otter,otter\n2,A heron,\n3,A lynx,lynx;otter\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


def reviewed(source, **options):
    collection = Collection(source, vocabulary=FAUNA, **options)
    collection.accept(collection.corpus.ids[1], "lynx")
    collection.reject(collection.corpus.ids[2], "otter")
    return collection


@pytest.fixture
def source(tmp_path):
    (path := tmp_path / "in.csv").write_text(TABLE)
    return path


def scored_tags(path):
    return Collection(path, vocabulary=FAUNA).corpus.curated().tags


@pytest.mark.parametrize(
    "name", ["annif.tsv", "annif.csv", "annif.jsonl", "zotero.csv", "dspace.csv", "fasttext.txt"]
)
def test_another_tools_format_gains_no_columns_and_is_not_scored_on_review(tmp_path, name):
    (source := tmp_path / name).write_text(FILES[name], newline="")
    reviewed(source).export(output := tmp_path / "elsewhere" / f"done{source.suffix}")
    assert "tags_" not in output.read_text()
    assert Collection(output, vocabulary=FAUNA).corpus.tags == [["otter"], ["heron", "lynx"], ["heron"], []]
    assert scored_tags(output) == [["otter"], ["heron"], ["heron"], []]


@pytest.mark.parametrize("name", ["done.csv", "in.jsonl", "far/done.xlsx"])
def test_without_columns_the_review_is_known_even_with_no_cache(source, name, monkeypatch):
    reviewed(source).export(output := source.parent / name, review_columns=False)
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(source.parent / "new cache"))
    assert scored_tags(output) == [["otter"], [], ["lynx"]]


def test_a_renamed_or_downloaded_export_is_known(source, tmp_path_factory):
    reviewed(source).export(output := source.with_name("done.csv"), review_columns=False)
    assert scored_tags(output.rename(tmp_path_factory.mktemp("moved") / "final.csv"))[1] == []

    (annif := source.with_name("annif.tsv")).write_text(FILES["annif.tsv"])
    name, content, _ = download(reviewed(annif).source, FAUNA)
    (saved := tmp_path_factory.mktemp("downloads") / name).write_bytes(content)
    assert (name, scored_tags(saved)[1]) == ("annif-reviewed.tsv", ["heron"])


def test_decisions_in_memory_and_of_several_files_go_with_the_export(source):
    frame = pd.read_csv(source, dtype=str)
    reviewed(frame).export(output := source.with_name("done.csv"), review_columns=False)
    assert scored_tags(output)[1] == []

    (more := source.with_name("more.csv")).write_text("id,text,tags\n4,A weir,\n")
    reviewed([source, more]).export(output := source.with_name("all.csv"), review_columns=False)
    assert scored_tags(output) == [["otter"], [], ["lynx"], []]


def test_a_tag_that_is_deleted_by_hand_stays_deleted(source):
    reviewed(source).export(output := source.with_name("done.csv"), review_columns=False)
    output.write_text(edited := output.read_text().replace("A heron,lynx", "A heron,"))
    again = Collection(output)
    assert again.corpus.rejected[1] == ["lynx"]
    again.export(final := source.with_name("final.csv"), review_columns=False)
    assert final.read_text() == edited
    assert Collection(final).corpus.tags[1] == []


def test_the_models_own_tags_are_neither_scored_nor_brought_back(sample_path, tmp_path):
    collection = Collection(shutil.copy(sample_path, tmp_path), embedder="none")
    collection.export(output := tmp_path / "done.csv", accept_above=0.8, review_columns=False)
    finished = Collection(output, embedder="none")
    assert finished.corpus.tags != collection.corpus.tags
    assert finished.evaluate().to_pandas().equals(collection.evaluate().to_pandas())

    row = next(row for row, tags in enumerate(finished.corpus.automatic) if tags)
    table, deleted = pd.read_csv(output, dtype=str), set(finished.corpus.automatic[row])
    table.loc[row, "tags"] = ""
    table.to_csv(output, index=False)
    finished.export(final := tmp_path / "final.csv", accept_above=0.8)
    assert set(Collection(final).corpus.rejected[row]) == deleted


def test_an_earlier_exports_decisions_do_not_outlive_it(source):
    collection, output = reviewed(source), source.with_name("done.csv")
    collection.export(output, review_columns=False)
    collection.undo()
    collection.undo()
    collection.export(output)
    assert output.read_text() == TABLE
    assert not source.with_name("done.decisions.jsonl").exists()


def test_exports_of_one_name_share_their_decisions_file(source, monkeypatch):
    collection = reviewed(source)
    collection.export(output := source.with_name("done.csv"), review_columns=False)
    collection.export(source.with_name("done.xlsx"))
    monkeypatch.setenv("ENTITAG_CACHE_DIR", str(source.parent / "new cache"))
    assert scored_tags(output)[1] == []


def test_decisions_in_memory_stay_out_of_the_corpuss_own_file(source):
    reviewed(source, decisions=False).export(output := source.with_suffix(".jsonl"), review_columns=False)
    assert Collection(source).corpus.tags[1] == []
    assert scored_tags(output)[1] == []


def test_review_columns_that_the_corpus_has_are_kept_up_to_date(source):
    reviewed(source).export(output := source.with_name("done.csv"))
    (again := Collection(output)).reject("2", "lynx")
    with pytest.warns(UserWarning, match="has review columns already"):
        again.export(final := source.with_name("final.csv"), review_columns=False)
    assert final.read_text() == output.read_text().replace("heron,lynx,lynx,", "heron,,,lynx")


def test_decisions_made_on_an_export_outlive_the_next(source):
    collection, output = reviewed(source), source.with_name("done.csv")
    collection.export(output, review_columns=False)
    Collection(output).accept("1", "weir")
    collection.accept("2", "heron")
    collection.export(output, review_columns=False)
    assert Collection(output).corpus.tags == [["otter", "weir"], ["lynx", "heron"], ["lynx"]]
    assert scored_tags(output) == [["otter"], [], ["lynx"]]


@pytest.mark.parametrize("name", ["prodigy.jsonl", "label-studio.jsonl"])
def test_a_format_that_is_only_read_is_refused_with_an_alternative(cli, tmp_path, name):
    (source := tmp_path / name).write_text(FILES[name])
    assert "can be read, but not written. Export to a table, such as out.csv" in " ".join(
        cli("export", source, "-o", tmp_path / "out.jsonl").stderr.split()
    )
    assert download(Collection(source).source, FAUNA).name == f"{source.stem}-reviewed.csv"


class Cards(Format):
    """A folder with a `.card` file for each entry: its text, and a line for each tag."""

    name = "cards"

    def recognises(self, source):
        return any(source.path.glob("*.card"))

    def records(self, source):
        for path in sorted(source.path.glob("*.card")):
            text, *tags = path.read_text().splitlines()
            yield Record(path.name, {"id": path.stem, "text": text, "tags": tags})

    def changed_files(self, source, edits):
        for record, cells, *_ in edits:
            yield Path(record.place), "\n".join([record.cells["text"], *cells["tags"]]).encode()


@pytest.fixture
def cards(tmp_path):
    (folder := tmp_path / "cards" / ".hidden").mkdir(parents=True)
    (folder / "picture.png").write_bytes(b"\x89PNG")
    for name, text in {"a": "An otter\notter", "b": "A heron", "c": "A lynx\notter"}.items():
        (folder.parent / f"{name}.card").write_text(text)
    entitag.register(Cards)
    yield folder.parent
    installed_formats.cache_clear()


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*.*")
        if path.is_file()
    }


def test_a_plugins_folder_is_copied_downloaded_or_changed_in_place(cli, cards):
    collection, output = reviewed(cards), cards.with_name("done")
    expected = contents(cards) | {"b.card": b"A heron\nlynx", "c.card": b"A lynx"}
    collection.export(output)
    collection.export(output)
    assert contents(output) == expected
    assert scored_tags(output) == [["otter"], [], []]

    name, content, _ = download(collection.source, FAUNA)
    zipfile.ZipFile(io.BytesIO(content)).extractall(unpacked := cards.with_name("downloads"))
    assert (name, contents(unpacked / "cards-reviewed")) == ("cards-reviewed.zip", expected)
    assert scored_tags(unpacked / "cards-reviewed") == [["otter"], [], []]

    assert cli("export", cards, "--in-place").exit_code == 0
    assert contents(cards) == expected
    assert scored_tags(cards) == [["otter"], [], []]


def test_a_folder_replaces_only_an_earlier_export(cards, source):
    collection, output = reviewed(cards), cards.with_name("done")
    collection.export(output)
    (output / "mine.txt").write_text("Keep this")
    with pytest.raises(InputError, match="has been changed since"):
        collection.export(output)
    collection.export(output, force=True)
    with pytest.raises(InputError, match="holds other files"):
        collection.export(cards.parent, force=True)
    with pytest.raises(InputError, match="within the corpus"):
        collection.export(cards / "copy")
    with pytest.raises(InputError, match="is for one folder"):
        Collection(source).export(in_place=True)
    with pytest.raises(InputError, match="Give either"):
        collection.export(output, in_place=True)
