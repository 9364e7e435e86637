"""Writing CSV in which people's text stays text when a spreadsheet opens it."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from numbers import Real

from django.http import HttpResponse

from ideagene.web.downloads import download

# Spreadsheets skip leading spaces, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def as_text(text: str) -> str:
    """With an apostrophe in front, if a spreadsheet would run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents. None and NaN are empty cells."""
    file = io.StringIO()
    # Text is always quoted: where the list separator is a semicolon, a bare `a;=1` would start a new cell.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return file.getvalue().encode("utf-8-sig", errors="replace")


def csv_download(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> HttpResponse:
    """`name` is the file's name without its ending."""
    return download(f"{name}.csv", write_csv(header, rows), "text/csv; charset=utf-8")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Real):
        return value if math.isfinite(value) else ""
    return "" if value is None else as_text(str(value).replace("\0", ""))
