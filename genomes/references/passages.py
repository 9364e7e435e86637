"""The sentences in which a text mentions its references, and how much each says of descent."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from genomes.genes.sheets import Passage
from genomes.models import PaperText, Reference
from ideagene.db.transactions import batches
from ideagene.grouping import group_by, group_by_key

NEARBY_CHARACTERS = 400
# How far from a mark a cue may stand in its sentence.
CUE_BEFORE, CUE_AFTER = 150, 60
# What a mention counts, by whether it stands alone and whether its sentence has a cue.
WEIGHTS = {(False, False): 1.0, (True, False): 1.5, (False, True): 1.5, (True, True): 2.5}

_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bFig)(?<!\bcf)(?<!\b[A-Z])[.!?]\s+(?=[A-Z])|\n")
# What may stand between the marks of one group, as in "[3], [7]" or "(Able, 1950; Baker, 1961)".
_BETWEEN_MARKS = re.compile(r"[\s,;()\[\]–-]*(?:and |& )?[(\[]?")
# The cues are English, so in another language only the marks count.
_CUE = re.compile(
    r"\b(?:(?:inspired|motivated) (?:by|from)|(?<!-)based (?:up)?on|buil(?:ds?|t|ding) (?:up)?on"
    r"|(?:adapted|derived) from|(?:extension|variant|generali[sz]ation|modification) of|in the spirit of"
    r"|(?<!the )following|starting point"
    r"|(?:we|our \w+) (?:\w+ )?(?:(?:follow|extend|adopt|adapt|borrow|employ|inherit)(?:s|ed)?|(?:re)?use[sd]?"
    r"|(?:improv|generali[sz]|leverag|initiali[sz])e[sd]?|modif(?:y|ies|ied))|our (?:previous|earlier|prior))\b",
    re.IGNORECASE,
)

Span = tuple[int, int]


@dataclass(frozen=True)
class Mention:
    text_id: int | None
    # The sentence, with the mark as its `quote`, and where the sentence stands.
    passage: Passage
    start: int
    end: int
    # No other work is cited in the same place.
    is_alone: bool
    # The words that speak of building on a work, if the sentence has any.
    cue: str

    @property
    def weight(self) -> float:
        return WEIGHTS[self.is_alone, bool(self.cue)]

    @property
    def sentence(self) -> str:
        return self.passage.before + self.passage.quote + self.passage.after


def load_mentions(references: Iterable[Reference]) -> dict[int, list[Mention]]:
    """By a reference's id, its mentions in the order of the text. Any other id has an empty list."""
    by_text = group_by((each for each in references if each.mentions), lambda reference: reference.text_id or 0)
    found = []
    for ids in batches(by_text, 100):
        marks = group_by_key(Reference.objects.filter(text__in=ids).values_list("text", "mentions"))
        for pk, content in PaperText.objects.filter(pk__in=ids).values_list("pk", "content"):
            # Sixty entries may share one mark, which is read once.
            wanted = sorted({(start, end) for each in by_text[pk] for start, end in each.mentions})
            read = dict(zip(wanted, read_mentions(content, wanted, find_grouped(content, marks[pk]), pk), strict=True))
            found += [(each.pk, read[start, end]) for each in by_text[pk] for start, end in sorted(each.mentions)]
    return group_by_key(found)


def find_grouped(content: str, lists_of_marks: Iterable[Sequence[Sequence[int]]]) -> set[Span]:
    """The marks that several entries share, and those that stand next to another."""
    counts = Counter((start, end) for marks in lists_of_marks for start, end in marks)
    grouped = {mark for mark, count in counts.items() if count > 1}
    for one, following in pairwise(sorted(counts)):
        if following[0] < one[1] or _BETWEEN_MARKS.fullmatch(content, one[1], following[0]):
            grouped |= {one, following}
    return grouped


def read_mentions(
    content: str, marks: Iterable[Sequence[int]], grouped: set[Span], text_id: int | None = None
) -> list[Mention]:
    mentions = []
    for mark_start, mark_end in sorted(map(tuple, marks)):
        start, end = _sentence_around(content, mark_start, mark_end)
        words = content[start:mark_start], content[mark_start:mark_end], content[mark_end:end]
        cue = _CUE.search(content, max(start, mark_start - CUE_BEFORE), min(end, mark_end + CUE_AFTER))
        passage, is_alone = Passage(*words, place=f"at={start}-{end}"), (mark_start, mark_end) not in grouped
        mentions.append(Mention(text_id, passage, start, end, is_alone, cue[0].lower() if cue else ""))
    return mentions


def best_sentences(mentions: Iterable[Mention]) -> list[Mention]:
    """One mention for each sentence, the weightiest first."""
    sentences: dict[tuple[int | None, int], Mention] = {}
    for mention in sorted(mentions, key=lambda each: (-each.weight, each.start, len(each.passage.before))):
        sentences.setdefault((mention.text_id, mention.start), mention)
    return list(sentences.values())


def _sentence_around(content: str, start: int, end: int) -> Span:
    earliest = max(0, start - NEARBY_CHARACTERS)
    ends = [found.end() for found in _SENTENCE_END.finditer(content, earliest, start + 1) if found.end() <= start]
    # A raised number may follow its sentence's full stop.
    if content[start - 1 : start] == "." and content[end : end + 2].strip().isupper():
        last = end
    elif following := _SENTENCE_END.search(content, end, end + NEARBY_CHARACTERS):
        last = following.start() + 1
    else:
        last = end + NEARBY_CHARACTERS
    return (ends[-1] if ends else earliest), end + len(content[end:last].rstrip())
