"""First use: the data folder, the secret key and the schema."""

from functools import cache

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from ideagene.db.locks import exclusively
from ideagene.environment import secret_key


@cache
def prepare() -> None:
    secret_key(settings.DATA_DIR)
    with exclusively("schema"):
        if connection.vendor == "sqlite":
            with connection.cursor() as cursor:
                cursor.execute("PRAGMA journal_mode=WAL")
        if pending_migrations():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def pending_migrations() -> int:
    executor = MigrationExecutor(connection)
    return len(executor.migration_plan(executor.loader.graph.leaf_nodes()))
