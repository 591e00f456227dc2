"""Tagging by names alone."""

from typing import Self

import numpy as np

from entitag.scoring.entries import Entries, Examples
from entitag.scoring.matrix import Scores, from_pairs
from entitag.scoring.method import Method
from entitag.storable import model_part
from entitag.words.mentions import unpack_mentions
from entitag.words.text_reader import TextReader


@model_part("keyword", shares=("entities",))
class Keyword(Method):
    """Scores the entities whose name or alias is in the text: 1/2 for one mention, 2/3 for two, and so on.

    A mention counts half if it only shares the name's stem, or lies inside a longer name.
    """

    name = "keyword"
    uses_vectors = False
    needs_tags = False

    reader_: TextReader

    def fit(self, examples: Examples) -> Self:
        self.reader_ = examples.reader
        return self

    def score(self, entries: Entries) -> Scores:
        rows, columns, traits = unpack_mentions(entries.read_by(self.reader_).mentions)
        mentions = traits["count"] * (1 + np.minimum(traits["exact"], traits["free"])) / 2
        shape = (len(entries), len(self.reader_.vocabulary))
        return from_pairs(rows, columns, mentions / (mentions + 1), shape)
