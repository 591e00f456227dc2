"""What a decision is, and which of several decisions stand."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from entitag.corpus.known import TagState
from entitag.corpus.vocabulary import Vocabulary
from entitag.review.identity import EntryRef

#: Stands for all entities that were not asked about. Accepting it says that none of them applies.
NOTHING_ELSE = "(nothing else)"
#: The time of a decision that is in no log. It is later than any that is.
UNRECORDED = datetime.max.replace(tzinfo=UTC)

Verdict = Literal["accept", "reject", "skip", "undo"]
#: How a decision was made. On the `page`, in a `spreadsheet` or in `python` it answers one question. An
#: `entry` was confirmed as a whole. In `bulk`, nobody read the entry. An `export` did the same for its own
#: file only, so it adds no tag, and only marks one that comes back. `learn` is the server's request,
#: and `sample` is no verdict, but notes that a random sample was drawn or ended.
Via = Literal["page", "spreadsheet", "python", "entry", "bulk", "export", "learn", "sample"]
NameChange = Literal["", "rename", "exclude"]


class Cut(NamedTuple):
    """The cut-off of a bulk step: a lowest probability, or a precision that a spot check vouched for."""

    measure: Literal["probability", "precision"]
    least: float

    def __str__(self) -> str:
        share = f"{100 * self.least:.4g}%"
        return f"from {share} up" if self.measure == "probability" else f"at a checked precision of {share}"


class TagSubject(NamedTuple):
    """An entity on an entry."""

    entry: EntryRef
    entity: str


class EdgeSubject(NamedTuple):
    """Two entities that belong together, in sorted order."""

    source: str
    target: str


@dataclass(frozen=True)
class NameSubject:
    """A name, as an entity of its own or as another name of one.

    Attributes:
        change: With `rename`, the entity `name` is now called `entity`. With `exclude`, it is left out.
        as_shown: The `name` as it was when the decision was made, which may be in another language.
    """

    name: str
    entity: str = ""
    change: NameChange = ""
    as_shown: str = field(default="", compare=False)


@dataclass(frozen=True)
class DocumentSubject:
    """A text from outside the corpus with all its tags, each as a URI and, if that was known, a name."""

    text: str
    tags: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class StepSubject:
    """All the decisions that were made with one key press or call."""

    step: str


@dataclass(frozen=True)
class ExportSubject:
    """An export, and the steps that it holds.

    Attributes:
        path: Where it was written, relative to the decisions file. Empty for a download.
        after: The step of an earlier export, all of whose steps this one holds too.
        steps: The further steps that it holds.
    """

    path: str
    after: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class SampleSubject:
    """A spot check or an audit, and how many of its items have been handed out. Rejecting it ends it."""

    name: str
    size: int


Subject = (
    SampleSubject | TagSubject | EdgeSubject | NameSubject | DocumentSubject | StepSubject | ExportSubject
)


class Decision(NamedTuple):
    """A verdict on a subject, which is one line of a decisions log.

    The verdict `undo` takes back a step or, in format 1, the latest decision on any other subject.

    Attributes:
        subject: What was asked about.
        verdict: The answer.
        via: How it was given.
        curated: Whether the verdict is on the curator's own tag, and not on one that a model suggested.
        step: What the decisions that were made together share.
        typed: Whether the entity's name was typed into a spreadsheet, and is not yet known to exist.
        time: When it was recorded.
        before: What the corpus's file said of the tag at that time. For `NOTHING_ELSE`, it is `accepted` if
            a review had completed the entry. Formats 1 and 2 do not say.
        probability: That of the suggestion, if it was decided on the page. An undo shows it again.
        cut: What a bulk step asked for.
        keys: The `Entity.key` of each of the subject's `entities`, which finds it under any other name.
    """

    subject: Subject
    verdict: Verdict
    via: Via = "page"
    curated: bool = False
    step: str = ""
    typed: bool = False
    time: datetime = UNRECORDED
    before: TagState | None = None
    probability: float | None = None
    cut: Cut | None = None
    keys: tuple[str, ...] = ()

    @property
    def entities(self) -> tuple[str, ...]:
        """The names in the subject that may be those of entities."""
        match self.subject:
            case TagSubject(_, entity):
                return (entity,)
            case EdgeSubject(first, second) | NameSubject(first, second, _):
                return first, second
        return ()

    def with_keys(self, vocabulary: Vocabulary) -> Decision:
        """The decision with the keys that its entities have in the vocabulary."""
        keys = tuple(map(vocabulary.key_of, self.entities))
        return self._replace(keys=keys) if any(keys) else self

    def renamed(self, vocabulary: Vocabulary) -> Decision:
        """The decision with its entities under the names that the vocabulary has for their keys."""
        if not self.keys:
            return self
        names = [
            vocabulary.names_by_key.get(key, name)
            for name, key in zip(self.entities, self.keys, strict=False)
        ]
        match self.subject, names:
            case TagSubject(entry, _), [entity]:
                return self._replace(subject=TagSubject(entry, entity))
            case EdgeSubject(), [_, _]:
                return self._replace(subject=EdgeSubject(*sorted(names)), keys=())
            case NameSubject(shown, _, change), [name, entity]:
                return self._replace(subject=NameSubject(name, entity, change, shown))
        return self

    @property
    def is_recorded(self) -> bool:
        """Whether it is in a log."""
        return self.time != UNRECORDED


def undone_steps(decisions: Iterable[Decision]) -> set[str]:
    """Return the names of the steps that the undo lines among these decisions take back."""
    return {d.subject.step for d in decisions if isinstance(d.subject, StepSubject)}


def standing(decisions: Iterable[Decision], undone: Container[str] | None = None) -> list[Decision]:
    """The decisions that were not undone, oldest first.

    Args:
        decisions: Lines of a log, in any order.
        undone: The steps that were taken back. By default, those that the lines themselves take back.
    """
    decisions = sorted(decisions, key=lambda decision: decision.time)
    undone = undone_steps(decisions) if undone is None else undone
    kept: dict[int, Decision] = {}
    earlier: dict[Subject, list[int]] = {}
    for number, decision in enumerate(decisions):
        numbers = earlier.setdefault(decision.subject, [])
        if decision.verdict == "undo":
            if numbers:
                del kept[numbers.pop()]
        elif decision.step not in undone:
            kept[number] = decision
            numbers.append(number)
    return list(kept.values())
