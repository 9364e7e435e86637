"""Breaking text into lines of a given width. A server cannot measure text, so this uses the widths of Arial."""

import re
import unicodedata
from functools import lru_cache

from ideagene.text import clean_line

# Helvetica and Liberation Sans have the same widths as Arial.
FONT = "Arial, Helvetica, 'Liberation Sans', sans-serif"
_BOLD = 1.08
# In ems. Other letters count as the usual small letter, capital or Chinese character.
_WIDTHS = {
    letter: width
    for letters, width in [
        ("ijl'|", 0.23),
        (" ftI.,:;!/[]\\", 0.28),
        ('r()-"*', 0.35),
        ("cksvxyzJ", 0.5),
        ("ABEKPSVXYFTZ", 0.67),
        ("w&", 0.72),
        ("mM", 0.84),
        ("W%@…—→", 1.0),
    ]
    for letter in letters
}
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
# A line may end after a space, a hyphen, a slash or a Chinese character. Chinese punctuation stays with its word.
_PIECES = re.compile(f"[（《“]*(?:[{_WIDE}]|[^ {_WIDE}/-]+[/-]*|[/-]+)[，。、；：！？）》”]* ?")


def text_width(text: str, size: float, *, bold: bool = False) -> float:
    return _ems(text) * size * (_BOLD if bold else 1)


def wrap(text: str, width: float, size: float, most: int, *, bold: bool = False) -> list[str]:
    """At most `most` lines. If the text needs more, the last one ends in an ellipsis."""
    room = width / size / (_BOLD if bold else 1)
    lines, used = [""], 0.0
    # No letter is narrower than a fifth of an em, so the rest of a long text cannot matter.
    for word in map(_measure, _PIECES.findall(clean_line(text)[: int(room * most * 5) + 1])):
        for piece, visible, whole in [word] if word[1] <= room else map(_measure, word[0]):
            if used and used + visible > room and piece != " ":
                if len(lines) == most:
                    lines[-1] = _with_ellipsis(lines[-1], room)
                    return [line.rstrip() for line in lines]
                lines.append("")
                used = 0
            lines[-1] += piece
            used += whole
    return [line.rstrip() for line in lines if line]


def _with_ellipsis(line: str, room: float) -> str:
    """End after a whole word, unless that would leave half of the line empty."""
    line = line.rstrip(" ,;:")
    while line and _ems(line + "…") > room:
        words = line.rpartition(" ")[0]
        line = (words if len(words) * 2 > len(line) else line[:-1]).rstrip(" ,;:")
    return line + "…"


@lru_cache(maxsize=20_000)
def _measure(piece: str) -> tuple[str, float, float]:
    """The piece with its width at the end of a line, and with that inside one."""
    return piece, _ems(piece.rstrip()), _ems(piece)


def _ems(text: str) -> float:
    return sum(map(_letter_width, text))


@lru_cache(maxsize=20_000)
def _letter_width(letter: str) -> float:
    if letter in _WIDTHS:
        return _WIDTHS[letter]
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return 0.76 if letter.isupper() else 0.56 if letter.isascii() else 0.62
