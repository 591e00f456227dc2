"""Tag F1 of `predict` on one fold of a collection in several languages, after `fit` on the others.

Each line of the corpus has a `fold`, and the language that it is `filed_under`. That only picks the records
of a case and breaks the results down. No model is told it.
"""

import argparse
import time

import pandas as pd

import entitag
from entitag import metrics
from entitag.scoring.matrix import tag_matrix
from entitag.terminal import table


def joined(records):
    """Records in two languages: each has a text of either, from one fold, and the tags of both."""
    numbered = records.assign(pair=records.groupby(["fold", "filed_under"]).cumcount())
    pairs = numbered.sort_values("filed_under").groupby(["fold", "pair"], as_index=False)
    return pairs.agg({"text": "\n".join, "tags": "sum"}).assign(filed_under="both")


def tag_f1(records, tagger):
    names = sorted(set(tagger.classes_).union(*records.tags))
    truth, predicted = (tag_matrix(list(records[column]), names) for column in ("tags", "predicted"))
    return f"{metrics.tag_f1(truth, predicted):.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("vocabulary")
    parser.add_argument("--embedder", default="local")
    parser.add_argument("--language", nargs="+", default=["auto"], help="the settings to compare")
    parser.add_argument("--only", nargs="+", help="keep the records that are filed under these")
    parser.add_argument("--labels", help="keep only this language's labels in the vocabulary")
    parser.add_argument("--joined", action="store_true", help="join a record of each language into one")
    parser.add_argument("--validation", action="store_true", help="score fold 1, and leave fold 0 out")
    options = parser.parse_args()

    vocabulary = entitag.read_vocabulary(options.vocabulary)
    if options.labels:
        vocabulary = entitag.Vocabulary(
            entitag.Entity(entity.label_in(options.labels), uri=entity.uri) for entity in vocabulary
        )
    records, name_of = pd.read_json(options.corpus, lines=True), vocabulary.names_by_uri
    records["tags"] = [[name_of[uri] for uri in uris if uri in name_of] for uris in records.tags]
    if options.only:
        records = records[records.filed_under.isin(options.only)]
    if options.joined:
        records = joined(records)
    fold = int(options.validation)
    train, test, rows = records[records.fold > fold], records[records.fold == fold], []
    for language in options.language:
        start = time.process_time()
        tagger = entitag.Tagger(options.embedder, vocabulary=vocabulary, language=language)
        test = test.assign(predicted=list(tagger.fit(train.text, train.tags).predict(test.text)))
        seconds = time.process_time() - start
        figures = [tag_f1(part, tagger) for part in (test, *dict(list(test.groupby("filed_under"))).values())]
        rows.append([language, ",".join(tagger.languages_), *figures, f"{seconds:.0f}"])
    print(table(["Setting", "Languages", "Tag F1", *sorted(set(test.filed_under)), "CPU, s"], rows))


if __name__ == "__main__":
    main()
