"""`Collection`, through which scripts, the commands, the review page and the server all work."""

import os
from collections.abc import Iterable, Sequence
from copy import copy
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from entitag._util.files import StrPath
from entitag._util.tabular import Tabular
from entitag.collection import arguments
from entitag.collection.exporting import check_export, export_source
from entitag.collection.source import SOURCE_OPTIONS, CorpusSource
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.errors import InputError, option
from entitag.judges.run import JUDGE_LIMIT
from entitag.review import bulk, entity_changes, training
from entitag.review.decisions import Decision, NameSubject, TagSubject, Verdict
from entitag.review.feedback import record_typed, typed_decisions
from entitag.review.history import History, Step, newest_first, step_of
from entitag.review.journal import Journal
from entitag.review.notices import log_decisions
from entitag.review.spot_check import SIZE, CheckedPrecision, SpotCheck
from entitag.review.spot_check_file import ModelState
from entitag.review.suggestions_file import read_suggestions
from entitag.review.taught import migrate_learned_file, training_corpus
from entitag.tagging.suggestion import EntrySuggestions, SuggestionTable
from entitag.terminal import counted

if TYPE_CHECKING:
    import networkx as nx

    from entitag.collection.search import EntrySearch, FoundEntries
    from entitag.evaluation.cross_validation import Evaluation
    from entitag.graph.suggested import Suggested
    from entitag.judges.judge import Judge
    from entitag.tagging.tagger import Tagger

TAGGER_OPTIONS = (
    "embedder", "method", "random_state", "language", "per_entity_thresholds", "target_precision",
)  # fmt: skip


class Collection(Tabular):
    """A corpus with its vocabulary, its options and the decisions that were made on it.

    It finds `entitag.toml` and the decisions file as the commands do, so each sees what the other records.
    Every decision is one step, which is on the disk when the call returns. The corpus itself is never
    changed. If its file is edited, the next call that shows or exports entries reads it again. Until then,
    ids mean the entries that they meant before.

    The model of a large collection is cached, so it is fitted again only when something has changed.

    Args:
        source: A file or folder, a list of them, a data frame, or anything else that `read_corpus` takes.
        decisions: The file that new decisions go to. By default it is the one beside the corpus, and a data
            frame's decisions stay in memory. False ignores that file, and keeps new decisions in memory.
        judge: "provider:model" or a `Judge`, to give a second opinion whenever the model is fitted or
            evaluated. Entries are sent to it. No file can turn it on.
        judge_limit: The most entries to send to the judge, over all the calls of this object.
        more_decisions: Further decisions files and filled-in suggestions files, which are only read.
        require_tags: Refuse a corpus that has neither a tag nor a decision.
        **options: The options of `read_corpus` and of `Tagger`. The `vocabulary` may also be one file or
            several, and `exclude` names entities to leave out. They override those of `entitag.toml`.
    """

    def __init__(
        self,
        source: Any,
        decisions: StrPath | Literal[False] | None = None,
        judge: str | Judge | None = None,
        *,
        judge_limit: int = JUDGE_LIMIT,
        more_decisions: Iterable[StrPath] | StrPath = (),
        require_tags: bool = False,
        **options: Any,
    ) -> None:
        for name in options.keys() - {*SOURCE_OPTIONS, *TAGGER_OPTIONS}:
            nearest = get_close_matches(name, [*SOURCE_OPTIONS, *TAGGER_OPTIONS], 1, 0)[0]
            raise InputError(f"A collection has no option {name!r}. Did you mean {nearest!r}?")
        more = [more_decisions] if isinstance(more_decisions, str | os.PathLike) else more_decisions
        given = {name: options.pop(name) for name in SOURCE_OPTIONS if name in options}
        is_prepared = isinstance(source, CorpusSource)  # by a command, which may never need the entries
        assert not (is_prepared and given), "a prepared source has its options already"
        self.source: CorpusSource = (
            source
            if is_prepared
            else CorpusSource(source, decisions or None, more, decisions is False, **given)
        )
        self._tagger_options, self._require_tags = self.source.defaults | options, require_tags
        self._tagger_options["judge_limit"] = judge_limit
        if judge is not None:
            from entitag.judges.lookup import judge_run

            self._tagger_options["judge"] = judge_run(judge, judge_limit)
        self.language: str = self._tagger_options.get("language", "auto")
        self._last_search: EntrySearch | None = None
        if not is_prepared:
            self._current()

    @cached_property
    def tagger(self) -> Tagger:
        """The model, which `fit` and `suggest` fit."""
        from entitag.tagging.tagger import Tagger

        return Tagger(**self._tagger_options, label_language=self.source.label_language)

    @cached_property
    def journal(self) -> Journal:
        """The entries as they were last read, with the decisions matched to them."""
        return self._read()

    @property
    def corpus(self) -> Corpus:
        """The entries, with their tags as decided."""
        return self._current().reviewed()

    @property
    def vocabulary(self) -> Vocabulary:
        """All entities: the listed ones, those that review has added or merged, and the other tags."""
        return self._current().entities

    @property
    def lost(self) -> list[TagSubject]:
        """The decisions that fit no entry, each as its `entry` and its `entity`. They stay in the file."""
        return self._current().lost

    def to_columns(self) -> dict[str, list[Any]]:
        """Each entry's `id`, its `text`, and its `tags` as decided, in the order of the source."""
        corpus = self.corpus
        return {"id": list(corpus.ids), "text": list(corpus.texts), "tags": list(map(list, corpus.tags))}

    def fit(self) -> Tagger:
        """Learn from the tags, the decisions and what the server was taught, and return the model."""
        return training.fit(self.tagger, self._current())

    def suggest(
        self, threshold: float | None = None, limit: int | None = None, doubtful: bool = False
    ) -> SuggestionTable:
        """Fit, and suggest tags for the untagged entries and missing tags for the others.

        Args:
            threshold: The lowest probability to list, in place of the threshold that fitting chose.
            limit: The most new or missing tags for one entry.
            doubtful: Also list existing tags that look wrong.
        """
        options = {"threshold": threshold, "limit": limit, "doubtful": doubtful}
        return training.fit_suggest(self.tagger, self._current(), **options)

    def accept(self, id: object, entity: str) -> None:
        """Record that an entry is about an entity.

        The entity is given by its name, an alias or its URI. A name unlike any known one becomes a new
        entity, and one that is nearly known is refused as a likely misspelling.
        """
        self._record_verdict(id, entity, "accept")

    def reject(self, id: object, entity: str) -> None:
        """Record that an entry is not about an entity. The tag is removed, and not suggested again."""
        self._record_verdict(id, entity, "reject")

    def confirm(self, id: object, tags: Iterable[str]) -> None:
        """Record that these are all of an entry's tags. With an empty list, no entity applies."""
        position = self._position(id)
        self._record(
            self.journal.completing(position, arguments.entities_named(self.journal, position, tags))
        )

    def decide(self, frame: Any) -> int:
        """Record the decisions in an edited table as one step, and return their number.

        Args:
            frame: Either a table of suggestions with a `decision` column, in which `accept` or True accepts
                a row, `reject` or False rejects it, and an empty cell leaves it open. Or a table of entries,
                as `to_pandas` gives, in which tags were added or removed. It may also be the path of a
                filled-in suggestions file.
        """
        self.journal.refresh()
        if isinstance(frame, str | os.PathLike):
            self.source.log.check_usable()
            return record_typed(self.journal, typed_decisions(list(read_suggestions(frame))))
        return self._record(arguments.frame_decisions(self.journal, frame))

    def add_entity(self, name: str) -> None:
        """Record a new entity, even if its name is nearly that of another."""
        self.journal.refresh()
        self._record([Decision(NameSubject(arguments.new_name(self.journal, name)), "accept", "python")])

    def rename_entity(self, entity: str, name: str) -> int:
        """Give an entity a new name, and return how many tags that changes. The old name becomes an alias."""
        return self._change_entity(entity_changes.renaming(self._current(), entity, name))

    def merge_entities(self, entity: str, into: str) -> int:
        """Make an entity another name of a second one, and return how many tags that changes."""
        return self._change_entity(entity_changes.merging(self._current(), entity, into))

    def exclude_entity(self, entity: str) -> int:
        """Stop learning, suggesting and evaluating an entity, and return how many tags it has. They stay."""
        return self._change_entity(entity_changes.excluding(self._current(), entity))

    def history(self) -> History:
        """Every step, the newest first, be it a script's, a command's or the page's."""
        journal = self._current()
        return History(step_of(journal, step) for step in newest_first(journal))

    def undo(self, step: str | Step | None = None) -> None:
        """Take back one step of the `history`, and no other. By default, the latest that still stands."""
        self.journal.refresh()
        name = self.journal.last_step() if step is None else step.step if isinstance(step, Step) else step
        if name is None:
            raise InputError("There is no decision to take back.")
        if name not in self.journal.steps:
            raise InputError(f"No step has the name {name!r}. history() lists them.")
        if self.journal.steps[name][0].via == "export":
            raise InputError("An export cannot be taken back. Delete its file, or export again.")
        self.journal.undo(name)

    def spot_check(
        self, n: int = SIZE, *, threshold: float | None = None, new: bool = False
    ) -> SuggestionTable:
        """Random suggestions for untagged entries, to be answered in their order with `accept` and `reject`.

        The first call fits the model, and keeps its suggestions as they are then. Further calls go on with
        that sample, starting with those that have no answer. The answers also correct later probabilities.

        Args:
            n: How many suggestions to give.
            threshold: Draw a new sample, from the suggestions of this probability and up.
            new: Draw a new sample, from today's suggestions.
        """
        if not isinstance(n, int) or n < 1:
            raise InputError(f"A spot check needs a whole number of suggestions from 1 up, not {n!r}.")
        journal = self._current()
        self.source.log.check_usable()
        if new or threshold is not None or (check := SpotCheck.latest(journal)) is None:
            suggestions = enumerate(training.fit_suggest(self.tagger, journal, threshold=threshold))
            found = [(row, s) for row, own in suggestions for s in own if s.kind == "new"]
            model = ModelState.of(self.tagger)
            model = model if threshold is None else model._replace(threshold=threshold)
            check = SpotCheck.draw(journal, found, model, self._seed())
        return SuggestionTable(
            EntrySuggestions([s], text=journal.corpus.texts[row], tags=journal.entry(row).known.tags)
            for row, s in check.hand_out(n)
        )

    def precision(self, threshold: float | None = None) -> CheckedPrecision:
        """The checked precision of the suggestions for untagged entries, as they were at the last spot check.

        A check that was passed over counts as wrong.

        Args:
            threshold: Count only the suggestions of this probability and up.
        """
        return SpotCheck.required(self._current()).precision(threshold)

    def accept_above(self, probability: float) -> int:
        """Fit, accept every suggestion of this probability and up as one step, and return their number.

        They are marked as the model's, and neither train nor evaluate it.
        """
        return self._record(bulk.accept_above(self._current(), self.tagger, probability))

    def accept_verified(self, precision: float) -> int:
        """Accept as many of the surest suggestions as the spot check vouches for, and return their number.

        With 90% confidence, at least this share of them is right, however often you check more and ask again.
        They are the suggestions as they were when the sample was drawn, and are marked as the model's. If the
        checks vouch for none, a warning says whether more checks could, and about how many.
        """
        return self._record(bulk.accept_verified(self._current(), precision))

    def evaluate(self, model: StrPath | Tagger | None = None, **options: Any) -> Evaluation:
        """Measure by cross-validation how well the curator's own tags can be found.

        Args:
            model: A saved model's path or a fitted `Tagger`, to score in place of cross-validation. The
                entries are then read with its vocabulary and its context columns.
            **options: Those of `entitag.evaluate`. By default, the collection's own settings are measured.
        """
        from entitag.evaluation.cross_validation import evaluate
        from entitag.evaluation.saved_model import as_tagger

        if model is not None:
            tagger = as_tagger(model)
            source = copy(self.source)
            source.options = dict(source.options)
            source.default_context(tagger.text_inputs_.context_columns)
            journal = source.read(tagger.vocabulary_, require_tags=True)
            return evaluate(journal.reviewed(), model=tagger, **options)
        corpus = self.corpus
        own = self.tagger.get_params(deep=False) | {"vocabulary": self.journal.vocabulary}
        own |= {"embedders": own.pop("embedder"), "methods": own.pop("method")}
        del own["label_language"]  # the vocabulary has those names already
        evaluation = evaluate(corpus, **own | options)
        for rest in filter(None, (result.rest for result in evaluation)):
            # `suggest` also learns from the spot checks, and from what the server was taught.
            rest.corpus, rest.checks = training_corpus(self.journal), training.spot_checks(self.journal)
        return evaluation

    def graph(
        self,
        suggestions: Suggested | None = None,
        *,
        curated_only: bool = False,
        min_weight: int = 2,
    ) -> nx.Graph:
        """The graph of the entities that share entries, as `entitag.graph.build_graph` describes it.

        Args:
            suggestions: Further tags for each entry, or a data frame of suggestions, which may be filtered.
                By default, those of `suggest`.
            curated_only: Make no suggestions, and use only the tags as decided.
            min_weight: How many entries must carry both entities of an edge.
        """
        from entitag.graph import build_graph

        suggestions = self.suggest() if suggestions is None and not curated_only else suggestions
        return build_graph(
            self.corpus, suggestions, vocabulary=self.journal.vocabulary, min_weight=min_weight
        )

    def search(self, text: str, limit: int | None = None) -> FoundEntries:
        """Find entries by words and meaning, as a table of `id`, `score`, `text` and `tags`, best first.

        An entry with this id comes first. Then come all entries that have every word and quoted phrase, with
        scores from 1 to 2. Unless the text has quotes or there is no embedder, the ten others that are
        nearest in meaning follow, with scores under 1.
        """
        from entitag.collection.search import FoundEntries

        return FoundEntries(self.corpus, *self._search().search(text, limit))

    def similar(self, id: object, limit: int | None = 10) -> FoundEntries:
        """The entries that are most like this one in words and meaning, as a table like that of `search`."""
        from entitag.collection.search import FoundEntries

        return FoundEntries(self.corpus, *self._search().similar(self._position(id), limit))

    def publish(
        self,
        folder: StrPath,
        *,
        title: str | None = None,
        introduction: str = "",
        show_columns: str | Sequence[str] = (),
        accept_above: float | None = None,
        min_weight: int = 2,
        templates: StrPath | None = None,
        force: bool = False,
    ) -> None:
        """Write a static site with a page for each entry and entity, a search, and the graph.

        Args:
            folder: Its last site is replaced, and files that entitag did not write stay.
            title: By default, the name of the corpus.
            introduction: Markdown for the first page.
            show_columns: Further columns to show on the pages of the entries.
            accept_above: Also show every suggestion of this probability and up, marked as unreviewed.
            min_weight: How many entries must carry both entities of an edge.
            templates: A folder of templates that replace entitag's own.
            force: Replace files that are in the site's way, and are not entitag's own untouched output.
        """
        from entitag.collection.publishing import publish_collection

        publish_collection(
            self,
            Path(folder),
            title=title,
            introduction=introduction,
            columns=[show_columns] if isinstance(show_columns, str) else show_columns,
            accept_above=accept_above,
            min_weight=min_weight,
            templates=Path(templates) if templates else None,
            force=force,
        )

    def export(
        self,
        path: StrPath | None = None,
        *,
        accept_above: float | None = None,
        verified: float | None = None,
        changes: bool = False,
        normalise: bool = False,
        review_columns: bool = True,
        in_place: bool = False,
        force: bool = False,
    ) -> None:
        """Write a copy of the corpus in which the tags are as decided, and nothing else has changed.

        Args:
            path: A file or folder of the corpus's own format, or a CSV, TSV, JSON Lines, JSON or Excel file.
            accept_above: Also add every suggestion of this probability and up, marked as the model's.
            verified: Also add as many as the spot check vouches for at this precision, marked likewise.
            changes: Write only `id`, `added` and `removed`, for the entries whose tags change.
            normalise: Write each tag that is an alias as its entity's name.
            review_columns: Whether a plain table gains the columns that record the review.
            in_place: Change the files of a folder where they are, in place of writing to `path`.
            force: Replace a file that is not entitag's own untouched output.
        """
        check_export(self.source, path, changes, in_place, force)
        unread = []
        if accept_above is not None and verified is not None:
            raise InputError(f"Give {option('accept_above')} or {option('verified')}, not both.")
        if accept_above is not None:
            unread = bulk.accept_above(self._current(), self.tagger, accept_above)
        elif verified is not None:
            unread = bulk.accept_verified(self._current(), verified)
        listed = self.source.listed(self.language)
        unread = [decision.with_keys(listed) for decision in unread]
        how = {"changes": changes, "normalise": normalise, "review_columns": review_columns, "force": force}
        log_decisions(export_source(self.source, listed, path, unread, **how))

    def _summary(self) -> str:
        corpus, name = self.corpus, ", ".join(path.name for path in self.source.paths) or "Collection"
        return (
            f"{name}: {counted(len(corpus), 'entry', 'entries')}, {sum(map(bool, corpus.tags)):,} tagged, "
            f"{counted(len(self.vocabulary), 'entity', 'entities')}, "
            f"{counted(len(self.journal.decided_entries()), 'entry', 'entries')} reviewed"
        )

    def _current(self) -> Journal:
        """The journal, after taking in any edit of the files and the decisions of other processes."""
        if "journal" in vars(self) and self.source.state() != self._state:
            self.journal = self._read()
        self.journal.refresh()
        return self.journal

    def _read(self) -> Journal:
        state = self.source.state()
        journal = self.source.read(self.source.listed(self.language), self._require_tags)
        self._state = state
        for path in self.source.log.files.values():
            migrate_learned_file(journal, path.with_name(path.name.replace(".decisions.", ".learned.")))
        log_decisions(journal)
        return journal

    def _search(self) -> EntrySearch:
        """The search of the texts as they are now."""
        from entitag.collection.search import EntrySearch

        corpus = self._current().corpus
        if self._last_search is None or self._last_search.corpus is not corpus:
            self._last_search = EntrySearch(corpus, self.tagger, self.language)
        return self._last_search

    def _seed(self) -> int | None:
        """The seed for a sample. Unless the user has given one, every sample is another."""
        seed = self._tagger_options.get("random_state")
        return seed if isinstance(seed, int) else None

    def _position(self, entry_id: object) -> int:
        """Find an id among the entries as they were last shown, or else in a file that was edited since."""
        self.journal.refresh()
        try:
            return arguments.position_of(self.journal, entry_id)
        except InputError:
            return arguments.position_of(self._current(), entry_id)

    def _record_verdict(self, entry_id: object, entity: str, verdict: Verdict) -> None:
        position = self._position(entry_id)
        verdicts = {arguments.entity_named(self.journal, position, entity): verdict}
        self._record(self.journal.on_entry(position, verdicts, "python"))

    def _change_entity(self, change: NameSubject) -> int:
        n_tags = sum(change.name in tags for tags in self.corpus.tags)
        self._record([Decision(change, "accept", "python")])
        return n_tags

    def _record(self, decisions: Sequence[Decision]) -> int:
        self.source.log.check_usable()
        self.journal.record(decisions)
        return len(decisions)
