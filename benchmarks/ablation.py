"""Measure how much Tag F1 and MAP change when each group of the default method's features is left out.

The measures are taken on the validation folds, so that no test fold has a part in choosing features. A
retired group is put back instead.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import entitag
from entitag import metrics
from entitag._util.cores import in_parallel
from entitag.algorithms.cooccurrence import context_features
from entitag.algorithms.feature_table import FeatureTable
from entitag.evaluation.rounds import plan_rounds
from entitag.methods.learned import method
from entitag.methods.learned.features import RETIRED, pair_features
from entitag.methods.learned.stacking import CandidateFeatures, StackedClassifier
from entitag.scoring.curve import tag_curve
from entitag.scoring.matrix import stack
from entitag.tagging.pipeline import Trainer
from entitag.terminal import table

GROUP_OF = pair_features.group_of | context_features.group_of


def measure(train, validation, variants, n_seeds):
    """Tag F1 and MAP without each set of groups. Only the networks are fitted again for each."""
    with (
        patch.object(method, "RETIRED", frozenset()),
        patch.object(StackedClassifier, "fit", wraps=StackedClassifier.fit) as fit,
        patch.object(StackedClassifier, "__call__", return_value=stack([], 1)) as score,
        patch.object(method, "in_parallel", lambda work, pieces, _: list(map(work, pieces))),
    ):
        entitag.Learned().fit(train).score(validation.entries)
    held_out, blocks, _, targets, names, name_vectors = fit.call_args.args
    batches = [call.args for call in score.call_args_list]

    def without(groups, seed):
        kept = [name for name in pair_features.names(without=groups) if name in names]
        candidate_features = [
            CandidateFeatures(base, FeatureTable(kept, features.columns(kept)), prior)
            for base, features, prior in held_out
        ]
        used = [name for name in names if GROUP_OF[name] not in groups]
        examples = replace(train, random_state=seed)
        classifier, _ = StackedClassifier.fit(
            candidate_features, blocks, examples, targets, used, name_vectors
        )
        scores = stack((classifier(*batch) for batch in batches), len(train.vocabulary))
        return tag_curve(scores, validation.tags).best_f1, metrics.map_entry(validation.tags, scores)

    def mean_without(groups):
        return np.mean([without(groups, seed) for seed in range(n_seeds)], axis=0)

    return in_parallel(mean_without, variants, "Dropping features")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5, help="how many of the rounds to run")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--vocabulary", help="by default, all tag names")
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--language", default="english")
    parser.add_argument("--without", action="append", help="groups to drop together, joined by +; repeatable")
    options = parser.parse_args()

    names = options.without or list(dict.fromkeys(GROUP_OF.values()))
    variants = [RETIRED, *(RETIRED ^ set(name.split("+")) for name in names)]
    rows = [["nothing"], *([f"{name} (put back)" if name in RETIRED else name] for name in names)]
    for path in options.corpora:
        corpus = entitag.read_corpus(path).curated().tagged()
        vocabulary = sorted(set().union(*corpus.tags))
        if options.vocabulary:
            vocabulary = entitag.read_vocabulary(options.vocabulary, options.language)
        examples, _ = Trainer(entitag.Learned()).examples(
            corpus, options.embedder, vocabulary, options.language, 0
        )
        by_round = [
            measure(examples.select(round.train), examples.select(round.validation), variants, options.seeds)
            for round in plan_rounds(corpus, examples).rounds[: options.rounds]
        ]
        base, *others = np.mean(by_round, axis=0)
        rows[0] += [f"{figure:.4f}" for figure in base]
        for row, figures in zip(rows[1:], others, strict=True):
            row += [f"{change:+.4f}" for change in figures - base]
    header = [f"{path.name.partition('.')[0]} {what}" for path in options.corpora for what in ("F1", "MAP")]
    print(table(["Without", *header], rows))


if __name__ == "__main__":
    main()
