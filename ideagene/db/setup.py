"""First use and upgrades: the data folder, the secret key and the schema."""

import sqlite3
import sys
from collections.abc import Collection
from contextlib import closing
from functools import cache

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from ideagene import __version__
from ideagene.db import guards, planner, search
from ideagene.db.transactions import named_lock
from ideagene.environment import make_folder, secret_key
from ideagene.errors import Refusal


class UnusableDatabase(Refusal):
    def __init__(self, error: DatabaseError) -> None:
        place = connection.settings_dict["NAME"] if connection.vendor == "sqlite" else "DATABASE_URL"
        super().__init__(f"The database at {place} cannot be used: {' '.join(str(error).split())}")


def is_outage(error: BaseException | None) -> bool:
    """Whether the database cannot be reached, read or written. Any other database error is a fault in a query."""
    if type(error) not in (DatabaseError, OperationalError, InterfaceError):
        return False
    cause = getattr(error, "__cause__", None)
    if getattr(cause, "sqlite_errorcode", None) in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG):
        return False
    # PostgreSQL's class 40 is a deadlock or a like conflict, and class 54 is a statement that exceeds a limit.
    return not (getattr(cause, "sqlstate", None) or "").startswith(("40", "54"))


@cache
def prepare() -> None:
    """Create or upgrade the database, once in a process."""
    secret_key(settings.DATA_DIR)
    try:
        _make_schema()
    except DatabaseError as error:
        raise UnusableDatabase(error) from None


def _make_schema() -> None:
    with named_lock("schema"):
        _use_write_ahead_log()
        planner.turn_off_jit()
        if not connection.introspection.table_names():
            _create_from_models()
            return
        refuse_if_newer(applied_migrations(), "The database")
        migrate(keep_a_copy=connection.vendor == "sqlite")


def migrate(*, keep_a_copy: bool = False) -> None:
    pending = pending_migrations()
    if pending and keep_a_copy:
        _keep_a_copy()
    # The guards come last, so an upgrade that was cut short may have every table and no guard.
    if pending or not (guards.are_installed(connection.alias) and search.is_installed()):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        planner.refresh_statistics()


def applied_migrations() -> set[tuple[str, str]]:
    return set(MigrationRecorder(connection).applied_migrations())


def refuse_if_newer(migrations: Collection[tuple[str, str]], holder: str) -> None:
    known = MigrationLoader(None).disk_migrations
    if unknown := sorted(each for each in migrations if each[0] in settings.PRODUCT_APPS and each not in known):
        raise Refusal(
            f"{holder} comes from a newer IdeaGene than this one, {__version__}: it has the migration "
            f"{'.'.join(unknown[0])}. Upgrade IdeaGene."
        )


def recreate_schema(migrations: Collection[tuple[str, str]]) -> None:
    """Drop the tables of a site that holds nothing, and make those that the product's `migrations` give."""
    _use_write_ahead_log()
    graph, quote = MigrationLoader(None).graph, connection.ops.quote_name
    prefixes = ("django_", *(f"{config.label}_" for config in apps.get_app_configs()))
    guards.remove(connection.alias)
    search.remove()
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            if table.startswith(prefixes):
                editor.execute(editor.sql_delete_table % {"table": quote(table)})
    if {each for each in graph.nodes if each[0] in settings.PRODUCT_APPS} <= set(migrations):
        _create_from_models()
    else:
        MigrationExecutor(connection).migrate(sorted(dict(sorted(migrations)).items()))


def _use_write_ahead_log() -> None:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA journal_mode=WAL")


def _keep_a_copy() -> None:
    path = make_folder(settings.DATA_DIR / "backups") / f"before-{__version__}-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    partial = path.with_suffix(".partial")
    try:
        with closing(sqlite3.connect(partial)) as copy:
            connection.connection.backup(copy)
    except sqlite3.Error as error:
        partial.unlink(missing_ok=True)
        raise Refusal(f"The database was not upgraded, because {path} could not be written first: {error}.") from None
    partial.replace(path)
    print(f"Upgrading the database. It is kept as it was in {path}", file=sys.stderr)


def _create_from_models() -> None:
    """Create the schema that the migrations would give, several times faster, and in one transaction.

    A new database therefore runs no migration, so none may be relied on to add rows.
    """
    migrations = MigrationLoader(None).graph.nodes
    record = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        editor.create_model(record)
        for model in apps.get_models():
            editor.create_model(model)
        record.objects.bulk_create(record(app=app, name=name) for app, name in migrations)
    with transaction.atomic():
        guards.install(using=connection.alias)
        search.install()


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
