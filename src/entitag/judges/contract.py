"""The test that every judge must pass, built in or not."""

import cloudpickle

from entitag.corpus.vocabulary import Entity
from entitag.judges.judge import Example, Judge, Question, valid_ratings
from entitag.judges.lookup import get_judge

_OTTER = Entity("otter", ("Lutra lutra",), "a mammal of rivers that eats fish")
_BONDS, _NARA = Entity("bond prices"), Entity("奈良")
_EXAMPLE = Example("0", "Two otters slid down the bank.", ("otter",))
_QUESTIONS = [
    Question("1", "An otter swims upstream with a fish.", (_BONDS, _OTTER), (_EXAMPLE,)),
    Question("2", "Bond prices fell again on Monday.", (_BONDS, _OTTER, _NARA)),
    Question("3", 'Salé, 奈良 and Malmö 🦦 say "{}"\n' * 400, (_NARA,), (_EXAMPLE,)),
]


def check_judge(spec: str | Judge) -> None:
    """Test a judge, and raise an `AssertionError` that names the first requirement that it fails.

    The test asks three questions, and caches nothing. A hosted judge makes real requests.
    """
    judge = get_judge(spec)
    batches = [_QUESTIONS[at : at + judge.batch_size] for at in range(0, len(_QUESTIONS), judge.batch_size)]
    answers = [answer for batch in batches for answer in judge.rate(batch)]
    _expect(len(answers) == len(_QUESTIONS), "return one list for each question")
    ratings = [valid_ratings(answer, q) or [] for answer, q in zip(answers, _QUESTIONS, strict=True)]
    _expect(all(ratings), "give each candidate a number from 0 to 1, or None")
    (bonds_in_first, otter_in_first), (bonds_in_second, otter_in_second, _), _ = ratings
    _expect(
        (otter_in_first or 0) > (bonds_in_first or 0) and (bonds_in_second or 0) > (otter_in_second or 0),
        "rate an entry's plain subject above an unrelated one, in the order of the candidates",
    )
    copy = cloudpickle.loads(cloudpickle.dumps(judge))
    _expect(copy.settings() == judge.settings(), "keep its settings when sent to another process")
    if isinstance(spec, str) and judge.provider:
        _expect(get_judge(judge.name).settings() == judge.settings(), "be rebuilt from its name")


def _expect(is_met: bool, requirement: str) -> None:
    if not is_met:
        raise AssertionError(f"A judge must {requirement}.")
