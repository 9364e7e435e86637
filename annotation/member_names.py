"""Members' names in free text that is read by people who must not learn them."""

import re
from collections.abc import Callable, Iterable, Mapping

from ideagene.grouping import group_by_key
from ideagene.models import Project
from ideagene.text import words_key

SHORTEST_NAME_PART = 3
HIDDEN = "[a member]"
# Chinese and Japanese put no space around a name, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")


def spelling_key(text: str) -> str:
    """The `words_key` of a text, with a space wherever a name could begin or end."""
    return words_key(text if text.isascii() else re.sub(f"[{_UNSPACED}]", r" \g<0> ", text))


def spellings_by_name(project: Project) -> dict[str, set[str]]:
    """Each person's name and its parts, since colleagues seldom write it in full. Each is a `spelling_key`."""
    found, people = {}, project.members.filter(user__is_simulated=False).order_by("pk")
    for name, credit_name in people.values_list("user__username", "user__credit_name"):
        whole = words_key(name.partition("@")[0] or name)
        parts = [part for part in whole.split() if part.isalpha() and len(part) >= SHORTEST_NAME_PART]
        # The name to be thanked by counts only whole, since it may hold an affiliation.
        found[name] = {spelling_key(form) for form in [whole, *parts, credit_name]} - {""}
    return found


def name_finder(spellings: Mapping[str, Iterable[str]]) -> Callable[[str], list[str]]:
    """Return a function that lists the names in a text, in the order of `spellings`, which has their `spelling_key`s.

    Its time does not grow with the number of names.
    """
    names = list(spellings)
    holders = group_by_key((form, number) for number, forms in enumerate(spellings.values()) for form in forms if form)
    lengths = group_by_key({(form.partition(" ")[0], form.count(" ") + 1) for form in holders})

    def find(text: str) -> list[str]:
        words = spelling_key(text).split()
        runs = (" ".join(words[at : at + n]) for at, word in enumerate(words) if word in lengths for n in lengths[word])
        return [names[number] for number in sorted({number for run in runs for number in holders.get(run, ())})]

    return find


def name_hider(project: Project) -> Callable[[str], str]:
    """Return a function that replaces the members' names in a text, whatever their case, accents and punctuation."""
    known = spellings_by_name(project)
    forms = {form for name, spellings in known.items() for form in [spelling_key(name), *spellings]}
    longest = max((form.count(" ") + 1 for form in forms), default=0)

    def hide(text: str) -> str:
        words = list(_WORD.finditer(text))
        parts, end = [], 0
        for index, word in enumerate(words):
            for last in reversed(words[index : index + longest]):
                if word.start() >= end and spelling_key(text[word.start() : last.end()]) in forms:
                    parts += [text[end : word.start()], HIDDEN]
                    end = last.end()
        return "".join(parts) + text[end:]

    return hide
