"""Writing a backup while the site goes on serving, and restoring one into an empty site.

A backup is a zip of a manifest, each table as JSON Lines, and the files that the database refers to. It names the
migrations that its tables follow, and holds nothing that is peculiar to SQLite or PostgreSQL.
"""

import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePosixPath
from typing import Any, TypedDict, cast

from django.conf import settings
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import DateField, Field, JSONField, Model, TextField, UUIDField
from django.db.models.functions import Cast
from django.utils import timezone

from ideagene import __version__
from ideagene.db import guards, search, setup
from ideagene.db.transactions import batches, named_lock, snapshot
from ideagene.environment import make_folder, secret_key
from ideagene.errors import Refusal
from ideagene.models import Project, StoredReport, User
from ideagene.text import count_of

FORMAT, VERSION = "ideagene-backup", 1
MANIFEST, SECRET_KEY = "manifest.json", "secret_key"
FOLDERS = ("uploads", "releases")

Migration = tuple[str, str]


class TableEntry(TypedDict):
    columns: list[str]
    rows: int


class Manifest(TypedDict):
    format: str
    format_version: int
    made_by: str
    made_at: str
    migrations: list[Migration]
    tables: dict[str, TableEntry]
    files: list[str]


def table_file(table: str) -> str:
    return f"tables/{table}.jsonl"


def models_at(migrations: Collection[Migration]) -> list[type[Model]]:
    """The product's models as those migrations leave them.

    Sessions and failed sign-ins are not worth keeping. Nor are stored reports, which are computed again.
    """
    models = MigrationLoader(None).project_state(sorted(migrations)).apps.get_models(include_auto_created=True)
    return [each for each in models if is_ours(each._meta.app_label) and each._meta.label != StoredReport._meta.label]


def is_ours(app: str) -> bool:
    return app in settings.PRODUCT_APPS


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    try:
        manifest = json.loads(archive.read(MANIFEST))
    except (KeyError, ValueError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise Refusal(f"{archive.filename} is not a backup of IdeaGene. To read a release, use `ingest`.")
    return cast(Manifest, manifest)


def count_contents(manifest: Manifest) -> tuple[dict[str, int], str]:
    """What a backup holds, in numbers and in words."""
    tables = manifest["tables"]
    counts = {
        "projects": tables[Project._meta.db_table]["rows"],
        "rows": sum(table["rows"] for table in tables.values()),
        "files": len(manifest["files"]),
    }
    return counts, "{}, with {} and {}".format(*(count_of(number, name[:-1]) for name, number in counts.items()))


def back_up(path: Path) -> Manifest:
    """The file appears whole or not at all, and only its owner can read it. The schema is left as it is."""
    _check_destination(path)
    migrations = sorted(each for each in setup.applied_migrations() if is_ours(each[0]))
    if not migrations:
        raise Refusal(f"There is nothing to back up: the site in {settings.DATA_DIR} has never been used.")
    setup.refuse_if_newer(migrations, "The database")
    models = models_at(migrations)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        partial = Path(scratch, "partial")
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                with snapshot():
                    tables = {model._meta.db_table: _write_table(archive, model) for model in models}
                # The site stores a file before the row that refers to it, so copying the files last misses none.
                files = list(_write_files(archive))
                archive.writestr(SECRET_KEY, secret_key(settings.DATA_DIR))
                manifest: Manifest = {
                    "format": FORMAT,
                    "format_version": VERSION,
                    "made_by": __version__,
                    "made_at": timezone.now().isoformat(),
                    "migrations": migrations,
                    "tables": tables,
                    "files": files,
                }
                archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    return manifest


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file, such as {path / 'ideagene.zip'}.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    if any(path.resolve().is_relative_to((settings.DATA_DIR / folder).resolve()) for folder in FOLDERS):
        raise Refusal(f"{path} would be part of the next backup. Choose a place outside the data folder.")
    if path.exists() and path.stat().st_size:
        try:
            with zipfile.ZipFile(path) as archive:
                read_manifest(archive)
        except (zipfile.BadZipFile, Refusal):
            raise Refusal(f"{path} exists and is not a backup, so it is not replaced. Choose another name.") from None


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> TableEntry:
    fields = model._meta.concrete_fields
    # A JSON column is written as text, which keeps JSON's null apart from SQL's.
    columns = [Cast(each.attname, TextField()) if isinstance(each, JSONField) else each.attname for each in fields]
    encode, rows = json.JSONEncoder(default=str, separators=(",", ":")).encode, 0
    with archive.open(table_file(model._meta.db_table), "w", force_zip64=True) as file:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(chunk_size=500):
            file.write(f"{encode(row)}\n".encode())
            rows += 1
    return {"columns": [str(each.column) for each in fields], "rows": rows}


def _write_files(archive: zipfile.ZipFile) -> Iterator[str]:
    for folder in FOLDERS:
        for path in sorted((settings.DATA_DIR / folder).glob("*/**/*")):
            name = path.relative_to(settings.DATA_DIR)
            if path.is_file() and not any(part.startswith("tmp") for part in name.parts):
                try:
                    archive.write(path, name.as_posix())
                except FileNotFoundError:
                    # The site has just deleted this old upload.
                    continue
                yield name.as_posix()


def restore(path: Path) -> Manifest:
    """All rows arrive in one transaction. Those of an older version are then migrated."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = read_manifest(archive)
            if manifest["format_version"] > VERSION:
                raise Refusal(f"{path} was made by IdeaGene {manifest['made_by']}. Upgrade to restore it.")
            migrations = [(app, name) for app, name in manifest["migrations"]]
            setup.refuse_if_newer(migrations, str(path))
            with named_lock("schema"):
                _require_empty_site()
                _copy_files(archive, manifest["files"])
                secret = archive.read(SECRET_KEY)
                setup.recreate_schema(migrations)
                _load(archive, manifest["tables"], models_at(migrations))
                (key := settings.DATA_DIR / SECRET_KEY).touch(mode=0o600)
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
        if folder not in FOLDERS or not rest or ".." in rest or "\\" in name:
            raise ValueError(f"it names the file {name!r}")
        path = settings.DATA_DIR.joinpath(folder, *rest)
        make_folder(path.parent)
        with archive.open(name) as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)


@transaction.atomic
def _load(archive: zipfile.ZipFile, tables: dict[str, TableEntry], models: list[type[Model]]) -> None:
    # Rows arrive table by table, not in the order in which the guards once allowed them.
    guards.remove(connection.alias)
    # The search index is made faster in one go, after the rows.
    search.remove()
    quote = connection.ops.quote_name
    with connection.cursor() as cursor:
        for model in models:
            table = model._meta.db_table
            fields = {each.column: each for each in model._meta.concrete_fields}
            columns, rows = tables[table]["columns"], 0
            readers = [_reader(fields[column]) for column in columns]
            places = ", ".join(["%s"] * len(columns))
            insert = f"INSERT INTO {quote(table)} ({', '.join(map(quote, columns))}) VALUES ({places})"
            with archive.open(table_file(table)) as file:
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
