"""What the query planner needs: statistics that fit the tables as they are, and no JIT on PostgreSQL."""

import logging
import time
from typing import Any

from django.apps import apps
from django.db import DatabaseError, connection, transaction

from ideagene.grouping import group_by_key

# Until some table has this many rows every plan is quick, and statistics would be outdated at once.
FEWEST_ROWS = 1_000
# A table is analysed again when it has grown, or on SQLite shrunk, by this factor.
OUTDATED_AT = 1.5

logger = logging.getLogger(__name__)


def refresh_statistics() -> None:
    """Analyse the tables whose size has changed much. Inside a transaction this waits for the commit.

    A failure is only logged, since the caller's work is done.
    """
    transaction.on_commit(_analyze_sqlite if connection.vendor == "sqlite" else _analyze_postgresql, robust=True)


def _analyze_sqlite() -> None:
    """`PRAGMA optimize` would not do: before SQLite 3.46 it knows only the tables that its connection has read."""
    if not (outdated := _outdated_on_sqlite()):
        return
    # ANALYZE is a write, so it takes one index at a time and lets others write in between.
    for name in outdated:
        began = time.monotonic()
        _run(f"ANALYZE {connection.ops.quote_name(name)}")
        time.sleep(time.monotonic() - began)
    # The other connections read the statistics again only when the schema has changed.
    with transaction.atomic():
        _run("CREATE VIEW new_statistics AS SELECT 1")
        _run("DROP VIEW new_statistics")


def _outdated_on_sqlite() -> list[str]:
    """The indexes to analyse, and the tables that have no index on all their rows."""
    sizes = {table: _run(f'SELECT count(*) FROM "{table}"')[0][0] for table in _tables()}
    if max(sizes.values()) < FEWEST_ROWS:
        return []
    has_statistics = _run("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'")
    known = dict(_run("SELECT coalesce(idx, tbl), CAST(stat AS INTEGER) FROM sqlite_stat1") if has_statistics else [])
    listed = _run("SELECT tbl_name, i.name, partial FROM sqlite_master t, pragma_index_list(t.name) i")
    indexes = group_by_key((table, (name, is_partial)) for table, name, is_partial in listed)
    outdated = []
    for table, rows in sizes.items():
        whole = [name for name, is_partial in indexes[table] if not is_partial] or [table]
        if rows and any(not rows / OUTDATED_AT <= known.get(name, 0) <= rows * OUTDATED_AT for name in whole):
            outdated += [name for name, is_partial in indexes[table] if is_partial] + whole
    return outdated


def _analyze_postgresql() -> None:
    """Autovacuum would do this too, but up to a minute later. The size of a table's file is known at once."""
    grown = _run(
        "SELECT name FROM unnest(%s::text[]) name JOIN pg_class ON oid = to_regclass(name) "
        "WHERE pg_relation_size(oid) / current_setting('block_size')::int > 4 + relpages * %s",
        [_tables(), OUTDATED_AT],
    )
    for (table,) in grown:
        _run(f"ANALYZE (SKIP_LOCKED) {connection.ops.quote_name(table)}")


def turn_off_jit() -> None:
    """PostgreSQL would spend seconds on compiling a query with the conditions of blinding, to run it in milliseconds.

    The setting becomes the default of this user in this database, which any user may arrange. A pooler would hand a
    session's `SET` on to others, and refuses the option at start-up. An operator's own choice for that pair stays.
    """
    if connection.vendor != "postgresql":
        return
    ((is_on, database),) = _run(
        "SELECT setting = 'on' AND source NOT IN ('database user', 'client'), quote_ident(current_database()) "
        "FROM pg_settings WHERE name = 'jit'"
    )
    if is_on:
        try:
            _run(f"ALTER ROLE SESSION_USER IN DATABASE {database} SET jit = off")
        except DatabaseError as error:
            logger.warning("Some pages will be slow until PostgreSQL has the setting jit = off: %s", error)
        # Only a new session has the default.
        connection.close()


def _tables() -> list[str]:
    return [model._meta.db_table for model in apps.get_models(include_auto_created=True) if model._meta.managed]


def _run(sql: str, parameters: list[Any] | None = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else []
