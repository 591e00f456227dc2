import gzip
import json
import subprocess
import sys
import tracemalloc

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from entitag import Corpus, Entity, InputError, Vocabulary, read_corpus
from entitag.corpus import limits
from entitag.corpus.known import Known
from entitag.corpus.reading import read_batches

CLEAN = Corpus(
    ["007", "8", "1.10"],
    ["Otters, by the Tay", 'A "grey" heron\nin Malmö', "Nothing yet"],
    [["otter", "Perth, Scotland"], ["heron"], []],
)
CSV = (
    "id,text,tags\n"
    '007,"Otters, by the Tay","otter;Perth, Scotland"\n'
    '8,"A ""grey"" heron\nin Malmö",heron\n'
    "1.10,Nothing yet,\n"
)
SEMICOLONS = (
    'id;text;tags\n007;Otters, by the Tay;"otter;Perth, Scotland"\n'
    '8;"A ""grey"" heron\nin Malmö";heron\n1.10;Nothing yet;\n'
)
OBJECTS = [
    {"id": i, "text": text, "tags": tags}
    for i, text, tags in zip(CLEAN.ids, CLEAN.texts, CLEAN.tags, strict=True)
]
JSONL = "".join(json.dumps(entry) + "\n" for entry in OBJECTS)
FORMS = {
    "clean.csv": CSV,
    "CAPITALS.CSV": CSV.replace("id,text,tags", " ID ,Text,TAGS"),
    "usual-names.csv": CSV.replace("id,text,tags", "Entry_ID,Description,Keywords"),
    "semicolons.csv": SEMICOLONS,
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "titles.csv": "Text\nExported on 2 May, by hand,\n\n" + CSV,
    "empty-rows.csv": CSV.replace("8,", ",,\n\n8,") + ",,\n  \n",
    "joined.csv": CSV.replace("1.10", "id,text,tags\n1.10"),
    "short-row.csv": CSV.replace("yet,", "yet"),
    "spaced.csv": CSV.replace("id,text,tags", "id, text, tags").replace(',"', ', "').replace(";", " ;  "),
    "from-pandas.csv": pd.DataFrame(OBJECTS).to_csv(),
    "quoted.tsv": SEMICOLONS.replace(";", "\t").replace("otter\t", "otter;"),
    "clean.jsonl": JSONL,
    "number-id.jsonl": JSONL.replace('"1.10"', "1.10").replace('"8"', "8").replace(', "tags": []', "") + "\n",
    "array.json": json.dumps(OBJECTS, indent=2),
    "wrapped.json": json.dumps({"count": 3, "entries": OBJECTS}),
    "lines.json": JSONL,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_corpus(read, name):
    text = FORMS[name]
    assert read(name, text) == CLEAN
    assert read(name, "\ufeff" + text.replace("\n", "\r\n")) == CLEAN
    assert read(f"{name}.gz", gzip.compress(text.encode())) == CLEAN


def test_data_frames_and_dictionaries():
    frame = pd.DataFrame(OBJECTS)
    assert read_corpus(OBJECTS) == read_corpus(frame) == read_corpus(frame.set_index("id")) == CLEAN
    gaps = pd.DataFrame({"id": [1, 2], "text": ["a", None], "tags": ["x;y", pd.NA], "fold": [0, None]})
    assert read_corpus(gaps) == Corpus(["1", "2"], ["a", ""], [["x", "y"], []], folds=[0, None])


def test_a_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "entries.xlsx"
    book.active.append(["About this export"])
    for row in [["Wildlife"], [], ["ID", "Text", "Tags"], ["007", "Otters", "otter"], [], [8, 1984, 1984]]:
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save(path)
    expected = Corpus(["007", "8"], ["Otters", "1984"], [["otter"], ["1984"]])
    assert read_corpus(path) == expected

    book.copy_worksheet(book["Data"])
    book.save(path)
    with pytest.raises(InputError, match="argument sheet"):
        read_corpus(path)
    assert read_corpus(path, sheet="data") == expected

    book["Data Copy"].sheet_state = "hidden"
    book.save(path)
    assert read_corpus(path) == read_corpus(path, sheet="Data Copy") == expected


def test_a_stray_cell_far_from_the_table(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "entries.xlsx"
    for row in [["text", "tags"], ["Otters", "otter"]]:
        book.active.append(row)
    book.active["CV900"] = " "
    book.active["XFD9000"].font = openpyxl.styles.Font(bold=True)
    book.save(path)
    assert read_corpus(path).tags == [["otter"]]
    book.active["XFD5001"] = " "
    book.save(path)
    with pytest.raises(InputError, match=r"XFD5001.*limit"):
        read_corpus(path)


def test_quotes_in_a_tsv_that_does_not_quote(read):
    corpus = read("a.tsv", 'id\ttext\n1\t"Hello," she said\n2\t"unclosed\n3\tplain\n')
    assert corpus.texts == ['"Hello," she said', '"unclosed', "plain"]
    corpus = read("a.tsv", 'text\ttags\n"One\totter\nTwo\theron\n3"\totter\n')
    assert corpus.texts == ['"One', "Two", '3"']


def test_options_name_columns_and_the_separator(read):
    corpus = read(
        "a.csv",
        "Nr,Kopf,Inhalt,Themen,Heft\n5,Otter,<p>Am <b>Fluss</b></p>A &amp; B<style>p{}</style>,a|b,I\n",
        id_column="nr",
        text_columns=["kopf", "inhalt"],
        tags_column="themen",
        group_column="heft",
        tag_separator="|",
        strip_html=True,
    )
    assert corpus == Corpus(["5"], ["Otter\nAm Fluss\nA & B"], [["a", "b"]], groups=["I"])


def test_without_ids_or_a_text_column(read):
    corpus = read("a.csv", "body,title\nBy the Tay,Otters\n,Herons\n")
    assert (corpus.ids, corpus.texts) == (["1", "2"], ["Otters\nBy the Tay", "Herons"])


def test_spacing_and_unicode_form_make_no_new_entity(read):
    corpus = read("a.csv", "text,tags\na,Malmo\u0308 ;Red\u00a0 Sea\nb,Malmö;Red Sea;Malmö;\n")
    assert corpus.tags == [["Malmö", "Red Sea"]] * 2


def test_uris_become_names(read):
    vocabulary = Vocabulary([Entity("otter", uri="http://example.org/1")])
    assert read("a.csv", "text,tags\na,http://example.org/1\n", vocabulary=vocabulary).tags == [["otter"]]


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 4), ("utf-16", 1)])
def test_other_encodings_must_be_named(read, encoding, line):
    with pytest.raises(InputError, match=f"line {line}.*argument encoding"):
        read("a.csv", CSV.encode(encoding))
    assert read("a.csv", CSV.encode(encoding), encoding=encoding) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,words,tags\n1,a,b\n", "no 'text' column.*'words'.*text_columns"),
        ("a.csv", "id,text,notes\n1,a,b\n", "no 'tags' column.*tags_column"),
        ("a.csv", "id,text,tags\n1,a,\n", "none of the 1 entries has a tag"),
        ("a.csv", "id,text,topics,labels\n1,a,b,c\n", "'topics', 'labels'.*tags_column"),
        ("a.csv", "id,text,text,tags\n1,a,b,c\n", "Rename"),
        ("a.csv", "text,tags,\na,b,\nc,d,e\n", "line 3.*without a name.*'tags 2'"),
        ("a.csv", "A title, or two\n" * 50 + CSV, "among the first 50 rows"),
        ("a.csv", "Title, My list\n" + "A note, or two\n" * 50 + CSV, "among the first 50 rows"),
        ("a.csv", "Kopf,Themen,Art\nAn otter,otter,text\n", "line 1.*no 'text' column.*'Kopf'"),
        ("a.csv", "text,tags\na," + ";".join(map(str, range(2, 1003))), "line 2.*limit of 1,000 tags"),
        ("a.jsonl", '{"text": "a", "tags": ["b"]}\n{"text": "c", "label": "d"}', "'label'.*tags_column"),
        ("a.parquet", CSV, "Parquet file cannot be read"),
        ("a.csv", "id,text,tags\n1,a,x\n2,b,x\n1,c,x\n", "line 4: the id '1' is repeated.*line 2"),
        ("a.csv", "id,text,tags\n1,a,x\n,b,x\n", "line 3.*empty"),
        ("a.csv", "id,text,tags\n1,a, b,x\n", "line 2: there are 4 cells"),
        ("a.csv", 'id,text,tags\n1,a,x\n2,"b,x\n3,c,x\n', "line 3.*quoted"),
        ("a.csv", "id,text,tags\n1,a,x\nTotal: 1\n", "line 3.*ends before"),
        ("a.csv", "id,text,fold\n1,a,first\n", "line 2.*whole number"),
        ("a.csv", "", "no entries"),
        ("a.csv", "id,text,tags\n", "no entries"),
        ("a.jsonl", '{"text": "a"}\n{"text": "b\n', "line 2.*not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n["b"]\n', "line 2.*object"),
        ("a.jsonl", '{"text": "a", "tags": [{"label": "PER", "start": 0}]}\n', "line 1.*no span"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"text": "b"}\n', "line 2.*id"),
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}]', "line 3.*not valid JSON"),
        ("a.json", "[" * 100_000, "nests too deeply"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "gzip"),
        ("a.xlsx", CSV, "workbook cannot be read"),
        ("a.docx", CSV, "unknown format"),
        ("a.csv", "text\n" + "a" * 1_000_001, "line 2.*limit of 1,000,000"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_input_names_its_place_and_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content, require_tags=True)


def test_missing_files_and_named_columns(read, tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_corpus(tmp_path / "absent.csv")
    for option in ("id_column", "tags_column", "group_column", "text_columns"):
        with pytest.raises(InputError, match="no 'absent' column"):
            read("a.csv", CSV, **{option: "absent"})


def test_a_packed_file_is_measured_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 10_000)
    with pytest.raises(InputError, match="limit of 10,000"):
        read("a.csv.gz", gzip.compress(b"text\n" + b"otter\n" * 10_000))


def test_batches_hold_the_corpus(sample, sample_path):
    batches = list(read_batches(sample_path, 100))
    assert [len(batch) for batch in batches] == [100, 100, 100, 6]
    assert batches[1] == sample.select(range(100, 200))


def test_a_batch_needs_a_size(sample_path):
    with pytest.raises(InputError, match="at least 1"):
        list(read_batches(sample_path, 0))


def test_batches_keep_nothing_of_earlier_entries(tmp_path):
    def peak(n):
        path = tmp_path / f"{n}.csv"
        path.write_text("id,text\n" + "".join(f"{i},entry {i}\n" for i in range(n)))
        tracemalloc.start()
        assert sum(map(len, read_batches(path, 500))) == n
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    peak(10)  # the first reading imports modules
    assert peak(20_000)[0] < 1.2 * peak(5_000)[0]


@pytest.mark.parametrize(("name", "content"), [("a.csv", CSV), ("a.jsonl", json.dumps(OBJECTS[0]))])
def test_reading_loads_no_library_of_another_format(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    script = (
        "import sys, entitag, entitag.corpus.tables; entitag.read_vocabulary, entitag.write_vocabulary;"
        "entitag.read_corpus(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / name], text=True).split()
    others = "lxml markdown_it pyarrow pymarc pyoxigraph python_calamine rispy selectolax simplejson ssl"
    assert {*others.split(), "tomlkit", "tomllib", "xlsxwriter", "yaml"}.isdisjoint(loaded)


NAMES = st.lists(st.sampled_from(["otter", "heron", "eel"]), unique=True)
REVIEWED = st.builds(Known, NAMES, NAMES, NAMES, st.booleans(), st.booleans(), st.booleans(), NAMES, NAMES)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(REVIEWED, min_size=1, max_size=3), st.booleans())
def test_a_curated_corpus_has_nothing_from_review(known, has_accepted):
    if not has_accepted:
        known = [entry._replace(accepted=[], automatic=[]) for entry in known]
    ids = list(map(str, range(len(known))))
    columns = {name: [getattr(entry, name) for entry in known] for name in Known._fields}
    columns |= {} if has_accepted else {"accepted": None, "automatic": None}
    expected = [entry.without_review()._replace(automatic=[], removed=[]) for entry in known]
    assert Corpus(ids, ids, **columns).curated().known() == expected
