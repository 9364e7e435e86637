"""Reading one field's value from the text that follows its name. That text is short, so nothing here can be slow."""

import re
from dataclasses import dataclass
from functools import cache

from exam.slots import Slot, Value
from exam.tasks import DYNAMICS, ROLES, Shape

_SPELLINGS = {
    "Mutation": "m",
    "Adaptive Radiation": "ar|radiation",
    "Hybridization": "h|hybridisation|hybrid",
    "Speciation": "s",
    "Niche Competition": "nc|competition",
    "T": "true",
    "F": "false",
}
_NOUN = r"(?:(?:option|choice|candidate|genome|paper|gene|delta|claim|number|type) ?:? ?(?=\w))?"
_STEP = r"(?:(?:step|case|s) ?\d(?: ?label)? ?[:=] ?)?"
_OPENING = re.compile(r"[\s\[({<#]*(?:(?:the|clearly|probably|likely|most likely) )?", re.I)
_CLOSING = re.compile(r"\s*[\])}>]")
_ASIDE = re.compile(r" ?\([^()\n]*\)")
_COMMA = re.compile(r" *(?:[,;]\s*(?:and |then )?|-+>|=>|[→⟶⇒><]|and |then |-(?=\w)) *| +", re.I)
_SLASH = re.compile(r"[\])]? *[/,|:–—-]?\s*[\[(]?")
_DOUBT = r"(?:or|and/or|vs|versus|maybe|possibly|perhaps|alternatively|(?:could|might|may)(?: also)? be)\b"
_OTHERWISE = re.compile(rf"[ ,;.(\[—–-]*(?:(?:but|though|although|it) )*(?:{_DOUBT}[ ,.:]*)+(?:else |even )?", re.I)
_BESIDE = re.compile(r" *(?:[/|,&+]|and\b) *| +", re.I)
_ENDS = re.compile(r" *(?:$|[\n\])},.;|/(]|or\b|and\b)", re.I)
_DENIED = re.compile(r" *(?:is|would be|seems) (?:not|wrong|incorrect|unlikely|tempting|ruled out)\b", re.I)
# "A" is also a word, and so are small letters in running text.
_AS_WORD = re.compile(r" (?!(?:or|and|vs|because|since|as|is|then|[a-z])\b)[a-z]{2}", re.I)
_NAMES_A_FIELD = re.compile(r" *[=:]")


@dataclass(frozen=True)
class Reading:
    # None for a hedge.
    value: Value | None
    end: int


def read_value(slot: Slot, text: str) -> Reading | None:
    """None if the text does not start with a value."""
    either = re.match(r" *(?:either|one of) ", text, re.I)
    start = either.end() if either else 0
    if not (first := _entry(slot, 0, text, start)):
        return None
    entries, end = [first[0]], first[1]
    if slot.shape == Shape.PAIR:
        if not (role := _entry(slot, 1, text, _after(_SLASH, text, end))):
            return Reading(None, end)
        entries, end = [first[0], role[0]], role[1]
    elif slot.is_list:
        end = _rest_of_list(slot, text, end, entries)
    if _DENIED.match(text, end):
        return None
    return Reading(None if either or _is_hedged(slot, entries, text, end) else tuple(entries), end)


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at


def _rest_of_list(slot: Slot, text: str, end: int, entries: list[str]) -> int:
    while not _OTHERWISE.match(text, end):
        closed = _after(_CLOSING, text, end)
        comma = _COMMA.match(text, _after(_ASIDE, text, closed))
        # After a closing bracket only another opening one goes on, as in "[2] → [1]".
        if not comma or (closed > end and text[comma.end() : comma.end() + 1] not in ("[", "(")):
            break
        entry = _entry(slot, 0, text, comma.end())
        if not entry or _NAMES_A_FIELD.match(text, entry[1]):
            break
        if len(entries) >= len(slot.gold) and not comma[0].strip() and not _ENDS.match(text, entry[1]):
            break
        entries.append(entry[0])
        end = entry[1]
    return end


def _is_hedged(slot: Slot, entries: list[str], text: str, end: int) -> bool:
    closed = _after(_CLOSING, text, end)
    if text[closed:].lstrip(" ").startswith("?"):
        return True
    for at in (end, closed, _after(_ASIDE, text, closed)):
        for joint in (_OTHERWISE, _BESIDE):
            if not (match := joint.match(text, at)):
                continue
            for index in {0, len(entries) - 1}:
                other = _entry(slot, index, text, match.end())
                if not other or (other[0] == entries[index] and len(entries) == 1):
                    continue
                if joint is _OTHERWISE or _ENDS.match(text, other[1]):
                    return True
    return False


def _entry(slot: Slot, index: int, text: str, at: int) -> tuple[str, int] | None:
    options = slot.options_at(index)
    pattern, meanings = _vocabulary(options, slot.gold[index] if slot.gold[index] not in options else "")
    if not (match := pattern.match(text, _after(_OPENING, text, at))):
        return None
    group = match.lastindex or 0
    word = match[group]
    if len(word) == 1 and (word.islower() or word in "AI") and _AS_WORD.match(text, match.end()):
        return None
    if meaning := meanings[group - 1]:
        return meaning, match.end()
    if options[0] == "1":
        return str(int(word) if word.isdigit() else ord(word.upper()) - ord("A") + 1), match.end()
    return (options[0][0] + word if word.isdigit() else word.upper().replace(" ", "")), match.end()


@cache
def _vocabulary(options: tuple[str, ...], stray_key: str) -> tuple[re.Pattern[str], list[str]]:
    """A pattern with a group for each meaning. Letters, ids and positions mean what they say, offered or not."""
    first = options[0]
    forms: dict[str, str]
    if first == "1":
        forms = {"": r"g?#?(\d{1,2}|[a-h])"}
    elif first == "A":
        forms = {"": "([a-z])"}
    elif first[1:].isdigit():
        forms = {"": rf"({first[0]} ?\d{{1,2}}|\d{{1,2}})"}
    else:
        words = ROLES if first in ROLES else options
        forms = {word: f"({_spelled(word)})" for word in words}
    if stray_key:
        forms[stray_key] = f"({re.escape(stray_key)})"
    step = _STEP if options == DYNAMICS or first == "T" else ""
    return re.compile(rf"{step}{_NOUN}[\[(]?(?:{'|'.join(forms.values())})(?!\w|-[a-z]{{2}})", re.I), list(forms)


def _spelled(word: str) -> str:
    full = "[ -]?".join(map(re.escape, re.split("[ -]", word)))
    return f"{full}|{_SPELLINGS[word]}" if word in _SPELLINGS else full
