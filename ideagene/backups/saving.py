"""Writing a backup, while the site goes on serving."""

import json
import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import JSONField, Model, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from ideagene import __version__
from ideagene.backups import archive as layout
from ideagene.db.locks import snapshot
from ideagene.db.setup import applied_migrations, refuse_if_newer
from ideagene.environment import secret_key
from ideagene.errors import Refusal


def back_up(path: Path) -> dict[str, Any]:
    """It appears whole or not at all, and only its owner can read it. The schema is left as it is."""
    _check_destination(path)
    migrations = sorted(each for each in applied_migrations() if layout.is_ours(each[0]))
    if not migrations:
        raise Refusal(f"There is nothing to back up: the site in {settings.DATA_DIR} has never been used.")
    refuse_if_newer(migrations, "The database")
    models = layout.models_at(migrations)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        partial = Path(scratch, "partial")
        partial.touch(mode=0o600)
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
                with snapshot():
                    tables = {model._meta.db_table: _write_table(archive, model) for model in models}
                # After the tables: a file is always written before the row that refers to it.
                files = list(_write_files(archive))
                archive.writestr(layout.SECRET_KEY, secret_key(settings.DATA_DIR))
                manifest = {
                    "format": layout.FORMAT,
                    "format_version": layout.VERSION,
                    "made_by": __version__,
                    "made_at": timezone.now().isoformat(),
                    "migrations": migrations,
                    "tables": tables,
                    "files": files,
                }
                archive.writestr(layout.MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    return manifest


def _check_destination(path: Path) -> None:
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Name a file, such as {path / 'ideagene.zip'}.")
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    if any(path.resolve().is_relative_to((settings.DATA_DIR / folder).resolve()) for folder in layout.FOLDERS):
        raise Refusal(f"{path} would be part of the next backup. Choose a place outside the data folder.")
    if path.exists() and path.stat().st_size:
        try:
            with zipfile.ZipFile(path) as archive:
                layout.manifest_of(archive)
        except (zipfile.BadZipFile, Refusal):
            raise Refusal(f"{path} exists and is not a backup, so it is not replaced. Choose another name.") from None


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> dict[str, Any]:
    fields = model._meta.concrete_fields
    # JSON stays text, which keeps its null apart from SQL's.
    columns = [Cast(each.attname, TextField()) if isinstance(each, JSONField) else each.attname for each in fields]
    encode, rows = json.JSONEncoder(default=str, separators=(",", ":")).encode, 0
    with archive.open(layout.table_file(model._meta.db_table), "w", force_zip64=True) as file:
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(chunk_size=500):
            file.write(f"{encode(row)}\n".encode())
            rows += 1
    return {"columns": [each.column for each in fields], "rows": rows}


def _write_files(archive: zipfile.ZipFile) -> Iterator[str]:
    for folder in layout.FOLDERS:
        for path in sorted((settings.DATA_DIR / folder).glob("*/**/*")):
            name = path.relative_to(settings.DATA_DIR)
            if path.is_file() and not any(part.startswith("tmp") for part in name.parts):
                try:
                    archive.write(path, name.as_posix())
                except FileNotFoundError:
                    # An old upload, cleared away just now.
                    continue
                yield name.as_posix()
