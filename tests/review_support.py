"""Shorthands for tests that record decisions below the level of `Collection`."""

from entitag import Vocabulary
from entitag.review.journal import Journal
from entitag.review.log import DecisionLog


def append_to_log(path, decisions):
    DecisionLog({"": path}).append(decisions)


def journal_of(corpus, decisions=()):
    return Journal(corpus, Vocabulary(), DecisionLog(unrecorded=decisions))
