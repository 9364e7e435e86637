"""Vectors that were computed before, kept as files. Deleting the folder costs only time."""

import hashlib
import logging
import uuid
from collections.abc import Collection
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

logger = logging.getLogger(__name__)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class VectorCache:
    """Each write is a file of its own that appears whole, so workers need no lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, digests: Collection[str]) -> dict[str, Any]:
        import numpy as np

        found = {}
        for path in self.folder.glob("*.npz"):
            try:
                with path.open("rb") as file, np.load(file) as stored:
                    pairs = zip(stored["digests"].tolist(), stored["vectors"], strict=True)
                    found.update({digest: vector for digest, vector in pairs if digest in digests})
            except (OSError, ValueError, KeyError, EOFError, BadZipFile):
                logger.warning("%s is damaged; its vectors are computed again", path)
                path.unlink(missing_ok=True)
        return found

    def write(self, digests: list[str], vectors: Any) -> None:
        import numpy as np

        self.folder.mkdir(parents=True, exist_ok=True)
        partial = self.folder / f"{uuid.uuid4().hex}.partial"
        with partial.open("wb") as file:
            np.savez(file, digests=digests, vectors=vectors)
        partial.replace(partial.with_suffix(".npz"))
