import hashlib
import io
import json
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from django.conf import settings
from django.db import models
from pydantic_core import from_json

import ideagene
from ideagene.db import guards
from ideagene.environment import write_atomically
from ideagene.errors import Refusal
from ideagene.models import Member, Project


@guards.append_only
class Release(models.Model):
    """A frozen gold set. Append-only; its files are one archive in the data folder."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    # SHA-256 of the manifest, which holds that of every other file.
    checksum = models.CharField(max_length=64)
    manifest = models.JSONField()
    # The ids of the members on whom the card's make-up and thanks rest. No file of the release holds them.
    described = models.JSONField(default=list)
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_release_per_number"),
            models.UniqueConstraint(fields=["project", "checksum"], name="one_release_per_content"),
        ]

    def __str__(self) -> str:
        return f"Release {self.number}" + (f": {self.name}" if self.name else "")

    @property
    def name(self) -> str | None:
        return self.manifest.get("name")

    @property
    def archive(self) -> Path:
        return settings.DATA_DIR / "releases" / str(self.project_id) / f"{self.checksum}.zip"

    @cached_property
    def private_part(self) -> "Release | None":
        """What was withheld with the test split. It is an archive of the same form, and has no row of its own."""
        if not (stated := self.manifest.get("private_test")):
            return None
        part = Release(project=self.project, number=self.number, checksum=stated["sha256"], described=self.described)
        if not part.archive.is_file():
            raise Refusal(f"The private archive of release {self.number} is missing from the data folder.")
        with zipfile.ZipFile(part.archive) as bundle:
            part.manifest = json.loads(bundle.read("manifest.json"))
        return part

    @property
    def parts(self) -> list["Release"]:
        return [self, self.private_part] if self.private_part else [self]

    def stored_parts(self) -> list["Release"]:
        """Those of its parts whose archives are in the data folder."""
        try:
            return [part for part in self.parts if part.archive.is_file()]
        except Refusal:
            return [self] if self.archive.is_file() else []


CASEBOOK_FILE = "guidelines/casebook.jsonl"


def _stored_archive(release: Release) -> Path:
    if not release.archive.is_file():
        raise Refusal(f"The archive of release {release.number} is missing from the data folder.")
    return release.archive


def lines_of(release: Release, name: str) -> Iterator[bytes]:
    """The lines of a file in the archive, if it has that file. A page first calls `require_releases_visible`."""
    archive = _stored_archive(release)
    if name in release.manifest["files"]:
        with zipfile.ZipFile(archive) as bundle, bundle.open(name) as file:
            # The archive's own way of reading lines is several times slower.
            yield from io.BufferedReader(cast(io.RawIOBase, file), 1 << 16)


def rows_of(release: Release, *names: str) -> Iterator[dict[str, Any]]:
    return (from_json(line) for name in names for line in lines_of(release, name))


def derived_from(parts: Sequence[Release], name: str, make: Callable[[], bytes]) -> bytes:
    """What `make` works out from the parts' archives alone. They never change, so it is kept in the cache folder."""
    archives = [(part.checksum, *_size_and_time(part)) for part in parts]
    key = hashlib.sha256(repr([ideagene.__version__, name, archives]).encode()).hexdigest()
    path = settings.DATA_DIR / "cache" / "releases" / str(parts[0].project_id) / key
    with suppress(FileNotFoundError):
        return path.read_bytes()
    write_atomically(path, [content := make()])
    return content


def _size_and_time(release: Release) -> tuple[int, int]:
    """These tell that an archive was restored or damaged."""
    found = _stored_archive(release).stat()
    return found.st_size, found.st_mtime_ns


def ids_in(release: Release) -> tuple[list[int], list[int]]:
    """The items and the genomes about which the release holds anything."""

    def read() -> bytes:
        items = rows_of(release, "items.jsonl", "diffs.jsonl", "genome_audits.jsonl", CASEBOOK_FILE)
        genomes = rows_of(release, "genomes.jsonl", "other_genomes.jsonl")
        return json.dumps([sorted({row["item"] for row in items}), [row["id"] for row in genomes]]).encode()

    items, genomes = json.loads(derived_from([release], "ids", read))
    return items, genomes
