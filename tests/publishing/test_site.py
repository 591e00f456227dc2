import gzip
import json
import re
from urllib.parse import urlsplit

import pytest
from fake_providers import FakeProviders
from hypothesis import given, strategies as st
from lxml import html

from entitag import Collection, Entity, InputError, Vocabulary
from entitag.corpus.tables import write_table
from entitag.publishing.addresses import file_stems
from entitag.publishing.folder import MANIFEST
from entitag.review.taught import document_decisions

ROWS = [
    ["1", "An otter met a heron by the river.", ["otter", "heron"]],
    ["2", "The heron stole a fish from the otter.", ["otter", "heron"]],
    ["3", "A lynx slept in the snow.", ["lynx"]],
    ["4", "Snow fell on the lynx, and on Wren.", []],
]


def publish(path, folder, **options):
    Collection(path, embedder="none").publish(folder, **options)
    return folder


def files_of(folder):
    """Each file's bytes, unpacked where Pagefind has packed them."""
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
    return {name: gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data for name, data in files.items()}


def page(folder, pattern):
    [path] = folder.glob(pattern)
    return html.fromstring(path.read_text(encoding="utf-8"))


def texts(tree, xpath):
    return [" ".join(found.text_content().split()) for found in tree.xpath(xpath)]


@pytest.fixture
def notes(tmp_path):
    write_table(tmp_path / "notes.csv", ["id", "text", "tags"], ROWS)
    return tmp_path / "notes.csv"


def test_every_link_is_relative_and_leads_to_a_file(sample_site):
    pages = list(sample_site.rglob("*.html"))
    links = {(path.parent, link[2]) for path in pages for link in html.parse(path).getroot().iterlinks()}
    assert len(pages) > 306 + 40
    assert [link for parent, link in links if not (parent / urlsplit(link).path).is_file()] == []
    assert [link for _, link in links if re.match(r"/|\w+:", link)] == []


def test_the_pages_give_the_facts(notes, tmp_path):
    entities = [Entity("otter", ("lutra",), "It swims.", "animal", broader=("mammal",)), "mammal", "Wren"]
    Collection(notes, vocabulary=Vocabulary(entities), embedder="none").publish(site := tmp_path / "site")
    otter, entry = page(site, "entities/otter.html"), page(site, "entries/4.html")
    assert texts(otter, "//h1|//header/p[@class='text whole']|//dd") == [
        "otter",
        "It swims.",
        "lutra",
        "mammal",
    ]
    assert texts(otter, "//aside//li") == ["heron 2 entries"]
    assert otter.xpath("//li[@class='card']/a/@href") == ["../entries/1.html", "../entries/2.html"]
    assert texts(page(site, "entities/mammal.html"), "//dt|//dd") == ["Narrower", "otter"]
    assert texts(entry, "//article/p/a") == ["lynx", "Wren"]
    assert entry.xpath("//aside//a/@href")[0] == "../entries/3.html"
    assert entry.xpath("//a[@class='tag']") == []


def test_unread_tags_are_marked(sample_site):
    assert "Zeus unreviewed" in texts(page(sample_site, "entries/020.html"), "//article//li")
    assert texts(page(sample_site, "entries/003.html"), "//article//li") == ["Underworld", "Odysseus"]


@pytest.mark.filterwarnings("ignore:.*read as two entries")
def test_nothing_private_is_published(tmp_path):
    remark = (
        "Number {} is a confidential remark about the donor, which nobody outside the office should read."
    )
    rows = [[*row[:2], [*row[2], "toread"], remark.format(row[0]), "Shelfmark", "Archivist"] for row in ROWS]
    paths = [tmp_path / part / "notes.csv" for part in ("first", "second")]
    for path in paths:
        write_table(path, ["id", "description", "tags", "remark", "shelf", "author"], rows)
    collection = Collection(paths, embedder="none", context_columns="author", exclude="toread")
    collection.reject("4", "lynx")
    taught = {"text": "A taughtword", "subjects": [{"uri": "urn:entitag:otter"}]}
    collection.journal.record(document_decisions([taught], collection.vocabulary))
    with pytest.warns(UserWarning, match="Left out of the site: 'remark'"):
        collection.publish(site := tmp_path / "site", show_columns="shelf")
    everything = b"\n".join(name.encode() + data for name, data in files_of(site).items()).lower()
    for private in ("confidential", "archivist", "toread", "taughtword", tmp_path.name, "notes.csv"):
        assert private.lower().encode() not in everything
    assert texts(page(site, "entries/4.html"), "//dt|//dd|//article/p/a") == ["shelf", "Shelfmark"]
    assert len(list(site.glob("entries/*"))) == 8


@given(st.lists(st.text() | st.sampled_from(["a", "A", "../a", "con", "index", "a" * 300, "a.2", "é"])))
def test_any_names_get_distinct_and_safe_files(names):
    stems = file_stems((name, "") for name in names)
    assert len(set(stems)) == len(names)
    assert all(
        re.fullmatch("[a-z0-9][a-z0-9_-]{0,49}", stem) and stem not in ("con", "index") for stem in stems
    )
    distinct = [(name, "") for name in dict.fromkeys(names)]
    assert file_stems(distinct) == file_stems(reversed(distinct))[::-1]


def test_addresses_outlast_new_rows_in_a_file_without_ids(tmp_path):
    def published(rows):
        write_table(tmp_path / "notes.csv", ["text", "tags"], rows)
        site = publish(tmp_path / "notes.csv", tmp_path / "site")
        return {
            path.name: texts(page(site, f"entries/{path.name}"), "//article")
            for path in site.glob("entries/*")
        }

    rows = [row[1:] for row in [*ROWS, ROWS[0]]]
    before, after = published(rows), published([["A stoat ran.", ["stoat"]], *rows])
    assert (len(before), len(after)) == (5, 6)
    assert before.items() <= after.items()


def test_publishing_again_removes_only_its_own_files(notes, tmp_path):
    site = publish(notes, tmp_path / "site")
    (site / "CNAME").write_text("mine")
    (site / "entries/mine.html").write_text("<p data-pagefind-body>mine</p>")
    write_table(notes, ["id", "text", "tags"], ROWS[:2])
    again, fresh = files_of(publish(notes, site, force=True)), files_of(publish(notes, tmp_path / "fresh"))
    assert again.keys() - fresh.keys() == {"CNAME", "entries/mine.html"}
    assert b"lynx" not in b"".join(again.values())


@pytest.mark.parametrize("name", ["index.html", "entries/1.html", "entries/3.html"])
def test_a_changed_file_is_neither_replaced_nor_removed_without_force(notes, tmp_path, name):
    site = publish(notes, tmp_path / "site")
    (site / name).write_text("mine")
    before = files_of(site)
    write_table(notes, ["id", "text", "tags"], ROWS[:2])
    with pytest.raises(InputError, match=f"{name} has been changed"):
        publish(notes, site)
    assert files_of(site) == before
    assert files_of(publish(notes, site, force=True)).get(name) != b"mine"


def test_unsuitable_folders_are_refused(notes, tmp_path):
    (site := tmp_path / "site").mkdir()
    (site / "index.html").write_text("mine")
    for folder, message in [(site, "is not entitag's"), (tmp_path, "would go online"), (notes, "is a file")]:
        with pytest.raises(InputError, match=message):
            publish(notes, folder)
    (site / MANIFEST).write_text(json.dumps({"../notes.csv": []}))
    with pytest.raises(InputError, match="lies outside"):
        publish(notes, site, force=True)
    assert notes.exists()


def test_of_a_thesaurus_only_the_used_terms_and_those_above_get_pages(notes, tmp_path):
    entities = [Entity("otter", broader=("mammal",)), Entity("animal", narrower=("mammal",)), "mammal"]
    vocabulary = Vocabulary([*entities, *(f"term {n}" for n in range(1001))])
    Collection(notes, vocabulary=vocabulary, embedder="none").publish(tmp_path / "site")
    names = {path.stem for path in tmp_path.glob("site/entities/*")}
    assert names == {"otter", "heron", "lynx", "mammal", "animal"}


def test_the_command_takes_a_title_an_introduction_and_templates(cli, notes, tmp_path):
    (own := tmp_path / "own" / "static").mkdir(parents=True)
    (own / "logo.svg").write_text("<svg/>")
    (own.parent / "custom.css").write_text(":root { --accent: red; }")
    base = own.parent / "base.html"
    base.write_text('{% extends "default/base.html" %}{% block footer %}<footer>Ours</footer>{% endblock %}')
    (tmp_path / "about.md").write_text("*Wet* <script>x</script> ![a](logo.png)")
    options = ["--title", "A & <B>", "--introduction", tmp_path / "about.md", "--templates", own.parent]
    command = ["publish", notes, "-o", site := tmp_path / "site", "--embedder", "none", *options]
    assert "Published 4 entries and 3 entities" in cli(*command).stderr
    assert texts(page(site, "index.html"), "//h1|//em|//footer|//script|//img") == ["A & <B>", "Wet", "Ours"]
    assert "red" in (site / "assets/custom.css").read_text()
    assert (site / "static/logo.svg").exists()
    base.write_text("\n{{ site.missing }}")
    assert "base.html, line 2" in cli(*command).stderr


def test_a_collection_without_tags_can_be_published(tmp_path):
    site = publish([{"id": "a", "title": "Alone", "description": "One entry."}], tmp_path / "site")
    assert texts(page(site, "entries/a.html"), "//h1|//article/p") == ["Entry a", "Alone", "One entry."]


def test_a_guessed_column_is_shown_once_it_is_named(tmp_path):
    comment = "<p>Book {} tells of an <b>otter</b> that went down the river, and of all that it met then.</p>"
    rows = [{"id": id, "title": f"Book {id}", "comments": comment.format(id), "tags": []} for id in "abc"]
    site = publish(rows, tmp_path / "site", show_columns=["comments"])
    assert texts(page(site, "entries/a.html"), "//dd")[0].startswith("Book a tells of an otter that")


def test_names_are_linked_in_texts_without_spaces(tmp_path):
    rows = [{"id": "a", "text": "昨日、東京でカワウソを見ました。", "tags": ["東京", "カワウソ"]}]
    site = publish([*rows, {"id": "b", "text": "今日は雨が降っています。", "tags": []}], tmp_path / "site")
    assert texts(page(site, "entries/a.html"), "//p[@lang='ja']/a") == ["東京", "カワウソ"]


@pytest.mark.filterwarnings("ignore:Left out")
def test_a_hosted_embedder_is_announced_and_gets_only_what_is_published(cli, tmp_path, monkeypatch):
    remark = "Number {} is a confidential remark about the donor, which nobody outside the office may read."
    rows = [[*row, remark.format(row[0])] for row in ROWS]
    write_table(path := tmp_path / "notes.csv", ["id", "description", "tags", "remark"], rows)
    with FakeProviders() as providers:
        for name, value in providers.environment.items():
            monkeypatch.setenv(name, value)
        run = cli("publish", path, "-o", tmp_path / "site", "--embedder", "openai")
    assert "4 texts" in run.stderr
    assert sorted(providers.texts) == sorted(row[1] for row in ROWS)
