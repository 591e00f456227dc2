"""Saying what a judge will be sent, before any model is fitted and anything is sent."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from entitag.corpus.corpus import Corpus
from entitag.corpus.entry_text import check_shareable
from entitag.corpus.vocabulary import Vocabulary
from entitag.judges.judge import Example, Question
from entitag.judges.run import JudgeRun
from entitag.scoring.pairs import KnownPairs
from entitag.tagging.judging.consultation import n_to_weigh
from entitag.tagging.judging.questions import N_EXAMPLES, n_candidates, sent_text
from entitag.terminal import counted

SAMPLE_QUESTIONS = 200  # the tokens are estimated from this many questions


def announce_fit(run: JudgeRun, corpus: Corpus, listed: Vocabulary) -> None:
    """Log the most requests and tokens that fitting on this corpus will send to the judge."""
    corpus = corpus.without_automatic()
    is_tagged = KnownPairs.of(corpus, listed.with_tags(corpus.tags).names).complete
    tagged, others = ({*map(sent_text, compress(corpus.texts, mask))} for mask in (is_tagged, ~is_tagged))
    n_weighed = n_to_weigh(int(is_tagged.sum()), run.limit)
    due = [(n_weighed, tagged), (min(len(others), run.limit - n_weighed), others)]
    n_entries = sum(max(0, size - sum(run.are_cached(texts))) for size, texts in due)
    announce(run, n_entries if others else 0, corpus, listed)


def announce(run: JudgeRun, n_entries: int, corpus: Corpus, listed: Vocabulary) -> None:
    """Log the requests and tokens that it will take to rate `n_entries` entries, within the limit.

    A hosted judge is refused if the texts have a column that the user has not named.
    """
    judge, n_entries = run.judge, min(n_entries, run.n_left)
    if judge.hosted:
        check_shareable(corpus.texts, judge.name)
    n_tokens = n_entries and round(n_entries * _mean_tokens(run, corpus, listed))
    examples = f" Up to {N_EXAMPLES} similar tagged entries are sent with it." * judge.reads_examples
    run.announce(
        f"at most {counted(n_entries, 'request')}, about {n_tokens:,} tokens, are not cached. "
        f"Each holds an entry's text and candidates.{examples} The limit is {run.limit:,} in all.",
    )


def _mean_tokens(run: JudgeRun, corpus: Corpus, listed: Vocabulary) -> float:
    """Estimate the tokens in a question, from questions made of random entries, entities and examples."""
    rng, entities = np.random.default_rng(0), listed.with_tags(corpus.tags).entities
    tagged = [row for row, tags in enumerate(corpus.tags) if tags]

    def sample[Item](items: Sequence[Item], size: int) -> tuple[Item, ...]:
        return tuple(
            items[at] for at in rng.choice(len(items), min(size, len(items)), replace=False).tolist()
        )

    def question(text: str) -> Question:
        shown = sample(tagged, N_EXAMPLES * run.judge.reads_examples)
        examples = tuple(Example("", sent_text(corpus.texts[row]), (*corpus.tags[row],)) for row in shown)
        size = n_candidates(len(entities), len(tagged))
        return Question("", sent_text(text), sample(entities, size), examples)

    texts = sample(corpus.texts, SAMPLE_QUESTIONS)
    return float(np.mean([run.judge.estimate_tokens(question(text)) for text in texts]))
