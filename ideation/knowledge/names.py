"""Telling that two spellings name one entity, and finding entities' names in a text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from genomes.similarity.lexical import terms_of
from ideagene.text import words_key

MAX_WORDS = 6
ACRONYM_LETTERS = 5
WORD = re.compile(r"[^\W_]+(?:\+\+|#)?")
# No name runs across these.
BREAK = re.compile(r"[,;:!?()\[\]{}\"“”=<>$|/\n—]|\.(?!\w)|\s[-–]+\s")
_DEFINED = re.compile(r"\(([A-Z][A-Za-z]{0,6}[A-Z])s?\)")
_QUALIFIER = re.compile(r"\s+\([^()]*\)$")
_ACRONYM_PLURAL = re.compile(r"(?<=[A-Z]{2})s$")

Key = tuple[str, ...]


@lru_cache(maxsize=200_000)
def stem_of(word: str) -> str:
    terms = terms_of(word := _ACRONYM_PLURAL.sub("", word))
    return terms[0] if len(terms) == 1 else words_key(word)


def key_of(name: str) -> Key:
    """The same whatever the case, accents, hyphens and plural."""
    return tuple(map(stem_of, WORD.findall(name)))


def is_marked(word: str) -> bool:
    """Written as only a name is: BERT, ImageNet, word2vec."""
    return len(word) > 2 and word[0].isalpha() and any(c.isupper() or c.isdigit() for c in word[1:])


def definitions_in(text: str) -> Iterator[tuple[str, str]]:
    """Each acronym in brackets with the words before it whose initials it is."""
    for match in _DEFINED.finditer(text):
        before = BREAK.split(text[max(0, match.start() - 120) : match.start()])[-1]
        words = list(WORD.finditer(before))[-len(match[1]) :]
        if "".join(word[0][0] for word in words).lower() == match[1].lower():
            yield match[1], before[words[0].start() :].strip()


def aliases_from(pairs: Iterable[tuple[str, str]]) -> dict[Key, Key]:
    """From pairs of alias and name. An alias that stands for several things is left alone."""
    meanings: defaultdict[Key, Counter[Key]] = defaultdict(Counter)
    for alias, name in pairs:
        if (short := key_of(alias)) and (full := key_of(name)) and short != full:
            # Always towards the longer, so that two papers which disagree on the main name make no circle.
            short, full = sorted((short, full), key=lambda key: (len(" ".join(key)), key))
            meanings[short][full] += 1
    aliases = {}
    for short, counted in meanings.items():
        full, times = counted.most_common(1)[0]
        if times * 3 > counted.total() * 2:
            aliases[short] = full
    for short in aliases:
        while aliases[short] in aliases:
            aliases[short] = aliases[aliases[short]]
    return aliases


def usual_spelling(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda each: (-spellings[each], sum(map(str.isupper, each)), each))


class Finder:
    """Finds names in a text, the longest first. `totals` decide between entities that are spelt alike."""

    def __init__(self, names: Sequence[str], totals: Sequence[float], aliases: Iterable[tuple[Key, Key]] = ()) -> None:
        self._names = [_QUALIFIER.sub("", name) for name in names]
        order = sorted(range(len(names)), key=lambda entity: (self._names[entity] == names[entity], totals[entity]))
        self._entities = {key_of(self._names[entity]): entity for entity in order}
        known = self._entities
        self._aliases = {short: known[full] for short, full in aliases if full in known and short not in known}

    def find(self, text: str) -> Counter[int]:
        found: Counter[int] = Counter()
        for clause in BREAK.split(text):
            words = WORD.findall(clause)
            stems, at = tuple(map(stem_of, words)), 0
            while at < len(words):
                for length in range(min(MAX_WORDS, len(words) - at), 0, -1):
                    if (entity := self._entity(stems[at : at + length], words[at])) is not None:
                        found[entity] += 1
                        break
                at += length
        return found

    def _entity(self, key: Key, first_word: str) -> int | None:
        entity = self._entities.get(key, self._aliases.get(key))
        if entity is None or not terms_of(" ".join(key)):
            return None
        # "AIDS" is not in "aids".
        is_name = is_marked(self._names[entity]) if key in self._entities else len(first_word) <= ACRONYM_LETTERS
        return None if len(key) == 1 and is_name and first_word.islower() and first_word.isalpha() else entity
