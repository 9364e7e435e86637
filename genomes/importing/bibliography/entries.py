"""Making papers' records from entries whose fields have been given the names used here."""

import html
import re
from collections.abc import Iterable, Mapping
from typing import Any

from genomes.identifiers import find_arxiv_id, find_doi
from genomes.importing.authors import authors_of
from genomes.importing.records import PaperRecord, Reading
from genomes.importing.values import MAX_TITLE, Unreadable, quoted, text_of, title_of, year_of
from ideagene.text import clean_line, clean_text, shorten

# Collaborations in physics list thousands of authors, and meeting abstracts run to pages.
MAX_ABSTRACT = 100_000

# By field: what exporters and services call it, the preferred name first.
NAMES = {
    "title": [
        "article title", "document title", "paper title", "item title", "primary title", "ti", "display name",
        "titel", "titre", "título", "original title",
    ],
    "authors": [
        "author", "author names", "author(s)", "au", "authorships", "authorships.author.display_name",
        "creators", "creator", "autoren", "auteurs", "autores", "first authors", "author list",
    ],
    "year": [
        "publication year", "pub year", "year published", "year of publication", "py", "jahr", "année", "año",
        "issued", "publication date", "pub date", "date of publication", "published", "date", "cover date",
    ],
    "venue": [
        "journal", "source title", "publication title", "journal/book", "container title", "journal name",
        "journal title", "secondary title", "book title", "publication name", "publication", "so", "conference",
        "conference name", "journal ref", "source",
    ],
    "abstract": [
        "abstract note", "ab", "abstract text", "paper abstract", "summary", "zusammenfassung", "résumé", "resumen",
        "notes abstract",
    ],
    "doi": ["di", "item doi", "doi link", "doi url", "digital object identifier"],
    "arxiv_id": ["arxiv", "eprint"],
    "url": ["link", "article url", "full text link", "pdf link", "source linkout", "entry id"],
    "note": ["extra", "archive id", "number"],
    "short_name": [],
    "key": ["citation key", "bibtex key", "cite key", "paper id", "id", "corpus id"],
    "references": ["referenced works", "out citations"],
}  # fmt: skip

_NO_VALUE = re.compile(r"\[no abstract available\]|n/?a|null|none|nan|-|#n/a|n\.d\.", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:i|em|sub|sup|inf|scp|italic|jats:[a-z-]+)>")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,6}|#x[0-9a-fA-F]{1,5});")


def reading_of(format: str, entries: Iterable[tuple[str, Mapping[str, Any] | Unreadable]]) -> Reading:
    """Each entry comes after its place in the file, such as "line 12"."""
    reading = Reading(format=format)
    for place, entry in entries:
        try:
            if isinstance(entry, Unreadable):
                raise entry
            reading.papers.append(_record_of(entry))
        except Unreadable as cause:
            reading.warnings.append(f"{place} is skipped: {cause}.")
            continue
        if reading.papers[-1].year is None and _line(entry, "year"):
            reading.warnings.append(f"{place} is kept without a year: its year is {quoted(entry['year'])}.")
    return reading


def _record_of(entry: Mapping[str, Any]) -> PaperRecord:
    doi, arxiv_id, url, note, venue = (_line(entry, name) for name in ("doi", "arxiv_id", "url", "note", "venue"))
    # Elsewhere, digits in the form of an arXiv id count only next to its name.
    mentions = [text for text in (url, venue, note) if re.search(r"arxiv|\babs/", text, re.IGNORECASE)]
    links = [link.partition("?")[0] for link in url.split() if "doi" in link.partition("?")[0]]
    abstract = _plain(text_of(entry.get("abstract"), "abstract", MAX_ABSTRACT))
    references = entry.get("references") or []
    return PaperRecord(
        title=title_of(_plain(text_of(entry.get("title"), "title", 2 * MAX_TITLE))),
        year=year_of(entry.get("year")),
        short_name=shorten(_line(entry, "short_name"), 100),
        authors=authors_of(entry.get("authors")),
        venue=shorten(_plain(venue), MAX_TITLE),
        doi=find_doi(" ".join([doi, *links, *re.findall(r"\bDOI: *(\S+)", note)])),
        arxiv_id=next(filter(None, map(find_arxiv_id, [arxiv_id, doi, *mentions])), ""),
        abstract="" if _NO_VALUE.fullmatch(abstract) else abstract,
        key=_line(entry, "key"),
        references=list(dict.fromkeys(filter(None, (clean_line(str(each)) for each in references)))),
    )


def _line(entry: Mapping[str, Any], name: str) -> str:
    """A field that a record can do without, so that a value of the wrong type is no reason to skip it."""
    value = entry.get(name)
    text = clean_line(str(value)[:2_000]) if isinstance(value, str | int | float) else ""
    return "" if _NO_VALUE.fullmatch(text) else text


def _plain(text: str) -> str:
    """Without the italics and entities that publishers leave in titles and abstracts."""
    return clean_text(_ENTITY.sub(lambda match: html.unescape(match.group()), _MARKUP.sub("", text)))
