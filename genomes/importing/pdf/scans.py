"""The copies of scans that have a text layer. Each scan is recognised once, however often it is read."""

import hashlib
import time
from contextlib import suppress

from django.conf import settings

from ideagene.environment import write_atomically
from ideagene.errors import Refusal
from ideagene.files import ocr

MAX_PAGES = 300
# As long as an upload may wait between its preview and its import.
CACHED_SECONDS = 14 * 24 * 3600


def digest_of(scan: bytes) -> str:
    """The name that the copy is kept under. The copy's own bytes differ from run to run."""
    return hashlib.sha256(b"recognised " + scan).hexdigest()


def with_text_layer(scan: bytes, pages: int) -> bytes:
    """A Refusal's message is a clause that names the cause."""
    digest, cache = digest_of(scan), settings.DATA_DIR / "cache" / "scans"
    for path in [*settings.DATA_DIR.glob(f"uploads/*/pdfs/{digest}"), cache / digest]:
        with suppress(FileNotFoundError):
            return path.read_bytes()
    if pages > MAX_PAGES:
        raise Refusal(f"it has {pages:,} pages, and the limit for text recognition is {MAX_PAGES}")
    recognised = ocr.add_text_layer(scan)
    for path in cache.glob("*"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - CACHED_SECONDS:
                path.unlink()
    write_atomically(cache / digest, [recognised])
    return recognised
