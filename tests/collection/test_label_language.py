"""The labels that are shown are in a language of their own, and nothing else depends on it."""

import csv
from contextlib import closing

import pytest
from click.testing import CliRunner

from entitag import Collection, InputError, Tagger, read_corpus, read_vocabulary
from entitag.cli import main
from entitag.review.decisions import Decision, EdgeSubject
from entitag.review.feedback import edge_verdicts
from entitag.review_page.session import Session
from entitag.serving import create_app

# The English `gift` is a present, and the Swedish one is poison. Two concepts are `bank` only in English.
LABELS = [("gift", "gåva"), ("poison", "gift"), ("bank", "bank"), ("bank", "strand"), ("heron", "häger")]
TEXTS = [
    ("A gift for the child", "gift"),
    ("The poison in the well", "poison"),
    ("A heron in the reeds", "heron"),
    ("The heron flew off", "heron"),
    ("She wrapped the gift", ""),
    ("One more heron", ""),
]


def uri(number):
    return f"http://example.org/{number}"


@pytest.fixture
def options(tmp_path):
    concepts = [
        f'<{uri(n)}> a s:Concept ; s:prefLabel "{en}"@en, "{sv}"@sv .' for n, (en, sv) in enumerate(LABELS)
    ]
    path = tmp_path / "names.ttl"
    path.write_text("\n".join(["@prefix s: <http://www.w3.org/2004/02/skos/core#> .", *concepts]), "utf-8")
    return {"vocabulary": path, "embedder": "none", "method": "keyword"}


@pytest.fixture
def corpus(tmp_path):
    lines = [f"{n},{text},{tags}" for n, (text, tags) in enumerate(TEXTS)]
    (tmp_path / "entries.csv").write_text("\n".join(["id,text,tags", *lines, ""]), "utf-8")
    return tmp_path / "entries.csv"


@pytest.fixture
def tagger(corpus, options):
    vocabulary = read_vocabulary(options["vocabulary"])
    return Tagger("none", "keyword", vocabulary).fit(read_corpus(corpus, vocabulary=vocabulary))


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_label_language_changes_only_the_names(corpus, options):
    english, swedish = (Collection(corpus, label_language=tag, **options) for tag in (None, "swedish"))
    assert swedish.corpus.tags[:3] == [["gåva"], ["gift"], ["häger"]]
    one, other = english.suggest()[4], swedish.suggest()[4]
    assert [(s.entity, s.probability) for s in other] == [("gåva", s.probability) for s in one] != []


def test_a_tagger_follows_its_label_language_before_and_after_fitting(tagger, corpus, tmp_path):
    texts, training = ["a gift", "poison"], read_corpus(corpus, vocabulary=tagger.vocabulary)
    before = tagger.predict_proba(texts)
    refitted = Tagger("none", "keyword", tagger.vocabulary, label_language="sv").fit(training)
    tagger.set_params(label_language="sv").save(tmp_path / "model.entitag")
    for model in (refitted, tagger, Tagger.load(tmp_path / "model.entitag")):
        assert model.predict(texts) == [["gåva"], ["gift"]]
        assert model.suggest(texts)[0][0].entity == "gåva"
        assert sorted(model.classes_) == sorted(sv for _, sv in LABELS)
        assert model.predict_proba(texts) == pytest.approx(before)
    assert refitted.set_params(label_language="en").predict(texts) == [["gift"], ["poison"]]


def test_a_language_that_the_vocabulary_lacks_is_refused(corpus, options):
    with pytest.raises(InputError, match="Its languages are en, sv"):
        Collection(corpus, label_language="fi", **options)


@pytest.mark.parametrize("name", ["heron", "häger"])
def test_an_entity_is_excluded_by_either_name(corpus, options, name):
    assert "häger" not in Collection(corpus, label_language="sv", exclude=name, **options).vocabulary.names


def test_decisions_hold_under_another_label_language(corpus, options):
    english = Collection(corpus, **options)
    english.accept("4", "gift")
    english.accept("5", uri(3))
    english.reject("1", "poison")
    english.journal.record([Decision(EdgeSubject("gift", "heron"), "accept")])
    swedish = Collection(corpus, label_language="sv", **options)
    assert [swedish.corpus.tags[row] for row in (1, 4, 5)] == [[], ["gåva"], ["strand"]]
    assert edge_verdicts(swedish.journal) == {("gåva", "häger"): True}
    swedish.accept("2", "gift")
    swedish.reject("4", "gåva")
    assert [english.corpus.tags[row] for row in (2, 4)] == [["heron", "poison"], []]


def test_decisions_hold_in_a_vocabulary_without_uris(corpus, tmp_path):
    (path := tmp_path / "names.csv").write_text(
        "label_en,label_sv\ngift,gåva\npoison,gift\nheron,häger\n", "utf-8"
    )
    Collection(corpus, vocabulary=path).accept("4", "gift")
    assert Collection(corpus, vocabulary=path, label_language="sv").corpus.tags[4] == ["gåva"]


def test_a_spot_check_and_a_spreadsheet_hold_under_another_label_language(corpus, options, tmp_path):
    Collection(corpus, **options).spot_check()
    swedish = Collection(corpus, label_language="sv", **options)
    assert {own[0].entity for own in swedish.spot_check()} == {"gåva", "häger"}
    path = tmp_path / "suggestions.csv"
    run("suggest", corpus, "--vocabulary", options["vocabulary"], "--method", "keyword", "-o", path)
    filled = [row | {"decision": "accept"} for row in rows(path)]
    with path.open("w", encoding="utf-8", newline="") as file:
        (writer := csv.DictWriter(file, filled[0])).writeheader()
        writer.writerows(filled)
    swedish.decide(path)
    assert swedish.corpus.tags[4:] == [["gåva"], ["häger"]]


@pytest.mark.parametrize(
    ("header", "language", "written"),
    [("tags,language", "", "häger"), ("tags,language", "en", "heron"), ("subject[en],language", "", "heron")],
)
def test_an_export_uses_it_only_where_no_language_is_declared(tmp_path, options, header, language, written):
    (path := tmp_path / "records.csv").write_text(
        f"id,text,{header}\n1,Toxic,poison,en\n2,A bird,,{language}\n"
    )
    collection = Collection(path, label_language="sv", **options)
    collection.accept("2", "häger")
    collection.export(tmp_path / "out.csv")
    assert [row[header.split(",")[0]] for row in rows(tmp_path / "out.csv")] == ["poison", written]


def test_the_commands_take_it_as_a_flag_and_as_a_setting(corpus, options, tmp_path):
    model, output = tmp_path / "model.entitag", tmp_path / "tags.csv"
    run("init", corpus, "--vocabulary", options["vocabulary"], "--label-language", "sv")
    run("fit", corpus, "--method", "keyword", "-o", model)
    for flags, name in [((), "gåva"), (("--label-language", "en"), "gift")]:
        run("tag", model, corpus, *flags, "-o", output)
        assert [(row["entity"], row["uri"]) for row in rows(output) if row["id"] == "4"] == [(name, uri(0))]


@pytest.mark.parametrize(("label_language", "default"), [(None, "gift"), ("sv", "gåva")])
def test_the_server_answers_in_every_language_of_the_vocabulary(tagger, tmp_path, label_language, default):
    tagger.set_params(label_language=label_language).save(tmp_path / "p.entitag")
    client = create_app(tmp_path / "p.entitag").test_client()
    project = client.get("/v1/projects/p").json
    assert (project["language"], project["vocab_language"]) == ("en", label_language or "en")
    assert (
        project["vocab"]["languages"]
        == client.get("/v1/vocabs").json["vocabs"][0]["languages"]
        == ["en", "sv"]
    )

    def suggest(language):
        return client.post("/v1/projects/p/suggest", data={"text": "a gift", "language": language})

    assert [suggest(tag).json["results"][0]["label"] for tag in ("", "en", "sv")] == [default, "gift", "gåva"]
    assert suggest("fi").status_code == 400
    batch = client.post("/v1/projects/p/suggest-batch?language=sv", json={"documents": [{"text": "poison"}]})
    assert batch.json[0]["results"][0]["label"] == "gift"


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("nb", "gutt", "alle guttene"),
        ("nn", "gut", "alle gutane"),
        ("se", "boazu", "ollu bohccot"),
        ("zu", "inja", "inja"),
    ],
)
def test_a_model_keeps_and_answers_to_the_language_that_was_named(tmp_path, language, name, text):
    Tagger("none", "keyword", language=language).fit([name, "x"], [[name], ["x"]]).save(
        tmp_path / "p.entitag"
    )
    client = create_app(tmp_path / "p.entitag").test_client()
    assert client.get("/v1/projects/p").json["language"] == language
    answer = client.post("/v1/projects/p/suggest", data={"text": text, "language": language})
    assert answer.json["results"][0]["evidence"]["matches"][0]["text"] == text.split()[-1]


def test_the_review_page_suggests_in_the_label_language(corpus, options):
    with closing(Session.learning(Collection(corpus, label_language="sv", **options))) as session:
        assert {"gåva", "häger"} <= set(session.pending.names)
