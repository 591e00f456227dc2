"""entitag.toml, and the round trip that it keeps honest."""

import json

import pytest

from entitag import read_corpus
from entitag.corpus.tables import write_table

OPTIONS = ["--text-column", "Notiz", "--tags-column", "Wer", "--tag-separator", "|", "--embedder", "none"]


@pytest.fixture
def corpus(cli, sample, tmp_path):
    rows = zip(sample.ids, sample.texts, map("|".join, sample.tags), strict=True)
    write_table(path := tmp_path / "myths.csv", ["id", "Notiz", "Wer"], rows)
    assert cli("init", path, *OPTIONS).exit_code == 0
    return path


def figures(cli, path):
    result = cli("evaluate", path, "--json", output := path.with_suffix(".json"))
    assert "Using the options in" in result.stderr
    return json.loads(output.read_text())["results"][0]["mean"]["tag_f1"]


def test_a_round_trip_under_another_name_does_not_flatter(cli, corpus, tmp_path):
    before = figures(cli, corpus)
    assert "a forecast of" in cli("export", corpus, "--accept-above", 0.8, "-o", tmp_path / "out.csv").stderr
    exported = read_corpus(tmp_path / "out.csv", text_columns="Notiz", tags_column="Wer", tag_separator="|")
    assert sum(map(len, exported.automatic)) > 30
    rows = zip(exported.ids, exported.texts, map("|".join, exported.tags), strict=True)
    write_table(bare := tmp_path / "final.csv", ["id", "text", "tags"], rows)
    assert figures(cli, corpus) == before
    corpus.unlink()
    assert figures(cli, bare) == before


def test_an_export_without_review_leaves_the_next_one_free(cli, corpus, tmp_path):
    for least in (0.5, 0.99):
        cli("export", corpus, "--accept-above", least, "--changes", "-o", tmp_path / f"{least}.csv")
    assert len((tmp_path / "0.99.csv").read_text()) < len((tmp_path / "0.5.csv").read_text()) / 2


def test_flags_override_it_and_other_corpora_are_unaffected(cli, corpus, tmp_path):
    assert "text: 'Wer'" in cli("discover", corpus, "--text-column", "Wer", "-o", tmp_path / "n.csv").stderr
    (other := tmp_path / "other.csv").write_text("id,text,tags\n1,An otter.,otter;weir\n")
    result = cli("discover", other, "-o", tmp_path / "n.csv")
    assert "is for another collection" in result.stderr
    assert "2 entities" in result.stderr
    assert "exists already" in cli("init", other).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('langauge = "fi"', "Did you mean 'language'?"),
        ('api_key = "secret"', "come from the environment"),
        ('embedder = "openai"', "only be 'local' or 'none'"),
        ('strip-html = "yes"', "true or false"),
        ("language = fi", "line 1"),
    ],
)
def test_a_wrong_setting_is_named(cli, corpus, line, message):
    corpus.with_name("entitag.toml").write_text(line + "\n")
    result = cli("evaluate", corpus)
    assert "entitag.toml: " in result.stderr
    assert message in result.stderr
    assert "secret" not in result.stderr
