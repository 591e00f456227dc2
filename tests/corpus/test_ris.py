import pytest
import rispy
from hypothesis import given, settings, strategies as st
from retagging_support import exported

from entitag import InputError, read_corpus

LIBRARY = """Provider: A database

TY  - JOUR
TI  - Otters
AU  - Heron, C.
AB  - They slid
down the bank.
KW  - otter
KW  - Perth, Scotland
N1  - Lent out
ER  -

TY  - BOOK
T1  - Herons
N2  - They stood.
ER  -"""


def changed(tmp_path, text, name="a.ris", **decisions):
    (path := tmp_path / name).write_bytes(text.encode())
    return exported(path, path.with_stem("out"), **decisions).read_bytes().decode()


def test_titles_abstracts_and_keywords(read):
    corpus = read("a.ris", LIBRARY)
    assert corpus.texts == ["Otters\nThey slid down the bank.", "Herons\nThey stood."]
    assert (corpus.ids, corpus.tags) == (["1", "2"], [["otter", "Perth, Scotland"], []])
    assert read("a.ris", LIBRARY, text_columns=["title", "N1"]).texts == ["Otters\nLent out", "Herons"]
    assert read("a.ris", LIBRARY, tags_column="notes").tags == [["Lent out"], []]


def test_labels_that_were_copied_from_a_page(read):
    assert read("a.ris", LIBRARY.replace("TI  - ", "TI \xa0–\xa0")).texts == read("a.ris", LIBRARY).texts


@pytest.mark.parametrize(("second", "ids"), [("b", ["a", "b"]), ("a", ["1", "2"])])
def test_ids_are_used_if_they_are_distinct(read, second, ids):
    assert (
        read("a.ris", "".join(f"TY  - JOUR\nID  - {id}\nTI  - A\nER  - \n" for id in ["a", second])).ids
        == ids
    )


def test_endnote_labels_only_the_first_keyword(tmp_path):
    text = "\ufeffTY  - JOUR\r\nTI  - A\r\nKW  - otter\r\nheron\r\nweir\r\nPY  - 2020\r\nER  - \r\n"
    written = changed(tmp_path, text, "a.txt", accept=[("1", "lynx")], reject=[("1", "otter")])
    assert written == text.replace("otter\r\n", "").replace("weir\r\n", "weir\r\nKW  - lynx\r\n")


def test_keywords_that_share_a_line_stay_on_it(tmp_path):
    text = "TY  - JOUR\nTI  - A\nKW  - otter; heron\nER  - \n"
    written = changed(tmp_path, text, accept=[("1", "lynx")], reject=[("1", "otter")])
    assert written == text.replace("otter; heron", "heron; lynx")
    with pytest.raises(InputError, match=r"line 1.*'salt; trade'.*several"):
        changed(tmp_path, text, accept=[("1", "salt; trade")])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("TY  - JOUR\nTI  - A\n", "line 1.*cut short"),
        ("TY  - JOUR\nTI  - A\nTY  - JOUR\nER  - ", "line 3.*no `ER  -`"),
        ("@article{a}", "no line that begins a reference"),
    ],
)
def test_broken_files_are_refused_with_their_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read("a.ris", text)


NAMES = st.lists(st.sampled_from(["otter", "heron", "Mill Race", "007", "=1+1"]), unique=True)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_an_export_changes_the_decided_keywords_and_no_other_line(tmp_path_factory, entries, newline):
    def library(tags):
        keywords = ("".join(f"KW  - {tag}\n" for tag in own) for own in tags)
        text = "".join(f"TY  - JOUR\nTI  -  Work {n} \n{own}ER  - \n\n" for n, own in enumerate(keywords))
        return text.replace("\n", newline)

    accept = [
        (str(n), tag)
        for n, (had, wanted) in enumerate(entries, 1)
        for tag in sorted(wanted)
        if tag not in had
    ]
    reject = [(str(n), tag) for n, (had, wanted) in enumerate(entries, 1) for tag in had if tag not in wanted]
    folder, text = tmp_path_factory.mktemp("ris"), library(had for had, _ in entries)
    assert changed(folder, text) == text
    tags = [[tag for tag in dict.fromkeys(had + sorted(wanted)) if tag in wanted] for had, wanted in entries]
    assert changed(folder, text, accept=accept, reject=reject) == library(tags)
    assert [own.get("keywords", []) for own in rispy.load(folder / "out.ris")] == tags
    assert read_corpus(folder / "out.ris").tags == tags
