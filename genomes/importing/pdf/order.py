"""Putting a page's lines in the order in which a person reads them, whatever order the file draws them in."""

import re
from collections import Counter
from collections.abc import Iterator

from genomes.importing.pdf.lines import Line

# In characters. A shorter line may be a table's cell or a figure's label, and is no sign of a column.
_PROSE = 25
_PAGE_NUMBER = re.compile(r"(page )?\d{1,5}( of \d+)?", re.IGNORECASE)


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Drop page numbers, and what the outermost rows repeat from page to page."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.size)

    edges = [_edges(lines) for lines in pages]
    seen = Counter(each for outer, inner in edges for each in {key(line) for line in outer + inner})
    # Books and journals alternate two heads.
    often = max(2, len(pages) / 3)
    kept = []
    for lines, (outer, inner) in zip(pages, edges, strict=True):
        dropped = {id(line) for line in outer if _PAGE_NUMBER.fullmatch(line.text) or seen[key(line)] >= often}
        dropped |= {id(line) for line in inner if len(line.text) > 8 and seen[key(line)] >= max(3, often)}
        kept.append([line for line in lines if id(line) not in dropped])
    return kept


def _edges(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The first and last rows, and those next to them."""
    rows = list(_rows(lines))
    return [line for row in rows[:1] + rows[-1:] for line in row], [
        line for row in rows[1:2] + rows[-2:-1] for line in row
    ]


def in_reading_order(lines: list[Line], depth: int = 0) -> list[Line]:
    """Lines that cross the gutter cut the page into bands. Each band is read column by column."""
    gutter = _gutter(lines) if depth < 3 else None
    if gutter is None:
        return [_joined(row) for row in _rows(lines)]
    ordered: list[Line] = []
    band: list[Line] = []
    for row in _rows(lines):
        if any(line.left < gutter < line.right for line in row):
            ordered += [*_columns(band, gutter, depth), _joined(row)]
            band = []
        else:
            band += row
    return ordered + _columns(band, gutter, depth)


def _columns(band: list[Line], gutter: float, depth: int) -> list[Line]:
    if sum(len(line.text) >= _PROSE for line in band) < max(3, len(band) / 10):
        return [_joined(row) for row in _rows(band)]
    left = [line for line in band if line.right <= gutter]
    right = [line for line in band if line.right > gutter]
    return in_reading_order(left, depth + 1) + in_reading_order(right, depth + 1)


def _gutter(lines: list[Line]) -> float | None:
    """The place with most prose on both of its sides, where lines stand side by side."""
    prose = [line for line in lines if len(line.text) >= _PROSE]
    best, most = None, 2.0
    for start, _ in Counter(round(line.left) for line in prose).most_common(12):
        place = start - 3
        left = [line.baseline for line in prose if line.right <= place]
        right = [line.baseline for line in prose if line.left >= place]
        if left and right and min(left) <= max(right) and min(right) <= max(left):
            crossing = len(prose) - len(left) - len(right)
            merit = min(len(left), len(right)) - crossing / len(prose)
            if merit > most:
                best, most = place, merit
    return best


def _rows(lines: list[Line]) -> Iterator[list[Line]]:
    row: list[Line] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if row and line.baseline - row[0].baseline > 0.45 * max(line.size, row[0].size):
            yield row
            row = []
        row.append(line)
    if row:
        yield row


def _joined(row: list[Line]) -> Line:
    row = sorted(row, key=lambda line: line.left)
    longest = max(row, key=lambda line: len(line.text))
    return Line(
        text=" ".join(line.text for line in row),
        left=row[0].left,
        right=max(line.right for line in row),
        baseline=longest.baseline,
        size=longest.size,
        is_bold=all(line.is_bold for line in row if len(line.text) > 3) and longest.is_bold,
        font=longest.font if len(row) == 1 else "",
        unmarked=", ".join(line.unmarked for line in row),
    )
