"""Question selection (section 4.2), and the CandAll baseline (section 6.1)."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from outsift.core.packing import pack, pack_cheapest
from outsift.core.step import Question


class Node(NamedTuple):
    """A candidate that is not yet resolved."""

    row: int
    inliers: Sequence[int]
    """The context inliers that it has still to be set against, closest first."""
    green: bool
    """It is expected to match the first. A green node that does not turns red."""


Select = Callable[[Sequence[Node], int], list[Question]]


def aqs(nodes: Sequence[Node], k: int) -> list[Question]:
    """The next batch: steps 1 and 2 while there are green nodes, and then step 3."""
    edges = [(node.inliers[0], node.row) for node in nodes if node.green]
    if not edges:
        return pack_cheapest([(inlier, node.row) for node in nodes for inlier in node.inliers], k)

    greens = Counter(inlier for inlier, _ in edges)
    spare = Counter({inlier: -count % k for inlier, count in greens.items()})
    for node in nodes:
        if not node.green and all(spare[inlier] for inlier in node.inliers):
            spare.subtract(node.inliers)
            edges += [(inlier, node.row) for inlier in node.inliers]
    return pack(edges, k)


def cand_all(nodes: Sequence[Node], k: int) -> list[Question]:
    """Each candidate is a target, with its closest context inliers as the options."""
    return pack([(node.row, inlier) for node in nodes for inlier in node.inliers], k)
