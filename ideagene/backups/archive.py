"""The backup file: a zip of a manifest, each table as JSON Lines, and the files that the database refers to.

It names the migrations that its tables follow, and holds nothing that is peculiar to SQLite or PostgreSQL.
"""

import json
import zipfile
from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from ideagene.errors import Refusal
from ideagene.models import Project
from ideagene.text import count_of

FORMAT, VERSION = "ideagene-backup", 1
MANIFEST, SECRET_KEY = "manifest.json", "secret_key"
FOLDERS = ("uploads", "releases")

Migration = tuple[str, str]


def table_file(table: str) -> str:
    return f"tables/{table}.jsonl"


def models_at(migrations: Collection[Migration]) -> list[type[Model]]:
    """The product's models as those migrations leave them. Sessions and failed sign-ins are not worth keeping."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    return [model for model in state.apps.get_models(include_auto_created=True) if is_ours(model._meta.app_label)]


def is_ours(app: str) -> bool:
    return app in settings.PRODUCT_APPS


def manifest_of(archive: zipfile.ZipFile) -> dict[str, Any]:
    try:
        manifest = json.loads(archive.read(MANIFEST))
    except (KeyError, ValueError):
        manifest = None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise Refusal(f"{archive.filename} is not a backup of IdeaGene. To read a release, use `ingest`.")
    return manifest


def contents(manifest: dict[str, Any]) -> tuple[dict[str, int], str]:
    """What a backup holds, in numbers and in words."""
    tables = manifest["tables"]
    counts = {
        "projects": tables[Project._meta.db_table]["rows"],
        "rows": sum(table["rows"] for table in tables.values()),
        "files": len(manifest["files"]),
    }
    return counts, "{}, with {} and {}".format(*(count_of(number, name[:-1]) for name, number in counts.items()))
