"""A collection whose true tags are known, and judges that an outside program might write for it."""

import csv
import random
from dataclasses import replace

from evaluation_support import field_notes

import entitag


class Oracle(entitag.Judge):
    """Knows the true tags by id, and remembers its questions."""

    name = "oracle"

    def __init__(self, truth):
        self.tags, self.asked = dict(zip(truth.ids, truth.tags, strict=True)), []

    def rate(self, questions):
        self.asked += questions
        return [[self.rating(question, entity) for entity in question.candidates] for question in questions]

    def rating(self, question, entity):
        return float(entity.name in self.tags[question.id])

    @property
    def ids(self):
        return [question.id for question in self.asked]


class Backwards(Oracle):
    name = "backwards"

    def rating(self, question, entity):
        return 1 - super().rating(question, entity)


class AtRandom(Oracle):
    name = "random"

    def rating(self, question, entity):
        return random.Random(f"{question.id} {entity.name}").random()


def with_first_tagged(truth, n_tagged):
    return replace(truth, tags=[tags if row < n_tagged else [] for row, tags in enumerate(truth.tags)])


def write_notes(path, n_entries=90, n_tagged=40):
    """Write partly tagged field notes, and return them with all their tags."""
    truth = field_notes(n_entries)
    given = with_first_tagged(truth, n_tagged)
    with path.open("w", newline="") as file:
        rows = zip(given.ids, given.texts, map(";".join, given.tags), strict=True)
        csv.writer(file).writerows([("id", "text", "tags"), *rows])
    return truth
