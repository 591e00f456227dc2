import csv
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

from entitag import Corpus, Entity, InputError, Vocabulary, discover, read_vocabulary, write_vocabulary


def without(corpus, *names):
    return replace(corpus, tags=[[tag for tag in tags if tag not in names] for tags in corpus.tags])


def test_removed_entities_come_back_with_their_evidence(sample):
    found = {p.name: p for p in discover(without(sample, "Perseus", "Hades", "Theseus"), top=10)}
    assert {"Perseus", "Hades", "Theseus"} <= found.keys()
    assert "Zeus" not in found
    perseus = found["Perseus"]
    assert perseus.n_entries == sum("Perseus" in text for text in sample.texts)
    assert "Medusa" in perseus.nearest
    assert all(
        "Perseus" in text and text in sample.texts[sample.ids.index(id)] for id, text in perseus.passages
    )


def test_it_works_with_no_known_name_and_respects_what_was_turned_down(sample):
    bare = replace(sample, tags=[[]] * len(sample))
    assert {"Zeus", "Heracles", "Athena"} <= {p.name for p in discover(bare, top=20)}
    names = {p.name for p in discover(bare, Vocabulary(excluded=["athena"]), dismissed=["ZEUS"])}
    assert names.isdisjoint({"Zeus", "Athena"})


def test_aliases_and_duplicates():
    names = ["Hoid"] * 18 + ["Wit"] * 12 + ["Shallan"] * 12
    texts = [f"{name} tells story {n} at court." for n, name in enumerate(names)]
    corpus = Corpus(texts, texts, [["hoid"]] * 30 + [["shallan"]] * 12)
    assert [(p.name, p.same_as) for p in discover(corpus).aliases] == [("Wit", "hoid")]
    assert discover(corpus, dismissed=[("wit", "Hoid")]).aliases == []
    corpus = Corpus(texts, texts, [["hoid"]] * 28 + [["wit"]] * 2 + [["shallan"]] * 12)
    assert [(p.name, p.same_as) for p in discover(corpus).duplicates] == [("wit", "hoid")]


@given(st.lists(st.text("ab A.\n'é奈\0", max_size=12), max_size=5))
def test_any_texts_give_proposals_that_they_hold(texts):
    corpus = Corpus([str(n) for n in range(len(texts))], texts, [["ab"][: n % 2] for n in range(len(texts))])
    assert all(p.n_entries > 1 and p.passages for p in discover(corpus))


def test_the_command(cli, sample_path, tmp_path):
    cli("discover", sample_path, "--top", 5, "-o", tmp_path / "new.csv", "--aliases", tmp_path / "same.csv")
    assert len(read_vocabulary(tmp_path / "new.csv")) == 5
    with (tmp_path / "same.csv").open(encoding="utf-8") as file:
        assert ("alias", "Gorgons", "Medusa") in {
            (r["kind"], r["name"], r["same_as"]) for r in csv.DictReader(file)
        }


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl", "ttl", "nt", "rdf"])
def test_a_written_vocabulary_reads_back(tmp_path, kind):
    entities = [
        Entity(
            "=Héron; grey", ("a|b",), 'A "bird".', "wading bird", "http://x.org/é", "1.10", broader=("bird",)
        ),
        Entity("bird", uri="http://x.org/2"),
    ]
    write_vocabulary(entities, tmp_path / f"names.{kind}")
    assert list(read_vocabulary(tmp_path / f"names.{kind}")) == entities
    with pytest.raises(InputError, match="For SKOS"):
        write_vocabulary(entities, tmp_path / "names.doc")
