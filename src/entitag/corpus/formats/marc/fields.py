"""The fields of a MARC record, whichever way the file encodes them."""

from collections.abc import Sequence
from typing import NamedTuple


class Field(NamedTuple):
    """A field. A control field, such as 001, has one subfield, whose code is empty.

    Attributes:
        number: MARC's tag, such as `650`.
        indicators: Two characters.
        subfields: The code and the value of each.
    """

    number: str
    indicators: str
    subfields: Sequence[tuple[str, str]]

    def values(self, code: str) -> list[str]:
        """The values of the subfields with this code."""
        return [value.strip() for own, value in self.subfields if own == code]


class MarcRecord(NamedTuple):
    """A record's leader and fields."""

    leader: str
    fields: list[Field]

    @property
    def is_bibliographic(self) -> bool:
        """Whether it describes a work, unlike the holdings and authority records that an export may have."""
        return self.leader[6:7] not in ("u", "v", "x", "y", "z")


#: The fields of a changed record, in order: the position of each that stays as it is, or a new field.
Revision = list[int | Field]
