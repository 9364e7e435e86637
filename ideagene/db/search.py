"""Finding the rows whose `search_key` contains a text, through each database's full-text index.

The index holds every three characters in a row, so it finds parts of words, and Chinese, which has no spaces. A shorter
text is the start of some three. Python folds case and accents, so that both databases find the same rows.

The database keeps the index up to date, however a row is written. Like the guards, it is removed before migrations run
and made again afterwards, and no backup holds it.
"""

import sqlite3
from typing import Any, TypeVar

from django.apps import apps
from django.db import connection, transaction
from django.db.models import Model

M = TypeVar("M", bound=Model)

# More of a text's trigrams would narrow the search less than they cost.
MOST_TRIGRAMS = 6
# A tsvector holds a megabyte. A key that may need more has only the term "long", and is read in every search.
_TRIGRAMS_FUNCTION = """
    CREATE OR REPLACE FUNCTION search_trigrams(key text) RETURNS tsvector
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 100000 AS $$
    DECLARE letters text[] := string_to_array(key, NULL);
    BEGIN
        IF cardinality(letters) > 80000 THEN RETURN 'long'; END IF;
        RETURN array_to_tsvector(ARRAY(
            SELECT a || coalesce(b, '') || coalesce(c, '') FROM unnest(letters, letters[2:], letters[3:]) AS t(a, b, c)
            WHERE a <> ' ' AND (b IS DISTINCT FROM ' ' AND c IS DISTINCT FROM ' ' OR ascii(a) > 127 OR ascii(b) > 127)
        ));
    END $$
"""


def searchable(model: type[M]) -> type[M]:
    """A class decorator that gives the model's `search_key` a full-text index."""
    model.add_to_class("_is_searchable", True)
    return model


def ids_containing(model: type[Model], text: str) -> set[int]:
    """The ids of all rows, of whichever project, whose `search_key` contains the text. Fold it as the key is folded.

    This is a query of its own, since a planner cannot tell how many rows a word has. In a larger query PostgreSQL
    takes a common word for a rare one, and compares every match with every row.
    """
    rows, values = _rows_to_read(model, text)
    position = "instr" if connection.vendor == "sqlite" else "strpos"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_names(model)[1]} FROM {rows} WHERE {position}(search_key, %s) > 0", [*values, text])
        return {pk for (pk,) in cursor.fetchall()}


def _rows_to_read(model: type[Model], text: str) -> tuple[str, list[str]]:
    """The SQL for the rows that have the text's trigrams, with its parameters."""
    parts, (table, pk, index) = text.split(), _names(model)
    trigrams = [part[at : at + 3] for part in parts for at in [*range(0, len(part) - 3, 3), max(0, len(part) - 3)]]
    trigrams = [each for each in trigrams if len(each) == 3][:MOST_TRIGRAMS]
    # One or two Latin letters are in nearly every row, so an index would only be a detour.
    start = max((part for part in parts if not part.isascii()), key=len, default="")
    if not (trigrams or start) or not _is_supported():
        return table, []
    if connection.vendor == "postgresql":
        quoted = ["'" + each.replace("\\", "\\\\").replace("'", "''") + "'" for each in trigrams or [start]]
        # OFFSET keeps the planner from reading every row first, and working out the trigrams of those that match.
        condition = "search_trigrams(search_key) @@ %s::tsquery OFFSET 0"
        values = [" & ".join(quoted) + ("" if trigrams else ":*") + " | long"]
    elif trigrams:
        condition = f"{pk} IN (SELECT rowid FROM {index} WHERE {index} MATCH %s)"
        values = [" AND ".join('"' + each.replace('"', '""') + '"' for each in trigrams)]
    else:
        condition = f"{pk} IN (SELECT doc FROM {index}_terms WHERE term BETWEEN %s AND %s)"
        values = [start, start + "\U0010ffff" * 2]
    return f"(SELECT {pk}, search_key FROM {table} WHERE {condition}) candidates", values


def install(**_signal: Any) -> None:
    statements = _sqlite_statements if connection.vendor == "sqlite" else _postgresql_statements
    for model in _lacking_an_index():
        with transaction.atomic(), connection.cursor() as cursor:
            for statement in [*_drop_statements(model), *statements(*_names(model))]:
                cursor.execute(statement)


def is_installed() -> bool:
    return not _lacking_an_index()


def remove_for_migrations(*, plan: list[Any], **_signal: Any) -> None:
    if plan:
        remove()


def remove() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for model in _searchable_models():
            for statement in _drop_statements(model):
                cursor.execute(statement)


def _is_supported() -> bool:
    """An older SQLite has no trigrams. It finds the same rows by reading them all."""
    return connection.vendor != "sqlite" or sqlite3.sqlite_version_info >= (3, 34)


def _searchable_models() -> list[type[Model]]:
    return [model for model in apps.get_models() if vars(model).get("_is_searchable") and _is_supported()]


def _names(model: type[Model]) -> tuple[str, str, str]:
    """The table, its primary key and its index."""
    return model._meta.db_table, str(model._meta.pk.column), f"{model._meta.db_table}_search"


def _lacking_an_index() -> list[type[Model]]:
    """On SQLite this looks for a trigger, since that goes when its table is rebuilt."""
    on_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM sqlite_master"
            if on_sqlite
            else "SELECT relname FROM pg_class WHERE pg_table_is_visible(oid)"
        )
        present = {name for (name,) in cursor.fetchall()}
    names = {model: _names(model) for model in _searchable_models()}
    sign = "_insert" if on_sqlite else ""
    return [model for model, (table, _, index) in names.items() if table in present and index + sign not in present]


def _drop_statements(model: type[Model]) -> list[str]:
    *_, index = _names(model)
    if connection.vendor != "sqlite":
        return [f"DROP INDEX IF EXISTS {index}"]
    triggers = [f"DROP TRIGGER IF EXISTS {index}_{event}" for event in ("insert", "update", "delete")]
    return [*triggers, f"DROP TABLE IF EXISTS {index}_terms", f"DROP TABLE IF EXISTS {index}"]


def _sqlite_statements(table: str, pk: str, index: str) -> list[str]:
    # With two more spaces, a key's last characters start a trigram too.
    add = f"INSERT INTO {index} (rowid, text) VALUES (NEW.{pk}, NEW.search_key || '  ');"
    drop = f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', OLD.{pk}, OLD.search_key || '  ');"
    return [
        f"CREATE VIRTUAL TABLE {index} USING fts5(text, content='', detail=none, tokenize='trigram case_sensitive 1')",
        f"CREATE VIRTUAL TABLE {index}_terms USING fts5vocab({index}, instance)",
        f"INSERT INTO {index} (rowid, text) SELECT {pk}, search_key || '  ' FROM {table} ORDER BY {pk}",
        f"CREATE TRIGGER {index}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {index}_delete AFTER DELETE ON {table} BEGIN {drop} END",
        f"CREATE TRIGGER {index}_update AFTER UPDATE OF search_key ON {table} "
        f"WHEN NEW.search_key <> OLD.search_key BEGIN {drop} {add} END",
    ]


def _postgresql_statements(table: str, pk: str, index: str) -> list[str]:
    return [
        _TRIGRAMS_FUNCTION,
        # Every search reads the list of pending entries, so that is kept short.
        f"CREATE INDEX {index} ON {table} USING gin (search_trigrams(search_key)) WITH (gin_pending_list_limit = 1024)",
        # ANALYZE would otherwise work out the trigrams of thousands of rows.
        f"ALTER INDEX {index} ALTER COLUMN 1 SET STATISTICS 0",
    ]
