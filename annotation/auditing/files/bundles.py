"""A release's files, in a folder or a zip archive. An archive is read in place and never unpacked."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ideagene.errors import Refusal

MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 4_000_000_000
MAX_LINE_BYTES = 50_000_000


@dataclass(frozen=True)
class Bundle:
    # What opens each file, by its name in the release. A manifest's names are looked up here, and are never paths.
    openers: dict[str, Any]

    def lines(self, name: str) -> Iterator[bytes]:
        file: IO[bytes]
        with self.openers[name]() as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise Refusal(f"{name} has a line past the limit of {MAX_LINE_BYTES // 10**6} MB.")
                yield line

    def start_of(self, name: str) -> bytes:
        with self.openers[name]() as file:
            return file.read(MAX_LINE_BYTES)


@contextmanager
def opened(path: Path) -> Iterator[Bundle | None]:
    """None unless there is a manifest. The manifest itself stands for its folder."""
    folder = path.parent if path.name == MANIFEST else path
    if (folder / MANIFEST).is_file():
        files = {found.relative_to(folder).as_posix(): found for found in sorted(folder.rglob("*")) if found.is_file()}
        yield Bundle({name: partial(found.open, "rb") for name, found in files.items() if not _is_hidden(name)})
    elif path.is_file() and _starts_as_zip(path):
        try:
            with zipfile.ZipFile(path) as archive:
                yield _in_archive(archive)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise Refusal(f"the zip archive is damaged or cannot be read: {error}.") from None
    else:
        yield None


def _starts_as_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def _in_archive(archive: zipfile.ZipFile) -> Bundle | None:
    """Someone who zips a release again often zips the folder around it."""
    entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_hidden(entry.filename)]
    manifests = [entry.filename for entry in entries if PurePosixPath(entry.filename).name == MANIFEST]
    if not manifests:
        return None
    if any(entry.flag_bits & 1 for entry in entries):
        raise Refusal("the zip archive needs a password. Unpack it first.")
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise Refusal(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**9} GB.")
    root = min(manifests, key=len).removesuffix(MANIFEST)
    inside = {entry.filename.removeprefix(root): entry for entry in entries if entry.filename.startswith(root)}
    return Bundle({name: partial(archive.open, entry) for name, entry in inside.items()})


def _is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)
