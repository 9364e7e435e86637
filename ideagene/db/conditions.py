"""Conditions that are compiled once for each person, since those of blinding cost far more to build than to run."""

import json
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any, Concatenate, NoReturn, ParamSpec, TypeVar

from django.db import connection
from django.db.models import BooleanField, F, Func, Model, Q
from django.db.models.expressions import RawSQL
from django.db.models.sql import Query

M = TypeVar("M", bound=Model)
P = ParamSpec("P")
_PARAMETER = re.compile("%s")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Django's aliases for the tables of a subquery.
_ALIAS = re.compile(r"\b[A-Z]{1,2}\d+\b")


def written_out(ids: Iterable[int]) -> RawSQL:
    """Ids for an `in` lookup. They go into the SQL, since there can be more than SQLite takes as parameters."""
    return RawSQL(", ".join(f"{pk:d}" for pk in [0, *ids]), [])


def select_texts(texts: list[str], column: str) -> tuple[str, list[Any]]:
    """A SELECT of any number of texts, with its one parameter."""
    if connection.vendor == "sqlite":
        return f"SELECT value AS {column} FROM json_each(%s)", [json.dumps(texts)]
    return f"SELECT unnest(%s::text[]) AS {column}", [texts]


def compiled_condition(build: Callable[Concatenate[M, Any, P], Q]) -> Callable[Concatenate[M, str, P], Q]:
    """Turn `build(row, column, ...)` into a function of the row and the lookup of a column in the caller's query.

    `build` joins subqueries, and may use `column` at any depth without `OuterRef`. It runs once for each state of the
    row, so it may read nothing but its arguments: not the clock, and not the database.
    """

    @lru_cache(maxsize=1_000)
    def compile_for(model: type[M], values: tuple[Any, ...], *more: Any, **named: Any) -> tuple[str, tuple[Any, ...]]:
        query = Query(model)
        with connection.execute_wrapper(refuse_query):
            where = query.build_where(build(model(*values), RawSQL("%s", [_Compiled]), *more, **named))
        sql, parameters = query.get_compiler(connection=connection).compile(where)
        refuse_times(parameters)
        # The caller's query may be a subquery too, whose aliases these would hide.
        return _ALIAS.sub(r"compiled_\g<0>", sql), tuple(parameters)

    @wraps(build)
    def condition(row: M, lookup: str, /, *more: P.args, **named: P.kwargs) -> Q:
        compiled = compile_for(type(row), values_of(row), *more, **named)  # type: ignore[arg-type]
        return Q(_Compiled(F(lookup), compiled=compiled))

    return condition


def values_of(row: Model) -> tuple[Any, ...]:
    """The row's state, from which its model makes an equal row."""
    return tuple(getattr(row, field.attname) for field in row._meta.concrete_fields)


class _Compiled(Func):
    """SQL in which the caller's column takes the place of each parameter that is this class."""

    output_field = BooleanField()

    def as_sql(self, compiler: Any, connection: Any, **_options: Any) -> tuple[str, list[Any]]:  # type: ignore[override]
        sql, parameters = self.extra["compiled"]
        column, own = compiler.compile(self.source_expressions[0])
        places = (column if each is _Compiled else "%s" for each in parameters)
        values = [value for each in parameters for value in (own if each is _Compiled else [each])]
        return _PARAMETER.sub(lambda _: next(places), sql), values


def refuse_times(parameters: Iterable[Any]) -> None:
    """Refuse a time among a statement's constants, since every later run would reuse it.

    The values are matched as text, because Django has already turned times into text for SQLite.
    """
    if any(_DATE.match(str(each)) for each in parameters):
        raise TypeError("A compiled condition or query must not hold a time. Pass the time as an argument.")


def refuse_query(*_arguments: Any) -> NoReturn:
    raise TypeError("A compiled condition or query must not read the database while it is built.")
