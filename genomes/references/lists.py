"""Finding the list of references in a paper's text, and cutting it into entries. Nothing here needs Django.

Of several numbered lists only the longest is read, unless their numbers run on. Lists without numbers may be read as
one. Works that are cited only in footnotes are not found.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise, takewhile
from statistics import median

from genomes.references.authors import CAPITAL, Authors, read_authors
from genomes.references.entries import LONGEST_ENTRY, YEAR, ListedReference, read_entry
from genomes.references.layout import Layout, TextLine
from genomes.references.mentions import add_mentions

MAX_ENTRIES = 3_000
# So many places are tried as the start of the list, and so many lines are read from each.
_MOST_STARTS = 12
_MOST_LINES = 12_000
_LONGEST_TYPED = 400

_HEADING = re.compile(
    r"(?:[\dIVX]{1,4}\.?|[A-Z]\.|\W)?(?:(?:notesand|listof|cited|selected|additional|supplementary)?"
    r"references?(?:cited|andnotes|list)?"
    r"|bibliograph(?:y|ie)|bibliograf[ií]a|(?:literature|works)cited|literature?(?:verzeichnis)?|r[eé]f[eé]rences"
    r"|refer[eê]ncias|参考文献|(?:список)?литератур[аы])[:.]?",
    re.IGNORECASE,
)
# A proposal's list may have one of these headings. In a paper they more often stand above something else.
_INFORMAL_HEADING = re.compile(
    r"(?:\d{1,2}\.? )?(?:(?:key|main) )?(?:sources|citations|references|cited (?:works?|papers|literature)"
    r"|(?:sources|papers) cited|quellen|参考资料|引用文献) ?[:：.]?",
    re.IGNORECASE,
)
_AFTER_LIST = re.compile(
    r"(?:[A-Z\d]\.? )?(?:Appendi(?:x|ces)|Supplementa(?:ry|l) (?:Material|Information)s?|Acknowledge?ments?"
    r"|Affiliations?:|Author (?:contributions|biograph)|Biograph(?:y|ies)"
    r"|About the authors?|Figure (?:legends|captions)"
    r"|Publisher.s note|Competing interests|Cite this article|Submit your|(?:NeurIPS Paper )?Checklist)",
    re.IGNORECASE,
)
_NUMBER_FORMS = [
    re.compile(r"\[ ?(\d{1,4}) ?\]"),
    re.compile(r"(\d{1,4}) ?\.(?!\d)"),
    re.compile(r"\(?(\d{1,4})\)"),
    re.compile(rf"(\d{{1,3}}) ?(?={CAPITAL}|[“\"]|(?:van|von|de) |http)"),
]
_KEY = re.compile(r"\[(?!Online|Internet|CrossRef|PubMed|[Aa]ccessed|cited|Google)[^\W\d_][^\[\]]{0,58}\] ?\S")
_DATED = re.compile(rf"(?<!\d){YEAR}(?!\d)|\bn\.d\.|\b[Ii]n press|\b[Tt]o appear|\b[Ff]orthcoming")
# A line of the body may start with names too, as in "Lee et al., 2019; ..." or "Lee et al. (2019) show".
_CITATION = re.compile(rf"\.?,? (?:{YEAR}[a-z]?[;)]|[(\[]{YEAR}[a-z]?[)\]],? [a-z]+ )")
_YEAR_AND_TITLE = re.compile(rf"[.,]? \(?{YEAR}[a-z]?[.),:]+ \S")
_MAY_END_ENTRY = re.compile(rf"(?:\d|[a-z)\d]\.|/\S{{0,60}}) (?={CAPITAL}|van |von |de )")
_LINKED = re.compile(r"https?:|www\.|\barXiv|\bdoi\b")

Entry = list[TextLine]


def find_references(content: str, layout: Layout | None = None) -> list[ListedReference]:
    """The entries in the order of the list, with their mentions. Without a layout, the wording alone has to do."""
    layout = layout or Layout.of_text(content)
    text = _Text(content, layout.lines)
    references = [text.read(entry) for entry in text.find_list()[:MAX_ENTRIES]]
    for above, reference in pairwise(references):
        if not reference["authors"] and reference["printed"][0] in "—–_-,.(":
            reference["authors"] = above["authors"]
    add_mentions(content, references, layout.raised)
    return references


def find_typed_references(content: str, headings: Collection[int]) -> list[ListedReference]:
    """Take each line under a list's heading for an entry, though it may have no author and no year.

    The list ends at prose, or at the next of the `headings`, which are where sections start.
    """
    text = _Text(content, Layout.of_text(content).lines)
    usual = [index for index, line in enumerate(text.lines) if text.is_list_heading(line)]
    informal = [index for index, line in enumerate(text.lines) if _INFORMAL_HEADING.fullmatch(text.of(line))]
    start = max(usual or informal, default=len(text.lines))
    references = []
    for line in text.lines[start + 1 :][:MAX_ENTRIES]:
        if line.start in headings or line.end - line.start > _LONGEST_TYPED or text.ends_list(line, None):
            break
        references.append(text.read([line]))
    add_mentions(content, references)
    return references


class _Text:
    def __init__(self, content: str, lines: list[TextLine]) -> None:
        self.content, self.lines = content, lines

    def of(self, line: TextLine) -> str:
        return self.content[line.start : line.end]

    def join(self, entry: Entry) -> str:
        """A word that was broken at a line's end is whole in the text, so the lines touch there."""
        parts = [self.of(entry[0])]
        parts += [self.of(line) if line.start == above.end else f" {self.of(line)}" for above, line in pairwise(entry)]
        return "".join(parts)[:LONGEST_ENTRY]

    def read(self, entry: Entry) -> ListedReference:
        reference = read_entry(self.join(entry))
        reference["start"], reference["end"] = entry[0].start, max(line.end for line in entry)
        return reference

    def is_entry(self, entry: Entry) -> bool:
        """Whether the lines are surely a reference: they start with names and have a date."""
        printed = re.sub(r"^(?:\[[^\[\]]{1,60}\]|\(?\d{1,4}[.)]?) ?", "", self.join(entry))
        end = read_authors(printed).end if _DATED.search(printed) else 0
        return end > 0 and not _CITATION.match(printed, end)

    def may_be_entry(self, entry: Entry) -> bool:
        printed = self.join(entry)
        is_sourced = _DATED.search(printed) or _LINKED.search(printed)
        is_whole = len(entry) > 1 or printed.endswith(".") or not entry[0].size
        return bool(is_sourced and is_whole and len(printed) > 25) or (
            is_whole and len(read_authors(printed).names) > 1
        )

    def find_list(self) -> list[Entry]:
        """Try each heading, since a table of contents has one too. Failing that, look for a list without one."""
        headings = [index for index, line in enumerate(self.lines[:-1]) if self.is_list_heading(line)]
        lists = [self.cut(index + 1, self.lines[index]) for index in headings[-_MOST_STARTS:]]
        if all(sum(map(self.is_entry, each)) < 3 for each in lists):
            unheaded = (self.cut(index, None) for index in list(self.unheaded_starts())[-_MOST_STARTS:])
            lists += [each for each in unheaded if sum(map(self.is_entry, each)) >= max(3, 0.6 * len(each))]
        return max(lists, key=lambda each: sum(1 if self.is_entry(entry) else 0.1 for entry in each), default=[])

    def is_list_heading(self, line: TextLine) -> bool:
        text = self.of(line)
        return len(text) < 50 and not text.islower() and _HEADING.fullmatch(text.replace(" ", "")) is not None

    def unheaded_starts(self) -> Iterator[int]:
        """The lines that are numbered 1, and the first of each run of lines that start with names and a year."""
        last_named = -_MOST_LINES
        for index in range(max(0, len(self.lines) - _MOST_LINES), len(self.lines)):
            text = self.of(self.lines[index])[:300]
            if any((number := form.match(text)) and number[1] == "1" for form in _NUMBER_FORMS):
                if any(_DATED.search(self.of(line)) for line in self.lines[index : index + 12]):
                    yield index
            elif _KEY.match(text) or (_starts_with_names(text) and self.is_entry(self.lines[index : index + 3])):
                if index - last_named > 12:
                    yield index
                last_named = index

    def cut(self, start: int, heading: TextLine | None) -> list[Entry]:
        following = self.lines[start : start + _MOST_LINES]
        lines = list(takewhile(lambda line: not self.ends_list(line, heading), following))
        # Footnotes, tables and running heads within the list are in other sizes.
        named = [line.size for line in lines[:40] if read_authors(self.of(line).lstrip("[(0123456789.)] ")).end]
        size = median(named[:7] or [line.size for line in following[:3]])
        lines, following = ([line for line in each if _is_set_in(line, size)] for each in (lines, following))
        first = [self.of(line) for line in lines[:8]]
        parts = lines if size else [part for line in lines for part in self.split_paragraph(line)]
        unnumbered = self.trim(self.cut_at(parts, self.find_starts(parts)))
        numbered = max((self.cut_numbered(following, form, len(lines)) for form in _NUMBER_FORMS), key=len)
        if numbered and len(numbered) >= len(unnumbered) / 2:
            return numbered
        if any(map(_KEY.match, first[:2])):
            return self.cut_at(lines, [index for index, line in enumerate(lines) if _KEY.match(self.of(line))])
        return unnumbered

    def split_paragraph(self, paragraph: TextLine) -> list[TextLine]:
        """Start a line wherever names and a year follow the end of a sentence, a number or a link."""
        starts = [paragraph.start]
        for stop in _MAY_END_ENTRY.finditer(
            self.content, paragraph.start, min(paragraph.end, paragraph.start + 50_000)
        ):
            text = self.content[stop.end() : min(paragraph.end, stop.end() + 1_000)]
            if (end := read_authors(text).end) and _YEAR_AND_TITLE.match(text, end):
                starts.append(stop.end())
        return [TextLine(start, end - 1) for start, end in pairwise([*starts, paragraph.end + 1])]

    def ends_list(self, line: TextLine, heading: TextLine | None) -> bool:
        text = self.of(line)
        if _AFTER_LIST.match(text) and not text[0].islower():
            return line.is_bold or (len(text) < 60 and not text.endswith((".", ",")) and not _DATED.search(text))
        if not heading or not heading.size or self.is_list_heading(line) or not re.search(r"[^\W\d]{4}", text):
            return False
        return (
            heading.is_bold
            and line.is_bold
            and line.size > heading.size - 0.2
            and not _DATED.search(text)
            and (line.size > heading.size + 0.2 or re.match(r"[A-Z](?:\.\d?)? [A-Z]", text) is not None)
        )

    def cut_numbered(self, lines: list[TextLine], form: re.Pattern[str], within: int) -> list[Entry]:
        """Follow the numbers from 1. They may go on after other text, as they do after a section on methods."""
        places: dict[int, list[int]] = defaultdict(list)
        for index, line in enumerate(lines):
            if number := form.match(self.of(line)):
                places[int(number[1])].append(index)
        if not places[1] or places[1][0] >= within:
            return []
        starts, last = [places[1][0]], 1
        for number_sought in range(2, MAX_ENTRIES + 1):
            if number_sought > last + 3:
                break
            found = places[number_sought]
            later = bisect_right(found, starts[-1])
            # Where columns were read in the wrong order, the number stands earlier.
            nearest = [*found[later : later + 3], *(each for each in found[:later][-1:] if each > starts[0])]
            for index in nearest:
                is_next = number_sought == last + 1 and starts[-1] < index < starts[-1] + 25
                is_in_list = is_next and (index < within or starts[-1] >= within)
                if (is_in_list and _is_near(lines, starts[-1], index)) or self.is_entry(lines[index : index + 5]):
                    starts.append(index)
                    last = number_sought
                    break
        entries = dict(zip(sorted(starts), self.cut_at(lines, sorted(starts)), strict=True))
        listed = [entries[start] for start in starts]
        return listed if sum(map(self.may_be_entry, listed)) >= len(listed) / 4 else []

    def find_starts(self, lines: list[TextLine]) -> list[int]:
        """The first line of each entry: by indents, else by the gaps between entries, else by the wording."""
        indents = _find_indents(lines)
        known = [each for each in indents[:60] if each is not None]
        if known and 0.1 < sum(known) / len(known) < 0.95:
            # Most lists indent all lines of an entry but the first, and a few indent only the first.
            pairs = zip(lines[:60], indents, strict=False)
            named = Counter(indent for line, indent in pairs if _starts_with_names(self.of(line)))
            is_first_indented = named[True] > named[False] and indents[0] is not False
            told = [None if indent is None else indent == is_first_indented for indent in indents]
        else:
            told = _find_gaps(lines)
        starts: list[int] = []
        for index, is_start in enumerate(told):
            if not starts or (self.starts_entry(lines, starts[-1], index) if is_start is None else is_start):
                starts.append(index)
        return starts

    def starts_entry(self, lines: list[TextLine], start: int, index: int) -> bool:
        """Whether the wording shows that the entry from `start` is whole, and that another begins at `index`."""
        if index - start > 30:
            return True
        above, text = self.join(lines[start:index]), self.join(lines[index : index + 2])
        if re.search(r"(?:[,&:;-]|\b(?:and|In|of|the))$", above) or not self.may_be_entry(lines[start:index]):
            return len(above) > 600 or (
                above.endswith(".")
                and len(above) > read_authors(above).end + 25
                and self.is_entry(lines[index : index + 1])
            )
        rest = above[read_authors(above).end :]
        if len(rest) < 15:
            return False
        authors = read_authors(text)
        is_dated = re.match(rf"[^.]{{0,80}}?[.,]? \(?{YEAR}[a-z]?[.),:]+ \S", text[authors.end :]) is not None
        has_initials = re.search(rf"\b{CAPITAL}\b", text[: authors.end]) is not None
        is_followed = len(text) - authors.end > 25 and not re.match(r",? \(?(?:ed|Ed)|, \d+[(:]", text[authors.end :])
        if authors.end:
            return is_followed and (is_dated or has_initials or authors.is_closed or text[authors.end] == ".")
        return re.match(rf"{CAPITAL}[^.,\d]{{1,50}}[.,]? \(?{YEAR}[a-z]?[.)]+ \S", text) is not None and above.endswith(
            "."
        )

    def cut_at(self, lines: list[TextLine], starts: list[int]) -> list[Entry]:
        steps = [below.baseline - above.baseline for above, below in pairwise(lines[:80]) if above.is_above(below)]
        gap = 1.7 * median(steps or [0])
        bounds = pairwise([*starts, len(lines)])
        return [self.own_lines(lines[start:end], lines[end : end + 1], gap) for start, end in bounds]

    def own_lines(self, lines: list[TextLine], following: list[TextLine], gap: float) -> Entry:
        """Leave out the tables and other text that stand between an entry's first line and the `following` entry."""
        if not lines[0].size and following and len(lines) < 6:
            return lines
        blocks = [lines[:1]]
        for above, line in pairwise(lines):
            if not above.is_above(line) or line.baseline - above.baseline > gap or self.ends_list(line, None):
                blocks.append([])
            blocks[-1].append(line)
        entry, *later = blocks
        last = lines[-1]
        leads_on = any(last.is_above(line) and line.baseline - last.baseline < 1.5 * gap for line in following)
        if later and leads_on and len(later[-1]) < 12 and not last.is_bold:
            return entry + later[-1]
        for block in later[:3]:
            is_whole = self.join(entry).endswith(".") and self.may_be_entry(entry) and self.has_source(entry)
            if is_whole or len(block) > 12 or self.ends_list(block[0], None):
                break
            entry = entry + block
        return entry

    def has_source(self, entry: Entry) -> bool:
        return bool(read_entry(self.join(entry))["venue"])

    def trim(self, entries: list[Entry]) -> list[Entry]:
        """Cut the list off where references stop being the rule, and drop what interrupts it."""
        merits = list(accumulate(1 if self.is_entry(entry) else -0.2 for entry in entries[:MAX_ENTRIES]))
        end = merits.index(max(merits)) + 1 if merits and max(merits) > 0 else 0
        end += len(list(takewhile(self.may_be_entry, entries[end : end + 2])))
        return [entry for entry in entries[:end] if self.may_be_entry(entry) or self.is_entry(entry)]


def _starts_with_names(text: str) -> bool:
    """Any two words in capitals pass for a name. Initials, a second name or a year make it sure."""
    authors = read_authors(text) if re.match(rf"\S+,? {CAPITAL}|{CAPITAL}\.", text) else Authors([], 0)
    has_initial = re.search(rf"\b{CAPITAL}{{1,2}}\b", text[: authors.end])
    return bool(authors.end and (len(authors.names) > 1 or has_initial or _YEAR_AND_TITLE.match(text, authors.end)))


def _is_near(lines: list[TextLine], start: int, following: int) -> bool:
    """Whether no more than one long entry lies between two lines."""
    return sum(line.end - line.start for line in lines[start:following]) < 3_000


def _is_set_in(line: TextLine, size: float) -> bool:
    # Links are often set in a typewriter font that is a little smaller.
    return not line.is_caption and 0.87 * size <= line.size <= 1.07 * size


def _find_indents(lines: list[TextLine]) -> list[bool | None]:
    """Whether each line is indented. A column in which all lines start alike is compared with the other columns."""
    columns: list[list[TextLine]] = []
    for line in lines:
        if not columns or not columns[-1][-1].is_above(line):
            columns.append([])
        columns[-1].append(line)
    edges: Counter[tuple[int, bool]] = Counter()
    told: dict[TextLine, bool] = {}
    for column in columns:
        steps = [
            sorted((round(above.left), round(below.left)))
            for above, below in pairwise(column)
            if 0.4 * above.size < abs(above.left - below.left) < 5 * above.size
        ]
        if steps:
            margin = Counter(outer for outer, _ in steps).most_common(1)[0][0]
            told |= {line: line.left > margin + 0.4 * line.size for line in column}
            edges.update((round(line.left), told[line]) for line in column)

    def by_other_columns(line: TextLine) -> bool | None:
        flush, indented = (sum(edges[round(line.left) + off, each] for off in (-1, 0, 1)) for each in (False, True))
        return None if flush == indented else indented > flush

    return [told[line] if line in told else by_other_columns(line) for line in lines]


def _find_gaps(lines: list[TextLine]) -> list[bool | None]:
    """Whether a gap lies above each line. That is unknown at the top of a column, and in a list without gaps."""
    steps = [below.baseline - above.baseline if above.is_above(below) else None for above, below in pairwise(lines)]
    known = sorted(step for step in steps[:80] if step)
    if not known or known[len(known) * 9 // 10] < 1.15 * known[len(known) // 5]:
        return [None] * len(lines)
    return [True, *(step > 1.15 * known[len(known) // 5] if step else None for step in steps)]
