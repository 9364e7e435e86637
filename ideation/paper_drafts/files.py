"""Reading a draft from a PDF, a Markdown or text file, or pasted text.

A draft is private. So a PDF is never sent to GROBID, and a scan is not recognised, which would leave a copy in a cache.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePath

from django.utils.translation import gettext, gettext_noop

from genomes.importing.parsed_pdf import NoText, Section
from genomes.importing.pdf.reader import is_pdf, parse_pdf
from genomes.references.entries import ListedReference
from genomes.references.lists import find_references, find_typed_references
from genomes.similarity import terms_of
from ideagene.errors import Refusal, refusals_about
from ideagene.files.text import decode, is_binary
from ideagene.richtext import plain_blocks
from ideagene.text import clean_line, clean_text, shorten, words_key

MAX_PDF_BYTES = 30_000_000
MAX_CHARACTERS = 300_000
# No encoding takes more than four bytes for a character.
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4
MAX_TITLE = 300
# The process that opens a PDF runs without Django, so its usual refusals are marked for translation here.
_PDF_REFUSALS = (
    gettext_noop("it is an encrypted PDF that needs a password. Save a copy without one."),
    gettext_noop("it is a broken or incomplete PDF. Download it again."),
)
# A draft without a title is named by so many of its first characters.
OPENING = 80

# RTF, HTML and XML are text too, but their tags would be compared as words, and their references missed.
_OTHER_MARKUP = re.compile(r"\W{0,20}?(?:\{\\rtf|<\?xml|<!doctype|<html)", re.IGNORECASE)
# Word processors put in spaces that do not break, after which no heading or entry would be recognised.
_OTHER_SPACE = re.compile(r"[^\S\n\t ]")
_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w-]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^(title|abstract):[ \t]*(?:[|>][+-]?)?(.*(?:\n+[ \t]+.*)*)", re.MULTILINE | re.IGNORECASE)
# Markdown's footnotes and their marks become the entries and marks of a numbered list.
_FOOTNOTE = re.compile(r"\[\^([\w-]{1,50})\]:?")
_MARKED_HEADING = re.compile(r"^#{1,6} (.+)$", re.MULTILINE)
_TITLE_LABEL = re.compile(r"^(?:title|标题|题目) ?[:：] ?", re.IGNORECASE)
_TWO_SENTENCES = re.compile(r"\w{3}\. .*\.$|。.")
_FIRST_SECTION = re.compile(r"(?:1\.? )?(?:abstract|summary|introduction|background|摘要|引言)(?: ?[:：].*|\.)?", re.I)


@dataclass(frozen=True)
class DraftText:
    """What was read from a draft. Every value can be stored as JSON, and offsets are code points of `text`."""

    title: str
    text: str
    references: list[ListedReference] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_draft(content: bytes | str, name: str = "", edit_of: DraftText | None = None) -> DraftText:
    """Read a file's bytes, or pasted text. A Refusal's message starts with the file's name.

    A text is Markdown, unless it is an edit of a draft that was read before.
    """
    with refusals_about(clean_line(name) or gettext("The draft")):
        if isinstance(content, str):
            return _read_text(content, edit_of)
        if is_pdf(content):
            return _read_pdf(content, name)
        if content and name.lower().endswith(".pdf"):
            raise Refusal(gettext("it is no PDF, although its name says so. Save it again."))
        # The start is enough to tell, and a large file is then refused at once.
        if is_binary(content[:MAX_TEXT_BYTES]):
            raise _other_format()
        if len(content) > MAX_TEXT_BYTES:
            raise _too_long()
        text = decode(content)
        if _OTHER_MARKUP.match(text):
            raise _other_format()
        return _read_text(text)


def _other_format() -> Refusal:
    return Refusal(gettext("it is not a PDF, Markdown or text. Save it as one of those, or paste its text."))


def _too_long() -> Refusal:
    message = gettext("it is longer than the limit of %(limit)s characters. Give its main part and its references.")
    return Refusal(message % {"limit": f"{MAX_CHARACTERS:,}"})


def _read_pdf(content: bytes, name: str) -> DraftText:
    if len(content) > MAX_PDF_BYTES:
        message = gettext("it is larger than the limit of %(limit)s MB. Save it with smaller pictures.")
        raise Refusal(message % {"limit": MAX_PDF_BYTES // 10**6})
    try:
        parsed = parse_pdf(content)
    except NoText:
        raise Refusal(
            gettext("it is a PDF without text, such as a scan. Run text recognition (OCR) on it, or paste its text.")
        ) from None
    except Refusal as refusal:
        if str(refusal) in _PDF_REFUSALS:
            raise Refusal(gettext(str(refusal))) from None
        raise
    text, warnings = parsed["text"], []
    if len(text["content"]) > MAX_CHARACTERS:
        raise _too_long()
    if empty := parsed["empty_pages"]:
        message = gettext("These pages have no text, and may be pictures or scans: %(pages)s.")
        warnings.append(message % {"pages": shorten(", ".join(map(str, empty)), 80)})
    title = clean_line(parsed["details"]["title"] or PurePath(name).stem) or _opening(text["content"])
    return DraftText(shorten(title, MAX_TITLE), text["content"], text["references"], text["sections"], warnings)


def _read_text(written: str, edit_of: DraftText | None = None) -> DraftText:
    if len(written) > MAX_CHARACTERS:
        raise _too_long()
    written = _OTHER_SPACE.sub(" ", clean_text(written))
    found = _edited_blocks(written, edit_of) if edit_of else _markdown_blocks(written)
    # A character reference can bring back what was cleaned away.
    blocks = [(cleaned, is_heading) for block, is_heading in found if (cleaned := clean_text(block))]
    text = "\n\n".join(block for block, _ in blocks)
    if not words_key(text):
        raise Refusal(gettext("it is empty."))
    title = _find_title(*blocks[0]) or _opening(text)
    sections = _find_sections(blocks)
    return DraftText(title, text, _find_list(text, sections), sections)


def _markdown_blocks(written: str) -> Iterable[tuple[str, bool]]:
    written = _FOOTNOTE.sub(r"[\1]", written)
    if front := _FRONT_MATTER.match(written):
        fields = {key.lower(): clean_line(value).strip("\"'") for key, value in _FIELD.findall(front[1])}
        written = "\n\n".join([f"# {fields.get('title', '')}", fields.get("abstract", ""), written[front.end() :]])
    return plain_blocks(written)


def _edited_blocks(written: str, earlier: DraftText) -> Iterator[tuple[str, bool]]:
    """The earlier text had its markup taken out, so its signs are literal. Only a new line can mark a heading."""
    headings, old_lines = {section["title"] for section in earlier.sections}, set(earlier.text.splitlines())
    marked = _MARKED_HEADING.sub(lambda line: line[0] if line[0] in old_lines else f"\n{line[0]}\n", written)
    for block in map(clean_text, re.split(r"\n\s*\n", marked)):
        new = None if block in old_lines else _MARKED_HEADING.fullmatch(block)
        yield (new[1], True) if new else (block, block in headings)


def _find_list(text: str, sections: list[Section]) -> list[ListedReference]:
    """A paper's list is found by its authors and years, so it lacks the bare titles that follow its last entry.

    Those end at a line of one or two words, which is how a heading looks in plain text.
    """
    found, typed = find_references(text), find_typed_references(text, {each["start"] for each in sections})
    if not found:
        return typed
    end = max(entry["end"] for entry in found)
    following = (entry for entry in typed if entry["start"] >= end)
    return [*found, *takewhile(lambda entry: len(terms_of(entry["printed"])) > 2, following)]


def _find_title(block: str, is_heading: bool) -> str:
    """The heading or the line that a text starts with, unless that is already its first section or its prose."""
    line, _, rest = block.partition("\n")
    if is_heading or rest[:1].islower():
        line = block
    title = _TITLE_LABEL.sub("", clean_line(line))
    is_prose = len(title) > MAX_TITLE or (not is_heading and _TWO_SENTENCES.search(title))
    return "" if is_prose or _FIRST_SECTION.fullmatch(title) or not words_key(title) else title


def _opening(text: str) -> str:
    return shorten(clean_line(text[: 10 * OPENING]), OPENING)


def _find_sections(blocks: list[tuple[str, bool]]) -> list[Section]:
    sections: list[Section] = []
    start = 0
    for block, is_heading in blocks:
        if is_heading and start:
            sections.append({"start": start, "title": block, "end": 0})
        if sections:
            sections[-1]["end"] = start + len(block)
        start += len(block) + 2
    return sections
