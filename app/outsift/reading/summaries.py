"""Totals and footnotes, which are no records and as rows would be found to be outliers."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from outsift.core.features.values import is_missing, parse_numbers
from outsift.reading.source import Record

TOTALS = "Totals were left out"
FOOTNOTES = "Footnotes were left out"
_LAST_TOTALS = "totals only if no record follows"

_WORDS = {"total", "totals", "subtotal", "sub-total", "totaal", "totale", "totaux", "totalt", "sum", "summe", "gesamt"}
_WORDS |= {"gesamtsumme", "zwischensumme", "insgesamt", "gesamtergebnis", "razem", "celkem", "toplam", "итого", "всего"}
_WORDS |= {
    "合计",
    "合計",
    "总计",
    "總計",
    "総計",
    "小计",
    "小計",
    "합계",
    "average",
    "mean",
    "median",
    "all",
    "overall",
}
_WHOLE_LABELS = _WORDS | {"grand total", "sub total", "total général", "total general"}
_NO_LABEL = " "
_MARKS = " :*.()"
_FOOTNOTE = re.compile(
    r"\s*(?:```|(?:data |foot)?(?:sources?|notes?|quelle|fuente|anmerkung(?:en)?|hinweis)(?: \d+)? ?[:.]|注[:：]"
    r"|[*†‡©¹²³]+ \w|[*†‡©¹²³]+\w+ \w|[(\[]\w[)\]] \w|\(?\d+ (?:rows?|records?)\b"
    r"|(?:generated|exported|printed|downloaded) (?:on|at|by|from)\b)",
    re.IGNORECASE,
)
_LONGEST_LABEL = 40
_LONGEST_FOOT = 200
_ROWS_SUMMED = 1000
_MOST_FALSE_LABELS = 100


def without_summaries(records: Iterable[Record], width: int, leave_out: Callable[[str, int], None]) -> Iterator[Record]:
    """Holds back what may be the table's foot, until the end of the file or a further record settles it."""
    held: list[tuple[Record, str]] = []
    run: deque[list[str]] = deque(maxlen=_ROWS_SUMMED)  # the records that a total here would sum
    false_labels: set[str] = set()  # met on records: "Total" may be a company, or a value of the column "sex"
    lone_cells_are_usual = False
    previous: Record | None = None
    for record in records:
        number, cells = record
        label = _label(cells) if len(false_labels) < _MOST_FALSE_LABELS else ""
        label = "" if label in false_labels else label
        if not label and not held and len(cells) == width and cells[-1] and cells[1 % width]:
            run.append(cells)
            yield (previous := record)
            continue
        if label and _is_total(cells, label, run):
            held.append((record, TOTALS))
            run.clear()
        elif label and _is_whole(label) and _has_only_numbers(cells, label):
            held.append((record, _LAST_TOTALS))
        elif previous and _is_footnote(record, width, previous, run, bool(held), lone_cells_are_usual):
            held.append((record, FOOTNOTES))
        else:
            held.append((record, ""))
            false_labels.add(label)
            run.append(cells)
        previous = record
        if not held[-1][1] or len(held) > _LONGEST_FOOT:
            for waiting, what in held:
                if what == TOTALS:
                    leave_out(TOTALS, waiting[0])
                    continue
                lone_cells_are_usual |= what == FOOTNOTES
                if what == _LAST_TOTALS:
                    false_labels.add(_label(waiting[1]))
                yield waiting
            held.clear()
    for (number, _), what in held:
        leave_out(FOOTNOTES if what == FOOTNOTES else TOTALS, number)


def _label(cells: list[str]) -> str:
    """The cell that may mark this row as a total, or an empty string."""
    for cell in cells[:3]:
        if len(cell) <= _LONGEST_LABEL and not _WORDS.isdisjoint(cell.lower().strip(_MARKS).split()):
            return cell
    return "" if cells[0] else _NO_LABEL


def _is_whole(label: str) -> bool:
    """`Total:` is a total's whole label. `North total` may be one, and `Total Recall` is not."""
    return label.lower().strip(_MARKS) in _WHOLE_LABELS


def _is_total(cells: list[str], label: str, run: Sequence[list[str]]) -> bool:
    """Whether a row is a total wherever it stands: it adds up, or has gaps where the records describe themselves."""
    bare = _has_only_numbers(cells, label)
    if label == _NO_LABEL:
        return bare and _adds_up(cells, run, least_parts=5)
    gaps = bool(run) and any(above and not cell for above, cell in zip(run[-1], cells, strict=False))
    if bare and gaps and _is_whole(label):
        return True
    return _adds_up(cells, run, least_parts=1 if bare and gaps else 2 if bare else 5)


def _has_only_numbers(cells: list[str], label: str) -> bool:
    others = [cell for cell in cells if cell != label and not is_missing(cell)]
    return bool(others) and not any(np.isnan(parse_numbers([cell])[0]) for cell in others)


def _adds_up(cells: list[str], run: Sequence[list[str]], least_parts: int) -> bool:
    """Whether one of the last filled cells is the sum of those above it."""
    for index in [index for index, cell in enumerate(cells) if cell][-5:]:
        if not any(map(str.isdigit, cells[index])):
            continue
        numbers = parse_numbers([cells[index], *(row[index] for row in run if index < len(row))])
        parts = np.nan_to_num(numbers[1:])
        if np.count_nonzero(parts) >= least_parts and np.isclose(numbers[0], parts.sum(), rtol=1e-6, atol=0):
            return True
    return False


def _is_footnote(
    record: Record, width: int, previous: Record, run: Sequence[list[str]], in_foot: bool, lone_cells_are_usual: bool
) -> bool:
    """A line that begins as footnotes do, or words alone on a line that is set apart from the records."""
    number, cells = record
    if width < 2 or (len(cells) == width and cells[1] and cells[-1]):
        return False
    filled = [cell for cell in cells if cell.strip()]
    if len(filled) > 2 and len(cells) == width:
        return False
    among_names = bool(run) and run[-1][0].count(" ") < 4 and run[0][0].count(" ") < 4
    below_a_gap = number > previous[0] + 1 + sum(cell.count("\n") for cell in previous[1])
    if _FOOTNOTE.match(filled[0]):
        return in_foot or below_a_gap or among_names or not lone_cells_are_usual
    if len(filled) > 1 and not (in_foot and (len(cells) < width or width > 3)):
        return False
    words = filled[0].strip().count(" ") + 1
    return in_foot or (not lone_cells_are_usual and ((below_a_gap and words > 1) or (among_names and words > 5)))
