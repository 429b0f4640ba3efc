"""A scan as it stands: what it found, what people have said since, and what it has learned from that.

All of it is derived from the stored scan, the decisions and the session's verdicts, so undoing needs no second path.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from outsift.core.scan.belief import UNLABELLED, Belief, Labels, Posterior, confidence_in, learn, posterior, types_of
from outsift.core.scan.result import NONE, DocumentType, ScanMethod
from outsift.core.search.verification import Finding
from outsift.core.step import Decider
from outsift.scans import said
from outsift.scans.holding import Held
from outsift.scans.models import Scan
from outsift.scans.overview import Overview, load
from outsift.scans.said import Decided
from outsift.sessions.models import Session
from outsift.storage.db import Db

Mask = NDArray[np.bool_]
M, O = DocumentType.M, DocumentType.O  # noqa: E741 (the paper's name)


@dataclass(frozen=True)
class Standing:
    overview: Overview
    decisions: Mapping[int, Decided] = field(default_factory=dict)
    verdicts: Mapping[int, Finding] = field(default_factory=dict)
    held: Held = field(default_factory=Held)
    learns: bool = False

    @cached_property
    def folder_names(self) -> list[str]:
        """The collection's folders, then the new ones that documents were redirected to."""
        named = {word.folder for word in self.decisions.values() if word.folder is not None}
        return self.overview.folder_names + sorted(named.difference(self.overview.folder_names))

    def name_of(self, folder: int) -> str | None:
        return None if folder == NONE else self.folder_names[folder]

    @cached_property
    def labels(self) -> Labels:
        """The admin's word stands above the annotators'."""
        words: dict[int, Decided | Finding] = {**self.verdicts, **self.decisions}
        number = {None: NONE} | {name: index for index, name in enumerate(self.folder_names)}
        labels = Labels(np.full(len(self.overview.type), UNLABELLED), np.full(len(self.overview.type), NONE))
        labels.type[list(words)] = [word.type for word in words.values()]
        labels.folder[list(words)] = [number[word.folder] for word in words.values()]
        return labels

    @cached_property
    def judged(self) -> Mask:
        """People have said where it belongs."""
        return self.labels.type != UNLABELLED

    @cached_property
    def decided_by(self) -> NDArray[np.int8]:
        """A `Decider` for each document. An overrule in the session is the admin's."""
        deciders = np.where(self.judged, Decider.ANNOTATORS, Decider.MODEL).astype(np.int8)
        deciders[[*self.decisions, *(row for row, word in self.verdicts.items() if word.by_admin)]] = Decider.ADMIN
        return deciders

    @cached_property
    def belief(self) -> Belief:
        found = self.overview
        prior = Belief(found.m_score, found.o_score)
        return learn(prior, self.labels, found.folder, found.suggested, found.nearest) if self._has_learned else prior

    @cached_property
    def type(self) -> NDArray[np.int8]:
        """The scan's word. It stays as it was for a document that people have judged, or that the admin has seen."""
        found = self.overview
        as_found = self.judged | (found.type == DocumentType.EMPTY) | (not self._has_learned)
        types = np.where(as_found, found.type, types_of(self.belief))
        types[self.held.rows] = self.held.types
        return types

    @cached_property
    def confidence(self) -> NDArray[np.float64]:
        return confidence_in(self.type, self.belief) if self._has_learned else self.overview.confidence

    @cached_property
    def final_type(self) -> NDArray[np.integer]:
        return np.where(self.judged, self.labels.type, self.type)

    @cached_property
    def final_folder(self) -> NDArray[np.integer]:
        """Its own, until a person says otherwise."""
        return np.where(self.judged, self.labels.folder, self.overview.folder)

    @cached_property
    def moved(self) -> Mask:
        """People have named another folder for it."""
        return (self.final_folder != NONE) & (self.final_folder != self.overview.folder)

    @cached_property
    def destination(self) -> NDArray[np.integer]:
        """The other folder that people named, or else the scan's best other folder."""
        return np.where(self.moved, self.final_folder, self.overview.suggested)

    def stands(self, type: DocumentType) -> Mask:
        """The findings of this type by the last word. A document that had no folder was not misfiled."""
        return (self.final_type == type) & ((self.overview.folder != NONE) | (type == O))

    @cached_property
    def outliers(self) -> Mask:
        return self.stands(M) | self.stands(O)

    def counts(self) -> tuple[int, int]:
        return int(self.stands(M).sum()), int(self.stands(O).sum())

    def listed(self, type: DocumentType) -> Mask:
        """The scan's findings, whatever people said of them, and those that people added."""
        return (self.type == type) | self.stands(type)

    def unfiled(self) -> NDArray[np.intp]:
        """The documents with a blank folder cell, for which a folder is suggested."""
        found = self.overview
        return np.flatnonzero((found.folder == NONE) & (found.suggested != NONE) & (self.type == DocumentType.NONE))

    def empty(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.type == DocumentType.EMPTY)

    @cached_property
    def m_ranking(self) -> NDArray[np.intp]:
        return self._ranking(M, self.belief.m, (self.overview.folder != NONE) & (self.overview.suggested != NONE))

    @cached_property
    def o_ranking(self) -> NDArray[np.intp]:
        return self._ranking(O, self.belief.o, True)

    def remaining(self) -> tuple[int, int]:
        """How many of each type to expect among the documents that nobody has judged."""
        return round(self.belief.m[~self.judged].sum()), round(self.belief.o[~self.judged].sum())

    def posterior(self) -> Posterior:
        found = self.overview
        return posterior(self.belief, self.labels, found.folder, found.top_folders, found.top_folder_scores)

    @property
    def _has_learned(self) -> bool:
        return self.learns and bool(self.decisions or self.verdicts)

    def _ranking(self, type: DocumentType, scores: NDArray[np.float64], able: Mask | bool) -> NDArray[np.intp]:
        """The held rows, then the other findings, then the unflagged rows that could be; the most suspect first."""
        listed = self.listed(type)
        rows = np.flatnonzero(listed | (self.type == DocumentType.NONE) & able)
        held = self.held.rows[self.held.lists == type]
        place = len(held) + ~listed
        place[held] = np.arange(len(held))
        return rows[np.lexsort((-scores[rows], place[rows]))]


_last_read: dict[object, Standing] = {}


def is_frozen(scan: Scan, session: Session | None) -> bool:
    """It is from before scans learned, and nobody has decided or voted on it since."""
    return scan.frozen_at_answers is not None and (session.answers if session else 0) <= scan.frozen_at_answers


def standing(db: Db, scan: Scan) -> Standing:
    """The last one read is kept, so that only the first request after a decision or a verdict pays for learning."""
    overview = load(db, scan)
    session = None if scan.session_id is None else db.get(Session, scan.session_id)
    frozen = is_frozen(scan, session)
    key = (scan.id, scan.created_at, scan.decided_at, frozen, session and (session.id, session.version, session.ending))
    if (found := _last_read.get(key)) is None:
        verdicts = said.verdicts(db, session, overview) if session else {}
        learns = scan.method is ScanMethod.CALIBRATED and not frozen
        found = Standing(overview, said.decisions(db, scan, verdicts), verdicts, Held.unpacked(scan.held), learns)
        _last_read.clear()
        _last_read[key] = found
    return found


def counts(db: Db, scan: Scan) -> tuple[int, int]:
    """The findings of each type that stand. Votes change them without touching the scan's row."""
    return (scan.type_m, scan.type_o) if scan.session_id is None else standing(db, scan).counts()
