import pytest

from entitag import Entity, Tagger, Vocabulary, read_vocabulary
from entitag.methods.learned.hierarchy import Hierarchy

SKOS = """
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix : <http://example.org/> .
:1 a skos:Concept ; skos:prefLabel "otter" ; skos:notation "007" ; skos:broader :2, :3 ; skos:related :4 .
:2 a skos:Concept ; skos:prefLabel "mammals" .
:3 a skos:Concept ; skos:prefLabel "swimmers" ; skos:narrower :1 .
:4 a skos:Concept ; skos:prefLabel "rivers" .
"""
TABLE = """Name,Notation,Broader term,Narrower,See also,URI
otter,007,Mammals; 2.1,,<http://example.org/4>,
mammals,,,,,
swimmers,2.1,,otter,,
rivers,,,,,http://example.org/4
"""


@pytest.mark.parametrize(("name", "text"), [("a.ttl", SKOS), ("a.csv", TABLE)])
def test_links_are_read_as_names(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    entities = {entity.name: entity for entity in read_vocabulary(tmp_path / name)}
    otter = entities["otter"]
    assert (otter.notation, otter.broader, otter.related) == ("007", ("mammals", "swimmers"), ("rivers",))
    assert entities["swimmers"].narrower == ("otter",)


def test_one_side_of_a_link_is_enough_and_cycles_are_ordinary():
    entities = [Entity("a", broader=["a", "b", "gone"]), Entity("b", broader="a", related="c"), Entity("c")]
    hierarchy = Hierarchy.of(Vocabulary(entities))
    assert hierarchy.broader.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert hierarchy.related.toarray().tolist() == [[0, 0, 0], [0, 0, 1], [0, 1, 0]]


def test_a_named_entity_speaks_for_its_broader_one(tmp_path):
    """Each family has one member, so only the link can lead from a new member to its family."""
    pairs = [(f"zq{number}x", f"family{number}y") for number in range(220)]
    vocabulary = Vocabulary(
        e for kind, family in pairs for e in (Entity(kind, broader=family), Entity(family))
    )
    tagger = Tagger(embedder="none", vocabulary=vocabulary)
    tagger.fit([f"A note on {kind}" for kind, _ in pairs[:200]], pairs[:200]).save(tmp_path / "model")
    predicted = Tagger.load(tmp_path / "model").predict([f"A note on {kind}" for kind, _ in pairs[200:]])
    assert list(map(set, predicted)) == list(map(set, pairs[200:]))
