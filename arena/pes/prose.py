"""Finding the six fields in a proposal that is free text, by its headings and by cue words. Nothing is reworded."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from arena.proposals.structure import Structure, read_structure
from genomes.extraction.sentences import spans
from ideagene.text import clean_line, shorten

FIELDS = ("problem", "mechanism", "inherited", "novel", "limitation", "contribution")
MOST_ITEMS = 3
LONGEST_HEADING = 100
# In characters, as some scripts have no spaces.
SHORTEST_SENTENCE = 30


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_PROPOSES = _cue(
    r"(?:we|I|this (?:\w+ )?(?:proposal|research|work|project|study|paper))(?: \w+){0,3} "
    r"(?:propos|introduc|present|develop|design)|(?:key|core|main|central) idea|(?:our|the) proposed"
)
_LIMITS = _cue(r"however|fail|lacks?\b|limit(?:ed|ation)|struggl|cannot|can't|unable|suffer|bottleneck|gaps?\b")
_INHERITS = _cue(
    r"buil(?:ds?|ding|t) (?:up)?on|inspired by|inherit|borrow|reus(?:e|ing)|draw(?:s|ing) on"
    r"|(?:we|it)(?: will)? (?:extend|adopt|adapt|keep|retain)"
)
_IS_NEW = _cue(r"novel\b|unlike|a new\b|the first\b|in contrast|instead of|we (?:replace|add)|innovation")
_OWN_WORK = _cue(r"(?:we|our|I|my|proposed|this (?:\w+ )?(?:proposal|research|work|project|approach|method|idea))\b")
# A sentence that only points at what follows, or is mostly a formula.
_SAYS_LITTLE = re.compile(r":$|\b(?:this section|figure \d|as follows)\b|\$[^$]{25,}\$", re.IGNORECASE)
_PROBLEM_PART = _cue("problem|background|motivation|introduction|niche")
_METHOD_PART = _cue("method|approach|mechanism|architecture|algorithm|design|idea")
_OUTCOME_PART = _cue("expected|outcome|contribution|impact")
_BACK_PART = re.compile(r"[\d. ]*(?:references|bibliography)\W*", re.IGNORECASE)
_BLOCK = re.compile(r"```.*?(?:```|\Z)|\$\$.{0,2000}?\$\$", re.DOTALL)
_MARKUP = re.compile(r"^\s*(?:[#>]+|[-*+•]\s)|\*+|`|__")
_NUMBER = re.compile(r"^\d+(?:\.\d+)*[.)]?\s+")


@dataclass(frozen=True)
class _Sentence:
    text: str
    # With the heading before it, if no text stands between them.
    heading: str


def fields_of(content: str, text: str) -> tuple[Structure, bool]:
    """The fields that the proposal states; if it states none, those found in its text. And whether they were found."""
    stated = read_structure(content)
    if any(getattr(stated, name) for name in FIELDS):
        return replace(stated, title=stated.title or _title(text)), False
    return replace(from_prose(text), is_json=stated.is_json), True


def from_prose(text: str) -> Structure:
    sentences = list(_sentences(text)) or [_Sentence(shorten(clean_line(text), 500), "")]
    method = _under(_METHOD_PART, sentences)
    mechanism = _with(_PROPOSES, sentences)[:1] + method[:2]
    problem = (_under(_PROBLEM_PART, sentences) or [each.text for each in sentences])[:2]
    own = [each for each in sentences if _OWN_WORK.search(each.text) or each.text in method]
    inherited = tuple(_with(_INHERITS, own)[:MOST_ITEMS])
    novel = [each for each in _with(_IS_NEW, own) if each not in (*problem, *inherited, *mechanism)]
    return Structure(
        title=_title(text),
        problem=" ".join(problem),
        mechanism=" ".join(dict.fromkeys(mechanism or [each.text for each in sentences[-2:]])),
        inherited=inherited,
        novel=tuple(novel[:MOST_ITEMS]),
        limitation=" ".join(_with(_LIMITS, sentences)[:1]),
        contribution=" ".join(_under(_OUTCOME_PART, sentences)[:1]),
        claimed_parents=inherited,
    )


def _with(cue: re.Pattern[str], sentences: Sequence[_Sentence]) -> list[str]:
    return [each.text for each in sentences if cue.search(each.text)]


def _under(cue: re.Pattern[str], sentences: Sequence[_Sentence]) -> list[str]:
    return [each.text for each in sentences if cue.search(each.heading) and not _SAYS_LITTLE.search(each.text)]


def _plain(line: str) -> str:
    return _NUMBER.sub("", clean_line(_MARKUP.sub("", line)))


def _title(text: str) -> str:
    """The first of the opening lines that is no sentence, or else the first."""
    lines = (
        re.sub(
            r"^(?:(?:research |proposal )?(?:proposal|title))\b(?:\s*[:–—-]\s*|$)",
            "",
            _plain(line),
            flags=re.IGNORECASE,
        )
        for line in text.splitlines()
    )
    opening = list(islice((line for line in lines if any(map(str.isalpha, line))), 3))
    return shorten(min(opening, key=lambda line: line.endswith((".", ":", "!")), default=""), 160)


def _sentences(text: str) -> Iterator[_Sentence]:
    headings: list[str] = []
    follows_heading = False
    for number, line in enumerate(_joined_lines(_BLOCK.sub("", text))):
        plain = _plain(line)
        if line.lstrip().startswith("|") or not any(map(str.isalpha, plain)):
            continue
        if _is_heading(line.strip(), plain):
            if _BACK_PART.fullmatch(plain):
                return
            # The title's words say nothing of what stands below it.
            is_title = number == 0 and len(plain.split()) > 3
            headings, follows_heading = [*(headings if follows_heading else ()), plain], not is_title
            headings = headings[-3:] if follows_heading else []
            continue
        follows_heading = False
        for start, end in spans(plain, 0, len(plain)):
            if end - start >= SHORTEST_SENTENCE:
                yield _Sentence(plain[start:end], " / ".join(headings))


def _joined_lines(text: str) -> list[str]:
    """A line that was wrapped in mid-sentence is whole again."""
    return re.sub(r"(?<=[\w,;])[ ]?\n[ \t]*(?=[a-z])", " ", text).splitlines()


def _is_heading(line: str, plain: str) -> bool:
    if line.startswith("#"):
        return True
    if len(plain) > LONGEST_HEADING or plain.endswith((".", "。", "?", "!")) or line.startswith(("- ", "* ", "• ")):
        return False
    return len(plain.split()) <= 6 or (line.startswith("**") and line.rstrip(":").endswith("**"))
