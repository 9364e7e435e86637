"""Reading a backup into an empty site, on either database."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.models import DateField, Field, Model, UUIDField

from ideagene.backups import archive as layout
from ideagene.db import guards, setup
from ideagene.db.batches import batches
from ideagene.db.locks import exclusively
from ideagene.environment import make_folder
from ideagene.errors import Refusal
from ideagene.models import Project, User


def restore(path: Path) -> dict[str, Any]:
    """All rows arrive in one transaction. Those of an older version are then migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = layout.manifest_of(archive)
            if manifest["format_version"] > layout.VERSION:
                raise Refusal(f"{path} was made by IdeaGene {manifest['made_by']}. Upgrade to restore it.")
            migrations = [(app, name) for app, name in manifest["migrations"]]
            setup.refuse_if_newer(migrations, str(path))
            with exclusively("schema"):
                _require_empty_site()
                _copy_files(archive, manifest["files"])
                secret = archive.read(layout.SECRET_KEY)
                setup.recreate_schema(migrations)
                _load(archive, manifest["tables"], layout.models_at(migrations))
                (key := settings.DATA_DIR / layout.SECRET_KEY).touch(mode=0o600)
                key.write_bytes(secret)
                setup.migrate()
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, DataError, IntegrityError) as error:
        raise Refusal(f"{path} is damaged or is not a backup, and nothing was restored: {error}") from None
    return manifest


def _require_empty_site() -> None:
    present = set(connection.introspection.table_names())
    with connection.cursor() as cursor:
        for table in present & {Project._meta.db_table, User._meta.db_table}:
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                raise Refusal(
                    "This site already has people or projects, and a restore replaces nothing. Set "
                    "IDEAGENE_DATA_DIR to a new folder and, on PostgreSQL, DATABASE_URL to an empty database."
                )


def _copy_files(archive: zipfile.ZipFile, names: list[str]) -> None:
    make_folder(settings.DATA_DIR)
    for name in names:
        folder, *rest = PurePosixPath(name).parts
        if folder not in layout.FOLDERS or not rest or ".." in rest or "\\" in name:
            raise ValueError(f"it names the file {name!r}")
        path = settings.DATA_DIR.joinpath(folder, *rest)
        make_folder(path.parent)
        with archive.open(name) as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)


@transaction.atomic
def _load(archive: zipfile.ZipFile, tables: dict[str, Any], models: list[type[Model]]) -> None:
    # Rows arrive table by table, not in the order in which the guards once allowed them.
    guards.remove(connection.alias)
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for model in models:
            table = model._meta.db_table
            fields = {each.column: each for each in model._meta.concrete_fields}
            columns, rows = tables[table]["columns"], 0
            readers = [_reader(fields[column]) for column in columns]
            places = ", ".join(["%s"] * len(columns))
            insert = f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) VALUES ({places})"
            with archive.open(layout.table_file(table)) as file:
                for lines in batches(file):
                    values = ([read(v) for read, v in zip(readers, json.loads(line), strict=True)] for line in lines)
                    cursor.executemany(insert, list(values))
                    rows += len(lines)
            if rows != tables[table]["rows"]:
                raise ValueError(f"{table} has {rows:,} rows of {tables[table]['rows']:,}")
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _reader(field: Field) -> Callable[[Any], Any]:
    if isinstance(field, DateField | UUIDField):
        return lambda value: field.get_db_prep_value(field.to_python(value), connection)
    return lambda value: value
