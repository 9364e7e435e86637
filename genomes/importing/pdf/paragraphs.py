"""Grouping a page's ordered lines into paragraphs, headings and captions, and mending hyphenated words.

Headings are told by their type, so some are missed and some are false.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from genomes.importing.pdf.lines import Line

_CAPTION = re.compile(
    r"((?i:fig(?:ure|\.)?|table|algorithm)) ?([A-Z]?\.?\d+(?:\.\d+)?|[IVX]+)\b(?:\s*([:.|—–])|$| [A-Z])"
)
_NUMBERED = re.compile(r"(?:\d{1,2}|[A-H]|[IVX]{1,4})(?:\.\d{1,2}){0,3}\.? +[A-Z0-9]\S*[A-Za-z]|\d[\d.]* A ")
_USUAL_HEADING = re.compile(
    r"(?:[\dIVX.]+ )?(?:abstract|introduction|background|related work|(?:materials and )?methods?|results|discussion"
    r"|conclusions?|acknowledge?ments?|references|bibliography|appendix)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?:][\"”’)\]\d]{0,3}$")
_LONGEST_HEADING = 140

_WORD = r"[^\W\d_]+"
_LAST_WORD = re.compile(rf"(-?)({_WORD})-$")
_FIRST_WORD = re.compile(_WORD)
_ENDINGS = {"able", "ally", "less", "ment", "ness", "ship", "ward", "wise"}


@dataclass(eq=False)
class Paragraph:
    lines: list[Line]
    is_heading: bool = False
    # For a caption, such as "Figure 2".
    label: str = ""

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)


@dataclass(frozen=True)
class Body:
    """The font and spacing of the running text."""

    size: float
    font: str
    # From baseline to baseline, in font sizes.
    leading: float

    @classmethod
    def of(cls, pages: list[list[Line]]) -> "Body":
        sizes: Counter[float] = Counter()
        # The last pages are often references in smaller type.
        for lines in pages[: max(2, 2 * len(pages) // 3)] if any(pages[:2]) else pages:
            for line in lines:
                sizes[line.size] += len(line.text)
        fonts = Counter(line.font for lines in pages for line in lines if line.font and len(line.text) > 40)
        size = max(sizes, key=sizes.__getitem__, default=10.0)
        steps = [
            below.baseline - above.baseline
            for lines in pages
            for above, below in pairwise(lines)
            if above.size == below.size == size and below.baseline > above.baseline
        ]
        return cls(size, max(fonts, key=fonts.__getitem__, default=""), median(steps) / size if steps else 1.2)

    def holds(self, paragraph: Paragraph) -> bool:
        """Whether the paragraph is running text."""
        is_prose = len(paragraph.lines[0].text) > 25 or _SENTENCE_END.search(paragraph.text) is not None
        is_plain = not paragraph.is_heading and not paragraph.label
        return is_prose and is_plain and abs(paragraph.lines[0].size - self.size) < 0.04 * self.size

    def goes_on(self, before: Paragraph, after: Paragraph) -> bool:
        """Whether a column or a page ended in the middle of a sentence."""
        breaks_off = len(before.lines) > 1 and re.search(r" [a-z]+[,-]?$", before.lines[-1].text) is not None
        return self.is_unfinished(before) and self.holds(after) and (after.text[0].islower() or breaks_off)

    def sets_apart(self, paragraph: Paragraph) -> bool:
        """Whether the paragraph is one line in a font of its own. Many bold fonts' names do not say so."""
        return len(paragraph.lines) == 1 and paragraph.lines[0].font not in ("", self.font)

    def is_unfinished(self, paragraph: Paragraph) -> bool:
        return self.holds(paragraph) and not _SENTENCE_END.search(paragraph.text)


def group_paragraphs(lines: list[Line], body: Body) -> list[Paragraph]:
    found: list[Paragraph] = []
    for line in lines:
        if found and not _starts_paragraph(found[-1], line, body):
            found[-1].lines.append(line)
        else:
            found.append(Paragraph([line], label=_label(line)))
    for index in reversed(range(len(found))):
        found[index].is_heading = _is_heading(found[index], found[index + 1 : index + 2], body)
    return _rejoin_sentences(found, body)


def _label(line: Line) -> str:
    match = _CAPTION.match(line.text)
    return f"{'Figure' if match[1][0] in 'fF' else match[1].title()} {match[2]}" if match else ""


def _starts_paragraph(paragraph: Paragraph, line: Line, body: Body) -> bool:
    last = paragraph.lines[-1]
    step = (line.baseline - last.baseline) / line.size
    if not 0 < step < max(1.22 * body.leading, 1.45) or abs(line.size - last.size) > 0.06 * line.size:
        return True
    if line.text[0].islower():
        return False
    if line.is_bold != last.is_bold and not paragraph.label:
        return True
    if _USUAL_HEADING.fullmatch(last.text) and last.text[0].isupper() and len(paragraph.lines) == 1:
        return True
    if body.sets_apart(paragraph) and line.font != last.font and last.right < line.right - 2 * line.size:
        return not paragraph.label
    if line.is_bold and (_NUMBERED.match(line.text) or _label(line)):
        return True
    is_indented = line.left - last.left > 0.6 * line.size and line.right > last.right - line.size
    ends_short = max(line.right, paragraph.lines[0].right) - last.right > 2 * line.size
    return _SENTENCE_END.search(last.text) is not None and (is_indented or ends_short) and not line.is_bold


def _is_heading(paragraph: Paragraph, following: list[Paragraph], body: Body) -> bool:
    first, text = paragraph.lines[0], paragraph.text
    if paragraph.label or len(text) > _LONGEST_HEADING or first.size < 0.75 * body.size or text[0].islower():
        return False
    stands_out = first.is_bold or first.size > 1.1 * body.size or text.isupper() or body.sets_apart(paragraph)
    if _USUAL_HEADING.fullmatch(text) and (stands_out or any(map(body.holds, following))):
        return True
    is_worded = text[0].isalnum() and sum(map(str.isalpha, text)) >= max(4, 0.5 * len(text))
    if not stands_out or not is_worded or text[-1] in ".,;":
        return False
    # What stands out in a table or a figure is followed by more cells or labels, and not by prose.
    leads_on = any(
        (each.is_heading and first.size > 0.9 * body.size) or (len(each.text) > 80 and body.holds(each))
        for each in following
    )
    return leads_on or (_NUMBERED.match(text) is not None and first.size > 0.97 * body.size)


def _rejoin_sentences(paragraphs: list[Paragraph], body: Body) -> list[Paragraph]:
    """Move footnotes, figures and tables out of the sentence that they interrupt. They stay on their page."""
    whole: list[Paragraph] = []
    unfinished: Paragraph | None = None
    for paragraph in paragraphs:
        if unfinished and body.goes_on(unfinished, paragraph):
            unfinished.lines += paragraph.lines
            unfinished = unfinished if body.is_unfinished(unfinished) else None
            continue
        whole.append(paragraph)
        if paragraph.is_heading or body.holds(paragraph):
            unfinished = paragraph if body.is_unfinished(paragraph) else None
    return whole


def join_pages(pages: list[list[Paragraph]], body: Body) -> list[bool]:
    """Move a sentence's halves to the end of one page and the start of the next. Return which pages continue one."""
    goes_on = [False]
    for before, after in pairwise(pages):
        last = next((each for each in reversed(before) if each.is_heading or body.holds(each)), None)
        first = next((each for each in after if each.is_heading or body.holds(each)), None)
        is_pinned = goes_on[-1] and last is before[0] and len(before) > 1
        if last and first and not is_pinned and body.goes_on(last, first):
            before.remove(last)
            before.append(last)
            after.remove(first)
            after.insert(0, first)
            goes_on.append(True)
        else:
            goes_on.append(False)
    return goes_on


class Hyphens:
    """Tells a hyphen that only breaks a word from one that belongs to it, by how the document spells it elsewhere."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.words: set[str] = set()
        self.compounds: set[tuple[str, str]] = set()
        is_broken = False
        for line in lines:
            words = re.findall(_WORD, line.lower())
            self.words.update(words[is_broken : -1 if line.endswith("-") else None])
            self.compounds.update(re.findall(rf"({_WORD})-(?=({_WORD}))", line.lower()))
            is_broken = line.endswith("-")

    def join(self, lines: Iterable[str]) -> str:
        return "".join(self.mend(lines))

    def mend(self, lines: Iterable[str]) -> list[str]:
        """Each line as it stands in the joined text."""
        parts: list[str] = []
        for line in lines:
            if parts:
                parts[-1] = self.leading_to(parts[-1], line)
            parts.append(line)
        return parts

    def leading_to(self, line: str, following: str) -> str:
        """The line as it ends when `following` comes straight after it."""
        if not line.endswith("-") or line.endswith(" -") or re.match(r"(and|or) ", following):
            return f"{line} "
        last, first = _LAST_WORD.search(line[-80:]), _FIRST_WORD.match(following)
        if not last or not first:
            return line
        head, tail = last[2].lower(), first[0].lower()
        if (head, tail) in self.compounds:
            return line
        if head + tail in self.words:
            return line[:-1]
        are_words = min(len(head), len(tail)) > 3 and {head, tail} <= self.words and tail not in _ENDINGS
        changes_case = first[0][0].isupper() != last[2][-1].isupper()
        return line if are_words or changes_case or (last[1] and head in self.words) else line[:-1]
