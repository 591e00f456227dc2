"""Vocabularies in several languages and several files, with deprecated concepts and notations."""

import csv

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings, strategies as st

from entitag import Collection, Entity, InputError, Tagger, read_corpus, read_vocabulary, write_vocabulary
from entitag.cli import main
from entitag.corpus.naming import EntityNames

EX = "http://example.org/"
PREFIXES = f"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix : <{EX}> .
"""
FAUNA = """
:1 a skos:Concept ; skos:prefLabel "otters"@en, "saukot"@fi, "uttrar"@sv, "čeavrrát"@se ;
   skos:altLabel "water dogs"@en, "vesikoirat"@fi ; skos:definition "Swimmers"@en, "Uimareita"@fi ;
   skos:notation "007"^^xsd:integer ; skos:related :2 .
:2 a skos:Concept ; skos:prefLabel "herons"@en, "haikarat"@fi, "hägrar"@sv ; skos:notation "1.10" .
:old a skos:Concept ; skos:prefLabel "river otters"@en, "jokisaukot"@fi ; owl:deprecated true ;
   dct:isReplacedBy :1 .
:gone a skos:Concept ; skos:prefLabel "dodos"@en ; owl:deprecated true .
"""
SHARED = """
:3 a skos:Concept ; skos:prefLabel "gift"@en, "gåva"@sv, "Geschenk"@de .
:4 a skos:Concept ; skos:prefLabel "poison"@en, "gift"@sv, "Gift"@de .
:5 a skos:Concept ; skos:prefLabel "cats"@en, "kissa"@fi .
:6 a skos:Concept ; skos:prefLabel "urinating"@en, "kissa"@sv .
"""
TEXTS = {"old": "Whiskered swimmers fished at the weir", "2": "Tall birds nested in the alders"}
TEXTS |= {"gone": "A flightless bird of Mauritius", "stray": "Eels slid through the wet grass"}


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(PREFIXES + text if name.endswith(".ttl") else text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def records(write):
    """Four records for each URI, and then one without tags for each."""
    lines = [f"{text} on day {day}\t<{EX}{key}>\n" for key, text in TEXTS.items() for day in range(4)]
    return write("records.tsv", "".join([*lines, *(f"{text} again\t\n" for text in TEXTS.values())]))


@pytest.fixture
def collection(write):
    entries = write("a.csv", "id,text,tags\n1,Otters swim,otters\n2,Herons wade,herons\n3,Otters dive,\n")
    return Collection(entries, vocabulary=write("a.ttl", FAUNA), embedder="none", method="keyword")


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


def everything(vocabulary):
    return sorted((vars(entity) for entity in [*vocabulary, *vocabulary.inactive]), key=lambda e: e["name"])


def test_a_label_of_any_language_is_the_entity_but_no_alias(write):
    vocabulary = read_vocabulary(write("a.ttl", FAUNA))
    otters, names = vocabulary.by_name["otters"], EntityNames.of(vocabulary)
    assert otters.aliases == ("water dogs",)
    labels = [otters.label_in(language) for language in ("Finnish", "sv_FI", "se", "de", "")]
    assert labels == ["saukot", "uttrar", "čeavrrát", "otters", "otters"]
    tags = ["Saukot", "jokisaukot", f"<{EX}old>", "007", "vesikoirat", "water dogs"]
    assert set(map(names, tags)) == {"otters"}
    assert list(filter(names.is_alias, tags)) == ["vesikoirat", "water dogs"]
    assert list(map(names.language_of, ["otters", "uttrar", "vesikoirat"])) == ["en", "sv", None]
    mixed = EntityNames.of(read_vocabulary(write("a.ttl", FAUNA), "multilingual"))
    assert not mixed.is_alias("uttrar")


def test_headings_in_three_languages_are_two_entities(write):
    header = "id,dc.title[fi],dc.subject[fi],dc.title[sv],dc.subject[sv],dc.title[en],dc.subject[en]\n"
    rows = "1,Talvi,saukot,,,,\n2,,,Kvarnen,hägrar||uttrar,,\n3,,,,,Nests,herons\n"
    corpus = read_corpus(write("a.csv", header + rows), vocabulary=read_vocabulary(write("a.ttl", FAUNA)))
    assert corpus.tags == [["otters"], ["herons", "otters"], ["herons"]]


@pytest.mark.parametrize(
    ("table", "tags"),
    [
        ("text,dc.subject[en],dc.subject[sv]\na,gift,\nb,,gift||kissa", [["gift"], ["poison", "urinating"]]),
        ("text,tags\na,gift;uttrar\nb,gift;otters", [["poison", "otters"], ["gift", "otters"]]),
        ("text,tags\na,gift\nb,uttrar\nc,hägrar", [["poison"], ["otters"], ["herons"]]),
        ("text,tags\na,gift", [["gift"]]),
    ],
)
def test_the_language_of_its_cell_settles_a_shared_label(write, table, tags):
    vocabulary = read_vocabulary(write("a.ttl", FAUNA + SHARED))
    assert read_corpus(write("a.csv", table), vocabulary=vocabulary).tags == tags


def test_a_shared_label_that_nothing_settles_goes_to_neither(write):
    vocabulary = read_vocabulary(write("a.ttl", SHARED))
    with pytest.warns(UserWarning, match="fit several entities.*'kissa'"):
        assert read_corpus(write("a.csv", "text,tags\na,kissa;cats"), vocabulary=vocabulary).tags == [
            ["kissa", "cats"]
        ]


def test_old_records_teach_the_replacement_and_nothing_retired_is_suggested(write, records):
    path = write("a.ttl", FAUNA)
    with pytest.warns(UserWarning, match="never learned or suggested") as caught:
        found = (collection := Collection(records, vocabulary=path, embedder="none")).suggest(threshold=0)
    unlisted, deprecated = (str(w.message) for w in caught if "never learned" in str(w.message))
    assert f"1 in 4 tags ('{EX}stray')" in unlisted
    assert "1 in 4 tags ('dodos')" in deprecated
    assert (found[16][0].entity, found[16][0].notation) == ("otters", "007")
    assert {s.entity for entry in found for s in entry} == {"otters", "herons"}
    frame = collection.to_pandas()
    assert list(frame["tags"][:16:4]) == [["otters"], ["herons"], ["dodos"], [f"{EX}stray"]]
    assert collection.decide(frame) == 0
    for tag, message in {"dodos": "deprecated", f"{EX}stray": "does not list"}.items():
        with pytest.raises(InputError, match=message):
            collection.accept("17", tag)
    collection.reject("9", "dodos")
    assert collection.to_pandas()["tags"][8] == []


def test_uris_are_entities_unless_the_vocabulary_has_others(write, records):
    corpus = read_corpus(records)
    for vocabulary in (None, ["otters"]):
        assert f"{EX}stray" in Tagger("none", "keyword", vocabulary).fit(corpus).vocabulary_.names
    with pytest.warns(UserWarning, match="does not list|Deprecated"):
        tagger = Tagger("none", "keyword", read_vocabulary(write("a.ttl", FAUNA))).fit(corpus)
    assert tagger.vocabulary_.names == ["herons", "otters"]


def test_an_excluded_entity_is_excluded_under_all_its_labels(write):
    vocabulary = read_vocabulary(write("a.ttl", FAUNA), excluded=["herons"])
    corpus = read_corpus(write("a.csv", f"text,tags\na,hägrar\nb,{EX}2\n"), vocabulary=vocabulary)
    assert vocabulary.with_tags(corpus.tags).names == ["otters"]


def test_a_model_drops_a_concept_that_was_deprecated_after_fitting(write, collection, tmp_path):
    collection.fit().save(tmp_path / "model")
    later = write("later.ttl", FAUNA + ":1 owl:deprecated true .")
    texts = write("texts.csv", "text\nOtters and herons\n")
    run("tag", tmp_path / "model", texts, "--vocabulary", later, "--threshold", 0, "-o", tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [(row["entity"], row["notation"]) for row in rows] == [("herons", "1.10")]


@pytest.mark.parametrize(
    ("links", "entity"),
    [
        (":a dct:isReplacedBy :b . :b dct:isReplacedBy :old .", "otters"),
        (":2 dct:replaces :a .", "herons"),
        (":a dct:isReplacedBy :b . :b dct:isReplacedBy :a, :2 .", "herons"),
        (":a dct:isReplacedBy :old, :1 .", "otters"),
        (":a dct:isReplacedBy :b . :b dct:isReplacedBy :a .", None),
        (":a dct:isReplacedBy :1, :2 .", None),
        (":a dct:isReplacedBy :gone, :elsewhere .", None),
    ],
)
def test_replacements_are_followed_to_one_current_concept(write, links, entity):
    retired = ':a skos:prefLabel "herons" ; owl:deprecated true . :b a skos:Concept ; owl:deprecated true .'
    vocabulary = read_vocabulary(write("a.ttl", FAUNA + retired + links))
    name = EntityNames.of(vocabulary)(f"{EX}a")
    assert name == entity if entity else name in vocabulary.excluded
    assert vocabulary.with_tags([[name, "herons"]]).names == ["herons", "otters"]


def test_what_a_vocabulary_cites_is_no_entity(write):
    cited = """
    :1 skos:exactMatch <http://example.net/17> ; skos:closeMatch <http://example.net/18> ;
       skos:relatedMatch :2 .
    <http://example.net/17> skos:prefLabel "otters"@en .
    <http://example.net/18> a skos:Concept ; skos:prefLabel "Lutra"@en ; skos:closeMatch :1 .
    :scheme a skos:ConceptScheme ; skos:prefLabel "Fauna" ; dct:publisher :trust .
    :trust skos:prefLabel "River Trust" .
    """
    assert read_vocabulary(write("a.ttl", FAUNA + cited)).names == ["herons", "otters"]


def test_a_notation_finds_its_entity_and_comes_with_suggestions(collection):
    assert list(collection.suggest(threshold=0.01).to_pandas()["notation"]) == ["007"]
    collection.accept("3", "1.10")
    assert collection.to_pandas()["tags"][2] == ["herons"]


@pytest.mark.parametrize(("typed", "entity"), [("007", "otters"), (7, "otters"), (1.1, "herons")])
def test_a_notation_can_be_typed_into_a_workbook(collection, tmp_path, typed, entity):
    path = tmp_path / "suggestions.xlsx"
    options = ["--embedder", "none", "--method", "keyword", "--threshold", 0.01]
    run("suggest", tmp_path / "a.csv", "--vocabulary", tmp_path / "a.ttl", *options, "-o", path)
    book = openpyxl.load_workbook(path)
    row = dict(zip((cell.value for cell in book.active[1]), book.active[2], strict=True))
    assert (row["notation"].value, row["entity"].number_format) == ("007", "@")
    row["entity"].value, row["decision"].value = typed, "accept"
    book.save(path)
    collection.decide(path)
    assert collection.to_pandas()["tags"][2] == [entity]


@pytest.mark.parametrize("kind", ["ttl", "nt", "rdf", "csv", "tsv", "jsonl", "xlsx"])
def test_the_command_keeps_all_languages_and_deprecated_concepts(write, collection, tmp_path, kind):
    source = write("a.ttl", FAUNA + SHARED + ':7 skos:prefLabel "cats"@en, "kissat"@fi ; skos:broader :5 .')
    run("vocabulary", tmp_path / "a.csv", "--vocabulary", source, "-o", output := tmp_path / f"out.{kind}")
    for language in ("en", "fi", "sv"):
        assert everything(read_vocabulary(output, language)) == everything(read_vocabulary(source, language))


_words = st.text("abÅ |;\"'<=0", min_size=1, max_size=4).map(lambda text: " ".join(text.split())).filter(bool)
_labels = st.dictionaries(st.sampled_from(["en", "fi", "pt-br", "smn"]), _words, min_size=2)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(_labels, min_size=1, max_size=4), st.sampled_from(["ttl", "rdf", "csv", "xlsx"]))
def test_any_labels_read_back(tmp_path_factory, labels, kind):
    entities = [
        Entity(f"{min(own.values())} <urn:{n}>", uri=f"urn:{n}", labels=own) for n, own in enumerate(labels)
    ]
    write_vocabulary(entities, path := tmp_path_factory.mktemp("labels") / f"a.{kind}")
    assert {e.uri: e.labels for e in read_vocabulary(path)} == {e.uri: e.labels for e in entities}


def test_annifs_table_keeps_its_languages_and_its_deprecated_subjects(write):
    table = write("a.csv", "uri,notation,label_en,label_fi\nurn:1,007,otter,saukko\nurn:2,,,\n")
    vocabulary = read_vocabulary(table)
    assert [(e.name, e.notation, e.label_in("fi")) for e in vocabulary] == [("otter", "007", "saukko")]
    assert vocabulary.excluded == ["urn:2"]


def test_the_first_file_stands_and_later_ones_add_to_it(write):
    own = f"name,uri,aliases,notation\nLutra,{EX}1,sleek one,9\nhaikarat,,waders,\neels,,,\notters,urn:9,,\n"
    vocabulary = read_vocabulary([write("a.ttl", FAUNA), write("b.csv", own)])
    herons, otters, eels, namesake = vocabulary
    assert (herons.name, herons.aliases, eels.name) == ("herons", ("waders",), "eels")
    assert (otters.label, otters.notation, namesake.name) == ("otters", "007", "otters <urn:9>")
    assert {"Lutra", "sleek one", "water dogs"} < set(otters.aliases)


def test_several_files_in_the_command_the_settings_and_python(write, tmp_path):
    entries = write("a.csv", "text,tags\nOtters swim,Fischotter\nEels slide,eels\n")
    files = [
        write("a.ttl", FAUNA),
        write("b.ttl", ':1 skos:prefLabel "Fischotter"@de .'),
        write("c.txt", "eels"),
    ]
    names = ["herons", "otters", "eels"]
    assert Collection(entries, vocabulary=list(map(str, files))).vocabulary.names == names
    for name in ("Node.js", "otters"):
        assert Collection(entries, vocabulary=[name]).vocabulary.names[0] == name
    run("init", entries, *(part for file in files for part in ("--vocabulary", file)))
    assert Collection(entries).vocabulary.names == names
