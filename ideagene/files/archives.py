"""Reading a folder and a zip file alike, and writing zip files. A zip file is read in place and never unpacked."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ideagene.errors import Refusal

ZIP_START = b"PK\x03\x04"
MAX_LINE_BYTES = 50_000_000
_GZIP_START = b"\x1f\x8b"
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, ValueError)


class DamagedArchive(Refusal):
    """The zip file is cut short, corrupt or encrypted."""


@dataclass(frozen=True)
class Entry:
    # The unpacked size. `zipfile` gives no more than an entry's stated size, so a limit on it can be trusted.
    size: int
    open: Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Archive:
    """The files of a folder or a zip file, without hidden ones."""

    # Keyed by path, with forward slashes. A name is only ever looked up here, so none can lead out of the archive.
    entries: dict[str, Entry]

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries.values())

    def filter(self, is_wanted: Callable[[str], bool]) -> "Archive":
        return Archive({name: entry for name, entry in self.entries.items() if is_wanted(name)})

    def read(self, name: str, most: int = -1) -> bytes:
        with _refuse_damage(), self.entries[name].open() as file:
            return file.read(most)

    def lines(self, name: str) -> Iterator[bytes]:
        with _refuse_damage(), self.entries[name].open() as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                if len(line) > MAX_LINE_BYTES:
                    raise Refusal(f"{name} has a line past the limit of {MAX_LINE_BYTES // 10**6} MB.")
                yield line


@contextmanager
def open_archive(source: Path | bytes, pattern: str = "**/*") -> Iterator[Archive]:
    """Open a folder, a zip file or a zip file's content. `pattern` says how deep a folder is searched."""
    if isinstance(source, Path) and source.is_dir():
        files = (file for file in source.glob(pattern) if file.is_file())
        yield _index((file.relative_to(source).as_posix(), _file_entry(file)) for file in files)
        return
    with _refuse_damage():
        packed = zipfile.ZipFile(source if isinstance(source, Path) else io.BytesIO(source))
    with packed:
        # Some Windows programs write backslashes.
        named = ((info.filename.replace("\\", "/"), info) for info in packed.infolist())
        yield _index(
            (name, Entry(info.file_size, partial(_open_packed, packed, info)))
            for name, info in named
            if not name.endswith("/")
        )


@contextmanager
def open_folder_with(marker: str, path: Path) -> Iterator[Archive | None]:
    """Open the folder that holds a file named `marker`, or give None.

    In a zip file that folder may lie deeper, since people often zip the folder around their files.
    """
    if not ((path / marker).is_file() or is_zip(path)):
        yield None
        return
    with open_archive(path) as archive:
        markers = [name for name in archive.entries if PurePosixPath(name).name == marker]
        root = min(markers, key=len, default="").removesuffix(marker)
        inside = {name.removeprefix(root): entry for name, entry in archive.entries.items() if name.startswith(root)}
        yield Archive(inside) if markers else None


def is_zip(path: Path) -> bool:
    """True also of a zip file that is cut short, so that it is refused as a damaged one."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(ZIP_START)) == ZIP_START


def is_hidden(name: str) -> bool:
    return any(part.startswith(".") or part in ("__MACOSX", "__pycache__") for part in PurePosixPath(name).parts)


def read_plain_or_gzipped(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            return (gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_START) else file).read(most)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Refusal("the gzip file is damaged or cut short.") from None
    except OSError as error:
        raise Refusal(f"it cannot be opened: {error.strerror}.") from None


def write_zip(files: Iterable[tuple[str, bytes | str]], *, level: int | None = None) -> bytes:
    """The same files always give the same bytes, since a bare ZipInfo has a fixed date."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as packed:
        for name, data in files:
            packed.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, level)
    return content.getvalue()


def _index(entries: Iterable[tuple[str, Entry]]) -> Archive:
    visible = {PurePosixPath(name): entry for name, entry in entries if not is_hidden(name)}
    return Archive({path.as_posix(): visible[path] for path in sorted(visible)})


def _file_entry(path: Path) -> Entry:
    return Entry(path.stat().st_size, lambda: path.open("rb"))


def _open_packed(packed: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise DamagedArchive("the zip archive needs a password. Unpack it first.")
    return packed.open(info)


@contextmanager
def _refuse_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DamagedArchive(f"the zip archive is damaged or cannot be read: {error}.") from None
