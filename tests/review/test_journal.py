"""A journal that is kept up to date, against one that reads the same log from the start."""

from hypothesis import given, settings, strategies as st

from entitag import Corpus, Vocabulary
from entitag.review.decisions import Decision, NameSubject
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog

CORPUS = Corpus(["a", "b"], ["An otter.", "A heron."], [["otter"], []])
NAMES = st.sampled_from(["otter", "heron", "lynx"])
ON_TAG = st.tuples(
    st.sampled_from([0, 1]),
    st.dictionaries(NAMES, st.sampled_from(["accept", "reject", "skip"]), min_size=1),
    st.sampled_from(["page", "bulk"]),
)
ON_NAME = st.builds(NameSubject, NAMES, NAMES, st.sampled_from(["", "rename"]))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ON_TAG | ON_NAME | st.just("undo"), max_size=8))
def test_every_entry_follows_each_step_merge_and_undo(steps):
    journal = Journal(CORPUS, Vocabulary(), DecisionLog())
    for step in steps:
        if isinstance(step, NameSubject):
            journal.record([Decision(step, "accept")])
        elif step != "undo":
            journal.record(journal.on_entry(*step))
        elif last := journal.last_step():
            journal.undo(last)
        afresh = Journal(CORPUS, Vocabulary(), journal.log)
        assert [journal.entry(0), journal.entry(1)] == [afresh.entry(0), afresh.entry(1)]
