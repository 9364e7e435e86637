"""Papers in a table, one a row: CSV, TSV and XLSX."""

import re
from collections.abc import Mapping
from typing import Any

from genomes.importing.bibliography.entries import read_entries
from genomes.importing.bibliography.field_names import NAMES
from genomes.importing.bibliography.reference_lists import is_printed
from genomes.importing.choices import FIELDS
from genomes.importing.readers import MAX_RECORDS, UnknownColumns, UnknownFormat, unknown_format
from genomes.importing.records import Reading
from genomes.papers.identifiers import find_arxiv_id, find_doi
from ideagene.files.tables import NoHeader, Table, heading_key, read_table
from ideagene.text import shorten

# Scopus and Web of Science give these beside a column of authors with initials.
_FULL_NAMES = "author full names"
_COLUMNS = NAMES | {_FULL_NAMES: ["author full name", "af"], "eid": []}
_COLUMNS |= {"cited volume": ["vl", "volume"], "cited page": ["bp", "start page", "page start"]}
# By these, the cells of a row that is longer than the header are told apart. Scopus ends its rows with the EID.
_SHAPES = {
    name: re.compile(shape)
    for name, shape in {
        "title": r"^(?!http|10\.\d{4}|2-s2).*[^\W\d_]{2}(?:.*[^;])?$",
        "authors": r"^\D*[^\W\d_]{2}\D*$",
        _FULL_NAMES: r"^[^\W\d_][^;]*, ",
        "year": r"^(?:1[4-9]|2[01])\d\d\b(?!\.\d{4})",
        "venue": r"^(?!http|10\.\d{4}|2-s2).*[^\W\d_]{2}",
        "doi": r"^(?:\S*doi\.org/)?10\.\d{4}",
        "url": r"^https?://",
        "abstract": r"\b(?:[Ww]e|[Tt]his|is|are|was|were|No abstract)\b|\w{3}[.。]$",
        "references": r"\w\.,.*\((?:1[4-9]|2[01])\d\d\)",
        "eid": r"^2-s2\.0-",
    }.items()
}
# Springer leaves out the separator, as in "Bea AaltoDan McOkoro".
_BETWEEN_JOINED_NAMES = re.compile(r"(?<=[a-zß-öø-ÿ])(?<!\bMc)(?<!\bMac)(?<!\b[DL][aei])(?<!\bVan)(?=[A-ZÀ-ÖØ-Þ])")


def read(content: bytes, name: str, columns: Mapping[str, str] | None = None) -> Reading | None:
    """`columns` has the heading that the user chose for a field, or "" where no column holds it."""
    chosen = dict(columns or {})
    if "authors" in chosen:
        chosen[_FULL_NAMES] = ""
    try:
        table = read_table(
            content,
            _COLUMNS,
            ["title"],
            skip_bad_rows=True,
            max_rows=MAX_RECORDS,
            chosen=chosen,
            shapes=_SHAPES,
            loosely=True,
        )
    except NoHeader as cause:
        raise _explain(cause, chosen) from None
    if _is_prose(table) and "title" not in chosen:
        return None
    entries = ((f"row {number}", _map_fields(cells, table.columns)) for number, cells in table.rows)
    reading = read_entries({"": "XLSX", "\t": "TSV"}.get(table.separator, "CSV"), entries)
    reading.warnings[:0] = table.warnings
    reading.table = {"columns": table.samples, "fields": _name_columns(table.columns)}
    return reading


def _explain(cause: NoHeader, chosen: Mapping[str, str]) -> UnknownFormat:
    if not cause.headings:
        return UnknownFormat(unknown_format(f"Read as a table, {cause}"))
    known = set(map(heading_key, cause.headings))
    absent = [
        f"“{shorten(heading, 60)}”" for heading in chosen.values() if heading and heading_key(heading) not in known
    ]
    fault = f"it has no column {' or '.join(absent)}" if absent else "no title column was found"
    message = f"{fault}. Its columns are: {shorten(', '.join(cause.headings), 600)}."
    return UnknownColumns(message, {"columns": list(cause.samples), "fields": _name_columns(cause.columns)})


def _name_columns(found: Mapping[str, str]) -> dict[str, str]:
    named = {field: heading for field, heading in found.items() if field in FIELDS}
    return named | ({"authors": found[_FULL_NAMES]} if _FULL_NAMES in found else {})


def _is_prose(table: Table) -> bool:
    """Whether the "table" is a text file of notes with a line that says just "Title"."""
    if table.width != 1 or not table.separator:
        return False
    is_late = bool(table.rows) and table.rows[0].number > 6
    return is_late or not table.columns["title"].replace(" ", "").isalpha()


def _map_fields(cells: dict[str, str], columns: Mapping[str, str]) -> dict[str, Any]:
    printed = cells["references"] if is_printed(cells["references"]) else ""
    listed = [] if printed else re.split(r"[;,|\n]", cells["references"])
    if "key" not in columns:
        # Anything else may be a count of references, or a database's own ids.
        listed = [each for each in listed if find_doi(each) or find_arxiv_id(each)]
    authors = cells[_FULL_NAMES] or cells["authors"]
    if columns.get("doi") == "Item DOI" and not re.search("[,;]", authors):
        authors = _BETWEEN_JOINED_NAMES.sub(";", authors)
    return {
        **cells,
        "authors": authors,
        "references": [key.strip(" []'\"") for key in listed],
        "reference_list": printed,
    }
