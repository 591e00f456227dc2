"""Add small models of the current format: `PYTHONPATH=tests python tests/tagging/stored/write.py`."""

import json
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from letters import Letters

import entitag
from entitag.methods.learned import ridge
from entitag.storage.model_file import FORMAT

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[2] / "examples"
TEXTS = ["Hercules and Zeus's daughters. An echo!", "The god of the sea shook Troy", "Pan à 奈良"]


def write(name, method, untagged=(), columns=None):
    path = HERE / f"{FORMAT}-{name}.entitag"
    if not path.exists():
        corpus = entitag.read_corpus(EXAMPLES / "myths.csv").tagged().select(range(24))
        vocabulary = [entitag.Entity("Heracles", ("Hercules",)), "Echo", "Pan", "Troy"]
        tagger = entitag.Tagger(Letters(), method, vocabulary)
        tags = corpus.tags + [[]] * len(untagged)
        if columns:
            tags = pd.DataFrame({column: [column in own for own in tags] for column in columns})
        tagger.fit([*corpus.texts, *untagged], tags)
        tagger.save(path)
        expected = {"texts": TEXTS, "probabilities": tagger.predict_proba(TEXTS).round(5).tolist()}
        path.with_suffix(".json").write_text(json.dumps(expected) + "\n")


for method in ("learned", "hybrid", "gmm-diag", "gmm-full", "kde"):
    write(method, method)
write("learned-untagged", "learned", [f"Bond prices fell by {n} points." for n in range(30)])
write("matrix", "keyword", columns=["Zeus", "Kraken", "Troy", "Heracles"])
write("rerank", entitag.Rerank(first="keyword"))
with patch.object(ridge, "MOST_EXACT_ENTRIES", 0):
    write("learned-local", "learned")
