"""Markdown in which people's text stays text."""

import re
from collections.abc import Iterable, Sequence

from ideagene.text import clean_line


def plain(text: object) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~$]", r"\\\g<0>", clean_line(str(text)))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = ([f"{cell:,}" if isinstance(cell, int) else plain(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *cells])


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
