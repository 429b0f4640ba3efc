"""How well each row fits its own group, measured in several ways before anybody is asked.

Every signal leaves the row itself out, and is higher for a better fit. Each takes time in proportion to the table.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csr_array, hstack
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from outsift.core.features.blocks import Categories, Numbers, Text, Tokens
from outsift.core.features.neighbours import nearest
from outsift.core.features.projection import Matrix, sample
from outsift.core.features.vectors import Features
from outsift.core.grouped.groups import Floats, Groups, Rows

USUAL_LOG_ODDS = 3.5
# The weights with which a session starts, in two sets. A signal that neither names starts at 0.
FOR_STRANGERS = {"circle": 1.1, "centre": 0.3, "words known": 0.4, "words count": -0.2, "categories known": 0.3}
"""These find rows that are like nothing in the table, such as a namesake's papers."""
FOR_MISPLACED = {"vote": 0.6, "nearer elsewhere": 0.4, "margin": 0.4, "words likelihood": 0.4}
"""These find rows that suit another group better."""

_PEERS = 10
_PEERS_AMONG = 2000
_VOTERS = 20
_SMOOTHING_ROWS = 30
_MOST_OF_A_GROUP = 0.7


class Terms:
    """The terms of some columns, with an entry for each term of each row."""

    def __init__(self, matrices: Sequence[csr_array], groups: Groups) -> None:
        entries = hstack(matrices, format="coo")
        self.groups = groups
        self.row, self.term = entries.row, entries.col
        self.weight = entries.data**2 / len(matrices)
        keys = groups.of[self.row] * entries.shape[1] + self.term
        self.local = np.unique(keys, return_inverse=True)[1].astype(np.int32)
        """The same for entries of one term in one group."""

    def in_group(self, values: Floats) -> Floats:
        """For each entry, the sum over the other rows of its group that have the term."""
        return self._others(self.local, values)

    def in_table(self, values: Floats) -> Floats:
        return self._others(self.term, values)

    def by_row(self, values: Floats) -> Floats:
        return np.bincount(self.row, values, len(self.groups.of)).astype(float)

    def _others(self, keys: Rows, values: Floats) -> Floats:
        own = values[self.row].astype(np.float32)
        return np.bincount(keys, own).astype(np.float32)[keys] - own


class Signals:
    def __init__(self, features: Features, groups: Groups) -> None:
        self.groups = groups
        self.vectors = features.vectors
        self.terms = _terms(features, groups)
        self.circle = _circles(features, groups, self.terms.get("lists"))
        """For each row, a number that it shares with the rows linked to it."""
        self.peers, peer_distance = _peers(self.vectors, groups)
        fixed = _by_distance(features, groups, peer_distance) | _by_numbers(features, groups)
        trust = np.ones(features.rows)
        # The second pass counts a row as evidence for others only as far as the first pass trusts it.
        for _ in range(2):
            signals = fixed | self._by_company(trust)
            self.matrix: Matrix = np.column_stack([self._standard(signal) for signal in signals.values()])
            weights = [[usual.get(name, 0) for usual in (FOR_STRANGERS, FOR_MISPLACED)] for name in signals]
            self.usual: Matrix = self.matrix @ np.array(weights, np.float32)
            """The sum of the signals under each of the two sets of weights."""
            self.log_odds: Floats = USUAL_LOG_ODDS + self.usual.sum(axis=1)
            trust = expit(self.log_odds)

    def _by_company(self, trust: Floats) -> dict[str, Floats]:
        groups, ones = self.groups, np.ones(len(trust))
        trusted = np.bincount(groups.of, trust)[groups.of] - trust
        signals = {}
        if "lists" in self.terms:
            company = np.bincount(self.circle, trust)[self.circle] - trust
            signals["circle"] = np.log((company + 0.5) / (trusted + 0.5))
        for name, terms in self.terms.items():
            own, elsewhere = terms.in_group(trust).clip(0), terms.in_table(ones) - terms.in_group(ones)
            usual = (elsewhere + 0.5) / (len(trust) - groups.sizes[groups.of] + 50)[terms.row]
            share = (own + _SMOOTHING_ROWS * usual) / (trusted + _SMOOTHING_ROWS)[terms.row]
            signals[f"{name} likelihood"] = terms.by_row(np.sqrt(terms.weight) * np.log(share / usual))
            signals[f"{name} known"] = terms.by_row(terms.weight * own / (own + 1))
            signals[f"{name} exclusive"] = terms.by_row(terms.weight * own / (own + elsewhere + 1))
            signals[f"{name} count"] = np.log1p(terms.by_row(np.ones(len(own))))
        return signals

    def _standard(self, signal: Floats) -> Matrix:
        centred = signal - self.groups.mean(signal, prior_rows=3)
        return (centred / max(centred.std(), 1e-4)).clip(-6, 6).astype(np.float32)


def _terms(features: Features, groups: Groups) -> dict[str, Terms]:
    families = {
        name: [block.sparse for block in features.blocks if type(block) is family]
        for name, family in {"lists": Tokens, "words": Text, "categories": Categories}.items()
    }
    return {name: Terms(matrices, groups) for name, matrices in families.items() if matrices}


def _circles(features: Features, groups: Groups, lists: Terms | None) -> Rows:
    """Connected components of a group's rows that are equal, or share a list item such as a co-author.

    An item that most of the group has, such as the name on a scholar's page, connects nothing.
    """
    rows = np.arange(features.rows)
    links = np.unique(groups.of * features.rows + features.folding.inverse, return_inverse=True)[1]
    if lists:
        sharers = lists.in_group(np.ones(features.rows)) + 1
        telling = sharers < _MOST_OF_A_GROUP * groups.sizes[groups.of[lists.row]]
        rows, links = np.r_[rows, lists.row[telling]], np.r_[links, features.rows + lists.local[telling]]
    nodes = features.rows + links.max() + 1
    graph = coo_array((np.ones(len(rows), bool), (rows, features.rows + links)), (nodes, nodes))
    return np.unique(connected_components(graph, directed=False)[1][: features.rows], return_inverse=True)[1]


def _peers(vectors: Matrix, groups: Groups) -> tuple[Rows, Floats]:
    """Each row's nearest rows in its group, padded with itself, and its mean distance to them."""
    peers = np.tile(np.arange(len(vectors), dtype=np.int32)[:, None], _PEERS)
    distance = np.zeros(len(vectors))
    for rows in groups:
        if len(rows) > 1:
            among = rows[sample(len(rows), _PEERS_AMONG)]
            found = nearest(vectors[among], vectors[rows], 1 + min(max(len(rows) // 4, 1), _PEERS))
            # The nearest is the row itself, unless the sample of a large group missed it.
            peers[rows, : found.indices.shape[1] - 1] = among[found.indices[:, 1:]]
            distance[rows] = found.distances[:, 1:].mean(axis=1)
    return peers, distance


def _by_distance(features: Features, groups: Groups, peer_distance: Floats) -> dict[str, Floats]:
    vectors, folding = features.vectors, features.folding
    if len(folding.rows) < 2:
        return {"peers": -peer_distance}
    members = csr_array((1 / groups.sizes[groups.of], (groups.of, np.arange(features.rows))), dtype=np.float32)
    centres = members @ vectors
    without_itself = (groups.sizes / np.maximum(groups.sizes - 1, 1)).astype(np.float32)[groups.of, None]
    offsets = (vectors - centres[groups.of]) * without_itself
    signals = {"peers": -peer_distance, "centre": -np.linalg.norm(offsets, axis=1)}
    if len(groups) == 1:
        return signals

    graph = features.graph()
    say = 1 / np.arange(2, 2 + min(_VOTERS, graph.indices.shape[1]))
    agree = groups.of[folding.rows][graph.indices[:, : len(say)]][folding.inverse] == groups.of[:, None]
    anywhere, floor = graph.distances[:, :_PEERS].mean(axis=1)[folding.inverse], 0.05 * peer_distance.mean() + 1e-6
    signals["vote"] = np.log(0.03 + agree @ say / say.sum())
    signals["nearer elsewhere"] = np.log((anywhere + floor) / (peer_distance + floor))

    # Linear discriminant analysis: its own group's centre against the nearest other.
    spreads, axes = np.linalg.eigh(offsets.T @ offsets / features.rows)
    whiten = axes / np.sqrt(spreads.clip(0) + 0.1 * spreads.mean() + 1e-6)
    found = nearest(centres @ whiten, vectors @ whiten, 2)
    other = np.where(found.indices[:, 0] == groups.of, found.distances[:, 1], found.distances[:, 0])
    signals["margin"] = np.arcsinh((other**2 - ((offsets @ whiten) ** 2).sum(axis=1)) / 4)
    return signals


def _by_numbers(features: Features, groups: Groups) -> dict[str, Floats]:
    """Each number against its own group's spread, so that a price or a year is not drowned by text."""
    columns = [block.scaled for block in features.blocks if isinstance(block, Numbers)]
    squares = ((column - groups.mean(column)) ** 2 for column in columns)
    strangeness = sum(np.log1p(square / (groups.mean(square, prior_rows=3) + 1e-6)) for square in squares)
    return {"numbers": -np.asarray(strangeness)} if columns else {}
