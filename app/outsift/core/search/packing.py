"""From boxes to questions: each question is the most valuable one that the remaining boxes allow."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Box(NamedTuple):
    value: float
    subject: int
    """The point in doubt."""
    other: int
    urgency: float = 1
    mutual: bool = False
    """The other point is in doubt too."""

    @property
    def doubted(self) -> tuple[int, ...]:
        return (self.subject, self.other) if self.mutual else (self.subject,)


class Offer(NamedTuple):
    value: float
    target: int
    boxes: list[Box]

    @property
    def options(self) -> list[int]:
        """Those of no kind come first, so that in the clustering a wrong match with a kind cannot take them along."""
        boxes = sorted(self.boxes, key=lambda box: not box.mutual)
        return [box.other if box.subject == self.target else box.subject for box in boxes]


def pack(boxes: Iterable[Box], k: int) -> Iterator[Offer]:
    """Either point of a box can be the target. A subject goes into one question, as the next depends on the answer."""
    by_target: dict[int, list[Box]] = defaultdict(list)
    for box in sorted(boxes, key=lambda box: -box.value * box.urgency):
        by_target[box.subject].append(box)
        by_target[box.other].append(box)
    done: set[int] = set()
    paired: set[frozenset[int]] = set()

    def best(target: int) -> tuple[float, int, list[Box]]:
        chosen: dict[frozenset[int], Box] = {}
        for box in by_target[target]:
            if done.isdisjoint(box.doubted) and (pair := frozenset((box.subject, box.other))) not in paired:
                chosen.setdefault(pair, box)
                if len(chosen) == k:
                    break
        return -sum(box.value * box.urgency for box in chosen.values()), target, list(chosen.values())

    heap = sorted(map(best, by_target))
    while heap:
        stale = heapq.heappop(heap)
        _, target, chosen = fresh = best(stale[1])
        if chosen:
            if chosen == stale[2]:
                yield Offer(sum(box.value for box in chosen), target, chosen)
                done.update(point for box in chosen for point in box.doubted)
                paired.update(frozenset((box.subject, box.other)) for box in chosen)
            heapq.heappush(heap, fresh)
