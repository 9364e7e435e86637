"""Entities without a model: the phrases and names that several of a project's papers share."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from genomes.similarity.lexical import STOP_WORDS
from ideation.knowledge.names import BREAK, WORD, Key, aliases_from, definitions_in, is_marked, stem_of, usual_spelling

MAX_WORDS = 4
MOST_PER_PAPER = 15
# A phrase that stands inside a longer one in this share of its papers is only a piece of it.
PIECE_SHARE = 0.7
_ADDRESS = re.compile(r"https?(?:://\S+| URL)")
_MODIFIER_ENDINGS = ("ally", "ively", "tly", "ed", "able", "ible", "ical", "ional", "ous")
_COMPOUND_ENDINGS = ("-level", "-scale", "-world", "-wise", "-like", "-free", "-specific", "-aware", "-quality")
# The words in which any paper talks about itself, whatever its subject.
_FILLERS = STOP_WORDS | frozenset(
    """able above achieve achieves across address after against all allow allows along already although always among
    another any applied apply approach approaches around art article available based because become before being below
    best between beyond both broad called cannot certain challenging closely compare compared competitive consider
    considerable consistently could current currently demonstrate demonstrates describe describes de despite develop
    developed did different do does done due during each easily effective effectiveness either empirical empirically
    enable enables especially et etc evaluate even ever every existing experiment experimental experiments extensive
    far few find finding findings first focus following found four further furthermore future get give given gives
    good great had having he hence her here highly his if important improve improved improvement improvements
    improves include includes including increasingly indicate instead introduce introduced introduces investigate
    itself just key known largely last lead leads less like main mainly major make makes making many may might
    moreover much must namely need new no nor novel now number obtain obtained off often once one ones only order
    other others out outperform outperforms own paper particular particularly per perform performance performs
    popular possible present presented presents previous previously problem problems promising propose proposed
    proposes provide provides publicly rather recent recently relatively report require requires respectively result
    resulting results same second several she should showed showing shown shows significant significantly similar simple
    simply since so some specifically still studies study substantial substantially success successful successfully
    suggest suggests superior take takes technique techniques them then there thereby therefore those though three
    through thus together too toward towards two typically under unlike until up upon us useful uses usually variety
    various very via was way ways well whereas whether who whole whose why wide widely will within without work works
    better would years yet yield yields you your method methods task tasks""".split()  # noqa: SIM905
)


def key_phrases(texts: Sequence[str]) -> tuple[list[dict[str, int]], dict[Key, Key]]:
    """Each text's phrases with their mentions, and the acronyms that were merged into their full forms."""
    aliases = aliases_from(pair for text in texts for pair in definitions_in(text))
    papers_with: Counter[Key] = Counter()
    for text in texts:
        papers_with.update({aliases.get(key, key) for key, _ in _candidates(text)})
    kept = _whole({key: papers for key, papers in papers_with.items() if papers > 1}, set(aliases.values()))
    spellings: defaultdict[Key, Counter[str]] = defaultdict(Counter)
    acronyms: dict[Key, str] = {}
    rows, wanted = [], kept | aliases.keys()
    for text in texts:
        counted: Counter[Key] = Counter()
        for key, spelling in _candidates(text, wanted):
            if (full := aliases.get(key, key)) in kept:
                counted[full] += 1
                if full == key:
                    spellings[full][spelling] += 1
                else:
                    acronyms[full] = spelling
        weights = {key: n * math.log(1 + len(texts) / papers_with[key]) for key, n in counted.items()}
        rows.append({key: counted[key] for key in sorted(weights, key=lambda k: (-weights[k], k))[:MOST_PER_PAPER]})
    names = acronyms | {key: usual_spelling(counted) for key, counted in spellings.items()}
    return [{names[key]: count for key, count in row.items()} for row in rows], aliases


def _whole(papers_with: dict[Key, int], defined: set[Key]) -> set[Key]:
    pieces = {
        piece
        for key, papers in papers_with.items()
        for piece in (key[1:], key[:-1])
        if len(piece) > 1 and papers >= PIECE_SHARE * papers_with.get(piece, math.inf)
    }
    return papers_with.keys() - (pieces - defined)


def _candidates(text: str, among: set[Key] | None = None) -> Iterator[tuple[Key, str]]:
    """With their spellings. Given `among`, only the longest of those at each place, so that no word counts twice."""
    for clause in BREAK.split(_ADDRESS.sub(",", text)):
        # In a title set in capitals, every word would look like a name.
        has_case = not clause.isupper() or " " not in clause.strip()
        for is_filler, group in groupby(WORD.finditer(clause), lambda word: _is_filler(word[0])):
            words = [] if is_filler else list(group)
            stems, free = tuple(stem_of(word[0]) for word in words), 0
            for at, word in enumerate(words):
                if clause[word.start() - 1 : word.start()] == "-":
                    continue
                shortest = 1 if has_case and is_marked(word[0]) else 2
                for end in range(min(at + MAX_WORDS, len(words)), at + shortest - 1, -1):
                    last, is_wanted = words[end - 1], among is None or stems[at:end] in among
                    if at >= free and is_wanted and _can_end(clause, last.end(), last[0]):
                        yield stems[at:end], clause[word.start() : last.end()]
                        free = 0 if among is None else end


def _is_filler(word: str) -> bool:
    return word.lower() in _FILLERS or word.isdigit() or (len(word) == 1 and word.islower())


def _can_end(clause: str, end: int, word: str) -> bool:
    """Not within a compound, and not on a word that only describes the next."""
    is_modifier = len(word) > 5 and word.endswith(_MODIFIER_ENDINGS) and not word.endswith(("eed", "variable"))
    return not is_modifier and clause[end : end + 1] != "-" and not clause.endswith(_COMPOUND_ENDINGS, 0, end)
