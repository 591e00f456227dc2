"""What the page's background process does: fit on the latest decisions, and prepare the suggestions."""

from copy import copy
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from entitag.review.journal import Journal
from entitag.review.spot_check_file import ModelState
from entitag.review_page.pending import Pending
from entitag.review_page.reasons import Keywords

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger

N_PROBED = 50  # entries that are looked for in the vector cache


class Fitted(NamedTuple):
    """The suggestions of one fit, the words that explain them, and the state of the model, if any.

    Attributes:
        is_provisional: Whether the fit used words alone, and the vectors are yet to come.
    """

    pending: Pending
    keywords: Keywords
    model: ModelState | None = None
    is_provisional: bool = False


@dataclass
class PageFit:
    """The function that the background process calls for each fit.

    Attributes:
        words_first: Whether the next fit does without vectors, so that the first card need not wait for them.
    """

    tagger: Tagger
    journal: Journal
    words_first: bool

    def __call__(self) -> Fitted:
        """Read the decisions that are new, learn from all of them, and suggest."""
        is_provisional, self.words_first = self.words_first, False
        tagger = copy(self.tagger).set_params(embedder="none") if is_provisional else self.tagger
        self.journal.refresh()
        pending = Pending.fit(tagger, self.journal)
        keywords = Keywords.of(self.journal.reviewed(), tagger.example_index_.kernel.reader.languages)
        return Fitted(pending, keywords, ModelState.of(tagger), is_provisional)


def would_wait_for_vectors(tagger: Tagger, journal: Journal) -> bool:
    """Whether a model that can do with words alone would first have to embed most entries on this machine."""
    from entitag.embedding.embedder import Embedder
    from entitag.methods.learned import Learned

    embedder, texts = tagger.embedder, journal.corpus.texts
    if not isinstance(tagger.method, Learned) or not isinstance(embedder, Embedder):
        return False
    if embedder.hosted or not embedder.embeds_any_text or tagger.judge:  # a judge would be asked twice
        return False
    probed = set(texts[:: 1 + len(texts) // N_PROBED])
    probed = set(map(embedder.opening, probed)) if tagger.method.embeds_openings else probed
    return 2 * len(embedder.uncached(probed)) > len(probed)
