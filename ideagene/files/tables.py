"""Finding a table's header, and naming the cells below it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple, TypedDict

from ideagene.errors import Refusal
from ideagene.files import csv, xlsx
from ideagene.files.long_rows import align_rows
from ideagene.files.text import decode, is_binary
from ideagene.text import clean_line, clean_text, count_of, shorten, words_key

MAX_ROWS = 1_000_000
HEADER_WITHIN = 100
_LONGEST_HEADING = 100
_SAMPLE_ROWS = 3
_NOTE = re.compile(r"[(（\[][^()（）\[\]]*[)）\]]\s*$")
_EAST_ASIAN = re.compile("[\u3040-\u9fff\uac00-\ud7a3]")
_MARKDOWN_RULE = re.compile(r"\|(?: *:?-{3,}:? *\|){2,}\s*")
# A cell is also blank if it holds the end-of-file mark of DOS, or the fence around a table pasted from a chat.
_BLANK = re.compile(r"[\s\x1a]*|```")
# How exports keep a spreadsheet from taking text for a formula or a number.
_ESCAPED = re.compile(rf"""'({csv.FORMULA_SIGN}.*)|="([^"]*)\"""", re.DOTALL)


class Sample(TypedDict):
    """A column that can be asked for by its heading, with the start of its first cells."""

    heading: str
    values: list[str]


class NoHeader(Refusal):
    """The file is not the table that was asked for. It may be of another format."""

    # If it looks like some other table: its headings, their samples, and the columns that were found among them.
    headings: Sequence[str] = ()
    samples: Sequence[Sample] = ()
    columns: Mapping[str, str] = {}


class Row(NamedTuple):
    # The row's number as a spreadsheet program shows it.
    number: int
    # Cleaned text for every column that was asked for; empty where the file lacks it.
    cells: dict[str, str]


@dataclass
class Table:
    # The columns that the file has, each with its heading there.
    columns: dict[str, str]
    # Empty for a workbook.
    separator: str
    # The number of cells in the header.
    width: int
    rows: list[Row] = field(default_factory=list)
    # What was left out: further sheets and, with `skip_bad_rows`, rows.
    warnings: list[str] = field(default_factory=list)
    # All the headings in the file, repeated ones too.
    headings: list[str] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)


@dataclass(frozen=True)
class _Layout:
    """One way to cut the file into rows: a separator, or a sheet. `rows` takes the number of columns wanted."""

    rows: Callable[[int], Iterator[list[str] | None]]
    separator: str = ""
    sheet: str = ""


@dataclass(frozen=True)
class _Header:
    layout: _Layout
    number: int
    cells: list[str]
    # By column: the cells that may hold it, the preferred one first.
    places: dict[str, list[int]]

    @property
    def columns(self) -> dict[str, str]:
        return {name: clean_line(self.cells[places[0]]) for name, places in self.places.items()}

    @property
    def headings(self) -> list[str]:
        return [clean_line(cell) for cell in self.cells[: xlsx.MAX_COLUMNS] if heading_key(cell)]


def read_table(
    content: bytes,
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    *,
    skip_bad_rows: bool = False,
    max_rows: int = MAX_ROWS,
    chosen: Mapping[str, str] | None = None,
    shapes: Mapping[str, re.Pattern[str]] | None = None,
    loosely: bool = False,
) -> Table:
    """`columns` gives each column's other headings, in order of preference. Case and punctuation do not count.

    `chosen` gives a column's only heading, which the file must have, or "" to leave the column unread. With `shapes`,
    which say what some columns' text looks like, a row may have more cells than the header.
    `loosely` also takes a heading with a note in brackets, or with its translation into English.
    The caller puts the file's name in front of a Refusal's message.
    """
    keys = {name: heading_key(heading) for name, heading in (chosen or {}).items()}
    taken = set(keys.values())
    headings = {
        name: [key for key in dict.fromkeys(map(heading_key, [name, *others])) if key not in taken]
        for name, others in columns.items()
    } | {name: [key] if key else [] for name, key in keys.items()}
    required = list(dict.fromkeys([*required, *(name for name, key in keys.items() if key)]))
    candidates = [
        header for layout in _possible_layouts(content) for header in _possible_headers(layout, headings, loosely)
    ]
    complete = [header for header in candidates if header.places and header.places.keys() >= set(required)]
    if not complete:
        refusal = NoHeader(_describe_missing_header(candidates, required))
        if likeliest := _likeliest_header(candidates):
            refusal.headings, refusal.columns = likeliest.headings, likeliest.columns
            refusal.samples = _sample_columns(likeliest)
        raise refusal
    header = max(complete, key=_header_score)
    table = Table(header.columns, header.layout.separator, len(header.cells), headings=header.headings)
    table.samples = _sample_columns(header)
    for sheet in dict.fromkeys(other.layout.sheet for other in complete):
        if sheet != header.layout.sheet:
            table.warnings.append(f"only the sheet “{header.layout.sheet}” is read, and not “{sheet}”.")
    rows = _body_rows(header, max_rows)
    if shapes:
        rows = _align_long_rows(dict(rows), header, required, shapes, table.warnings)
    for number, cells in rows:
        if cells is None or any(cell.strip() for cell in cells[len(header.cells) :]):
            fault = _describe_bad_row(number, cells, header)
            if not skip_bad_rows:
                raise Refusal(fault)
            table.warnings.append(f"{fault} The row is skipped.")
        else:
            table.rows.append(Row(number, {name: _first_value(cells, header.places.get(name, ())) for name in columns}))
    return table


@lru_cache(maxsize=4096)
def _squeeze(heading: str) -> str:
    return words_key(heading).replace(" ", "").lstrip("#")


def heading_key(heading: str) -> str:
    return _squeeze(heading) if len(heading) <= _LONGEST_HEADING else ""


def _possible_layouts(content: bytes) -> list[_Layout]:
    if xlsx.looks_like_workbook(content):
        try:
            sheets = xlsx.read_sheets(content)
        except xlsx.NotAWorkbook as refusal:
            raise NoHeader(str(refusal)) from None
        return [_Layout(partial(xlsx.read_rows, sheet), sheet=clean_line(sheet.title)) for sheet in sheets]
    if is_binary(content):
        raise NoHeader("it is neither text nor an XLSX workbook.")
    text = decode(content)
    lines = csv.split_lines(text)
    if any(map(_MARKDOWN_RULE.fullmatch, lines[:HEADER_WITHIN])):
        raise NoHeader("it is a Markdown document.")

    def layout(separator: str) -> _Layout:
        return _Layout(lambda _width: csv.read_rows(lines, separator), separator)

    return [layout(separator) for separator in csv.possible_separators(text)]


def _possible_headers(layout: _Layout, headings: dict[str, list[str]], loosely: bool) -> Iterator[_Header]:
    for number, cells in enumerate(islice(layout.rows(xlsx.MAX_COLUMNS), HEADER_WITHIN), 1):
        keys = [heading_key(cell) for cell in (cells or [])[: xlsx.MAX_COLUMNS]]
        if cells and any(keys):
            places = _find_places(keys, headings)
            if loosely:
                taken = {place for found in places.values() for place in found}
                bare = ["" if place in taken else _bare_key(cells[place]) for place in range(len(keys))]
                places = {name: places[name] or found for name, found in _find_places(bare, headings).items()}
            if layout.sheet:
                cells = cells[: max(index for index, cell in enumerate(cells) if cell) + 1]
            yield _Header(layout, number, cells, {name: found for name, found in places.items() if found})


def _find_places(keys: list[str], headings: dict[str, list[str]]) -> dict[str, list[int]]:
    first = {key: place for place, key in reversed(list(enumerate(keys)))}
    return {name: [first[key] for key in known if key in first] for name, known in headings.items()}


def _bare_key(heading: str) -> str:
    """`Year (print)` gives the key of `Year`, and `年份 Year` that of `年份`."""
    if len(heading) > _LONGEST_HEADING:
        return ""
    bare = _NOTE.sub("", heading)
    return heading_key(re.sub("[A-Za-z]", "", bare) if _EAST_ASIAN.search(bare) else bare)


def _header_score(header: _Header) -> tuple[int, int]:
    return len(header.places), sum(bool(cell.strip()) for cell in header.cells)


def _likeliest_header(candidates: list[_Header]) -> _Header | None:
    """The first well-filled row of the width that most rows have. Lines of prose have none in common."""
    widths = Counter((header.layout, len(header.cells)) for header in candidates)
    layouts = Counter(header.layout for header in candidates)

    def score(header: _Header) -> tuple[bool, int, int]:
        alike = widths[header.layout, len(header.cells)]
        is_named = len(header.headings) >= max(2, len(header.cells) / 2)
        return is_named and alike > max(1, layouts[header.layout] / 2), len(header.places), alike

    best = max(candidates, key=score, default=None)
    if best and score(best)[0]:
        return best
    # A table of one column has no separator, and is known only by its short heading.
    first = next(iter(candidates), None)
    is_list = first and widths[first.layout, 1] == layouts[first.layout] > 1 and first.number == 1
    return first if first and is_list and re.fullmatch(r"\w+(?: \w+)?", first.cells[0].strip()) else None


def _sample_columns(header: _Header) -> list[Sample]:
    """Of two columns with one heading, only the first can be asked for."""
    rows = [cells for _, cells in islice(_body_rows(header, MAX_ROWS), _SAMPLE_ROWS) if cells]
    samples: dict[str, Sample] = {}
    for place, heading in enumerate(header.cells[: xlsx.MAX_COLUMNS]):
        if key := heading_key(heading):
            values = [shorten(clean_line(_first_value(cells, [place])[:200]), 60) for cells in rows]
            samples.setdefault(key, {"heading": clean_line(heading), "values": values})
    return list(samples.values())


def _body_rows(header: _Header, max_rows: int) -> Iterator[tuple[int, list[str] | None]]:
    """Yield the numbered rows below the header. Skip empty ones, and the header where joined exports repeat it."""
    headings = [cell.strip('\ufeff" ') for cell in header.cells]
    count = 0
    for number, cells in islice(enumerate(header.layout.rows(len(header.cells)), 1), header.number, None):
        if cells is not None:
            bare = [cell.strip('\ufeff" ') for cell in cells]
            if bare == headings or all(map(_BLANK.fullmatch, bare)):
                continue
        if (count := count + 1) > max_rows:
            raise Refusal(f"it has more than {max_rows:,} rows, which is the limit for a file. Split it.")
        yield number, cells


def _align_long_rows(
    rows: dict[int, list[str] | None],
    header: _Header,
    required: Collection[str],
    shapes: Mapping[str, re.Pattern[str]],
    warnings: list[str],
) -> Iterator[tuple[int, list[str] | None]]:
    """A cell that cannot be told is left empty. If it is required and not the only one, the row stays as it is."""
    first = {name: places[0] for name, places in header.places.items()}
    aligned = align_rows(
        {number: cells for number, cells in rows.items() if cells},
        len(header.cells),
        [place for places in header.places.values() for place in places],
        {place: shapes[name] for name, place in first.items() if name in shapes},
    )
    for number, cells in aligned.items():
        name, *others = [name for name, place in first.items() if cells[place] is None] or [""]
        if name in required and not others and header.layout.separator:
            # A separator that lacked its quotation marks has cut the cell into pieces.
            pieces = (rows[number] or [])[first[name] :]
            cut = pieces[: len(pieces) - len(cells) + first[name] + 1]
            cells[first[name]] = f"{header.layout.separator} ".join(filter(None, cut))
    aligned = {n: cells for n, cells in aligned.items() if all(cells[first[name]] is not None for name in required)}
    if aligned:
        unclear = [header.columns[name] for name, at in first.items() if any(c[at] is None for c in aligned.values())]
        warnings.append(
            f"there are more cells than headings in {count_of(len(aligned), 'row')}, first in row {min(aligned)}. "
            "The cells were matched to the columns by what they hold."
            + (f" Where that was unclear, these are left empty: {', '.join(unclear)}." if unclear else "")
        )
    return iter((rows | {number: [cell or "" for cell in cells] for number, cells in aligned.items()}).items())


def _first_value(cells: list[str], places: Iterable[int]) -> str:
    for place in places:
        if place < len(cells) and (text := clean_text(cells[place])):
            escaped = _ESCAPED.fullmatch(text)
            return (escaped.group(1) or escaped.group(2)) if escaped else text
    return ""


def _describe_bad_row(number: int, cells: list[str] | None, header: _Header) -> str:
    if cells is None:
        return f"row {number} opens a quotation mark that it never closes."
    return (
        f"row {number} has {len(cells)} cells, and the header has {len(header.cells)}. "
        "A cell that holds the separator needs quotation marks around it."
    )


def _describe_missing_header(candidates: list[_Header], required: Collection[str]) -> str:
    wanted = f"it has no header row with the column{'' if len(required) == 1 else 's'} {', '.join(required)}."
    nearest = max(candidates, key=_header_score, default=None)
    if nearest is None or not nearest.places:
        return wanted
    missing = ", ".join(name for name in required if name not in nearest.places)
    seen = shorten(", ".join(filter(None, map(clean_line, nearest.cells))), 200)
    return f"{wanted} Row {nearest.number} lacks {missing}; it has: {seen}."
