"""For the busiest queries, which take several times as long to build and plan as to run."""

from collections.abc import Callable, Hashable
from copy import copy
from datetime import date, datetime
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connection, models

from notifications.prepared import preparing

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

SHAPES_KEPT = 64
MOST_VALUES = 1000  # a statement with more is rare, and not worth keeping
_FIELDS: "dict[type, models.Field[Any, Any]]" = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    date: models.DateField(),
    datetime: models.DateTimeField(),
}


def built_once(
    build: "Callable[Arguments, models.QuerySet[Any, Row]]",
) -> Callable[Arguments, list[Row]]:
    """Keeps the SQL of the queryset that `build` returns. A call runs it, and gives the rows.

    In place of an int, str, date or datetime, or a set of one of them, `build` is handed a blank,
    which it can only put in the query. Any other argument, such as a bool, None or an empty set,
    it gets as it is, and is run again for each value. It must depend on nothing else.
    """

    @lru_cache(SHAPES_KEPT)
    def statement_for(*shapes: Hashable, **named: Hashable) -> _Statement:
        blanks: Any = map(_blank_for, shapes)
        named_blanks: Any = {name: _blank_for(shape) for name, shape in named.items()}
        return _Statement(build(*blanks, **named_blanks))

    @wraps(build)
    def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> list[Row]:
        values: list[object] = []
        shapes = [_shape_of(one, values) for one in arguments]
        named_shapes = {name: _shape_of(one, values) for name, one in named.items()}
        if len(values) > MOST_VALUES:
            return list(build(*arguments, **named))
        return statement_for(*shapes, **named_shapes).fetch(values)

    return run


class _Statement:
    def __init__(self, queryset: Any) -> None:
        self.queryset, self.compiler = queryset, queryset.query.get_compiler(connection.alias)
        try:
            # Its constants go in the text, where the planner can match them to partial indexes.
            self.sql = connection.ops.compose_sql(*self.compiler.as_sql())  # type: ignore[attr-defined]
        except EmptyResultSet:
            self.sql = ""

    def fetch(self, values: list[Any]) -> list[Any]:
        if not self.sql:
            return []
        with preparing(psycopg.RawCursor) as cursor:
            cursor.execute(self.sql, values)
            rows = [row[: self.compiler.col_count] for row in cursor.fetchall()]
        if not rows:
            return []
        # Django turns the rows into models, as if its own compiler had fetched them.
        queryset, compiler = self.queryset.all(), copy(self.compiler)
        compiler.connection, compiler.execute_sql = connection, lambda *_, **__: [rows]
        queryset.query.get_compiler = lambda *_, **__: compiler
        return list(queryset)


class _Shape(NamedTuple):
    kind: type
    places: range  # among a call's values


def _shape_of(argument: Any, values: list[object]) -> Hashable:
    """Adds whatever will fill its blank to `values`."""
    its_values = list(argument) if isinstance(argument, set) else [argument]
    if not its_values or type(its_values[0]) not in _FIELDS:
        return frozenset(argument) if isinstance(argument, set) else argument
    # Padded to a power of two, so that sets of many sizes share a few statements.
    first, size = len(values), 1 << (len(its_values) - 1).bit_length()
    values += (its_values * 2)[:size]
    return _Shape(type(its_values[0]), range(first, len(values)))


def _blank_for(shape: Hashable) -> object:
    return _Blank(*shape) if isinstance(shape, _Shape) else shape


class _Blank(models.Expression):
    def __init__(self, kind: type, places: range) -> None:
        super().__init__(output_field=_FIELDS[kind])
        self.places = places

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, tuple[()]]:
        return f"({', '.join(f'${place + 1}' for place in self.places)})", ()
