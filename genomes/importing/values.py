"""Reading single values from files in which types and spellings vary."""

import re
from functools import lru_cache
from typing import Any

from ideagene.text import clean_line, shorten, words_key

MAX_TITLE = 500
MAX_TEXT = 20_000


class Unreadable(Exception):
    """A record that must be skipped. The message is the cause."""


@lru_cache(maxsize=4096)
def code_of(label: str) -> str:
    """`Adaptive Radiation`, `adaptive-radiation` and `adaptiveRadiation` are one code."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label)
    return "_".join(re.findall(r"\w+", spaced.casefold().replace("_", " ")))


def fields_of(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unreadable(f"it is {quoted(value)}, not an object")
    return {code_of(key): entry for key, entry in value.items()}


def text_of(value: Any, name: str, limit: int) -> str:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        value = "; ".join(value)
    if isinstance(value, bool | dict | list):
        raise Unreadable(f"its {name} is {quoted(value)}, not text")
    text = "" if value is None else str(value)
    if len(text) > limit:
        raise Unreadable(f"its {name} has {len(text):,} characters, and the limit is {limit:,}")
    return text


def line_of(value: Any, name: str, limit: int) -> str:
    return clean_line(text_of(value, name, limit))


def title_of(value: Any) -> str:
    title = line_of(value, "title", MAX_TITLE)
    key = words_key(title)
    if not key:
        raise Unreadable("it has no title")
    # PostgreSQL cannot index much more, and some scripts take nine bytes a character in a key.
    if len(key.encode()) > 2_500:
        raise Unreadable("its title is too long")
    return title


def integer_of(value: Any) -> int | None:
    """3, 3.0 and "3" are 3."""
    match = re.fullmatch(r"(-?\d{1,9})(\.0+)?", str(value).strip())
    return int(match.group(1)) if match else None


def year_of(value: Any) -> int | None:
    """The one plausible year in a number, a date or a text."""
    years = set(re.findall(r"(?<!\d)(?:1[4-9]|2[01])\d\d(?!\d)", str(value)))
    return int(years.pop()) if len(years) == 1 else None


def quoted(value: Any) -> str:
    """A value for a message. Containers are only named, since they may hold labels."""
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    return "empty" if value in (None, "") else f"“{shorten(clean_line(str(value)), 60)}”"
