"""The passages in which one paper cites another. Descent is often stated only there, and never in the abstract."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from genomes.genes.sheets import Passage
from genomes.models import Citation, Paper, PaperText, ReferenceMatch
from genomes.references.matching import links_to
from genomes.references.passages import NEARBY_CHARACTERS, Span, best_sentences, find_grouped, read_mentions

MAX_PASSAGES = 12

_REFERENCES = re.compile(r"^[\d. ]*(references|bibliography|literature cited|works cited)\s*$", re.I | re.M)
_NUMBERED = re.compile(r"\s*(\[1\]|1\.\s)")
_ENTRY_NUMBER = re.compile(r"\[(\d{1,3})\]|^(\d{1,3})\.\s", re.M)
_BRACKETS = re.compile(r"\[(\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*)\]")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d[a-z]?\b(?!\.\d)")


@dataclass(frozen=True)
class CitingPassages:
    passages: list[Passage]
    # The service that gave them, or empty when they come from the paper's own text.
    service: str
    full_text: PaperText | None


def find_citing_passages(paper: Paper, cited: Paper) -> CitingPassages:
    texts = list(paper.full_texts())
    for text in texts:
        if passages := _find_in_stored(text, cited):
            return CitingPassages(passages, "", text)
    newest = next(iter(texts), None)
    citation = Citation.objects.filter(citing=paper, cited=cited).first()
    if citation and citation.passages:
        passages = [Passage(each, "", "") for each in citation.passages[:MAX_PASSAGES]]
        return CitingPassages(passages, citation.source_detail, newest)
    return CitingPassages([], "", newest)


def _find_in_stored(text: PaperText, cited: Paper) -> list[Passage]:
    """The stored mentions. Where there are none the text is searched, since its list may have been misread."""
    links = links_to(cited.project_id, [cited], among=text.references.all())
    if not (marks := [(start, end) for link in links for start, end in link.reference.mentions]):
        ruled_out = ReferenceMatch.objects.filter(reference__citing=text.paper_id, paper=cited, is_right=False)
        return [] if ruled_out.exists() else find_in_text(text.content, cited)
    entries = list(text.references.values_list("start", "end", "mentions"))
    named = [mark.span() for mark in _by_name(text.content, cited)]
    named = [mark for mark in named if not any(start <= mark[0] < end for start, end, _ in entries)]
    # A name without a mark may be used in passing, so it weighs no more than a mark among others.
    grouped = find_grouped(text.content, (mentions for _, _, mentions in entries)) | set(named)
    return _sentences(text.content, marks + named, grouped)


def _sentences(content: str, marks: list[Span], grouped: set[Span]) -> list[Passage]:
    """In the order of the text. Of too many, the weightiest stay."""
    best = best_sentences(read_mentions(content, marks, grouped))[:MAX_PASSAGES]
    return [mention.passage for mention in sorted(best, key=lambda mention: mention.start)]


def find_in_text(text: str, cited: Paper) -> list[Passage]:
    """The sentences that cite the paper by its number in the references, by author and year, or by its name."""
    headings = list(_REFERENCES.finditer(text))
    body, references = (text[: headings[-1].start()], text[headings[-1].end() :]) if headings else (text, "")
    marks = [*_by_name(body, cited)]
    title = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", cited.title)))
    if entry := re.search(rf"(?<!\w){title}(?!\w)(?! [a-z])", references, re.I):
        before = references[max(0, entry.start() - 2 * NEARBY_CHARACTERS) : entry.start()]
        after = references[entry.end() :]
        marks += _by_number(body, before) if _NUMBERED.match(references) else _by_author(body, before, after, cited)
    return _sentences(body, [mark.span() for mark in marks], set())


def _by_number(body: str, before_title: str) -> Iterator[re.Match[str]]:
    entries = _ENTRY_NUMBER.findall(before_title)
    if not entries:
        return
    number = int("".join(entries[-1]))
    for mark in _BRACKETS.finditer(body):
        ranges = (re.split("[–-]", part) for part in re.split("[,;]", mark.group(1)))
        if any(int(bounds[0]) <= number <= int(bounds[-1]) for bounds in ranges):
            yield mark


def _by_author(body: str, before_title: str, after_title: str, cited: Paper) -> Iterator[re.Match[str]]:
    """Use the year in the list of references. For a preprint it often differs from the year that the project has."""
    entry_start = before_title.rpartition("\n")[2]
    years = _YEAR.findall(before_title[-12:]) or _YEAR.findall(after_title[:NEARBY_CHARACTERS])[:1]
    first_author = cited.authors[0] if cited.authors else re.split(r",| and |\. (?=\d)", entry_start)[0]
    names = [name for name in first_author.partition(",")[0].split() if len(name.strip(".")) > 1 and not name.isupper()]
    if names and years:
        others = r"(?: et al\.?| (?:and|&) [^\s,;()]+)?"
        yield from re.finditer(rf"\b{re.escape(names[-1])}{others},? \(?(?:\d{{4}}[a-z]?, ?)*{years[0]}\b", body)


def _by_name(body: str, cited: Paper) -> Iterator[re.Match[str]]:
    """A name is the short name, or a word or two before the title's colon that has a capital inside."""
    head, colon, _ = cited.title.partition(":")
    name = cited.short_name or (head if colon and len(head.split()) <= 2 and re.search(r"\w[A-Z]", head) else "")
    if name:
        yield from re.finditer(rf"(?<![\w-]){re.escape(name)}(?!\w)", body)
