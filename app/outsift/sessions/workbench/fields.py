"""A session's columns, for the core's explanations."""

from functools import partial

from outsift.core.explain.fields import Field
from outsift.core.features.values import parse_dates, parse_numbers
from outsift.core.table import ColumnType
from outsift.sessions.models import Session


def all_fields(session: Session) -> list[Field]:
    return [
        Field(
            index,
            column.name,
            column.type,
            partial(parse_dates, day_is_first=column.profile.day_first)
            if column.type is ColumnType.DATE
            else partial(parse_numbers, mark=column.profile.decimal_mark),
        )
        for index, column in enumerate(session.columns)
    ]


def compared_fields(session: Session) -> list[Field]:
    """Those that rows are compared by, and that people can read."""
    compared = map(all_fields(session).__getitem__, session.columns_compared)
    return [field for field in compared if field.is_quantity or field.is_text or field.type is ColumnType.CATEGORY]
