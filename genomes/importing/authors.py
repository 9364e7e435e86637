"""Splitting a list of authors, however its exporter separates them. Names stay as they were written."""

import re
from typing import Any

from genomes.importing.values import fields_of
from ideagene.text import clean_line

_AND = re.compile(r",? (?:and|&) ")
_INITIALS = re.compile(r"(?:[^\W\d_]\.[ -]?)+|[A-Z]{1,3}|[JS]r\.?")
_NOBODY = {"others", "et al", "et al.", "n/a", "anonymous", "[anonymous]", "[no author name available]"}
_SCOPUS_ID = re.compile(r" \(\d{6,}\)$")


def authors_of(value: Any) -> list[str]:
    names = (
        map(_name_of, value)
        if isinstance(value, list)
        else _split(value if isinstance(value, str) else _name_of(value))
    )
    cleaned = (_SCOPUS_ID.sub("", clean_line(name)).strip(" ,") for name in names)
    return [name for name in cleaned if name and name.casefold() not in _NOBODY]


def _name_of(value: Any) -> str:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    fields = fields_of(value)
    for key in ("name", "full_name", "display_name", "literal", "author"):
        if fields.get(key):
            return _name_of(fields[key])
    parts = ("given", "first", "first_name", "non_dropping_particle", "family", "last", "last_name")
    return " ".join(_name_of(fields.get(part)) for part in parts)


def _split(text: str) -> list[str]:
    if text.startswith(("['", '["')) and text.endswith("]"):
        # A list as Python prints it into a cell.
        return [single or double for single, double in re.findall(r"""'([^']*)'|"([^"]*)\"""", text)]
    if re.search(r"[;|]|//", text):
        return re.split(r"[;|]|//", text)
    return [name for line in text.split("\n") for part in _AND.split(line) for name in _by_commas(part, line)]


def _by_commas(text: str, whole: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) == 2 and (" " not in parts[0] or parts[0][0].islower() or (" " not in parts[1] and text != whole)):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and (_INITIALS.fullmatch(part) or (" " not in part and len(parts) == 2)):
            names[-1] += f", {part}"
        else:
            names.append(part)
    # PubMed writes initials without stops, but ends its list with one.
    if names and text.count(".") == 1 and re.search(r"\w [A-Z]{1,3}\.$", text):
        names[-1] = names[-1].removesuffix(".")
    return names
