"""Bringing a site's folder up to date, without harm to any file that entitag did not write.

A manifest in the folder lists entitag's files with their digests. It travels with the folder, so a site can
be published again into a fresh clone of its repository.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from entitag._util.files import atomic_path, check_writable, file_digest, writing
from entitag.errors import InputError, option

MANIFEST = ".entitag-site.json"

#: Under each file's relative path, the digests that it may have. An interrupted run leaves several.
Manifest = dict[str, list[str]]


def check_site_folder(folder: Path, inputs: Iterable[Path], force: bool) -> None:
    """Refuse, before the work, a folder that cannot take the site or would put the inputs online with it."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A site needs a folder.")
    for path in inputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder} holds {path}, which would go online with the site. Choose another.")
        if folder.resolve().is_relative_to(path.resolve()):
            raise InputError(
                f"{folder} is inside {path}, so its pages would be read as entries. Choose another."
            )
    check_writable(folder / MANIFEST)
    manifest = _read_manifest(folder)
    _check_files(folder, _digests(folder, ["index.html"]), manifest, force)


@contextmanager
def updating(folder: Path, force: bool) -> Iterator[Path]:
    """Yield an empty folder to write a site in. If the block finishes, its files replace the last site's."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial", dir=folder) as draft:
            yield Path(draft)
            _replace(folder, Path(draft), force)


def _replace(folder: Path, draft: Path, force: bool) -> None:
    new, last = _digests(draft, sorted(_file_names(draft))), _read_manifest(folder)
    present = _digests(folder, new.keys() | last.keys())
    _check_files(folder, present, last, force)
    either = {name: [*filter(None, [present.get(name), new.get(name)])] for name in present | new}
    _write_manifest(folder, either)
    for parent in {(folder / name).parent for name in new}:
        parent.mkdir(parents=True, exist_ok=True)
    for name, digest in new.items():
        if present.get(name) != digest:  # a file that stays keeps its date, so it is not uploaded again
            (draft / name).replace(folder / name)
    for name in present.keys() - new.keys():
        (folder / name).unlink()
        with suppress(OSError):
            (folder / name).parent.rmdir()  # only if it is now empty
    _write_manifest(folder, {name: [digest] for name, digest in new.items()})


def _file_names(folder: Path) -> Iterator[str]:
    """Yield the relative path of each file under a folder, as the manifest spells it."""
    for parent, _, files in folder.walk():
        prefix = "".join(f"{part}/" for part in parent.relative_to(folder).parts)
        yield from (prefix + name for name in files)


def _digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """The digest of each of these files that exists. A path that leads out of the folder is refused."""
    is_inside = cache(lambda parent: parent.resolve().is_relative_to(folder.resolve()))
    digests = {}
    for name in names:
        if not is_inside((path := folder / name).parent):
            raise InputError(f"{path} lies outside {folder}, and entitag changes nothing there.")
        if os.path.lexists(path):
            digests[name] = file_digest(path)
    return digests


def _check_files(folder: Path, present: dict[str, str], manifest: Manifest, force: bool) -> None:
    others = sorted(name for name, digest in present.items() if digest not in manifest.get(name, ()))
    if others and not force:
        cause = "has been changed since entitag wrote it" if others[0] in manifest else "is not entitag's"
        more = f", like {len(others) - 1:,} more" if len(others) > 1 else ""
        raise InputError(
            f"{folder / others[0]} {cause}{more}. Choose another folder, or let entitag replace or remove "
            f"what is in its way with {option('force', True)}."
        )


def _read_manifest(folder: Path) -> Manifest:
    try:
        return {name: list(digests) for name, digests in json.loads((folder / MANIFEST).read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{folder / MANIFEST} is damaged. Publish into a new folder.") from error


def _write_manifest(folder: Path, manifest: Manifest) -> None:
    with atomic_path(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest), encoding="utf-8")
