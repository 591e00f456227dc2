"""The file in which a spot check keeps its sample."""

import gzip

import pytest

from entitag import InputError, Suggestion
from entitag.review.identity import EntryRef
from entitag.review.spot_check_file import ModelState, SampledSuggestion, SpotCheckFile

SAMPLE = [SampledSuggestion(EntryRef(str(rank)), Suggestion("otter", 0.5), rank) for rank in range(40)]


@pytest.fixture
def path(tmp_path):
    SpotCheckFile(ModelState(0.4, 10), len(SAMPLE), SAMPLE).save(path := tmp_path / "sample.jsonl.gz")
    return path


def edited(change):
    """Make a change to a list of lines into one to the packed file."""
    return lambda packed: gzip.compress(b"".join(change(gzip.decompress(packed).splitlines(keepends=True))))


DAMAGE = {
    "empty": lambda packed: b"",
    "cut short": lambda packed: packed[: len(packed) // 2],
    "overwritten": lambda packed: packed[:60] + bytes(100) + packed[160:],
    "lines missing": edited(lambda lines: lines[:3]),
    "another header": edited(lambda lines: [b'{"format": "entitag-spot-check"}\n', *lines[1:]]),
    "another line": edited(lambda lines: [*lines[:-1], b"[]\n"]),
}


def test_it_is_read_in_parts_up_to_its_size(path):
    file = SpotCheckFile.open(path)
    assert (file.first(3), file.first(1000)) == (SAMPLE[:3], SAMPLE)


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_with_the_remedy(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"sample\.jsonl\.gz: .* Restore or delete it"):
        SpotCheckFile.open(path).first(len(SAMPLE))


def test_a_later_format_asks_for_an_upgrade(path):
    later = edited(lambda lines: [lines[0].replace(b'"version": 1', b'"version": 2')])
    path.write_bytes(later(path.read_bytes()))
    with pytest.raises(InputError, match=r"Upgrade entitag\.$"):
        SpotCheckFile.open(path)
