"""A page's characters as pieces of lines, each with its place and type.

Characters are read one at a time, because PDFium's text ranges drop some and so drift from their boxes.
"""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from ideagene.text import clean_line

_BOLD = re.compile(r"bold|black|heavy|demi|medi|cmbx|sfbx|[-.+]b[di]?$|TB$", re.IGNORECASE)
_LINE_END_HYPHENS = {0x02, 0xAD, 0xFFFE}
_LIGATURE = re.compile("[\ufb00-\ufb06]")
# TeX's older fonts set an accent as a character of its own, before the letter.
_ACCENTS = dict(zip("¨´ˆ˜ˇ¸˚˘", "\u0308\u0301\u0302\u0303\u030c\u0327\u030a\u0306", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
# In font sizes. A wider gap is one between columns or cells.
_WIDEST_SPACE = 1.0


@dataclass
class Line:
    text: str
    left: float
    right: float
    # From the top of the page.
    baseline: float
    size: float
    is_bold: bool
    # Empty when the line mixes fonts.
    font: str
    # With commas in place of raised marks, which in a list of authors point to affiliations.
    unmarked: str


@dataclass
class Page:
    lines: list[Line]
    # Text at an angle to the rest, such as arXiv's stamp.
    sideways: str


class _Type(NamedTuple):
    size: float
    font: str
    quarter_turns: int


class _Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    type: _Type


def read_page(page: Any) -> Page:
    glyphs = list(_glyphs(page.get_textpage()))
    turns = Counter(glyph.type.quarter_turns for glyph in glyphs)
    upright = max(turns, key=turns.__getitem__, default=0)
    lines = [_line(piece) for piece in _pieces([glyph for glyph in glyphs if glyph.type.quarter_turns == upright])]
    sideways = "".join(glyph.text for glyph in glyphs if glyph.type.quarter_turns != upright)
    return Page([line for line in lines if line.text], _mended(sideways))


def _glyphs(text: Any) -> Iterator[_Glyph]:
    """Each is placed as if its page were turned so that it reads from left to right. A space joins the next one."""
    x, y, box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
    types: dict[bytes, _Type] = {}
    space, handle = "", text.raw
    for index in range(text.count_chars()):
        code = pdfium.FPDFText_GetUnicode(handle, index)
        character = "-" if code in _LINE_END_HYPHENS else chr(min(code, 0x10FFFF))
        if character.isspace():
            space = " "
            continue
        run = bytes(pdfium.FPDFText_GetTextObject(handle, index))
        kind = types.get(run) or types.setdefault(run, _type_of(handle, index))
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        pdfium.FPDFText_GetLooseCharBox(handle, index, box)
        left, right, baseline = (
            (box.left, box.right, -y.value),
            (box.bottom, box.top, x.value),
            (-box.right, -box.left, y.value),
            (-box.top, -box.bottom, -x.value),
        )[kind.quarter_turns]
        yield _Glyph(space + character, left, right, baseline, kind)
        space = ""


def _type_of(text: Any, index: int) -> _Type:
    matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(200)
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    pdfium.FPDFText_GetFontInfo(text, index, name, len(name), None)
    size = abs(pdfium.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
    turns = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    return _Type(max(round(size, 1), 1), name.value.decode("latin-1"), turns)


def _pieces(glyphs: list[_Glyph]) -> Iterator[list[_Glyph]]:
    piece: list[_Glyph] = []
    for glyph in glyphs:
        if piece:
            last = piece[-1]
            size = max(glyph.type.size, last.type.size)
            is_beside = -2 * size < glyph.left - last.right < _WIDEST_SPACE * size
            if not is_beside or abs(glyph.baseline - last.baseline) > 0.7 * size:
                yield piece
                piece = []
        piece.append(glyph)
    if piece:
        yield piece


def _line(glyphs: list[_Glyph]) -> Line:
    size = Counter(glyph.type.size for glyph in glyphs).most_common(1)[0][0]
    baseline = next(glyph.baseline for glyph in glyphs if glyph.type.size == size)
    fonts = Counter(glyph.type.font for glyph in glyphs)
    font, count = fonts.most_common(1)[0]
    return Line(
        text=_mended("".join(glyph.text for glyph in glyphs)),
        left=min(glyph.left for glyph in glyphs),
        right=max(glyph.right for glyph in glyphs),
        baseline=baseline,
        size=size,
        is_bold=sum(fonts[each] for each in fonts if _BOLD.search(each)) > 0.9 * len(glyphs),
        font=font if count > 0.9 * len(glyphs) else "",
        unmarked=_mended(
            "".join(
                "," if glyph.type.size < size and glyph.baseline < baseline - 0.2 * size else glyph.text
                for glyph in glyphs
            )
        ),
    )


def _mended(text: str) -> str:
    # PDFium gives a character beyond the basic plane as its two halves.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match.group()), text)
    return clean_line(_LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text))
