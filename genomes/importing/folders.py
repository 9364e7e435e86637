"""Where imported files are kept. Each is named by its digest, so that a user's name never reaches the file system."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from ideagene.environment import make_folder


def uploads(project_id: int) -> Path:
    return settings.DATA_DIR / "uploads" / str(project_id)


def pdf(project_id: int, digest: str) -> Path:
    return uploads(project_id) / "pdfs" / digest


def picture(digest: str, page: int) -> Path:
    return settings.DATA_DIR / "cache" / "pages" / f"{digest}-{page}.png"


def write(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    with tempfile.NamedTemporaryFile(dir=make_folder(path.parent), delete=False) as copy:
        copy.writelines(chunks)
        copy.flush()
        os.fsync(copy.fileno())
    Path(copy.name).replace(path)
