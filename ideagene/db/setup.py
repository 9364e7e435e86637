"""First use: the data folder, the secret key and the schema."""

from functools import cache

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from ideagene.db import guards
from ideagene.db.locks import exclusively
from ideagene.environment import secret_key
from ideagene.errors import Refusal


class UnusableDatabase(Refusal):
    def __init__(self, error: DatabaseError) -> None:
        place = connection.settings_dict["NAME"] if connection.vendor == "sqlite" else "DATABASE_URL"
        super().__init__(f"The database at {place} cannot be used: {' '.join(str(error).split())}")


@cache
def prepare() -> None:
    secret_key(settings.DATA_DIR)
    try:
        _make_schema()
    except DatabaseError as error:
        raise UnusableDatabase(error) from None


def _make_schema() -> None:
    with exclusively("schema"):
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA journal_mode=WAL")
        if not connection.introspection.table_names():
            _create_from_models()
        # The guards come last, so an upgrade that was cut short may have every table and no guard.
        elif pending_migrations() or not guards.are_installed(connection.alias):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _create_from_models() -> None:
    """The schema that the migrations would give, several times sooner, and in one transaction.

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


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
