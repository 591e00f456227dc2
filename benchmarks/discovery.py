"""How many missing entities `discover` finds, beside YAKE, and its time beside that of `suggest`.

A quarter of the entities lose their tags, and there is no vocabulary. Of those that had five entries or more,
the figure is the share among the first 100 names that are no known entity, compared by stems.
YAKE is installed apart: pip install yake.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import yake
from partly_tagged import draw
from processes import ENTITAG, run

import entitag
from entitag.corpus.languages import language_code
from entitag.corpus.tables import write_table
from entitag.terminal import table
from entitag.words.rules import WordRules

TOP, FEWEST_ENTRIES = 100, 5


def yake_names(texts, language):
    """Return YAKE's keywords of all texts joined, and the commonest among each entry's top five."""
    whole = yake.KeywordExtractor(lan=language, top=20 * TOP, dedup_lim=1).extract_keywords("\n".join(texts))
    each = yake.KeywordExtractor(lan=language, n=1, top=5)
    counts = Counter(name.lower() for text in texts for name, _ in each.extract_keywords(text))
    return [name for name, _ in whole], [name for name, _ in counts.most_common(20 * TOP)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--language", default="english")
    options = parser.parse_args()
    corpus, rules = entitag.read_corpus(options.corpus), WordRules.current(options.language)

    def stems(names):
        return list(dict.fromkeys(map(tuple, rules.words(list(names)).stems)))

    counts = Counter(tag for tags in corpus.tags for tag in tags)
    wanted = set(stems(tag for tag, n in counts.items() if draw(tag, 4) == 0 and n >= FEWEST_ENTRIES))
    known = set(stems(tag for tag in counts if draw(tag, 4)))
    with tempfile.TemporaryDirectory() as scratch:
        path, output = Path(scratch, "entries.jsonl"), Path(scratch, "found.csv")
        kept = ([tag for tag in tags if draw(tag, 4)] for tags in corpus.tags)
        write_table(path, ["id", "text", "tags"], zip(corpus.ids, corpus.texts, kept, strict=True))
        arguments = [path, "--language", options.language, "-o", output]
        suggesting = [run(*ENTITAG, "suggest", *arguments).seconds for _ in range(2)][-1]
        seconds = run(*ENTITAG, "discover", *arguments).seconds
        ours = entitag.read_vocabulary(output).names

    found = [ours, *yake_names(corpus.texts, language_code(options.language))]
    shares = (
        len(wanted.intersection([s for s in stems(names) if s not in known][:TOP])) / len(wanted)
        for names in found
    )
    row = [len(wanted), *(f"{share:.2f}" for share in shares), f"{seconds / suggesting:.2f}"]
    print(table(["Removed", "entitag", "YAKE, whole", "YAKE, by entry", "Time against suggest"], [row]))


if __name__ == "__main__":
    main()
