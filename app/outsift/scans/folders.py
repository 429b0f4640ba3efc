"""A scan's folders, leaks and topics, as they stand after what people have said."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from outsift.core.scan.result import NONE, DocumentType, Leak, Topic
from outsift.scans.schemas import FolderOut
from outsift.scans.standing import Standing


def folders(now: Standing) -> list[FolderOut]:
    def counts(of: NDArray[np.integer]) -> list[int]:
        return np.bincount(of[of != NONE], minlength=len(now.folder_names)).tolist()

    own, misfiled, phrases = now.overview.folder, now.stands(DocumentType.M), now.overview.folder_phrases
    columns = {
        "name": now.folder_names,
        "documents": counts(own),
        "after_moves": counts(np.where(now.moved, now.final_folder, own)),
        "type_m": counts(own[misfiled]),
        "type_o": counts(own[now.stands(DocumentType.O)]),
        "suggested": counts(now.destination[misfiled]),
        "phrases": phrases + [[]] * (len(now.folder_names) - len(phrases)),
    }
    return [
        FolderOut.model_validate(dict(zip(columns, cells, strict=True), id=id))
        for id, cells in enumerate(zip(*columns.values(), strict=True))
    ]


def leaks(now: Standing) -> list[Leak]:
    """Largest first."""
    misfiled = now.stands(DocumentType.M)
    pairs = zip(now.overview.folder[misfiled].tolist(), now.destination[misfiled].tolist(), strict=True)
    return [Leak(*pair, documents) for pair, documents in Counter(pairs).most_common()]


def topics(now: Standing) -> list[Topic]:
    """Each keeps its place, with those of its documents that stand as Type O."""
    stands = now.stands(DocumentType.O)
    return [Topic([row for row in topic.documents if stands[row]], topic.phrases) for topic in now.overview.topics]
