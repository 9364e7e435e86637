"""Reading text whose cells are separated by tabs, commas, semicolons or bars, and writing CSV for spreadsheets."""

import codecs
import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from numbers import Real
from types import NoneType

# The tab comes first and wins a tie, so a table of one column keeps the commas in its cells.
_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'\s*"?sep=(.)"?[\t,;|]*[\r\n]', re.IGNORECASE)
# Spreadsheets skip leading spaces, and East Asian ones take the full-width signs too.
FORMULA_SIGN = r"[=+\-@＝＋－＠]"
_FORMULA = re.compile(rf"[\t\r\n]|\s*{FORMULA_SIGN}")
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")

# The default of 131,072 characters is less than real exports put in a cell of references.
_LONGEST_CELL = 2**31 - 1
csv.field_size_limit(_LONGEST_CELL)


def possible_separators(text: str) -> str:
    declared = _DECLARED.match(text)
    return declared.group(1) if declared and declared.group(1) not in '"\r\n' else _SEPARATORS


def split_lines(text: str) -> list[str]:
    return io.StringIO(text.replace("\x00", ""), newline="").readlines()


def read_rows(lines: list[str], separator: str) -> Iterator[list[str] | None]:
    """None stands for a row with a quotation mark that never closes. The rows after it are still read."""
    start = 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        done = 0
        try:
            for cells in reader:
                done = reader.line_num
                yield cells
            return
        except csv.Error:
            yield _read_with_stray_quotes(lines[start + done].rstrip("\r\n"), separator)
            start += done + 1


def _read_with_stray_quotes(line: str, separator: str) -> list[str] | None:
    """Some exporters do not double the quotes inside a cell, and tabbed exports do not quote at all."""
    import clevercsv

    clevercsv.field_size_limit(_LONGEST_CELL)
    if separator != "\t":
        # People who line up columns put spaces after a closing quote, which neither library allows.
        line = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line)
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
    if (quote := "" if separator == "\t" else '"') and line.count(quote) % 2:
        return None
    # The csv module's own lenient mode would drop some of the quotes and cut the cell at its next separator.
    return next(clevercsv.reader([line], delimiter=separator, quotechar=quote, escapechar=""))


def escape_formula(text: str) -> str:
    """Put an apostrophe in front of text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """Write UTF-8 with a byte-order mark, without which Excel garbles accents. None and NaN are empty cells."""
    return codecs.BOM_UTF8 + _write_rows(map(_format_cell, row) for row in chain([header], rows))


def write_csv_columns(columns: Iterable[Sequence[object]]) -> bytes:
    """More rows to follow those of `write_csv`. They are given by column, which is several times quicker to format."""
    return _write_rows(zip(*map(_format_column, columns), strict=True))


def _write_rows(rows: Iterable[Iterable[object]]) -> bytes:
    file = io.StringIO()
    # Text is always quoted: where the list separator is a semicolon, a bare `a;=1` would start a new cell.
    csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return file.getvalue().encode(errors="replace")


def _format_column(cells: Sequence[object]) -> Iterable[object]:
    types = set(map(type, cells))
    if types == {int}:
        return cells
    if types <= {str, bool, NoneType}:
        return map({cell: _format_cell(cell) for cell in set(cells)}.__getitem__, cells)
    return map(_format_cell, cells)


def _format_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str) and isinstance(value, Real):
        return value if math.isfinite(value) else ""
    return "" if value is None else escape_formula(str(value).replace("\0", ""))
