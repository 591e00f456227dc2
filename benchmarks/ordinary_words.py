"""Names that are also ordinary words: the default tagger's F1 on cases in the study's form."""

import argparse
import json
from pathlib import Path

import entitag
from entitag import study

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("cases", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()

    labels = json.loads(options.cases.read_text(encoding="utf-8"))["labels"].values()
    cases = [(label["snippet"], label["entity"], label["is_about_entity"]) for label in labels]
    corpus = entitag.read_corpus(options.corpus)
    for seed in range(options.seeds):
        precision, recall, f1 = study.measure_disambiguation(corpus, cases, random_state=seed).at()
        print(f"Seed {seed}: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")
