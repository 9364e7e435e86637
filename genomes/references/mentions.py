"""Finding the marks in a paper's body that cite the entries of its list. Nothing here needs Django.

In a paper that cites by raised numbers, a footnote's number can pass for a mark.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from genomes.references.authors import PARTICLES, surname_of
from genomes.references.entries import YEAR, ListedReference
from genomes.references.keys import letters_of

MAX_MARKS = 20_000
_WIDEST_RANGE = 60

_DASH = "[–—−‐-]"
_NUMBERS = rf"\d{{1,4}}(?: ?(?:[,;]|{_DASH}{{1,2}}) ?\d{{1,4}}){{0,40}}"
# IEEE prints a range as "[3]-[5]".
_IN_BRACKETS = re.compile(rf"\[([^\[\]\n]{{1,300}})\](?: ?{_DASH} ?\[(\d{{1,4}})\])?")
_IN_PARENTHESES = re.compile(rf"(?<=\s)\((?:(?:see|e\.g\.,?|refs?\.) )?({_NUMBERS})\)")
_AFTER_REF = re.compile(rf"\b[Rr]ef(?:erence)?s?\.? ?({_NUMBERS})\b")
# Without a layout, a raised number is stuck to a word, stands between two sentences, or has a space before a full stop.
_RAISED = r"\d{1,3}(?:[,;–-]\d{1,3}){0,40}"
_SEEMS_RAISED = re.compile(
    rf"(?:(?<=[a-z]{{3}})|(?<=[a-z)][.,;:)])){_RAISED}(?![\w/]|\.\d)"
    rf"|(?<=[a-z]{{4}}\. ){_RAISED}(?= [A-Z][a-z])|(?<=[a-z]{{3}} ){_RAISED}(?= [.,] )"
)
_PLACE_IN_WORK = re.compile(r"(?:pp?|ch|sec|th(?:m|eorem)|lem|prop|cor|def|eq|fig|tab|app|alg|rem|ex|page|§)", re.I)
# A set, a variable or a path in a program, whose brackets hold an interval or an index.
_BEFORE_INDEX = re.compile(r"(?:∈ ?|(?<![\w.])[a-zA-Z]|[/@_]\S*\)|\(\)+)$")
_NUMBERED_THING = re.compile(r"\b(?:eqs?|eqn|equations?|formula|steps?|cases?|model|condition)\.? $", re.IGNORECASE)
# A unit, a variable or a number, whose raised number is a power.
_BASE_OF_POWER = re.compile(r"(?:\d|(?<![^\W\d_])(?:[^\W\d_]|[cmkµμn]m|sin|cos|log) ?)$")

_FIRST_SENTENCES = re.compile(r"^(?=.{200}).*?(?: [a-z]+){5}|^(?i:abstract|(?:1\.? )?introduction)\b", re.MULTILINE)

_ONE_YEAR = rf"{YEAR}(?:[a-z](?:, ?[a-z]\b(?![.\w] ?\d| [a-z])){{0,5}})?(?!\w)"
_YEARS = re.compile(rf"(?<![\w./–-]){_ONE_YEAR}(?:[,;] ?{_ONE_YEAR}){{0,10}}")
_BEFORE_YEARS = re.compile(r"(?:['’]s?)?,? ?(?P<bracket>[(\[])?(?:e\.g\.,? |see )?$")
_NAME_OR_MARK = re.compile(r"[^\W\d_][\w'’‐`´¨\u0300-\u036f-]*|[^\s,.]")
_JOINING_WORDS = {"and", "&", "et", "al", "colleagues", "coworkers", "co-workers", "others"}
_LONGEST_NAMES = 120


class Mark(NamedTuple):
    start: int
    end: int
    # The positions in the list of the entries that it cites.
    cited: list[int]


def add_mentions(content: str, references: list[ListedReference], raised: list[tuple[int, int]] | None = None) -> None:
    """A paper cites in one way, and other numbers only look like marks. The way that reaches most entries wins."""
    labels = {_label_key(each["label"]): position for position, each in enumerate(references) if each["label"]}
    ways = [
        _in_brackets(content, labels),
        _by_author_and_year(content, references),
        chain(_raised(content, labels, raised), _by_numbers(_AFTER_REF, content, labels)),
        chain(_by_numbers(_IN_PARENTHESES, content, labels), _by_numbers(_AFTER_REF, content, labels)),
    ]
    found = [list(islice(_outside_list(marks, references), MAX_MARKS)) for marks in ways]
    reached = [len({position for mark in marks for position in mark.cited}) for marks in found]
    # Footnotes are raised and equations have parentheses, so those two ways need a clear lead.
    merits = [2 * reached[0], 2 * reached[1], 1.2 * reached[2], reached[3]]
    end = 0
    for mark in sorted(found[merits.index(max(merits))]):
        if mark.start >= end:
            end = mark.end
            for position in dict.fromkeys(mark.cited):
                references[position]["mentions"].append([mark.start, mark.end])


def _outside_list(marks: Iterable[Mark], references: list[ListedReference]) -> Iterator[Mark]:
    entries = sorted((each["start"], each["end"]) for each in references)
    starts = [start for start, _ in entries]
    for mark in marks:
        above = bisect_right(starts, mark.start)
        if mark.cited and not (above and mark.start < entries[above - 1][1]):
            yield mark


def _label_key(label: str) -> str:
    return re.sub(r"[\s,.]", "", label)


def _cited_by_labels(text: str, labels: dict[str, int]) -> list[int]:
    """The entries that "3, 5-7" or "ABC04, p. 9" names. An unknown number, as in the interval [0, 1], voids it."""
    if not text.replace(",", "").replace(" ", "").isdecimal() and _label_key(text) in labels:
        return [labels[_label_key(text)]]
    cited: list[int] = []
    for part in re.split(r"[,;，]| and ", re.sub(r"^(?:see|e\.g\.|cf\.|[Rr]efs?\.),? ", "", text)):
        if bounds := re.fullmatch(rf" ?(\d{{1,4}}) ?{_DASH}+ ?(\d{{1,4}}) ?", part):
            numbers = range(int(bounds[1]), int(bounds[2]) + 1)
            keys = list(map(str, numbers)) if 0 < len(numbers) <= _WIDEST_RANGE else [part]
        else:
            keys = [_label_key(part)]
        if not all(key in labels for key in keys):
            is_misread_key = any(map(str.isalpha, part)) and not any(label.isdecimal() for label in islice(labels, 1))
            if is_misread_key:
                continue
            return cited if _PLACE_IN_WORK.match(part.strip()) else []
        cited += [labels[key] for key in keys]
    return cited


def _in_brackets(content: str, labels: dict[str, int]) -> Iterator[Mark]:
    for mark in _IN_BRACKETS.finditer(content) if labels else ():
        if not _BEFORE_INDEX.search(content, max(0, mark.start() - 30), mark.start()):
            yield Mark(*mark.span(), _cited_by_labels(f"{mark[1]}-{mark[2]}" if mark[2] else mark[1], labels))


def _by_numbers(pattern: re.Pattern[str], content: str, labels: dict[str, int]) -> Iterator[Mark]:
    for mark in pattern.finditer(content) if labels else ():
        before, after = content[max(0, mark.start() - 12) : mark.start()], content[mark.end() : mark.end() + 1]
        # An equation's number ends its paragraph.
        if not _NUMBERED_THING.search(before) and after != "\n" and not before.endswith("\n"):
            yield Mark(*mark.span(), _cited_by_labels(mark[1], labels))


def _raised(content: str, labels: dict[str, int], raised: list[tuple[int, int]] | None) -> Iterator[Mark]:
    if not labels:
        return
    # The raised numbers above the first sentences point to the authors' addresses.
    front = _FIRST_SENTENCES.search(content, 0, 5_000)
    for start, end in (mark.span() for mark in _SEEMS_RAISED.finditer(content)) if raised is None else raised:
        before = content[max(0, start - 5) : start]
        is_power = _BASE_OF_POWER.search(before) and content[start:end].isdecimal()
        is_cited = before.strip(" ")[-1:] not in ("", "\n") and not is_power
        if is_cited and start > (front.start() if front else 0) and not re.match("[A-Za-z]", content[end : end + 1]):
            yield Mark(start, end, _cited_by_labels(content[start:end].strip("()[],. "), labels))


def _by_author_and_year(content: str, references: list[ListedReference]) -> Iterator[Mark]:
    """Start at each year, and read back over the names before it."""
    by_first_author: dict[tuple[str, int], list[int]] = defaultdict(list)
    for position, reference in enumerate(references):
        if reference["authors"] and reference["year"]:
            by_first_author[letters_of(surname_of(reference["authors"][0])), reference["year"]].append(position)
    for years in islice(_YEARS.finditer(content), 2 * MAX_MARKS):
        earliest = max(0, years.start() - _LONGEST_NAMES)
        lead = _BEFORE_YEARS.search(content, max(0, years.start() - 12), years.start())
        assert lead, "The pattern also matches nothing."
        words = _names_before(content, earliest, lead.start())
        keys = [letters_of(word[0]) or word[0] for word in words]
        for index, word in enumerate(words):
            cited = [
                position
                for year, letter in _split_years(years[0])
                for position in _choose(
                    by_first_author.get((keys[index], year), []), keys[index + 1 :], letter, references
                )
            ]
            if cited:
                first = words[index - 1] if index and keys[index - 1] in PARTICLES else word
                is_closed = bool(lead["bracket"]) and content[years.end() : years.end() + 1] in (")", "]")
                yield Mark(first.start(), years.end() + is_closed, cited)
                break


def _names_before(content: str, earliest: int, end: int) -> list[re.Match[str]]:
    words = list(_NAME_OR_MARK.finditer(content, earliest, end))
    start = len(words)
    while start and (not words[start - 1][0].islower() or words[start - 1][0] in PARTICLES | _JOINING_WORDS):
        if not words[start - 1][0][0].isalpha() and words[start - 1][0] != "&":
            break
        start -= 1
    return words[start:]


def _split_years(years: str) -> Iterator[tuple[int, str]]:
    """In "2019a,b, 2020" the letter b stands for 2019b."""
    year = 0
    for digits, letter in re.findall(r"(?=\w)(\d{4})?([a-z]?)", years):
        year = int(digits or year)
        yield year, letter


def _choose(candidates: list[int], others: list[str], letter: str, references: list[ListedReference]) -> list[int]:
    """The one of an author's works in a year that fits the letter and the other names best, if any fits."""
    named = [key for key in others if key not in _JOINING_WORDS and key not in PARTICLES and key != "co workers"]
    has_more = bool(others) and others[-1] in _JOINING_WORDS

    def fit(position: int) -> tuple[bool, bool, bool]:
        reference = references[position]
        coauthors = reference["authors"][1:8]
        is_shortened = "et al" in reference["printed"]
        spelling = "".join(map(letters_of, coauthors))
        has_letter = re.search(rf"{reference['year']}\)?{letter}\b", reference["printed"]) is not None
        count_fits = (len(coauthors) > 1 or is_shortened) if has_more else len(coauthors) == len(named)
        return not named or any(key in spelling for key in named), has_letter, count_fits

    best = max(candidates[:26], key=fit, default=None)
    return [best] if best is not None and fit(best)[0] else []
