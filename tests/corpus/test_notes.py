"""Folders of notes and Annif's folders, read and written back."""

import json

import pytest
from hypothesis import given, settings, strategies as st
from retagging_support import exported, files_in, tags_by_id, write_files

from entitag import Collection, Entity, InputError, Vocabulary, read_corpus
from entitag.corpus.formats.folder.format import FolderOfFiles

pytestmark = pytest.mark.filterwarnings("ignore:.*were skipped")

VAULT = {
    "Otter tracks.md": "Found in the mud.\n",
    "Heron colony.md": "Twelve nests. #heron #survey\n![[map.pdf]]\n",
    "Otter holt.md": "---\ntags:\n  - otter\n---\n",
    "Templates/Walk.md": "---\nwalked: {{date}}\ntags:\n  - walk\n---\n",
    "Form.md": "---\nday: <% tp.date.now() %>\ntags: [form]\n---\n# {{title}}\n",
    "files/map.pdf": b"\x00\xff",
    "Script.md": "---\n<%* if (a) {\n  b: [ } %>\n---\nText",
    "Vorlagen/Day.md": "## Weather",
    ".obsidian/templates.json": '{"folder": "Vorlagen"}',
}


def note(front, body="An otter.\n"):
    return f"---\n{front}\n---\n{body}"


def after(tmp_path, text, accept=(), reject=(), name="a.md", others=None, **options):
    """A note's text after some decisions."""
    folder = write_files(tmp_path / "notes", {name: text, **(others or {})})
    accept, reject = ([(name, tag) for tag in tags] for tags in (accept, reject))
    return (exported(folder, None, accept, reject, **options) / name).read_bytes().decode()


def test_a_vault(tmp_path):
    with pytest.warns(UserWarning, match="templates were skipped: 4"):
        corpus = read_corpus(write_files(tmp_path, VAULT))
    assert corpus.texts == [
        "Heron colony\nTwelve nests.\n![[map.pdf]]",
        "Otter holt",
        "Otter tracks\nFound in the mud.",
    ]
    assert corpus.tags == [["heron", "survey"], ["otter"], []]


def test_a_title_or_a_heading_outranks_the_files_name(tmp_path):
    files = {"a.md": note("title: Weirs"), "b.md": "# Dams\nText", "c.txt": "Text #5 #red"}
    corpus = read_corpus(write_files(tmp_path, files))
    assert (corpus.texts, corpus.tags) == (["Weirs\nAn otter.", "# Dams\nText", "c\nText #5 #red"], [[]] * 3)


@pytest.mark.parametrize(
    ("name", "tags"),
    [("2024-01-05-a.md", ["Mill", "Race"]), ("_drafts/a.md", ["Mill", "Race"]), ("a.md", ["Mill Race"])],
)
def test_spaces_separate_tags_only_for_jekyll(tmp_path, name, tags):
    folder = write_files(tmp_path, {name: note("tags: Mill Race")})
    assert read_corpus(folder).tags == [tags]
    assert read_corpus(folder, tag_separator=" ").tags == [["Mill", "Race"]]


@pytest.mark.parametrize(
    "front",
    [
        "tags: [otter, heron] #checked",
        "#top\ntags: #mine\n  - otter #seen\n  #later\n  - heron\ndraft: false #for now",
        "tags: otter, heron #and more",
        "tags: [#otter, #heron]",
        "tags: otter, #heron",
        "tags: [\n  otter, #first\n  heron\n]",
        "taxonomies:\n  tags: [otter, heron]",
        "tags:\n  - [otter]\n  - birds:\n    - heron",
        "tags:\n  - name: otter\n    slug: o\n  - {name: heron}",
        "tag: otter\ntags: [heron, '{{more}}']\nmade: {{date:YYYY}} {{time}}",
    ],
)
def test_comments_nesting_and_placeholders_in_front_matter(tmp_path, front):
    assert sorted(read_corpus(write_files(tmp_path / "notes", {"a.md": note(front)})).tags[0]) == [
        "heron",
        "otter",
    ]
    for gone, kept in [("otter", "heron"), ("heron", "otter")]:
        written = after(tmp_path, note(front), accept=["lynx"], reject=[gone])
        assert set(read_corpus(tmp_path / "notes").tags[0]) == {kept, "lynx"}
        comments = ["#checked", "#top", "#mine", "#seen", "#later", "#for now", "#and more", "#first"]
        assert all(comment in written for comment in comments if comment in front)


def test_what_is_no_inline_tag(tmp_path):
    body = (
        "# Heading\nNo. #12, #1/2, C#, #ff00aa, a.org/#top, [a](#b), [[c #d]], `x #code`, \\#not.\n"
        '<p style="color: #red">\n\n```c\n#include <a>\n```\n\n    #indented\n\n'
        "- A #heron/grey stood\n\t- here #häger #2020s\n"
    )
    corpus = read_corpus(write_files(tmp_path, {"a.md": body}))
    assert corpus.tags == [["heron/grey", "häger", "2020s"]]
    assert corpus.texts[0].endswith("- A heron/grey stood\n\t- here")


def test_inline_tags_join_the_field_that_the_folder_uses(tmp_path):
    folder = write_files(tmp_path, {"a.md": note("keywords: [otter]", "Seen. #heron"), "b.md": "Seen. #lynx"})
    assert read_corpus(folder).tags == [["otter", "heron"], ["lynx"]]
    assert read_corpus(folder, tags_column="keywords").tags == [["otter"], []]


def test_endless_aliases_are_refused(tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    with pytest.raises(InputError, match=r"a\.md.*aliases"):
        read_corpus(write_files(tmp_path, {"a.md": note(f"a0: &a0 [x]\n{levels}tags: *a60")}))


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("tags:\n- otter  # seen\n- weir\nz: 1", "tags:\n# seen\n- weir\n- lynx\nz: 1"),
        ("Tags:\n    - 'weir'\n    - 'otter'\n\n# end", "Tags:\n    - 'weir'\n    - 'lynx'\n\n# end"),
        ('tags: ["otter","weir"]  # mine', 'tags: ["weir","lynx"]  # mine'),
        ("tags: [\n  otter,\n  weir\n]", "tags: [\n  weir,\n  lynx\n]"),
        ("tags: otter; weir", "tags: weir; lynx"),
        ("tags: #otter #weir", "tags: #weir #lynx"),
        ('tags: ["#otter"]', 'tags: ["#lynx"]'),
        ("tags: otter", "tags: [lynx]"),
        ("a:   1\ntags: [] # none", "a:   1\ntags: # none\n  - lynx"),
        ("tags:\nz: 1", "tags:\n  - lynx\nz: 1"),
        ("z: |\n  text", "z: |\n  text\ntags:\n  - lynx"),
    ],
)
def test_a_tag_is_written_like_its_neighbours(tmp_path, before, expected):
    reject = ["otter"] if "otter" in before else []
    assert after(tmp_path, note(before), accept=["lynx"], reject=reject) == note(expected)


def test_the_last_tag_leaves_an_empty_list(tmp_path):
    for front in ("tags:\n  - otter\nz: 1", "tags: otter\nz: 1", "tags: [otter]\nz: 1"):
        assert after(tmp_path, note(front), reject=["otter"]) == note("tags: []\nz: 1")


def test_a_jekyll_tag_with_a_space_needs_a_list(tmp_path):
    for tag, field in [("heron", "otter river heron"), ("Mill Race", "[otter, river, Mill Race]")]:
        assert after(tmp_path, note("tags: otter river"), [tag], name="2024-01-05-a.md") == note(
            f"tags: {field}"
        )


@pytest.mark.parametrize(
    ("other", "before", "expected"),
    [
        (note("tags: ['x']"), "\ufeffText\r\n", "\ufeff---\r\ntags: ['no']\r\n---\r\nText\r\n"),
        (note("tags:\n- x"), note("z: 1"), note('z: 1\ntags:\n- "no"')),
        (note("a:\n  tags: [x]"), note("a:\n   b: 1\nz: 1"), note('a:\n   b: 1\n   tags: ["no"]\nz: 1')),
        (
            "+++\n[a]\ntags = ['x']\n+++\n",
            "+++\nz = 1 # one\n+++\nText",
            '+++\nz = 1 # one\n\n[a]\ntags = ["no"]\n+++\nText',
        ),
        ("Text", "+++\ntags = [ 'x' ]  # mine\n+++\n", "+++\ntags = [ 'x', 'no' ]  # mine\n+++\n"),
    ],
)
def test_a_new_field_follows_the_other_notes(tmp_path, other, before, expected):
    assert after(tmp_path, before, accept=["no"], others={"b.md": other}) == expected


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("Nests. #otter #heron\n", "Nests. #heron\n"),
        ("Nests. #heron, #otter\r\n", "Nests. #heron\r\n"),
        ("#otter\nText `a #otter`\n", "Text `a #otter`\n"),
        ("An #otter swam. #otters\nI saw an #otter\n", "An otter swam. #otters\nI saw an otter\n"),
    ],
)
def test_a_rejected_inline_tag_goes_but_a_word_of_a_sentence_stays(tmp_path, before, expected):
    assert after(tmp_path, before, reject=["otter"]) == expected


def test_a_renamed_tag_is_replaced_where_it_stands(tmp_path):
    folder = write_files(tmp_path / "notes", {"a.md": note("tags: [lutra, weir]", "A #lutra swam.\n")})
    Collection(folder, vocabulary=Vocabulary([Entity("otter", ("lutra",))])).export(
        in_place=True, normalise=True
    )
    assert (folder / "a.md").read_text() == note("tags: [otter, weir]", "A #otter swam.\n")


def test_a_new_folder_has_all_other_files_and_in_place_touches_none_of_them(tmp_path):
    folder = write_files(tmp_path / "vault", VAULT)
    before, times = files_in(folder), {path: path.stat().st_mtime_ns for path in folder.rglob("*.*")}
    expected = before | {"Otter tracks.md": b"---\ntags:\n  - otter\n---\nFound in the mud.\n"}
    assert files_in(exported(folder, tmp_path / "new", [("Otter tracks.md", "otter")])) == expected
    assert files_in(folder) == before
    assert files_in(exported(folder, None, [("Otter tracks.md", "otter")])) == expected
    assert [path.name for path in times if path.stat().st_mtime_ns != times[path]] == ["Otter tracks.md"]


def test_no_note_is_written_if_one_cannot_take_its_tags(tmp_path):
    folder = write_files(tmp_path / "notes", {"a.md": "Text", "b.md": note("z: &z [otter]\ntags: *z")})
    before = files_in(folder)
    with pytest.raises(InputError, match=r"b\.md.*plain list"):
        exported(folder, None, [("a.md", "lynx"), ("b.md", "lynx")])
    assert files_in(folder) == before


def test_a_note_that_changes_during_the_export_is_not_replaced(tmp_path, monkeypatch):
    folder, changed_files = (
        write_files(tmp_path / "notes", {"a.md": "One", "b.md": "Two"}),
        FolderOfFiles.changed_files,
    )

    def with_an_edit(*arguments):
        yield from changed_files(*arguments)
        (folder / "b.md").write_text("Two, edited")

    monkeypatch.setattr(FolderOfFiles, "changed_files", with_an_edit)
    with pytest.raises(InputError, match=r"b\.md was changed"):
        exported(folder, None, [("a.md", "otter"), ("b.md", "otter")])
    assert files_in(folder) == {"a.md": b"One", "b.md": b"Two, edited"}


def test_decisions_hold_after_an_export_in_place(tmp_path):
    collection = Collection(folder := write_files(tmp_path / "vault", VAULT), embedder="none")
    collection.accept("Otter tracks.md", "otter")
    collection.reject("Heron colony.md", "survey")
    collection.export(in_place=True)
    once = files_in(folder)
    Collection(folder).export(in_place=True)
    assert files_in(folder) == once
    corpus = Collection(folder).corpus
    assert (corpus.rejected[0], corpus.accepted[2]) == (["survey"], ["otter"])


OTTER, HERON = "http://example.org/otter", "http://example.org/heron"
FAUNA = Vocabulary(
    [
        Entity("otter", uri=OTTER, labels={"fi": "saukko"}),
        Entity("heron", uri=HERON, labels={"fi": "haikara"}),
    ]
)


@pytest.mark.parametrize(
    ("suffix", "with_otter", "with_heron"),
    [
        (".tsv", f"<{OTTER}>\tsaukko\r\n", f"<{HERON}>\thaikara\r\n"),
        (".key", "saukko\n", "haikara\n"),
        (".json", *(json.dumps({"subjects": [{"uri": uri}]}) + "\n" for uri in (OTTER, HERON))),
    ],
)
def test_annifs_side_files_are_written_back(tmp_path, suffix, with_otter, with_heron):
    files = {"a.txt": "One", f"a{suffix}": with_otter, "b.txt": "Two"}
    folder, accept = write_files(tmp_path / "docs", files), [("a.txt", "heron"), ("b.txt", "heron")]
    assert read_corpus(folder).texts == ["One", "Two"]
    output = exported(folder, tmp_path / "new", accept, [("a.txt", "otter")], vocabulary=FAUNA)
    expected = files | {f"a{suffix}": with_heron, f"b{suffix}": with_heron}
    assert files_in(output) == {name: text.encode() for name, text in expected.items()}


def test_annifs_json_documents_are_written_back(tmp_path):
    text = '{\n  "text": "One",\n  "metadata": {"keywords": "x"},\n  "subjects": [{"uri": "%s"}]\n}'
    assert after(tmp_path, text % OTTER, ["heron"], ["otter"], "a.json", vocabulary=FAUNA) == text % HERON


NAMES = st.lists(
    st.sampled_from(["otter", "Mill Race", "007", "no", "a: b", "it's", "C#", "川", "x, y"]), unique=True
)
FORMS = {
    "block": lambda tags: note("tags:" + "".join(f"\n  - {json.dumps(tag)}" for tag in tags) + "\nz: 1 # c"),
    "flow": lambda tags: note(f"z: 1 # c\ntags: {json.dumps(tags)}"),
    "nested": lambda tags: note(f"z: 1 # c\nmeta:\n  tags: {json.dumps(tags)}"),
    "toml": lambda tags: f"+++\nz = 1 # c\ntags = {json.dumps(tags)}\n+++\nAn otter.\n",
    "none": lambda tags: note(f"z: 1 # c\ntags: {json.dumps(tags)}" if tags else "z: 1 # c"),
}


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.sampled_from(list(FORMS)), NAMES, NAMES), min_size=1, max_size=3), st.booleans())
def test_an_export_changes_the_decided_tags_and_nothing_else(tmp_path_factory, entries, is_windows):
    newline, root = "\r\n" if is_windows else "\n", tmp_path_factory.mktemp("notes")
    notes = {f"{n}.md": entry for n, entry in enumerate(entries)}
    files = {name: FORMS[form](had).replace("\n", newline) for name, (form, had, _) in notes.items()}
    folder = write_files(root / "notes", files)
    assert files_in(exported(folder, root / "same")) == files_in(folder)
    accept = [(name, tag) for name, (_, had, wanted) in notes.items() for tag in wanted if tag not in had]
    reject = [(name, tag) for name, (_, had, wanted) in notes.items() for tag in had if tag not in wanted]
    output = exported(folder, root / "new", accept, reject)
    written, corpus = files_in(output), read_corpus(output)
    assert corpus.texts == read_corpus(folder).texts
    for name, (_, had, wanted) in notes.items():
        assert tags_by_id(corpus)[name] == [tag for tag in dict.fromkeys(had + wanted) if tag in wanted]
        assert set(had) != set(wanted) or written[name] == files[name].encode()
        assert f"1 # c{newline}".encode() in written[name]
        assert written[name].count(b"\r") == written[name].count(b"\n") * is_windows


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": note("subject: Otters; Herons", "By the #river today.")},
        {"a.md": "By the #river today.", "a.json": '{"tags": "Otters; Herons"}'},
        {
            "a.md": "By the #river today.",
            "a.json": '{"subjects": [{"label": "Otters"}, {"label": "Herons"}]}',
        },
    ],
)
def test_inline_tags_join_a_field_of_any_shape(tmp_path, files):
    assert read_corpus(write_files(tmp_path / "notes", files)).tags == [["Otters", "Herons", "river"]]
