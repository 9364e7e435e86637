"""A PDF's page as a PNG."""

import struct
import zlib
from typing import Any

from ideagene.errors import Refusal

# In pixels, whatever size the page claims to have.
LONGEST_SIDE = 1_800


def picture_of(document: Any, number: int) -> bytes:
    if not 1 <= number <= len(document):
        raise Refusal(f"it has no page {number}.")
    page = document[number - 1]
    bitmap = page.render(scale=(LONGEST_SIDE - 0.5) / max(page.get_size()), rev_byteorder=True, may_draw_forms=False)
    pixels, row_bytes = bytes(bitmap.buffer), bitmap.width * bitmap.n_channels
    rows = b"".join(b"\0" + pixels[start : start + row_bytes] for start in range(0, len(pixels), bitmap.stride))
    colour_type = {3: 2, 4: 6}[bitmap.n_channels]
    header = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", zlib.compress(rows)) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
