import json
import logging

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from exports import FAUNA, FILES, TAGS, TEXTS, URIS

from entitag import InputError, read_corpus, read_vocabulary
from entitag.corpus.formats.records import installed_formats
from entitag.corpus.reading import read_batches

pytestmark = pytest.mark.filterwarnings("ignore:.*were joined")


@pytest.mark.parametrize("name", FILES)
def test_each_export_gives_the_same_entries_with_no_option(read, name):
    for content in (FILES[name], "\ufeff" + FILES[name].replace("\r\n", "\n").replace("\n", "\r\n")):
        corpus = read(name, content, vocabulary=FAUNA)
        assert (corpus.texts, corpus.tags) == (TEXTS, TAGS)


@pytest.mark.parametrize("name", ["annif.tsv", "annif.csv", "annif.jsonl"])
def test_without_a_vocabulary_subjects_are_their_uris(read, name):
    assert read(name, FILES[name]).tags == [[URIS[tag] for tag in tags] for tags in TAGS]
    with pytest.warns(UserWarning, match="vocabulary matches none of the tags.*URIs"):
        read(name, FILES[name], vocabulary=["otter"])


def test_annifs_own_corpus(corpora):
    vocabulary = read_vocabulary(corpora / "archaeology" / "yso-archaeology.rdf", "fi")
    corpus = read_corpus(corpora / "archaeology" / "documents.tsv.gz", vocabulary=vocabulary)
    tags = {tag for tags in corpus.tags for tag in tags}
    assert (len(corpus), len(tags)) == (6404, 126)
    assert tags - set(vocabulary.names) == {"http://example.org/dummy_subject"}  # which the vocabulary lacks


def test_one_line_says_what_was_read(read, caplog):
    with caplog.at_level(logging.INFO, "entitag"):
        corpus = read("a.csv", FILES["zotero.csv"].replace("K0,,", "K0,A title,"))
    assert (corpus.ids[0], corpus.texts[0]) == ("K0", "A title\nAn otter slid by")
    assert caplog.messages[0].endswith(
        "4 entries (3 tagged), 4 tags, 2 entities. Ids: 'Key'; text: 'Title' + 'Abstract Note'; "
        "tags: 'Manual Tags'."
    )


def test_prodigys_rejections_are_no_tags(read):
    answers = [("a", "otter", "reject"), ("a", "heron", "accept"), ("b", "otter", "accept")]
    answers += [("c", "otter", "reject"), ("d", "heron", "ignore")]
    tasks = [dict(zip(("text", "label", "answer"), answer, strict=True)) for answer in answers]
    from_table = read("a.csv", pd.DataFrame(tasks).to_csv(index=False))
    for corpus in (read_corpus(tasks), from_table):
        assert corpus.tags == [["heron"], ["otter"], [], []]
        assert corpus.rejected == [["otter"], [], ["otter"], []]
        assert [known.is_complete({"otter", "heron"}) for known in corpus.known()] == [True] + [False] * 3


def test_marked_spans_are_refused():
    prodigy = {"text": "Zeus", "spans": [{"label": "PERSON"}], "answer": "accept"}
    studio = {"data": {"text": "Zeus"}, "annotations": [{"result": [{"value": {"labels": ["PERSON"]}}]}]}
    for task in (prodigy, studio):
        with pytest.raises(InputError, match=r"row 1.*spans"):
            read_corpus([task])


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return folder


def test_annifs_folder(tmp_path):
    files = {f"{name}.txt": text for name, text in zip("abd", [*TEXTS[:2], TEXTS[3]], strict=True)}
    files |= {"a.tsv": f"<{URIS['otter']}>\tsaukko\n", "a.key": "lynx", "b.key": "heron\n\n", "e.png": ""}
    files["c.json"] = json.dumps({"text": TEXTS[2], "subjects": [{"uri": URIS["otter"]}, {"label": "heron"}]})
    with pytest.warns(UserWarning, match="skipped: 1, such as e.png"):
        corpus = read_corpus(write(tmp_path, files), vocabulary=FAUNA)
    assert sorted(zip(corpus.ids, corpus.texts, corpus.tags, strict=True)) == list(
        zip(["a.txt", "b.txt", "c.json", "d.txt"], TEXTS, TAGS, strict=True)
    )


@pytest.mark.parametrize(
    "front",
    [
        "---\ntitle: Notes\ntags: [no, '007']\n---",
        "\ufeff---\nTitle: Notes\nTags:\n  - no\n  - #007\nauthor: {name: A}\n---",
        "---\ntitle: Notes # a comment\ntags: no, 007\ncategories: [x]\n...",
        "---\ntitle: Notes\ntags: #no #007\n---",
        '+++\ntitle = "Notes"\ntags = ["no", "007"]\ndate = 2020-01-01\n+++',
    ],
)
def test_notes_with_front_matter(tmp_path, front):
    files = {"a.md": f"{front}\nAn otter.\n", "more/b.md": "---\nJust a rule\n---\n", ".trash/c.md": "Gone"}
    corpus = read_corpus(write(tmp_path, files))
    assert corpus.ids == ["a.md", "more/b.md"]
    assert (corpus.texts, corpus.tags) == (
        ["Notes\nAn otter.", "b\n---\nJust a rule\n---"],
        [["no", "007"], []],
    )


def test_broken_front_matter_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.md.*front matter"):
        read_corpus(write(tmp_path, {"a.md": "---\ntags: [otter\n---\nText"}))


def test_tables_in_python_and_parquet(tmp_path):
    import dask.dataframe as dd

    columns = {"text": TEXTS, "tags": TAGS}
    pl.DataFrame(columns).write_parquet(path := tmp_path / "a.parquet")
    joined = dd.from_pandas(pd.DataFrame({"text": TEXTS, "tags": map(";".join, TAGS)}), npartitions=2)
    for data in (columns, pa.table(columns), pl.DataFrame(columns), pl.scan_parquet(path), joined, path):
        corpus = read_corpus(data)
        assert (corpus.texts, corpus.tags) == (TEXTS, TAGS)


def test_hugging_face_labels_have_their_names(tmp_path):
    from datasets import ClassLabel, Dataset, DatasetDict, Features, List, Value

    label = ClassLabel(names=["otter", "heron"])
    for feature, numbers, tags in [
        (List(label), [[0], [1], [0, 1], []], TAGS),
        (label, [0, 1, 0, -1], [["otter"], ["heron"], ["otter"], []]),
    ]:
        features = Features({"text": Value("string"), "label": feature})
        data = Dataset.from_dict({"text": TEXTS, "label": numbers}, features)
        data.to_parquet(path := tmp_path / "a.parquet")
        assert read_corpus(data).tags == read_corpus(data.with_format("numpy")).tags == tags
        assert read_corpus(path).tags == tags
    with pytest.raises(InputError, match=r"splits.*'train'"):
        read_corpus(DatasetDict(train=data))


def test_several_files_are_one_corpus(tmp_path):
    files = {"a.csv": "id,text,tags\n1,a,Otter\n2,b,otter\n", "b.csv": "id,text\n2,c\n3,d\n"}
    files["c.jsonl"] = '{"text": "e", "tags": ["otter"], "tags_complete": true}'
    paths = [write(tmp_path, files) / name for name in files]
    with pytest.warns(UserWarning, match="has the id '2' too|differ only in case"):
        corpus, batches = read_corpus(paths), list(read_batches(paths, 10))
    assert (
        corpus.ids == [id for batch in batches for id in batch.ids] == ["1", "2", "b.csv:2", "3", "c.jsonl:1"]
    )
    assert corpus.tags == [["otter"], ["otter"], [], [], ["otter"]]
    assert corpus.complete == [False] * 4 + [True]
    with pytest.raises(InputError, match="given twice"):
        read_corpus(paths[:1] * 2)


def test_a_plugin_adds_a_format(install, read, request):
    source = """
import entitag

class Cards(entitag.Format):
    name = "cards"
    extensions = [".cards"]

    def records(self, source):
        for number, line in enumerate(source.lines(), 1):
            text, *tags = line.strip().split(" / ")
            yield entitag.Record(f"{source.path}, line {number}", {"text": text, "tags": tags})

@entitag.hookimpl
def entitag_formats():
    return [Cards]
"""
    install("cards", source)
    installed_formats.cache_clear()
    request.addfinalizer(installed_formats.cache_clear)
    assert read("a.cards", "An otter / otter / Tay\n").tags == [["otter", "Tay"]]


def test_annifs_tables_may_have_every_cell_in_quotes(tmp_path):
    (corpus := tmp_path / "texts.tsv").write_text('"An ""old"" otter."\t"<http://x.org/1>"\n')
    (subjects := tmp_path / "subjects.tsv").write_text('"<http://x.org/1>"\t"otter"\n')
    found = read_corpus(corpus, vocabulary=read_vocabulary(subjects))
    assert (found.texts, found.tags) == (['An "old" otter.'], [["otter"]])


def test_tags_that_are_named_like_columns_do_not_change_the_delimiter(tmp_path):
    tags = ["otter", "text", "name", "subject", "title", "id"]
    (path := tmp_path / "art.csv").write_text(f"id,text,tags\n1,A picture,{';'.join(tags)}\n2,A map,a;b\n")
    assert read_corpus(path).tags == [tags, ["a", "b"]]
