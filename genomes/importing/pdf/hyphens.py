"""Telling a hyphen that only breaks a word at the end of a line from one that belongs to it."""

import re
from collections.abc import Iterable

_WORD = r"[^\W\d_]+"
_LAST_WORD = re.compile(rf"(-?)({_WORD})-$")
_FIRST_WORD = re.compile(_WORD)
_ENDINGS = {"able", "ally", "less", "ment", "ness", "ship", "ward", "wise"}


class Hyphens:
    """It goes by how the same document writes the words elsewhere, so it needs no dictionary."""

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
        parts: list[str] = []
        for line in lines:
            if parts:
                parts[-1] = self.leading_to(parts[-1], line)
            parts.append(line)
        return "".join(parts)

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
