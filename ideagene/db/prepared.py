"""Queries that are compiled once, for the requests that annotators wait for.

Django spends about a millisecond building a query that SQLite then answers in a twentieth of that, and taking and
answering an item needs some twenty of them. PostgreSQL also keeps their plans: see `postgresql/base.py`.

To read, put `@prepared` on a function that returns a query. To write, call `store` in place of `save()`.
"""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache, partial, update_wrapper, wraps
from itertools import count, islice
from operator import attrgetter
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, cast

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import (
    BooleanField,
    CharField,
    ForeignKey,
    JSONField,
    Model,
    QuerySet,
    TextField,
    query,
)
from django.db.models.base import ModelState
from django.db.models.expressions import Col, RawSQL

from ideagene.db.conditions import refuse_query, refuse_times, values_of
from ideagene.grouping import group_by

__all__ = ["prepared", "prepared_for_each", "store", "store_new"]

M = TypeVar("M", bound=Model)
P = ParamSpec("P")
Row = TypeVar("Row")
_ROWS_AT_ONCE = 50
_JSON = json.JSONDecoder()
# A field of one of these classes hands a value of this type to the database as it is.
_PLAIN_TYPES = {BooleanField: bool, CharField: str, TextField: str, ForeignKey: int}


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> "PreparedQuery[P, Row]":
    """Turn a function that returns a query into one that returns its rows.

    `build` runs once, on placeholders, so it may only pass its arguments to lookups. They are positional: rows,
    numbers, texts, times, or non-empty lists of those. Prefetching is not carried over.
    tests/ideagene/db/test_prepared.py compares each such query with the ORM, and fails until it reaches a new one.
    """
    return PreparedQuery(build)


def prepared_for_each(
    build: Callable[Concatenate[M, P], QuerySet[Any, Row]],
) -> "Callable[Concatenate[M, P], Rows[Row]]":
    """`prepared` for a query whose form depends on its first argument, as a blinded one does on the member's roles.

    `build` gets that row itself, and runs once for each state of it. So it must not read the database or the clock.
    """

    def build_for(row: M, *arguments: P.args, **named: P.kwargs) -> QuerySet[Any, Row]:
        with connections[DEFAULT_DB_ALIAS].execute_wrapper(refuse_query):
            return build(row, *arguments, **named)

    @lru_cache(maxsize=200)
    def query_for(model: type[M], values: tuple[Any, ...]) -> PreparedQuery[P, Row]:
        return PreparedQuery(wraps(build)(partial(build_for, model(*values))))

    @wraps(build)
    def rows(row: M, /, *arguments: P.args, **named: P.kwargs) -> Rows[Row]:
        return query_for(type(row), values_of(row))(*arguments, **named)

    return rows


def store(row: Model, *names: str) -> None:
    """`save()` without signals: insert a new row, or update the named fields of a stored one, by default all."""
    if row.pk is None:
        store_new([row])
        return
    connection: Any = connections[DEFAULT_DB_ALIAS]
    sql, fields = _update_statement(type(row), names)
    with connection.prepared_cursor() as cursor:
        cursor.execute(sql, [*_values(row, fields, connection, is_new=False), row.pk])


def store_new(rows: Sequence[Model]) -> None:
    """`bulk_create` for rows of one model, whose foreign keys already have their ids."""
    connection: Any = connections[DEFAULT_DB_ALIAS]
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        sql, fields = _insert_statement(type(some[0]), len(some))
        with connection.prepared_cursor() as cursor:
            cursor.execute(sql, [value for row in some for value in _values(row, fields, connection, is_new=True)])
            for row, (pk,) in zip(some, cursor.fetchall(), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


class Rows(list[Row]):
    """What a prepared query found."""

    def first(self) -> Row | None:
        return self[0] if self else None

    def attach(self, name: str, children: Iterable[Model], parent_field: str) -> None:
        """Set `children` as the prefetched relation `name` of these rows. Its `.all()` then gives a plain list."""
        by_parent = group_by(children, attrgetter(f"{parent_field}_id"))
        for parent in cast(list[Model], self):
            own = vars(parent).setdefault("_prefetched_objects_cache", {})[name] = by_parent[parent.pk]
            for child in own:
                child._state.fields_cache[parent_field] = parent


class PreparedQuery(Generic[P, Row]):
    def __init__(self, build: Callable[P, QuerySet[Any, Row]]) -> None:
        update_wrapper(self, build)
        self.build = build
        # The SQL differs with the length of each list, so plans are keyed by the number of values in each argument.
        self._plans: dict[tuple[int, ...], _Plan] = {}

    def __call__(self, *arguments: P.args, **named: P.kwargs) -> Rows[Row]:
        if named:
            raise TypeError("A prepared query takes only positional arguments.")
        connection = connections[DEFAULT_DB_ALIAS]
        lists = [_pad(each) if type(each) is list else [each] for each in arguments]
        sizes = tuple(map(len, lists))
        if sizes not in self._plans:
            slots = map(_Slot, count())
            given: Any = [RawSQL(", ".join(["%s"] * size), list(islice(slots, size))) for size in sizes]
            self._plans[sizes] = _Plan(self.build(*given), connection)  # type: ignore[call-arg]
        values = [_parameter(value, connection) for each in lists for value in each]
        # An id from an address can be larger than any that a database can hold.
        if any(type(value) is int and value.bit_length() > 63 for value in values):
            return Rows()
        return Rows(self._plans[sizes].run(values, connection))


@dataclass(frozen=True)
class _Slot:
    """Stands for a value while a query is compiled."""

    position: int


class _Plan:
    """A query's SQL, and how its columns become rows."""

    def __init__(self, rows: Any, connection: Any) -> None:
        compiler = rows.query.get_compiler(connection=connection)
        try:
            self.sql, self.params = _with_codes_written_out(*compiler.as_sql())
        except EmptyResultSet:
            self.sql, self.params = "", []
        refuse_times(self.params)
        columns = [column for column, *_ in compiler.select]
        self.converters = [
            (position, convert, column)
            for position, (usual, column) in compiler.get_converters(columns).items()
            for convert in _quicker_converters(column, usual)
        ]
        self.make_row: Callable[[list[Any]], Any] = tuple
        if rows._iterable_class is query.FlatValuesListIterable:
            self.make_row = lambda row: row[0]
        elif rows._iterable_class is query.ModelIterable:
            self.make_row = _instance_builder(compiler.klass_info, columns, compiler.annotation_col_map)

    def run(self, values: Sequence[Any], connection: Any) -> list[Any]:
        if not self.sql:
            return []
        params = [values[each.position] if type(each) is _Slot else each for each in self.params]
        with connection.prepared_cursor() as cursor:
            cursor.execute(self.sql, params)
            rows = [list(row) for row in cursor.fetchall()]
        for row in rows:
            for position, convert, column in self.converters:
                if row[position] is not None:
                    row[position] = convert(row[position], column, connection)
        return [self.make_row(row) for row in rows]


def _quicker_converters(column: Any, usual: list[Any]) -> list[Any]:
    """A table's own booleans arrive as such, and its JSON is always valid. A cycle reads over a hundred of these."""
    kind = type(column.target) if isinstance(column, Col) else None
    if kind is BooleanField:
        return []
    return [lambda text, *_: _JSON.raw_decode(text)[0]] if kind is JSONField else usual


def _with_codes_written_out(sql: str, params: Sequence[Any]) -> tuple[str, list[Any]]:
    """Put constants such as `leased` into the SQL. As parameters they hide whether a partial index applies, so that
    SQLite compiles the statement anew for each call."""
    is_code = [isinstance(each, str) and each.isidentifier() for each in params]
    places = (f"'{each}'" if code else "%s" for each, code in zip(params, is_code, strict=True))
    written = re.sub("%[%s]", lambda found: next(places) if found[0] == "%s" else "%%", sql)
    return written, [each for each, code in zip(params, is_code, strict=True) if not code]


def _instance_builder(info: Any, columns: list[Any], annotations: dict[str, int]) -> Callable[[list[Any]], Any]:
    """A function that makes a row's instance with its related ones. It gives None where an outer join found nothing."""
    model, positions = info["model"], info["select_fields"]
    own = slice(positions[0], positions[-1] + 1)
    names = [column.target.attname for column in columns[own]]
    pk_position = positions[names.index(model._meta.pk.attname)]
    related = [(each, _instance_builder(each, columns, {})) for each in info.get("related_klass_infos", [])]
    load = model.from_db if "from_db" in vars(model) else partial(_from_db, model)

    def instance(row: list[Any]) -> Model | None:
        if row[pk_position] is None:
            return None
        made = load(DEFAULT_DB_ALIAS, names, row[own])
        for relation, build in related:
            relation["local_setter"](made, other := build(row))
            if other is not None:
                relation["remote_setter"](other, made)
        for name, position in annotations.items():
            setattr(made, name, row[position])
        return made

    return instance


def _from_db(model: type[Model], db: str, names: list[str], values: list[Any]) -> Model:
    """`Model.from_db` without `__init__`, as unpickling does it. That is several times quicker."""
    made, state = model.__new__(model), ModelState()
    state.adding, state.db = False, db
    vars(made).update(zip(names, values, strict=True), _state=state)
    return made


def _pad(values: list[Any]) -> list[Any]:
    """Repeat the last value up to a power of two, so that a few plans serve lists of any length."""
    return values + values[-1:] * (2 ** (len(values) - 1).bit_length() - len(values))


def _parameter(value: Any, connection: Any) -> Any:
    if isinstance(value, Model):
        return value.pk
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


def _values(row: Model, fields: list[Any], connection: Any, *, is_new: bool) -> list[Any]:
    values = ((field, field.pre_save(row, is_new)) for field in fields)
    return [
        value if type(value) is _PLAIN_TYPES.get(type(field)) else field.get_db_prep_save(value, connection)
        for field, value in values
    ]


@cache
def _insert_statement(model: type[Model], rows: int) -> tuple[str, list[Any]]:
    meta: Any = model._meta
    fields = [field for field in meta.concrete_fields if field != meta.auto_field]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * rows)
    return f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {values} RETURNING "{meta.pk.column}"', fields


@cache
def _update_statement(model: type[Model], names: tuple[str, ...]) -> tuple[str, list[Any]]:
    meta: Any = model._meta
    fields = [meta.get_field(name) for name in names] or [each for each in meta.concrete_fields if each != meta.pk]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    return f'UPDATE "{meta.db_table}" SET {changes} WHERE "{meta.pk.column}" = %s', fields
