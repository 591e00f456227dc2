"""A judge in one round of an evaluation. All that it is shown or weighed on comes from the training folds."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from entitag.judges.run import JudgeRun
from entitag.scoring.entries import Entries, Examples
from entitag.tagging.judging.consultation import Consultation, Judged, n_to_weigh
from entitag.tagging.judging.judgement import Judgement
from entitag.tagging.judging.teaching import with_method_of, with_ratings
from entitag.tagging.pipeline import FitResult, Trainer


class RoundOpinion(NamedTuple):
    """A judge's ratings of a round's test entries, and the model that its other ratings taught, if any."""

    judged: Judged
    taught: FitResult | None
    judgement: Judgement


@dataclass(frozen=True)
class RoundJudge:
    """A judge with one round's share of the limit."""

    run: JudgeRun
    limit: int

    def most_entries(self, n_train: int, n_test: int, examples: Examples) -> int:
        """How many entries a round of these sizes sends at most."""
        n_untagged = len(examples.untagged.rows) if examples.untagged else 0
        return min(self.limit, n_to_weigh(n_train, self.limit) + n_test + n_untagged)

    def consult(self, trainer: Trainer, fitted: FitResult, test: Entries) -> RoundOpinion:
        """Weigh the judge, teach with its ratings of untagged entries, and have it rate the test entries.

        If the limit has no room for all, the untagged and the test entries each get half of it.
        """
        consultation, taught = Consultation(self.run, fitted, self.limit), None
        if sample := fitted.examples.untagged:
            size = max(consultation.room // 2, consultation.room - len(test))
            rated = consultation.rate(sample.entries, fitted.for_untagged.score(sample.entries), size)
            if examples := with_ratings(fitted.examples, sample.entries, sample.rows, rated):
                taught = trainer.fit(examples)
                taught = replace(taught, for_tagged=with_method_of(taught, fitted.for_tagged))
        return RoundOpinion(
            consultation.rate(test, fitted.for_tagged.score(test)), taught, consultation.judgement
        )
