"""Learning must not move a list under the admin's hands, so the rows that they have reached are held where they are."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from outsift.core.scan.result import DocumentType
from outsift.storage.arrays import pack, unpack


def _nothing() -> NDArray[np.integer]:
    return np.zeros(0, np.int32)


@dataclass(frozen=True)
class Held:
    """One entry for each held row of each list. A list starts with its held rows, in this order."""

    rows: NDArray[np.integer] = field(default_factory=_nothing)
    lists: NDArray[np.integer] = field(default_factory=_nothing)
    """The `DocumentType` whose list it is held in."""
    types: NDArray[np.integer] = field(default_factory=_nothing)
    """The scan's word on it when it was first held."""

    @classmethod
    def unpacked(cls, packed: bytes | None) -> Self:
        return cls(**unpack(packed)) if packed else cls()

    def packed(self) -> bytes:
        return pack({name: values.astype(np.int32) for name, values in vars(self).items()})

    def extended(self, list: DocumentType, rows: NDArray[np.integer], types: NDArray[np.integer]) -> Held:
        """`types` has an entry for every document."""
        rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
        new = rows[~np.isin(rows, self.rows[self.lists == list])]
        return Held(np.r_[self.rows, new], np.r_[self.lists, np.full(len(new), list)], np.r_[self.types, types[new]])
