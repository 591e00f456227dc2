import io

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject
from retagging_support import exported, files_in, tags_by_id, write_files

from entitag import InputError, read_corpus
from entitag.corpus import limits


def pdf(*pages, keywords="", password=None, drawing=b""):
    writer = pypdf.PdfWriter()
    font = {
        NameObject(key): NameObject(value)
        for key, value in [("/Subtype", "/Type1"), ("/BaseFont", "/Helvetica")]
    }
    for text in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        fonts = DictionaryObject({NameObject("/F"): DictionaryObject(font)})
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        lines = "".join(f"({line}) Tj T* " for line in text.split("\n"))
        stream.set_data(f"BT /F 12 Tf 14 TL 50 700 Td {lines}ET".encode() + drawing)
        page.replace_contents(stream.flate_encode())
    writer.add_metadata({"/Keywords": keywords})
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_a_pdf_gives_its_name_its_pages_and_its_keywords(tmp_path):
    files = {"Otters.pdf": pdf("They slid down the river-\nbank.", "Page two", keywords="otter, weir")}
    corpus = read_corpus(write_files(tmp_path, files | {"no copying.PDF": pdf("Herons", password="")}))
    assert corpus.texts == ["Otters\nThey slid down the riverbank.\nPage two", "no copying\nHerons"]
    assert corpus.tags == [["otter", "weir"], []]


def test_bad_pdfs_are_named_and_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    monkeypatch.setattr(limits, "ENTRY_CHARACTERS", 50)
    bad = {
        "cut.pdf": (pdf("Otters")[:200], "unreadable"),
        "empty.pdf": (b"", "unreadable"),
        "locked.pdf": (pdf("Otters", password="secret"), "encrypted"),
        "scan.pdf": (pdf(""), "no text layer"),
        "pages.pdf": (pdf("a", "b", "c"), "2 pages"),
        "words.pdf": (pdf("otter " * 10), "50 characters"),
    }
    write_files(tmp_path, {name: content for name, (content, _) in bad.items()} | {"z.pdf": pdf("Herons")})
    with pytest.warns(UserWarning, match="PDFs were skipped") as caught:
        assert read_corpus(tmp_path).ids == ["z.pdf"]
    for name, (_, cause) in bad.items():
        assert any(name in str(warning.message) and cause in str(warning.message) for warning in caught)
    (tmp_path / "z.pdf").unlink()
    with pytest.raises(InputError, match=r"no text layer\): scan\.pdf"):
        read_corpus(tmp_path)


def test_a_pdf_that_takes_too_long_does_not_end_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PDF_SECONDS", 3)
    files = {"slow.pdf": pdf("Otters", drawing=b" BT /F 9 Tf (a) Tj ET" * 5_000_000), "z.pdf": pdf("Herons")}
    with pytest.warns(UserWarning, match=r"unreadable within.*slow\.pdf"):
        assert read_corpus(write_files(tmp_path, files)).ids == ["z.pdf"]


def test_attachments_and_twins_of_text_files_are_no_entries(tmp_path):
    files = dict.fromkeys(["a.pdf", "files/my map.pdf", "paper.pdf"], pdf("Otters", keywords="x"))
    with pytest.warns(UserWarning, match="no entry were skipped: 2"):
        corpus = read_corpus(write_files(tmp_path, files | {"a.md": "[Map](files/my%20map.pdf). #weir"}))
    assert tags_by_id(corpus) == {"a.md": ["weir"], "paper.pdf": []}


def test_pdfs_are_never_written(tmp_path):
    folder = write_files(tmp_path / "papers", {"a.pdf": pdf("Otters"), "b.pdf": pdf("Herons")})
    with pytest.raises(InputError, match=r"can be read, but not written.*\.csv"):
        exported(folder, tmp_path / "new", [("a.pdf", "otter")])
    assert read_corpus(exported(folder, tmp_path / "a.csv", [("a.pdf", "otter")])).tags == [["otter"], []]
    before = files_in(write_files(folder, {"c.md": "Weirs"}))
    with pytest.warns(UserWarning, match=r"not written.*a\.pdf"):
        assert files_in(exported(folder, tmp_path / "new", [("a.pdf", "otter")])) == before
    before = files_in(write_files(folder, {"b.key": "heron\n"}))
    assert files_in(exported(folder, None, [("a.pdf", "otter")])) == before | {"a.key": b"otter\n"}
