"""Reading a collection's vocabulary files, or taking their entities from the cache."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from entitag._util.files import file_digest, file_state
from entitag.corpus.formats.records import installed_formats
from entitag.corpus.languages import first_language
from entitag.corpus.vocabulary import Vocabulary
from entitag.corpus.vocabulary_files import read_vocabulary
from entitag.storage.cache_keys import Unkeyable, is_built_in
from entitag.storage.result_cache import VOCABULARIES, ResultCache, size_limit

LEAST_BYTES = 100_000  # smaller files are parsed in about the time that it takes to look them up


def cached_vocabulary(paths: Sequence[Path], language: str, excluded: Sequence[str]) -> Vocabulary:
    """What `read_vocabulary` gives for these files, with the same warnings."""
    before = list(map(file_state, paths))
    if (cache := _cache_of(paths, language, excluded)) is None:
        return read_vocabulary(paths, language, excluded=excluded)
    if (result := cache.read("vocabulary")) is None:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            result = read_vocabulary(paths, language, excluded=excluded), [str(w.message) for w in caught]
        if list(map(file_state, paths)) == before:  # or else the key is that of other contents
            cache.write("vocabulary", result)
    vocabulary, messages = result
    for message in messages:
        warnings.warn(message, stacklevel=2)
    return vocabulary


def _cache_of(paths: Sequence[Path], language: str, excluded: Sequence[str]) -> ResultCache | None:
    """The cache for these files, unless they are small, or a plugin's format might read them."""
    with suppress(OSError, Unkeyable):  # reading the files gives the proper error
        is_large = all(map(Path.is_file, paths)) and sum(p.stat().st_size for p in paths) >= LEAST_BYTES
        if is_large and size_limit() and all(map(is_built_in, installed_formats().offers.values())):
            title = ", ".join(str(path.resolve()) for path in paths)
            files = [(str(path), file_digest(path)) for path in paths]  # a warning names the path as given
            return ResultCache.of(VOCABULARIES, title, first_language(language), [files, excluded])
    return None
