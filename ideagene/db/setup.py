"""First use: the data folder, the secret key and the schema."""

from functools import cache

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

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
        # The guards come last, so a first start that was cut short may have every table and no guard.
        if pending_migrations() or not guards.are_installed(connection.alias):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
