"""Downloading the Words of Brandon from Arcanum: politely, resumably, and checked against its count."""

import json
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import click

from entitag import EntitagError, RequestFailure, Retrier
from entitag.terminal import printable, progress

LIVE_SITE = "https://wob.coppermind.net"
#: Arcanum allows 30 requests a minute.
POLITE_DELAY = 2.1

Entry = dict[str, Any]


class Site:
    """A site's JSON documents, each fetched once and kept in a folder."""

    def __init__(self, url: str, folder: Path, delay: float = 0) -> None:
        self.url, self.folder, self.delay = url.rstrip("/"), folder, delay
        self._retrier = Retrier()
        self._next_request = 0.0

    def get(self, path: str, saved_as: str) -> Any:
        """Return a document, from the folder if it was saved, or None if the site does not have it."""
        if (saved := self.folder / saved_as).exists():
            return json.loads(saved.read_bytes())
        try:
            document = self._retrier.call(lambda: self._request(path))
        except RequestFailure as failure:
            if failure.status == 404:
                return None
            raise EntitagError(
                f"Could not download {self.url}/{path}: {failure}. What has arrived is kept in "
                f"{self.folder}; run again to go on."
            ) from None
        save(saved, document)
        return document

    def _request(self, path: str) -> Any:
        time.sleep(max(0, self._next_request - time.monotonic()))
        headers = {"Accept": "application/json", "User-Agent": "entitag (Words of Brandon study example)"}
        try:
            with urlopen(Request(f"{self.url}/{path}", headers=headers), timeout=120) as reply:
                return json.load(reply)
        finally:
            self._next_request = time.monotonic() + self.delay


def download_entries(site: Site) -> list[Entry]:
    """Download all entries, in the order of their ids.

    Arcanum's pages repeat some entries and skip others. The skipped ones are found through its list of
    events, and fetched one by one.
    """
    pages = list(progress(_pages(site, "entry"), "Downloading", unit="page"))
    expected = pages[-1]["count"]
    entries = {entry["id"]: entry for page in pages for entry in page["results"]}
    note(f"The pages hold {len(entries):,} of Arcanum's {expected:,} entries.")
    listed = _listed_ids(site, {entry["event"] for entry in entries.values()})
    with progress(None, "Fetching skipped entries", expected - len(entries), "entry") as bar:
        while len(entries) < expected and (number := next(listed, None)) is not None:
            if number not in entries and (entry := site.get(f"api/entry/{number}/", f"entry-{number}.json")):
                entries[number] = entry
                bar.update()
    if len(entries) < expected:
        note(f"Warning: {expected - len(entries):,} of the {expected:,} entries could not be found.")
    else:
        note(f"All {expected:,} entries are here.")
    return [entries[number] for number in sorted(entries)]


def _listed_ids(site: Site, events: set[int]) -> Iterator[int]:
    """Yield the ids of every event's entries. Events that the pages skip are fetched one by one."""
    for page in _pages(site, "events"):
        for event in page["results"]:
            events.discard(event["id"])
            yield from event["entries"]
    for number in sorted(events):
        yield from (site.get(f"api/events/{number}/", f"event-{number}.json") or {}).get("entries", [])


def _pages(site: Site, kind: str) -> Iterator[dict[str, Any]]:
    for number in count(1):
        saved_as = f"{kind}-page-{number}.json"
        page = site.get(f"api/{kind}/?page_size=250&page={number}", saved_as)
        if page is None and number > 1:  # the list has shrunk since the last page was saved
            return
        if not (isinstance(page, dict) and page.keys() >= {"count", "next", "results"}):
            (site.folder / saved_as).unlink(missing_ok=True)
            raise EntitagError(f"{site.url}/api/{kind}/ does not answer as Arcanum does.")
        yield page
        if not page["next"]:
            return


def save(path: Path, document: Any) -> None:
    """Write a JSON file atomically, so that an interrupted run leaves no partial file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".partial")
    draft.write_text(json.dumps(document))
    draft.replace(path)


def note(message: str) -> None:
    """Tell the user something on standard error."""
    click.echo(printable(message), err=True)
