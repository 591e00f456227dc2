import pytest
import rdflib

from entitag import Entity, InputError, Vocabulary, read_vocabulary
from entitag.corpus import limits

PREFIXES = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> .
@prefix : <http://example.org/> .
"""
SKOS = (
    PREFIXES
    + """
:scheme a skos:ConceptScheme ; skos:prefLabel "Animals" .
:1 a skos:Concept, :Mammal ; skos:prefLabel "otter" ; skos:altLabel "water dog"@en-GB, "saukko"@fi ;
   skos:definition "A swimmer"@en .
:2 a skos:Concept ; skos:prefLabel "heron"@en, "haikara"@fi .
:3 a skos:Concept ; skos:prefLabel "ilves"@fi .
:4 a skos:Concept ; skos:prefLabel "dodo"@en ; owl:deprecated true .
"""
)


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


def test_labels_and_notes_that_are_resources(read):
    text = """
    :1 a skos:Concept ; xl:prefLabel :label ; xl:altLabel [ xl:literalForm "lutra" ] ;
       skos:definition [ rdf:value "A swimmer"@en ] ; skos:hiddenLabel :unworded .
    :label a xl:Label ; xl:literalForm "otter"@en .
    :2 a skos:Concept ; skos:prefLabel "heron" ; skos:definition <http://example.org/heron.html> .
    """
    assert [(e.name, e.aliases, e.description) for e in read("a.ttl", PREFIXES + text)] == [
        ("heron", (), ""),
        ("otter", ("lutra",), "A swimmer"),
    ]


def test_only_labelled_concepts_are_entities(read):
    text = """
    :Animal rdfs:subClassOf skos:Concept ; skos:prefLabel "Animal" .
    :Shelf rdfs:subClassOf skos:Collection .
    :1 a :Animal ; rdfs:label "otter" ; skos:inScheme :scheme .
    :scheme skos:prefLabel "Scheme" .
    :2 a skos:OrderedCollection ; skos:prefLabel "By size" .
    :3 a iso:ConceptGroup ; skos:prefLabel "Group" .
    :4 a :Shelf ; skos:prefLabel "Shelf" .
    :5 skos:prefLabel "Swimmers" ; skos:member :1 .
    :6 a skos:Concept .
    """
    with pytest.warns(UserWarning, match="without a label were skipped: 1.*example.org/6"):
        assert read("a.ttl", PREFIXES + text).names == ["otter"]


@pytest.mark.parametrize(
    ("language", "name"),
    [
        ("nb", "oter"),
        ("norwegian", "oter"),
        ("nn", "oteren"),
        ("en-US", "gray otter"),
        ("en_GB", "grey otter"),
        ("pt-PT", "lontra"),
        ("pt-BR", "ariranha"),
    ],
)
def test_the_variety_of_a_language_chooses_the_label(read, language, name):
    labels = {"nb": "oter", "nn": "oteren", "en-US": "gray otter", "en-GB": "grey otter"}
    labels |= {"pt-BR": "ariranha", "pt-PT": "lontra", "de": "Fischotter"}
    skos = PREFIXES + ":1 skos:prefLabel " + ", ".join(f'"{t}"@{tag}' for tag, t in labels.items()) + " ."
    table = f"uri,{','.join(f'label_{tag}' for tag in labels)}\nurn:1,{','.join(labels.values())}\n"
    for file, text in {"a.ttl": skos, "a.csv": table}.items():
        assert read(file, text, language=language).names == [name]
        (entity,) = read(file, text, language="multilingual")
        assert {entity.name, *entity.aliases} == set(labels.values())


@pytest.mark.parametrize("encoding", ["iso-8859-1", "utf-16", "windows-1252"])
def test_xml_is_read_in_the_encoding_that_it_declares(tmp_path, encoding):
    text = f"""<?xml version="1.0" encoding="{encoding}"?>
    <rdf:RDF xmlns:rdf="{rdflib.RDF}" xmlns:skos="{rdflib.SKOS}">
      <skos:Concept rdf:about="urn:1"><skos:prefLabel>Persée</skos:prefLabel></skos:Concept>
    </rdf:RDF>"""
    (tmp_path / "a.rdf").write_bytes(text.encode(encoding))
    assert read_vocabulary(tmp_path / "a.rdf").names == ["Persée"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", '<urn:1>\t"Ollie"\t59.1\n<urn:2>\theron\n<urn:3>\nurn:4\theron\n'),
        (
            "a.csv",
            'uri,notation,label_fi,label_en\n<urn:1>,59.1,,"""Ollie"""\nurn:2,,haikara,heron\nurn:3,,,\nurn:4,,heron,\n',
        ),
    ],
)
def test_annifs_tables(read, name, text):
    assert [(e.name, e.uri, e.notation) for e in read(name, text)] == [
        ('"Ollie"', "urn:1", "59.1"),
        ("heron <urn:2>", "urn:2", ""),
        ("heron <urn:4>", "urn:4", ""),
    ]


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
        ("a.txt", "otter\n\n" + "a" * 1001, "line 3.*limit of 1,000 characters"),
        ("a.json", '["otter",\n"heron" "eel"', "line 2.*not valid JSON"),
        ("a.json", '["otter", " "]', "item 2.*empty"),
        ("a.txt", "a\nb\nc\nd\n", "limit of 3 entities"),
        ("a.ttl", "otter heron", "not valid RDF"),
        ("a.ttl", PREFIXES + ":6 a skos:Concept .", "no skos:Concept with a label"),
        ("a.jsonld", "{}", "unknown format"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_vocabularies(read, monkeypatch, name, text, message):
    monkeypatch.setattr(limits, "VOCABULARY_ENTITIES", 3)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, text)


XML = f'<rdf:RDF xmlns:rdf="{rdflib.RDF}"\n  xmlns:skos="{rdflib.SKOS}">\n{{}}\n</rdf:RDF>'
CONCEPT = '<skos:Concept rdf:about="{}">\n<skos:prefLabel>{}</skos:prefLabel></skos:Concept>'


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.ttl", PREFIXES + ':1 skos:prefLabel "otter" .\n:2 skos:prefLabel heron .', 10),
        ("a.nt", '<urn:1> <urn:p> "otter" .\n<urn:2> <urn:p> heron .\n', 2),
        ("a.rdf", XML.format(CONCEPT.format("urn:1", "otter & heron")), 4),
        ("a.rdf", XML.format(CONCEPT.format("urn:1", "otter") + "\n<rdf:li/>\n" + CONCEPT), 5),
    ],
    ids=["turtle", "triples", "xml", "rdf"],
)
def test_an_error_in_rdf_names_its_line(read, name, text, line):
    with pytest.raises(InputError, match=f"{name}, line {line}: this is not valid RDF"):
        read(name, text)


def test_xml_entities_are_expanded_only_within_bounds(read):
    text = '<!DOCTYPE rdf:RDF [<!ENTITY ex "urn:ex:">]>' + XML.format(CONCEPT.format("&ex;1", "otter"))
    assert list(read("a.rdf", text)) == [Entity("otter", uri="urn:ex:1")]
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(7))
    text = f'<!DOCTYPE rdf:RDF [<!ENTITY e0 "otter">{nested}]>' + XML.format(CONCEPT.format("urn:1", "&e7;"))
    with pytest.raises(InputError, match=r"not valid RDF.*entity"):
        read("a.rdf", text)


@pytest.mark.parametrize("item", [float("nan"), None, 7])
def test_an_item_that_is_no_name_is_refused(item):
    with pytest.raises(InputError, match=f"not {item!r}"):
        Vocabulary(["otter", item])
