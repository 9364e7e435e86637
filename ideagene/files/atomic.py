"""Writing a file so that no reader finds a part of it."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from ideagene.environment import make_folder


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    with tempfile.NamedTemporaryFile(dir=make_folder(path.parent), delete=False) as copy:
        copy.writelines(chunks)
        copy.flush()
        os.fsync(copy.fileno())
    Path(copy.name).replace(path)
