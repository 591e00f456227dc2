"""What the page's background process does: fit on the latest decisions, and prepare the suggestions."""

from typing import TYPE_CHECKING, NamedTuple

from entitag.review.journal import Journal
from entitag.review.spot_check_file import ModelState
from entitag.review_page.pending import Pending
from entitag.review_page.reasons import Keywords

if TYPE_CHECKING:
    from entitag.tagging.tagger import Tagger


class Fitted(NamedTuple):
    """The suggestions of one fit, the words that explain them, and the state of the model, if any."""

    pending: Pending
    keywords: Keywords
    model: ModelState | None = None


def fit_for_page(tagger: "Tagger", journal: Journal) -> Fitted:
    """Read the decisions that are new, learn from all of them, and suggest."""
    journal.refresh()
    pending = Pending.fit(tagger, journal)
    return Fitted(
        pending,
        Keywords.of(journal.reviewed(), tagger.example_index_.kernel.reader.languages),
        ModelState.of(tagger),
    )
