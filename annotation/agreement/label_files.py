"""Reading a label file: a table or JSON with a row for each label, or a column for each rater."""

import shlex
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.agreement.details import Grouping, group_by_name
from annotation.agreement.spellings import MISSING, Cell, list_some, parse_labels, unify_spellings
from annotation.agreement.wide_tables import read_wide
from ideagene.errors import Refusal
from ideagene.files.json_tables import read_table_or_json
from ideagene.files.tables import NoHeader, Row
from ideagene.stats.labels import Label, Labels
from ideagene.stats.scales import Scale
from ideagene.text import clean_line, count_of, name_key

# At the ratio level, alpha needs the distance between every two values.
MOST_RATIO_VALUES = 5000
# Other headings under which each column is found.
_HEADINGS = {
    "item": ["item id", "task", "task id", "unit", "subject"],
    "annotator": ["annotator id", "rater", "coder", "worker", "worker id", "judge"],
    "label": ["rating", "score", "value", "answer"],
}
# These columns are always read: labels that differ in one answer different questions, and are no repeats.
_QUESTION_COLUMNS = ("field", "campaign", "unit")


@dataclass(frozen=True)
class LabelFileOptions:
    level: str = "nominal"
    # The scale's points in order.
    points: Sequence[str] = ()
    # Other headings for `item`, `annotator`, `label` and `unit`.
    headings: Mapping[str, str] = field(default_factory=dict)
    # Pairs of a column and a value. The values for one column are alternatives.
    where: Sequence[tuple[str, str]] = ()
    by: Sequence[str] = ()
    missing: Sequence[str] = ()
    # Which of one person's labels for one item counts: `first` or `last`. With `refuse`, a repeat is an error.
    repeats: str = "first"
    # The raters' headings, in a file with a column for each. By default they are found from what the columns hold.
    raters: Sequence[str] = ()


class LabelFile(NamedTuple):
    labels: Labels
    groupings: dict[str, Grouping]
    warnings: list[str]


def read_labels(content: bytes, options: LabelFileOptions) -> LabelFile:
    """Read a file's labels. The caller puts the file's name before the message of a Refusal."""
    columns = {name: options.headings.get(name, name) for name in {**_HEADINGS, **options.headings}}
    rows, warnings = _read_rows(content, columns, options)
    rows = _filter_rows(rows, options.where)
    for row in rows:
        for name in ("item", "annotator"):
            if row.cells[columns["label"]] and not row.cells[columns[name]]:
                raise Refusal(f"row {row.number} has a label and no {name}. Fill it in, or delete the row.")

    cells = [Cell(row.number, clean_line(row.cells[columns["label"]]), index) for index, row in enumerate(rows)]
    values, scale = parse_labels(cells, Scale(tuple(options.points), options.level), options.missing, warnings)
    rows = [rows[index] for index in values]
    if not rows:
        raise Refusal("it has no labels" + (" in the rows that --where selects." if options.where else "."))
    names = unify_spellings((clean_line(row.cells[columns["annotator"]]) for row in rows), "annotator", warnings)
    labels = [
        Label(
            item=_clean_id(row.cells[columns["item"]]),
            unit=_clean_id(row.cells[columns["unit"]]) if "unit" in columns else "",
            annotator=names[clean_line(row.cells[columns["annotator"]])],
            value=value,
        )
        for row, value in zip(rows, values.values(), strict=True)
    ]
    _warn_of_odd_ids({str(label.item) for label in labels}, warnings)
    _require_one_question(rows, labels)
    campaigns = _values_in(rows, "campaign")
    if len(campaigns) > 1 and "campaign" not in [*options.by, *columns.values()]:
        warnings.append(
            f"the figures pool {len(campaigns):,} campaigns. Choose one with {_suggest_filters('campaign', campaigns)}."
        )
    found = Labels.of(_without_repeats(rows, labels, options.repeats, warnings), scale)
    if options.level == "ratio" and len(found.values) > MOST_RATIO_VALUES:
        raise Refusal(f"it has more than {MOST_RATIO_VALUES:,} distinct labels, the limit at ratio level. Round them.")
    return LabelFile(found, {column: _group_by_column(rows, labels, column) for column in options.by}, warnings)


def _read_rows(content: bytes, columns: Mapping[str, str], options: LabelFileOptions) -> tuple[list[Row], list[str]]:
    """A row for each label, however the file is laid out."""
    wanted = {heading: _HEADINGS.get(heading, []) for heading in columns.values()}
    wanted |= {name: [] for name in [*options.by, *(name for name, _ in options.where)] if name not in wanted}
    every: dict[str, list[str]] = {name: [] for name in _QUESTION_COLUMNS} | wanted
    names_columns = options.headings.keys() & {"annotator", "label"}
    if options.raters and names_columns:
        raise Refusal("--raters is for a file with a column for each rater, and --annotator and --label are not.")
    required = [name for name in wanted if name not in _HEADINGS]
    if options.raters:
        return read_wide(content, every, required, columns["item"], raters=options.raters, points=options.points)
    try:
        table = read_table_or_json(content, every, list(wanted))
    except NoHeader as refusal:
        if names_columns:
            raise
        try:
            return read_wide(content, every, required, columns["item"], seen=refusal.headings, points=options.points)
        except NoHeader:
            raise refusal from None
    return table.rows, table.warnings


def _filter_rows(rows: list[Row], where: Sequence[tuple[str, str]]) -> list[Row]:
    for column in {column for column, _ in where}:
        allowed = {name_key(value) for name, value in where if name == column}
        rows = [row for row in rows if name_key(row.cells[column]) in allowed]
    return rows


def _clean_id(text: str) -> str:
    return unicodedata.normalize("NFKC", clean_line(text))


def _warn_of_odd_ids(items: Collection[str], warnings: list[str]) -> None:
    """Similar ids are not merged as names are, because many real ids differ only in letter case."""
    spellings = Counter(item.casefold().removesuffix(".0") for item in items)
    if twins := sorted(key for key, number in spellings.items() if number > 1):
        warnings.append(
            f"items that differ only in letter case or a final .0 are read as different: {list_some(twins)}."
        )
    if gaps := sorted(item for item in items if item.casefold() in MISSING):
        warnings.append(f"these look like missing values, and each is read as one item: {list_some(gaps)}.")


def _values_in(rows: Sequence[Row], column: str) -> list[str]:
    texts = dict.fromkeys(row.cells[column] for row in rows)
    return list({name_key(text): clean_line(text) for text in texts if text}.values())


def _suggest_filters(column: str, values: Sequence[str]) -> str:
    return list_some([f"--where {shlex.quote(f'{column}={value}')}" for value in values], 12, quoted=False)


def _require_one_question(rows: Sequence[Row], labels: Sequence[Label]) -> None:
    """Refuse a file that mixes questions: dropping the seeming repeats would measure an arbitrary one."""
    distinct = len({label[:3] for label in labels})
    for column in _QUESTION_COLUMNS if distinct < len(labels) else ():
        values = _values_in(rows, column)
        keys = ((label[:3], name_key(row.cells[column])) for row, label in zip(rows, labels, strict=True))
        if len(values) > 1 and len(set(keys)) > distinct:
            advice = "Add --unit unit" if column == "unit" else f"Choose one with {_suggest_filters(column, values)}"
            raise Refusal(f"an annotator has several labels for one item, because the {column} differs. {advice}.")


def _without_repeats(rows: Sequence[Row], labels: Sequence[Label], rule: str, warnings: list[str]) -> Iterable[Label]:
    """Keep one label for each person and item, since a second one would pass for agreement.

    Rows that were copied under another item id cannot be detected, and raise alpha. --where can leave them out.
    """
    kept: dict[Hashable, tuple[int, Label]] = {}
    repeats = []
    for (number, _), label in zip(rows, labels, strict=True):
        if (key := label[:3]) in kept:
            repeats.append(f"{label.annotator} on item {label.item} (rows {kept[key][0]} and {number})")
        if key not in kept or rule == "last":
            kept[key] = number, label
    if repeats:
        named = f"{count_of(len(repeats), 'repeated label')}, by the same annotator for the same item: "
        named += list_some(repeats, quoted=False)
        if rule == "refuse":
            raise Refusal(f"it has {named}. Remove them, or choose with --repeats first or --repeats last.")
        warnings.append(f"{named}. Only each annotator's {rule} label counts.")
    return (label for _, label in kept.values())


def _group_by_column(rows: Sequence[Row], labels: Sequence[Label], column: str) -> Grouping:
    groups: dict[Hashable, str] = {}
    for row, label in zip(rows, labels, strict=True):
        item, name = label.item, clean_line(row.cells[column])
        if groups.setdefault(item, name) != name:
            raise Refusal(
                f"row {row.number} gives item {item} the {column} “{name}”, and an earlier row “{groups[item]}”. "
                "--by needs a column with one value for each item."
            )
    return group_by_name(groups)
