"""The report's commands are run as they are written, and their files compared with their rows."""

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from evaluation_support import ANIMALS, Naming, WordCounts, field_notes

import entitag
from entitag.corpus.tables import write_table
from entitag.tagging.outlook import forecast

HABITS = [
    "swims fish holt",
    "wades reeds beak",
    "prowls snow paws",
    "digs sett worms",
    "darts tail",
    "sings nest",
]
FILLER = [first + second for first in ("ba", "ke", "lo", "mi", "nu", "ra") for second in "dgkmprst"]


def survey(n_entries, seed=0, off_topic=0.5):
    """Notes on animals, among others that use the same names for boats and have no tag."""
    random, texts, tags = np.random.default_rng(seed), [], []
    for _ in range(n_entries):
        animal, is_boat = random.integers(len(ANIMALS)), random.random() < off_topic
        habits = "hull mast sail harbour" if is_boat else HABITS[animal]
        words = [word for word in [ANIMALS[animal], *habits.split()] if random.random() < 0.6]
        words += [*random.choice(FILLER, 6), random.choice(" ".join(HABITS).split())]
        texts.append(" ".join(random.permutation(words)))
        tags.append([] if is_boat else [ANIMALS[animal]])
    return entitag.Corpus([f"s{seed}-{row}" for row in range(n_entries)], texts, tags)


def write(path, corpus, tags=None):
    write_table(path, ["id", "text", "tags"], zip(corpus.ids, corpus.texts, tags or corpus.tags, strict=True))


def advised(cli, *arguments):
    """Evaluate, and return each row of the report that has a command: its cells, and the command's words."""
    assert cli("evaluate", *arguments, "--report", "report.html").exit_code == 0
    section = re.search('<section id="advice">.*?</section>', Path("report.html").read_text(), re.DOTALL)[0]
    rows = [re.findall("<td.*?>(.*?)</td>", row) for row in section.split("<tr>") if "<td><code>" in row]
    rows = [[html.unescape(re.sub("<.*?>", " ", cell)).strip() for cell in row] for row in rows]
    assert rows
    return [(cells, shlex.split(command)[1:]) for *cells, command in rows]


def written(cli, command, truth):
    """Run a command, and return the suggestions in its file, with whether each is a true tag."""
    assert cli(*command).exit_code == 0
    table, tags = pd.read_csv(command[-1]), dict(zip(truth.ids, truth.tags, strict=True))
    return table.assign(right=[entity in tags[id] for id, entity in zip(table.id, table.entity, strict=True)])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("spot_checked", [False, True])
def test_suggest_gives_a_rest_with_off_topic_entries_what_its_row_says(cli, spot_checked):
    truth = survey(1200)
    write("notes.csv", truth, [tags if row % 5 < 2 else [] for row, tags in enumerate(truth.tags)])
    decided = set()
    if spot_checked:
        collection = entitag.Collection("notes.csv", embedder="none")
        for row in collection.spot_check(20).to_pandas().itertuples():
            collection.reject(row.id, row.entity)
            decided.add(row.id)
    rows = advised(cli, "notes.csv", "--embedder", "none", "--folds", 3)
    assert len(rows) > 1 or spot_checked  # after those rejections, no higher precision is in reach
    for (_, n_tags, share), command in rows:
        new = written(cli, command, truth).query("kind == 'new' and id not in @decided")
        _, low, high = forecast(new.probability)
        assert (n_tags, share) == (f"{len(new):,}", f"{low:.0%} to {high:.0%} forecast, not checked")
    page = Path("report.html").read_text()
    assert spot_checked or int(re.search(r"unlike the tagged ones: (\d+)", page)[1]) > 100
    assert "--spot-check" in page


def test_without_untagged_entries_the_command_saves_a_model_that_reaches_the_aim(cli):
    write("notes.csv", survey(600, off_topic=0))
    fresh = survey(1000, seed=1, off_topic=0)
    for (_, share, found), command in advised(cli, "notes.csv", "--embedder", "none", "--folds", 3)[1:]:
        assert cli(*command).exit_code == 0
        delivered = entitag.evaluate(fresh, model=command[-1]).best.mean
        stated = [int(cell.removesuffix("% measured")) / 100 for cell in (share, found)]
        assert [delivered["precision"], delivered["recall"]] == pytest.approx(stated, abs=0.06)


def test_for_a_saved_model_the_rows_are_measured_on_the_commands_own_file(cli):
    entitag.Tagger("none").fit(survey(200, off_topic=0)).save("model")
    write("test.csv", truth := survey(400, seed=1, off_topic=0))
    for (_, share, found), command in advised(cli, "test.csv", "--model", "model"):
        right = written(cli, command, truth).right
        assert (share, found) == (f"{right.mean():.0%} measured", f"{right.sum() / 400:.0%} measured")


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (
            "--embedder none --exclude wren --target-precision 0.8 --seed 3",
            "--exclude wren --seed 3 --embedder none",
        ),
        ("--vectors v.npz --method kmeans --centroids 2", "--centroids 2 --vectors v.npz --method kmeans"),
        ("--vectors v.npz --method kmeans --centroids 2 --method keyword", "--method keyword"),
    ],
)
def test_the_command_has_just_the_options_of_the_best_configuration(cli, options, kept):
    corpus = field_notes()
    write("notes.csv", corpus, corpus.tags[:70] + [[]] * 20)
    np.savez("v.npz", ids=corpus.ids, vectors=WordCounts().embed(corpus.texts))
    _, command = advised(cli, "notes.csv", "--folds", 3, *options.split())[0]
    assert shlex.join(command) == f"suggest notes.csv {kept} -o suggestions.csv"
    assert cli(*command).exit_code == 0


def test_showing_an_evaluation_in_a_notebook_embeds_nothing_more():
    corpus, embedder = survey(2600), WordCounts()
    evaluation = entitag.evaluate(corpus, embedder, "kmeans", rounds=[0])
    n_embedded = len(embedder.embedded)
    assert "not checked" in evaluation._repr_html_()
    assert len(embedder.embedded) == n_embedded


def test_the_studys_protocol_gets_no_commands():
    page = entitag.report.report_html(entitag.evaluate(field_notes(), methods=Naming(), as_published=True))
    assert 'id="advice"' not in page
