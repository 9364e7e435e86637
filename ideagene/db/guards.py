"""Named triggers, for the rules that a CHECK or UNIQUE constraint cannot hold.

They are removed before migrations run and installed afterwards. SQLite alters a table by rebuilding it, which drops
its own triggers and fails on any other that names it, and a data migration must be able to rewrite guarded rows.
"""

from dataclasses import dataclass
from typing import Any

from django.db import connections
from django.db.models import Model

from ideagene.registry import Registry


@dataclass(frozen=True)
class Guard:
    """Refuse `event` on `table` when the SQL `condition` holds."""

    name: str
    table: str
    event: str
    condition: str = "1 = 1"


GUARDS: Registry[Guard] = Registry()


def add(guard: Guard) -> None:
    GUARDS.add(guard.name, guard)


def unchanging(model: type[Model]) -> None:
    table = model._meta.db_table
    add(Guard(f"{table}_never_changes", table, "UPDATE"))


def append_only(model: type[Model]) -> None:
    unchanging(model)
    table = model._meta.db_table
    add(Guard(f"{table}_is_never_deleted", table, "DELETE"))


def install(*, using: str, **_signal: Any) -> None:
    connection = connections[using]
    tables = set(connection.introspection.table_names())
    statements = _sqlite if connection.vendor == "sqlite" else _postgresql
    with connection.cursor() as cursor:
        for guard in GUARDS:
            if guard.table in tables:
                for statement in statements(guard):
                    cursor.execute(statement)


def remove_for_migrations(*, using: str, plan: list[Any], **_signal: Any) -> None:
    if plan:
        remove(using)


def remove(using: str) -> None:
    connection = connections[using]
    with connection.cursor() as cursor:
        for guard in GUARDS:
            on_sqlite = f"DROP TRIGGER IF EXISTS {guard.name}"
            cursor.execute(
                on_sqlite if connection.vendor == "sqlite" else f"DROP FUNCTION IF EXISTS {guard.name} CASCADE"
            )


def are_installed(using: str) -> bool:
    connection = connections[using]
    on_sqlite = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    with connection.cursor() as cursor:
        cursor.execute(on_sqlite if connection.vendor == "sqlite" else "SELECT tgname FROM pg_trigger")
        present = {name for (name,) in cursor.fetchall()}
    longest = connection.ops.max_name_length()
    return all(guard.name[:longest] in present for guard in GUARDS)


def _sqlite(guard: Guard) -> list[str]:
    return [
        f"DROP TRIGGER IF EXISTS {guard.name}",
        f"CREATE TRIGGER {guard.name} BEFORE {guard.event} ON {guard.table} WHEN {guard.condition} "
        f"BEGIN SELECT RAISE(ABORT, '{guard.name}'); END",
    ]


def _postgresql(guard: Guard) -> list[str]:
    return [
        f"CREATE OR REPLACE FUNCTION {guard.name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
        f"IF {guard.condition} THEN RAISE integrity_constraint_violation USING MESSAGE = '{guard.name}'; END IF; "
        "RETURN COALESCE(NEW, OLD); END $$",
        f"CREATE OR REPLACE TRIGGER {guard.name} BEFORE {guard.event} ON {guard.table} "
        f"FOR EACH ROW EXECUTE FUNCTION {guard.name}()",
    ]
