"""The cache of ratings: one folder for each judge."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from entitag._util.disk_cache import DiskCache
from entitag.corpus.vocabulary import Entity
from entitag.errors import JudgeError

# Format 1: "entry:" and a digest of the entry's text is the key of a `Record`, as JSON. "run:" and a run's id
# is the key of the number of questions that it has sent. "name" holds the judge's name.
FORMAT = "ratings-1"


class Record(NamedTuple):
    """What a judge has said about one entry.

    Attributes:
        run: The id of the run that last asked about it.
        ratings: By `entity_key`. None is a candidate that the judge was asked about, and did not rate.
    """

    run: str
    ratings: dict[str, float | None]


class RatingSummary(NamedTuple):
    """What one judge has in the cache."""

    name: str
    n_entries: int
    n_bytes: int


class RatingCache(DiskCache):
    """The cached ratings of one judge, and what each run has spent. A damaged record counts as missing."""

    format, title, error_class = FORMAT, "cache of ratings", JudgeError

    def read(self, keys: Iterable[str]) -> dict[str, Record]:
        """Return the records of those keys that have one."""
        records = {}
        for key, value in self._values(keys).items():
            with suppress(AttributeError, TypeError, ValueError):
                record = Record(*json.loads(value))
                if all(rating is None or 0 <= rating <= 1 for rating in record.ratings.values()):
                    records[key] = record
        return records

    def write(self, records: Mapping[str, Record]) -> None:
        """Store some records in one transaction."""
        with self._open() as store, store.transact(retry=True):
            for key, record in records.items():
                store[key] = json.dumps(record)

    def spend(self, name: str, run: str, n_questions: int) -> None:
        """Note that a run is about to send so many more questions to the judge called `name`."""
        with self._open() as store, store.transact(retry=True):
            store.add("name", name)
            store.incr(f"run:{run}", n_questions)

    def spent(self, run: str) -> int:
        """The number of questions that a run has sent, from any process."""
        with self._open() as store:
            return store.get(f"run:{run}", 0)

    def summary(self) -> RatingSummary:
        """Return the judge's name, the number of entries that it was asked about, and the size on disk."""
        try:
            with self._open() as store:
                n_entries = sum(str(key).startswith("entry:") for key in store)
                return RatingSummary(str(store.get("name", "")), n_entries, store.volume())
        except JudgeError:
            return RatingSummary("damaged", 0, 0)


def digest(value: object) -> str:
    """A short digest of a JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def entry_key(text: str) -> str:
    """The key of an entry's record. Ids are no part of it, as sorting a file can change them."""
    return f"entry:{digest(text)}"


def entity_key(entity: Entity) -> str:
    """The key of an entity's rating, which changes with its names and its description."""
    return digest([entity.name, entity.card])[:16]
