"""`entitag.toml`: a collection's options, beside its corpus."""

import json
import logging
import os
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path
from typing import Any

from entitag._util.files import atomic_path
from entitag.corpus.columns import ReadOptions
from entitag.corpus.entry_reader import EntryReader
from entitag.corpus.formats.lines import read_lines
from entitag.corpus.languages import language_tag, named_languages
from entitag.errors import InputError
from entitag.review.decisions import TagSubject
from entitag.review.identity import BLANK_DIGEST, entry_digest, variant_digests
from entitag.review.log import log_path
from entitag.review.log_format import LogReader

log = logging.getLogger(__name__)

FILE_NAME = "entitag.toml"
#: Each setting, the argument that it stands for, and its type. A list of one may be written as its item.
SETTINGS: dict[str, tuple[str, type]] = {
    "corpus": ("corpus", list),
    "decisions": ("decisions", list),
    "vocabulary": ("vocabulary", list),
    "exclude": ("exclude", list),
    "language": ("language", str),
    "label-language": ("label_language", str),
    "embedder": ("embedder", str),
    "id-column": ("id_column", str),
    "text-column": ("text_columns", list),
    "context-column": ("context_columns", list),
    "tags-column": ("tags_column", list),
    "group-column": ("group_column", str),
    "tag-separator": ("tag_separator", list),
    "encoding": ("encoding", str),
    "sheet": ("sheet", str),
    "strip-html": ("strip_html", bool),
    "fingerprint": ("fingerprint", list),
}
#: A file that came with someone else's corpus must not be able to send its texts anywhere.
EMBEDDERS = ("local", "none")
_COLUMNS, _STORAGE = tuple(ReadOptions().named_columns), ("encoding", "sheet")
_TYPES = {list: "text, or a list of texts", str: "text in quotes", bool: "true or false"}
N_FINGERPRINTS, MOST_COMPARED, MOST_BYTES = 6, 200_000, 1_000_000
LEAST_SHARED = 0.2  # of the smaller of two sets of texts, for them to be one collection


@dataclass(frozen=True)
class CollectionSettings:
    """The contents of an `entitag.toml`. `values` holds each setting under the name of its argument."""

    path: Path
    values: dict[str, Any]

    @classmethod
    def read(cls, path: Path) -> CollectionSettings:
        """The checked settings. Their paths are taken from the file's own folder."""
        try:
            written = tomllib.loads("".join(read_lines(path, "utf-8", MOST_BYTES)))
            values = dict(_checked(name, value) for name, value in written.items())
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
        for name in values.keys() & {"corpus", "decisions", "vocabulary"}:
            values[name] = tuple(path.parent / file for file in values[name])
        return cls(path, values)

    @classmethod
    def find(cls, corpus: Sequence[Path]) -> CollectionSettings | None:
        """The settings beside a corpus, if they are its own. What is found is logged."""
        if not (path := settings_path(corpus[0])).is_file():
            return None
        settings = cls.read(path).for_corpus(corpus)
        log.info(
            f"Using the options in {path}."
            if settings
            else f"{path} is for another collection, and is not used."
        )
        return settings

    @classmethod
    def create(cls, corpus: Sequence[Path], arguments: Mapping[str, Any]) -> CollectionSettings:
        """Settings for these files, which are in one folder."""
        values = {"corpus": tuple(corpus), "decisions": tuple(map(log_path, corpus)), **arguments}
        settings = cls(settings_path(corpus[0]), values)
        values["fingerprint"] = tuple(sorted(settings._own_digests())[:N_FINGERPRINTS])
        return settings

    def write(self) -> None:
        """Write the file, with paths that still hold when the folder moves."""

        def plain(value: Any) -> Any:
            if isinstance(value, tuple):
                return plain(value[0]) if len(value) == 1 else list(map(plain, value))
            return (
                Path(os.path.relpath(value, self.path.parent)).as_posix()
                if isinstance(value, Path)
                else value
            )

        lines = ["# The options of this collection. A flag on the command line overrides its setting."]
        for name, (argument, _) in SETTINGS.items():
            if argument in self.values:
                lines += (
                    ["# By these texts the collection is recognised under another file name."]
                    if name == "fingerprint"
                    else []
                )
                lines.append(f"{name} = {json.dumps(plain(self.values[argument]), ensure_ascii=False)}")
        with atomic_path(self.path) as draft:
            draft.write_text("\n".join(lines) + "\n", encoding="utf-8")

    @property
    def logs(self) -> tuple[Path, ...]:
        """The collection's decisions files."""
        return self.values.get("decisions") or tuple(map(log_path, self.values.get("corpus", ())))

    def log_of(self, path: Path) -> Path | None:
        """The decisions file of a corpus file, or None if the `corpus` setting does not name that file."""
        named = [file.resolve() for file in self.values.get("corpus", ())]
        return (
            self.logs[min(named.index(path.resolve()), len(self.logs) - 1)]
            if path.resolve() in named
            else None
        )

    def for_corpus(self, paths: Sequence[Path]) -> CollectionSettings | None:
        """The settings for a corpus, if it is this collection: by its name, or else by its texts.

        A copy may have been saved with other columns or in another encoding, and then those are left out.
        """
        if "corpus" not in self.values or any(map(self.log_of, paths)):
            return self
        decided = (d.subject for path in self.logs for d in LogReader(path).read_on())
        known = [
            self._own_digests(),
            {subject.entry.digest for subject in decided if isinstance(subject, TagSubject)} - {""},
            set(self.values.get("fingerprint", ())),
        ]

        def shared(settings: CollectionSettings) -> float:
            texts = settings._digests(paths[:1], variant_digests)
            digests = set[str]().union(*texts)
            return max(len(digests & own) / max(1, min(len(texts), len(own))) for own in known)

        share, best = max(((shared(own), own) for own in self._variants()), key=lambda pair: pair[0])
        return best if share >= LEAST_SHARED else None

    def _variants(self) -> Iterator[CollectionSettings]:
        """These settings, with and without those that a copy in another format may no longer need."""
        seen = []
        for dropped in (_STORAGE, (), ("encoding",), _COLUMNS + _STORAGE, _COLUMNS):
            if (
                values := {name: value for name, value in self.values.items() if name not in dropped}
            ) not in seen:
                seen.append(values)
                yield replace(self, values=values)

    def _own_digests(self) -> set[str]:
        paths = [path for path in self.values["corpus"] if path.exists()]
        return set[str]().union(*self._digests(paths, lambda text: [entry_digest(text)]))

    def _digests(
        self, paths: Sequence[Path], digests_of: Callable[[str], Iterable[str]]
    ) -> set[frozenset[str]]:
        """The digests of each of the files' first texts, or none if these settings cannot read them."""
        options = ReadOptions(
            **{name: self.values[name] for name in vars(ReadOptions()) if name in self.values}
        )
        entries = chain.from_iterable(EntryReader(path, options, float("inf")) for path in paths)
        with suppress(InputError):
            return {
                frozenset(digests_of(entry.text)) - {BLANK_DIGEST}
                for entry, _, _ in islice(entries, MOST_COMPARED)
                if entry.text.strip()
            }
        return set()


def settings_path(corpus: Path) -> Path:
    """Where the settings of a corpus file or folder are."""
    return log_path(corpus).with_name(FILE_NAME)


def _checked(name: str, value: Any) -> tuple[str, Any]:
    key = name.lower().replace("_", "-").replace("-columns", "-column")
    if key not in SETTINGS:
        if any(word in key for word in ("key", "token", "url", "endpoint")):
            raise ValueError(f"{name!r} cannot be set here. Keys and endpoints come from the environment.")
        raise ValueError(
            f"there is no setting {name!r}. Did you mean {get_close_matches(key, SETTINGS, 1, 0)[0]!r}?"
        )
    argument, kind = SETTINGS[key]
    value = [value] if kind is list and isinstance(value, str) else value
    if not isinstance(value, kind) or (
        isinstance(value, list) and not all(isinstance(item, str) for item in value)
    ):
        raise ValueError(f"{name} must be {_TYPES[kind]}.")
    if key == "embedder" and value not in EMBEDDERS:
        raise ValueError("the embedder can only be 'local' or 'none' here. Name any other with --embedder.")
    if key == "language":
        named_languages(str(value))
    if key == "label-language":
        language_tag(str(value))
    return argument, tuple(value) if isinstance(value, list) else value
