import pytest
import rdflib

from entitag import Entity, InputError, read_vocabulary
from entitag.corpus import limits

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix : <http://example.org/> .
:scheme a skos:ConceptScheme ; skos:prefLabel "Animals" .
:1 a skos:Concept, :Mammal ; skos:prefLabel "otter" ; skos:altLabel "water dog"@en-GB, "saukko"@fi ;
   skos:definition "A swimmer"@en .
:2 a skos:Concept ; skos:prefLabel "heron"@en, "haikara"@fi .
:3 a skos:Concept ; skos:prefLabel "ilves"@fi .
:4 a skos:Concept ; skos:prefLabel "dodo"@en ; owl:deprecated true .
"""


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_vocabulary(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "otter\n\n Perth,  Scotland \notter\n"),
        ("a.csv", 'Name\notter\n"Perth, Scotland"\n'),
        ("a.csv", "My list\n\nEntity;Notes\notter;\nPerth, Scotland;x\n"),
        ("a.txt", "name\ttype\notter\t\nPerth, Scotland\t\n"),
        ("a.json", '["otter", "Perth, Scotland"]'),
        ("a.jsonl", '{"name": "otter"}\n{"name": "Perth, Scotland"}\n'),
    ],
)
def test_lists_and_tables(read, name, text):
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n")):
        assert read(name, saved).names == ["otter", "Perth, Scotland"]


def test_details_and_exclusion(read):
    text = "name,aliases,description,type,URI\notter,lutra; water dog,A swimmer,mammal,urn:1\nheron,,,,\n"
    vocabulary = read("a.csv", text, excluded=["heron"])
    assert list(vocabulary) == [Entity("otter", ("lutra", "water dog"), "A swimmer", "mammal", "urn:1")]
    assert vocabulary.with_tags([["heron", "lynx"]]).names == ["otter", "lynx"]


@pytest.mark.parametrize(("name", "syntax"), [("a.ttl", "turtle"), ("a.rdf", "xml"), ("a.nt", "nt")])
def test_skos_drops_no_concept_for_its_language(read, name, syntax):
    text = "\ufeff" + rdflib.Graph().parse(data=SKOS).serialize(format=syntax)
    assert list(read(name, text)) == [
        Entity("heron", uri="http://example.org/2"),
        Entity("ilves", uri="http://example.org/3"),
        Entity("otter", ("water dog",), "A swimmer", "Mammal", "http://example.org/1"),
    ]
    assert read(name, text, language="fi").names == ["haikara", "ilves", "otter"]


def test_concepts_that_share_a_label_stay_apart(read):
    herons = read("a.ttl", SKOS + ':5 a skos:Concept ; skos:prefLabel "heron"@en .').entities[:2]
    assert [e.name for e in herons] == ["heron <http://example.org/2>", "heron <http://example.org/5>"]
    assert all("heron" in e.aliases for e in herons)


def test_skos_loads_nothing_that_the_file_names(read, tmp_path):
    (tmp_path / "other.txt").write_text("fetched")
    text = f"""<!DOCTYPE rdf:RDF [<!ENTITY other SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>
    <rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:skos="{rdflib.SKOS}">
      <skos:Concept rdf:about="urn:1"><skos:prefLabel>otter&other;</skos:prefLabel></skos:Concept>
    </rdf:RDF>"""
    assert read("a.rdf", text).names == ["otter"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "otter\nheron\n", "no 'name' column"),
        ("a.csv", "name,type\notter,a\notter,b\n", "line 3.*twice"),
        ("a.csv", "name,type\n,a\n", "line 2.*empty"),
        ("a.txt", "\n", "no entities"),
        ("a.txt", "a\nb\nc\nd\n", "limit of 3 entities"),
        ("a.ttl", "otter heron", "not valid RDF"),
        ("a.ttl", SKOS + ":6 a skos:Concept .", "example.org/6.*prefLabel"),
        ("a.jsonld", "{}", "unknown format"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_vocabularies(read, monkeypatch, name, text, message):
    monkeypatch.setattr(limits, "VOCABULARY_ENTITIES", 3)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, text)
