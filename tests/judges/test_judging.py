"""What a judge is asked, what its ratings change, and what they cost."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest
from evaluation_support import ANIMALS, Naming, field_notes
from judge_support import AtRandom, Backwards, Oracle, with_first_tagged, write_notes
from scipy.special import expit

import entitag
from entitag.tagging.judging.blend import RatingBlend, fixed_blend

TRUTH = field_notes(90)
GIVEN = with_first_tagged(TRUTH, 40)


def suggest(judge, corpus=GIVEN, **options):
    tagger = entitag.Tagger("none", **{"method": Naming(), "language": "en"} | options, judge=judge)
    return tagger.fit_suggest(corpus), tagger.judgement_


def n_right(suggestions, start=40):
    return sum(
        {s.entity for s in found} == set(tags)
        for found, tags in zip(suggestions[start:], TRUTH.tags[start:], strict=True)
    )


def test_a_good_judge_corrects_the_suggestions_and_marks_them():
    plain, _ = suggest(None)
    judged, judgement = suggest(judge := Oracle(TRUTH))
    assert n_right(plain) < 40
    assert n_right(judged) == 50
    assert sorted(judge.ids) == sorted(TRUTH.ids)  # each once
    assert (judgement.n_weighed, judgement.n_rated, judgement.unchecked) == (40, 50, False)
    frame = judged[40:].to_pandas()
    assert set(frame["judge_rating"]) == {1}
    assert frame["evidence"].str.endswith("the judge rated it 1.00").all()
    assert "judge_rating" not in plain.to_pandas()


@pytest.mark.parametrize("kind", [AtRandom, Backwards])
def test_a_useless_judge_changes_nothing_and_is_asked_no_more(kind):
    suggestions, judgement = suggest(judge := kind(TRUTH))
    assert suggestions == suggest(None)[0]
    assert sorted(judge.ids) == sorted(TRUTH.ids[:40])
    assert "ignored" in str(judgement)


def test_the_blend_is_calibrated():
    rng = np.random.default_rng(0)
    seen, unseen = rng.normal(size=(2, 6000))
    is_right = rng.random(6000) < expit(seen + 2 * unseen - 1)
    own, ratings = expit(0.6 * seen - 0.6), expit(0.5 * unseen + 1)  # the judge is timid and too generous
    blended = RatingBlend.fit(own[:3000], ratings[:3000], is_right[:3000])(own[3000:], ratings[3000:])
    assert np.abs(blended - expit(seen + 2 * unseen - 1)[3000:]).mean() < 0.02


def test_a_reranker_s_scale_does_not_matter_to_the_fixed_blend():
    own, ratings, blend = np.array([0.9, 0.5, 0.5, 0.1]), np.array([0.3, 0.9, 0.1, 0.2]), fixed_blend(False)
    np.testing.assert_allclose(blend(own, ratings / 1000), blend(own, ratings))
    assert blend(own, ratings)[1] > 0.5 > blend(own, ratings)[2]


def test_a_question_shows_neither_the_entry_s_own_tags_nor_its_near_copies():
    story = "a pale stoat dragged its catch over shingle below the ruined windmill at dusk"
    texts = [story, f"Re: {story}", *TRUTH.texts[2:]]
    truth = replace(TRUTH, texts=texts, tags=[["stoat"], ["stoat"], ["otter", "only here"], *TRUTH.tags[3:]])
    suggest(judge := Oracle(truth), with_first_tagged(truth, 40))
    for question in judge.asked:
        shown = {example.id for example in question.examples}
        assert len(shown) == 4
        assert shown <= set(truth.ids[:40]) - ({"n0", "n1"} if question.id in ("n0", "n1") else {question.id})
        assert all(set(example.tags) == set(judge.tags[example.id]) for example in question.examples)
        names = [entity.name for entity in question.candidates]
        assert names == sorted(ANIMALS if question.id == "n2" else [*ANIMALS, "only here"])


def test_of_a_large_vocabulary_the_likeliest_are_asked_about_however_unlikely():
    suggest(judge := Oracle(TRUTH), vocabulary=[*ANIMALS, *(f"name{n}" for n in range(200))])
    assert {len(question.candidates) for question in judge.asked} == {25}


def test_without_tags_the_blend_is_fixed_and_called_unchecked():
    with pytest.warns(UserWarning, match="unchecked"):
        suggestions, judgement = suggest(
            Oracle(TRUTH), with_first_tagged(TRUTH, 0), method="learned", vocabulary=ANIMALS
        )
    assert n_right(suggestions, start=0) == 90
    assert judgement.unchecked
    assert "unchecked" in str(judgement)


def test_the_limit_covers_the_weighing_and_goes_to_the_doubtful_entries_first():
    texts = [*TRUTH.texts[:85], *(f"{' '.join(ANIMALS)} {n}" for n in range(5))]
    suggest(judge := Oracle(TRUTH), replace(GIVEN, texts=texts), judge_limit=35 * 2)
    assert len(judge.ids) == 70
    assert judge.ids[30:35] == TRUTH.ids[85:]
    suggest(judge, replace(GIVEN, texts=texts), judge_limit=70)
    assert len(judge.ids) == 70
    suggest(judge, replace(GIVEN, texts=texts), judge_limit=75)
    assert len(set(judge.ids)) == len(judge.ids) == 75


def test_a_crash_loses_no_answer():
    class Crashing(Oracle):
        def rate(self, questions):
            if len(self.asked) > 50:
                raise KeyboardInterrupt
            return super().rate(questions)

    with pytest.raises(KeyboardInterrupt):
        suggest(first := Crashing(TRUTH))
    suggest(second := Oracle(TRUTH))
    assert sorted(first.ids + second.ids) == sorted(TRUTH.ids)


def test_other_examples_keep_a_rating_and_another_text_or_description_does_not(caplog):
    caplog.set_level("INFO")
    suggest(Oracle(TRUTH))
    suggest(judge := Oracle(TRUTH), with_first_tagged(TRUTH, 60))
    assert judge.ids == []
    suggest(judge, replace(GIVEN, texts=[*GIVEN.texts[:-1], "an otter at last"]))
    assert judge.ids == ["n89"]
    suggest(judge := Oracle(TRUTH), vocabulary=[entitag.Entity("wren", description="a small bird")])
    assert {tuple(entity.name for entity in question.candidates) for question in judge.asked} == {("wren",)}
    assert sum(map(int, re.findall(r"(\d+) more requests?, about", caplog.text))) == len(judge.asked)


def test_an_unusable_answer_leaves_the_local_probabilities_and_is_counted():
    class Careless(Oracle):
        def rate(self, questions):
            faults = {"n50": [None] * 6, "n51": [2] * 6, "n52": [1], "n53": "yes", "n54": None}
            return [
                faults.get(q.id, answer) for q, answer in zip(questions, super().rate(questions), strict=True)
            ]

    (judged, judgement), (plain, _) = suggest(Careless(TRUTH)), suggest(None)
    assert (judgement.n_failed, judgement.n_rated) == (5, 45)
    assert "For 5 entries, the reply was refused" in str(judgement)
    assert [[(s.entity, s.judge_rating) for s in found] for found in judged[50:55]] == [
        [(s.entity, None) for s in found] for found in plain[50:55]
    ]


def test_ratings_teach_a_model_that_works_without_the_judge(tmp_path):
    """Only untagged entries show that a holt means an otter."""
    holts = [f"a holt by the {place} {n}" for n in range(10) for place in ("weir", "ford")]
    truth = entitag.Corpus(
        [*TRUTH.ids, *map(str, range(20))], TRUTH.texts + holts, TRUTH.tags + [["otter"]] * 20
    )
    given = with_first_tagged(truth, 40)
    entitag.Tagger("none", language="en", judge=(judge := Oracle(truth))).fit(given).save(
        tmp_path / "m.entitag"
    )
    taught, n_asked = entitag.Tagger.load(tmp_path / "m.entitag"), len(judge.asked)
    plain, otter = entitag.Tagger("none", language="en").fit(given), list(taught.classes_).index("otter")
    assert taught.predict_proba(["a holt"])[0, otter] > 0.5 > plain.predict_proba(["a holt"])[0, otter]
    assert taught.example_index_.ids == truth.ids[:40]  # only the curator's entries are cited as evidence
    assert len(judge.asked) == n_asked


def collection_of(path, judge, **options):
    return entitag.Collection(path, None, judge, embedder="none", method=Naming(), language="en", **options)


def test_ratings_never_outrank_the_curator_and_are_never_taken_for_decisions(tmp_path):
    write_notes(path := tmp_path / "notes.csv")
    collection = collection_of(path, judge := Oracle(TRUTH))
    two = next(row for row in range(50, 90) if len(TRUTH.tags[row]) == 2)
    collection.suggest()
    collection.reject("n40", TRUTH.tags[40][0])
    collection.confirm("n41", [])
    collection.accept(TRUTH.ids[two], TRUTH.tags[two][0])
    suggestions = collection.suggest()
    assert {s.entity for s in suggestions[40]} == set(TRUTH.tags[40][1:])
    assert suggestions[41] == []
    assert [(s.entity, s.kind, s.judge_rating) for s in suggestions[two]] == [
        (TRUTH.tags[two][1], "missing", 1)
    ]
    collection.spot_check(10)
    assert collection.precision().checked == 0
    collection.export(tmp_path / "out.csv")
    assert sum(map(bool, entitag.read_corpus(tmp_path / "out.csv").tags)) == 41
    assert len(judge.ids) == 90


def test_the_limit_holds_over_refits_and_for_copies_in_other_processes(tmp_path):
    write_notes(path := tmp_path / "notes.csv")
    collection = collection_of(path, judge := Oracle(TRUTH), judge_limit=60)
    copy = pickle.loads(pickle.dumps(collection.tagger))
    collection.suggest()
    for row in [int(id[1:]) for id in judge.ids[30:40]]:
        collection.confirm(TRUTH.ids[row], TRUTH.tags[row])
    collection.suggest()
    copy.fit(collection.corpus)
    assert (len(judge.ids), copy.judge.judge.ids, copy.judgement_.n_unasked) == (60, [], 10)


def test_a_column_that_was_only_guessed_reaches_no_judge(tmp_path, server):
    import pandas as pd

    notes = [f"we owe the warden number {n} a favour for this private tip" for n in range(90)]
    frame = pd.DataFrame({"id": GIVEN.ids, "title": GIVEN.texts, "tags": GIVEN.tags, "remarks": notes})
    with pytest.raises(entitag.InputError, match=r"Nothing was sent to openai:chat.*'remarks'"):
        collection_of(frame, "openai:chat").suggest()
    assert server.requests == []
    collection_of(frame, judge := Oracle(TRUTH)).suggest()
    assert len(judge.asked) == 90
    assert b"warden" not in pickle.dumps(judge.asked)


def test_a_judge_can_be_registered_or_installed(install):
    judge = entitag.register(Oracle(TRUTH))
    assert entitag.get_judge("oracle") is judge
    install(
        "kind",
        "import entitag\n"
        "class Kind(entitag.Judge):\n"
        "    name = 'kind'\n"
        "    def rate(self, questions): return [[1] * len(q.candidates) for q in questions]\n"
        "@entitag.hookimpl\n"
        "def entitag_judges(): return [Kind]\n",
    )
    with pytest.raises(AssertionError, match="plain subject above"):
        entitag.check_judge("kind")
    with pytest.raises(entitag.InputError, match="needs a name"):
        entitag.get_judge(entitag.Judge())


def evaluate(corpus, judge, **options):
    return entitag.evaluate(corpus, "none", Naming(), language="en", judge=judge, **options)


def test_evaluate_gives_the_gain_and_the_tokens_within_the_limit():
    evaluation = evaluate(with_first_tagged(TRUTH, 70), judge := Oracle(TRUTH), judge_limit=300)
    plain, judged, taught = evaluation
    assert (judged.method, taught.method) == ("Naming + judge", "Naming taught")
    assert plain.mean == pytest.approx(evaluate(with_first_tagged(TRUTH, 70), None)[0].mean, nan_ok=True)
    assert evaluation.compare(judged, plain).interval.low > 0
    assert judged.judgement.n_sent == len(judge.asked) <= 300
    assert f"about {judged.judgement.n_tokens:,} tokens" in str(evaluation)
    assert evaluation.to_dict()["results"][1]["judgement"]["n_tokens"] > 0
    evaluate(with_first_tagged(TRUTH, 70), again := Oracle(TRUTH), judge_limit=300)
    assert again.asked == []


def test_a_collection_s_evaluation_takes_a_lower_limit(tmp_path):
    write_notes(path := tmp_path / "notes.csv")
    collection_of(path, judge := Oracle(TRUTH)).evaluate(judge_limit=20)
    assert 0 < len(judge.asked) <= 20


def test_a_round_shows_and_weighs_only_its_training_folds_whatever_is_cached():
    folds = [row % 5 for row in range(90)]
    corpus = replace(with_first_tagged(TRUTH, 70), folds=folds)
    suggest(Oracle(TRUTH), corpus)  # these ratings were given with examples from every fold
    first = evaluate(corpus, judge := Oracle(TRUTH), rounds=[0])
    assert {folds[int(example.id[1:])] for question in judge.asked for example in question.examples} == {
        2,
        3,
        4,
    }
    assert set(TRUTH.ids[:70:5]) <= set(judge.ids)
    changed = replace(
        corpus, tags=[["wren"] if tags and not row % 5 else tags for row, tags in enumerate(corpus.tags)]
    )
    vocabulary = first[0].examples.vocabulary.names
    second = evaluate(changed, again := Oracle(TRUTH), rounds=[0], vocabulary=vocabulary)
    assert again.asked == []
    np.testing.assert_allclose(first[1].scores.toarray(), second[1].scores.toarray(), atol=1e-5)
    assert second[1].mean["tag_f1"] < 0.5  # the ratings are not the truth
