"""Cleaning, comparing and parsing text that comes from people and their files."""

import re
import unicodedata
from collections.abc import Iterable

_BREAKS = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
# What a terminal leaves in text that was copied from it.
TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
# Also controls, lone surrogates (PostgreSQL refuses them and NUL), byte-order marks and direction overrides.
_UNPRINTABLE = re.compile(
    f"{TERMINAL_COLOUR.pattern}|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff\u200b\u202a-\u202e]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOT_ASCII_WORD = re.compile(r"[^a-z0-9+# ]")


def clean_text(text: str) -> str:
    """Return the text in Unicode's composed form, with plain line ends and without unprintable characters."""
    plain = text if text.isprintable() else _UNPRINTABLE.sub("", _BREAKS.sub("\n", text))
    return unicodedata.normalize("NFC", plain).strip()


def clean_line(text: str) -> str:
    is_plain = text.isascii() and text.isprintable()
    return " ".join((text if is_plain else clean_text(text)).split())


def name_key(name: str) -> str:
    """A key under which two spellings of one name are equal, whatever their case and spacing."""
    return unicodedata.normalize("NFKC", clean_line(name)).casefold()


def words_key(text: str) -> str:
    """The words of a text without case, accents or punctuation. `+` and `#` stay: PointNet++ is no PointNet."""
    if text.isascii() and text.isprintable():
        return " ".join(_NOT_ASCII_WORD.sub(" ", text.lower()).split())
    letters = _ACCENTS.sub("", unicodedata.normalize("NFKD", clean_line(text).casefold()))
    return " ".join(_NOT_ASCII_WORD.sub(_kept_in_word, letters).split())


def _kept_in_word(character: re.Match[str]) -> str:
    return character[0] if unicodedata.category(character[0])[0] in "LMN" else " "


def fold(text: str) -> str:
    """The text without case or accents. Its punctuation stays."""
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())


def find_by_words(texts: Iterable[tuple[int, str]], query: str) -> list[int]:
    """The ids of the texts that have every word of the query, whatever its case and accents."""
    words = fold(query).split()
    return [pk for pk, text in texts if not words or all(map(fold(text).__contains__, words))]


def distinct_words(texts: Iterable[str]) -> str:
    """All that stands between the spaces of these texts, folded, and each once."""
    return " ".join(sorted({word for text in texts for word in fold(text).split()}))


def title_key(title: str) -> str:
    """The `words_key` of a title, cut to what PostgreSQL can index. Some scripts take nine bytes a character in it."""
    return words_key(title).encode()[:2_500].decode(errors="ignore")


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def whole_number(text: str | None) -> int | None:
    """Parse an id or a counter that a user sent. Anything else gives None."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 10 else None
