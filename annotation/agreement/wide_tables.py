"""Label files with a column for each rater, or a row for each: finding the labels, and giving each a row of its own."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from annotation.agreement.spellings import MISSING, list_some, parse_number
from ideagene.errors import Refusal
from ideagene.files.json_tables import read_table_or_json
from ideagene.files.tables import MAX_ROWS, NoHeader, Row, heading_key
from ideagene.files.xlsx import MAX_COLUMNS
from ideagene.text import clean_line, count_of, name_key, words_key

MAX_CELLS = 5_000_000
# Every rater has a cell for every item, so a mark for a gap is one even among words. "None" and "?" may be labels.
_GAPS = (MISSING | {"*", "·", "--", "—"}) - {"none", "?"}
_RATER = re.compile(r"[A-Z]|[A-Za-z][ _]?\d+|(?i:.*(?:rater|coder|annotator|judge|observer|reviewer|expert).*)")
_NUMBERED_LABEL = re.compile(r"(?:label|rating|score|code) ?\w")
# A heading with one of these words describes the item or sums up the raters. So does a bare "label" beside them.
_NO_RATER = frozenset(
    """id index unnamed text title abstract note notes comment comments reason rationale email date time timestamp
    seconds duration confidence gold truth majority consensus final adjudicated agree agreement mean average avg median
    sd std total sum""".split()  # noqa: SIM905
)
_SUMMARIES = frozenset({"total", "sum", "mean", "average", "median", "sd", "std"})
_ADVICE = "Name the raters' columns with --raters, or with a label in each row, give --item, --annotator and --label."

# How often each text stands in a column. Numbers are parsed, and gaps are left out.
Values = Counter[str | float]


def read_wide(
    content: bytes,
    columns: Mapping[str, Sequence[str]],
    required: Collection[str],
    item: str,
    *,
    raters: Sequence[str] = (),
    seen: Sequence[str] = (),
    points: Sequence[str] = (),
) -> tuple[list[Row], list[str]]:
    """Rows with the cells of `columns`, of which `item`, "annotator" and "label" hold one label. Also warnings.

    `seen` are the headings that the file seems to have. NoHeader means that it is no such table.
    """
    # Beside people's columns, "judge" heads a model's labels.
    columns = {**columns, "annotator": [heading for heading in columns["annotator"] if heading != "judge"]}
    if item == "item":
        columns["item"] = ["item id", "id", *columns["item"]]
    headings = list(raters) or _headings(content, [item, *columns[item], "annotator", *columns["annotator"]]) or seen
    if len(headings) >= MAX_COLUMNS:
        raise Refusal(f"it has {MAX_COLUMNS} columns or more, which is past the limit. Give each label a row.")
    # No heading is taken for one of `columns`, since it never starts with a space.
    own: dict[str, list[str]] = {f" {heading}": [] for heading in headings}
    needed = [*required, *(own if raters else ())]
    table = read_table_or_json(content, columns | own, needed, max_rows=MAX_CELLS // max(5, len(headings)))
    # People close a sheet with rows that sum it up, and name them in the first column.
    names = [item] if raters else [item, *list(own)[:1]]
    while table.rows and any(words_key(table.rows[-1].cells[name]) in _SUMMARIES for name in names):
        table.warnings.append(f"row {table.rows.pop().number} sums up the others, and is not read.")
    taken = {table.columns.get(name) for name in columns}
    free = [heading for heading in headings if raters or table.columns.get(f" {heading}") not in taken]
    texts = {heading: Counter(clean_line(row.cells[f" {heading}"]) for row in table.rows) for heading in free}
    marks = _gap_marks(texts.values(), points)
    values = {heading: found for heading in free if (found := _values(texts[heading], marks))}
    is_by_row = not raters and "annotator" in table.columns
    if is_by_row and (item in table.columns or "label" in table.columns or len(values) < 2):
        raise NoHeader
    key = "annotator" if is_by_row else item
    if raters:
        chosen = free
    elif is_by_row:
        chosen = [heading for heading in values if not _describes_item(heading)]
    else:
        chosen = _find_raters(values, "" if item in table.columns else headings[0], table.rows)
    _require_own_headings(chosen, table.headings)
    if not raters:
        _require_one_row_each(table.rows, key, list(columns) if key in table.columns else [])
        left_out = [heading for heading in values if heading not in chosen]
        table.warnings.append(
            f"{len(chosen)} columns are read as {'items' if is_by_row else 'raters'}: {list_some(chosen, 12)}."
            + (f" These are not: {list_some(left_out, 12)}." if left_out else "")
            + ("" if is_by_row else " To choose others, give --raters.")
        )
    if gaps := [(text, n) for heading in chosen for text, n in texts[heading].items() if name_key(text) in marks]:
        number, named = sum(n for _, n in gaps), list_some(sorted({text for text, _ in gaps}))
        table.warnings.append(f"{count_of(number, 'cell')} read as missing: {named}. A label must be named in --scale.")
    if sum(values[heading].total() for heading in chosen if heading in values) > MAX_ROWS:
        raise Refusal(f"it has more than {MAX_ROWS:,} labels, which is the limit for a file. Split it.")
    skipped, rows = {"", *(text for text, _ in gaps)}, []
    for number, cells in table.rows:
        shared = {name: cells[name] for name in columns} | ({} if key in table.columns else {item: f"in row {number}"})
        for heading in chosen:
            if (label := clean_line(cells[f" {heading}"])) not in skipped:
                rows.append(Row(number, shared | {item if is_by_row else "annotator": heading, "label": label}))
    return rows, table.warnings


def _headings(content: bytes, keys: Sequence[str]) -> list[str]:
    """The headings beside a column that names the rows. That column marks the header however empty the rest is."""
    with suppress(NoHeader):
        return read_table_or_json(content, {keys[0]: keys}, keys[:1]).headings
    return []


def _gap_marks(columns: Collection[Counter[str]], points: Sequence[str]) -> set[str]:
    has_plus = any("+" in texts for texts in columns)
    return _GAPS - set(map(name_key, points)) - ({"-", "–"} if has_plus else set())


def _values(texts: Counter[str], marks: Collection[str]) -> Values:
    values: Values = Counter()
    for text, times in texts.items():
        if text and (key := name_key(text)) not in marks:
            values[key if (number := parse_number(text)) is None else number] += times
    return values


def _numbers(values: Values) -> list[float]:
    """A column's numbers, or none if it mostly holds words."""
    numbers = [value for value in values if isinstance(value, float)]
    return numbers if 2 * sum(values[number] for number in numbers) > values.total() else []


def _describes_item(heading: str) -> bool:
    return not _NO_RATER.isdisjoint(words_key(heading).split())


def _is_named_as_rater(heading: str) -> bool:
    return bool(_RATER.fullmatch(heading) or _NUMBERED_LABEL.fullmatch(words_key(heading)))


def _find_raters(values: Mapping[str, Values], first: str, rows: Sequence[Row]) -> list[str]:
    """The columns that hold the same kind of values. `first` is the first heading, or empty if the items' is known.

    One person's scores on several criteria look the same, so `read_wide` names the chosen columns in a warning.
    """
    possible = {heading: found for heading, found in values.items() if not _describes_item(heading)}
    if first in possible and not _is_named_as_rater(first) and _names_rows(first, possible, rows):
        del possible[first]
    groups = [group for group in _group_alike(possible) if len(group) > 1]
    named = list(filter(_is_named_as_rater, possible))
    if len(groups) > 1:
        groups = [group for group in groups if set(group) & set(named)] or groups
    if len(groups) > 1:
        either = " or ".join(list_some(group, 3) for group in groups[:3])
        raise Refusal(f"it is unclear whether the raters are {either}. {_ADVICE}")
    raters = [heading for heading in possible if heading in named or any(heading in group for group in groups)]
    if len(raters) < 2:
        raise NoHeader
    _require_header(raters, values, is_sure=not first)
    if first in possible and first not in raters and len(values[first]) < 0.75 * len(rows):
        raise Refusal(f"its first column, “{first}”, neither holds labels nor names each row once. {_ADVICE}")
    _require_labels({heading: values[heading] for heading in raters}, rows)
    return raters


def _names_rows(heading: str, values: Mapping[str, Values], rows: Sequence[Row]) -> bool:
    """Whether a column has a value of its own for each row: counted up, or else unlike the other columns' values."""
    own = values[heading]
    numbers = _numbers(own)
    counts_up = len(numbers) > 2 and numbers == sorted(numbers) and all(map(float.is_integer, numbers))
    return len(own) == len(rows) and (counts_up or (bool(numbers) and _is_out_of_range(heading, values)))


def _is_out_of_range(heading: str, values: Mapping[str, Values]) -> bool:
    """Whether a column's middle number lies further outside the others' range than that range is long."""
    others = [number for other, found in values.items() if other != heading for number in _numbers(found)]
    own = sorted(value for value in values[heading].elements() if isinstance(value, float))
    low, high = min(others, default=0), max(others, default=0)
    return bool(own) and abs(own[len(own) // 2] - (low + high) / 2) > 1.5 * max(high - low, 1)


def _group_alike(values: Mapping[str, Values]) -> list[list[str]]:
    """All columns of numbers are one group. A column of words joins those that have half of its cells' words."""
    groups: list[list[str]] = []
    for heading in (heading for heading in values if not _numbers(values[heading])):
        joined = [group for group in groups if any(_share_words(values[heading], values[other]) for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(other for group in joined for other in group), heading])
    return [*groups, [heading for heading in values if _numbers(values[heading])]]


def _share_words(one: Values, other: Values) -> bool:
    shared = one.keys() & other.keys()
    return any(2 * sum(values[word] for word in shared) >= values.total() for values in (one, other))


def _require_header(raters: Sequence[str], values: Mapping[str, Values], *, is_sure: bool) -> None:
    are_labels = [
        parse_number(heading) is not None or any(name_key(heading) in values[other] for other in raters)
        for heading in raters
    ]
    if all(are_labels) and not is_sure:
        raise Refusal(
            f"{list_some(raters)} look like labels, so it seems to have no header. Add a first row with the raters' "
            "names. If these are their names, give them with --raters."
        )


def _require_own_headings(chosen: Sequence[str], headings: Sequence[str]) -> None:
    times = Counter(map(heading_key, headings))
    if twice := sorted({heading for heading in chosen if times[heading_key(heading)] > 1}):
        raise Refusal(f"several columns have the heading {list_some(twice)}. Give each its own, in a header row.")


def _require_labels(values: Mapping[str, Values], rows: Sequence[Row]) -> None:
    """Refuse tables of other things, which would give a figure that means nothing."""
    if odd := [each for each in values if not _is_named_as_rater(each) and _is_out_of_range(each, values)]:
        raise Refusal(f"the numbers under {list_some(odd)} are unlike those in the other columns. {_ADVICE}")
    parts = [words_key(heading).rpartition(" ") for heading in values]
    starts, ends = {start for start, _, _ in parts}, {end for _, _, end in parts}
    if min(len(starts), len(ends)) > 1 and len(starts) * len(ends) == len(parts) and "" not in starts:
        raise Refusal(f"its columns {list_some(list(values))} seem to hold answers to several questions. {_ADVICE}")
    if all(isinstance(value, float) and value.is_integer() for found in values.values() for value in found):
        patterns = {tuple(row.cells[f" {heading}"] for heading in values) for row in rows}
        sums = {sum(parse_number(cell) or 0 for cell in pattern) for pattern in patterns}
        if len(patterns) > 2 and len(sums) == 1 and min(sums) > 1:
            raise Refusal(
                f"each row adds up to {min(sums):g}, so it seems to count how many raters chose each label. "
                f"The labels themselves are needed. {_ADVICE}"
            )


def _require_one_row_each(rows: Sequence[Row], key: str, columns: Sequence[str]) -> None:
    """A file with a label in each row, under headings that are not known, names most items several times."""
    distinct = {tuple(row.cells[name] for name in columns if name != "label") for row in rows}
    if columns and len(distinct) < 0.75 * len(rows):
        raise Refusal(f"it has several rows for one {key}, and no columns item, annotator and label. {_ADVICE}")
