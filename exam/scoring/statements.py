"""Finding what a reply says about each field. Its last statement counts."""

import re
from functools import lru_cache

from exam.scoring.tidying import answer_lines
from exam.scoring.values import read_value
from exam.slots import Slot, Value, Values
from exam.tasks import Shape

# How far a value may reach. It keeps the work linear in the reply's length.
_REACH = 400
_ALIASES = {"Driver": ["CoreIdea"], "Dynamics": ["Dynamic"], "BridgePaper": ["Label", "Bridge"]}
_ALIASES |= {"DriverGene": ["Driver"], "PassengerGene": ["Passenger"], "LineageMembers": ["Members"]}
_ALIASES |= {"G1Status": ["G1"], "G2Status": ["G2"], "GenomeField1Type": ["GenomeField1"]}
_AFTER_NAME = (
    r"(?: ?(?:type|label|status|fate))?(?: ?\([^()\n]{0,60}\))?\]?"
    r"(?: ?(?P<sign>=>|:?=+|:|-+>|→)| (?P<dash>[-–—]) | (?P<verb>is|are|should be|must be)\b:?|(?P<heading>(?=\n)))"
)
_WITHDRAWN = re.compile(r" *(?:\?|(?:unknown|unsure|unclear|none|n/a|isolation|not sure|cannot \w+)\W*$)", re.I)
_CORRECTS = re.compile(r"\b(?:actually|final|correction|on reflection|second thought)", re.I)
_SUPPOSES = re.compile(r"\b(?:if|whether|unless|suppose|thought|at first|initially)\b[^,.;:]*$", re.I)
_ENDS_LINE = re.compile(r"[ \])}>.,]*(?:$|\n)")


def read_reply(slots: list[Slot], reply: str, prompt: str) -> Values:
    """By line name. A field that is hedged, withdrawn or never stated is left out."""
    lines = answer_lines(reply, prompt)
    text = "\n".join(lines)
    names = _names(slots)
    stated: dict[str, Value | None] = {}
    # Running text ("the driver is niche") only fills a gap, unless it says that it corrects.
    mentioned: dict[str, Value | None] = {}
    read_to = 0
    for match in _pattern(tuple(names)).finditer(text):
        slot = names.get(_squeezed(match["name"]))
        if slot is None or match.start() < read_to:
            continue
        before = text[max(0, match.start() - 80) : match.start()].rpartition("\n")[2]
        rest = text[match.end() : match.end() + _REACH]
        reading = read_value(slot, rest)
        if reading is None:
            line = rest.partition("\n")[0]
            if match["sign"] and (_WITHDRAWN.match(line) or (match["sign"] == "=" and 0 < len(line.split()) < 3)):
                stated[slot.name] = None
            continue
        is_below = rest.startswith("\n") and not rest.startswith("\n[")
        if (is_below and not _ENDS_LINE.match(rest, reading.end)) or (match["heading"] is not None and before):
            continue
        read_to = match.end() + reading.end
        is_whole = reading.value is None or len(reading.value) == len(slot.gold)
        is_formal = (match["sign"] == "=" or not before) and not match["verb"]
        if is_formal or (is_whole and (match["sign"] == ":" or _CORRECTS.search(before))):
            stated[slot.name] = reading.value
        elif is_whole and not _SUPPOSES.search(before):
            mentioned[slot.name] = reading.value
    found = _bare_answer(slots, lines) | mentioned | stated
    return {name: value for name, value in found.items() if value is not None}


def _bare_answer(slots: list[Slot], lines: list[str]) -> dict[str, Value | None]:
    """Where one thing is asked, a last line that holds nothing else answers it."""
    if len(slots) == 1 and lines and len(last := lines[-1]) < _REACH:
        reading = read_value(slots[0], last)
        if reading and _ENDS_LINE.match(last, reading.end):
            return {slots[0].name: reading.value}
    return {}


def _names(slots: list[Slot]) -> dict[str, Slot]:
    names: dict[str, Slot] = {}
    for slot in slots:
        spellings = [slot.name, slot.part or slot.field.key, *_ALIASES.get(slot.name, [])]
        if slot.field.key == "multi_contrib_types":
            spellings.append(f"Genome{slot.name[1:]}")
        if len(slots) == 1 or (slot.field.family == "relation" and slot.shape == Shape.ONE):
            spellings.append("Answer")
        names |= dict.fromkeys(map(_squeezed, spellings), slot)
    return names


def _squeezed(name: str) -> str:
    return re.sub("[ _]", "", name).lower()


@lru_cache(maxsize=256)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    spaced = (" ?".join(name) for name in sorted(names, key=len, reverse=True))
    return re.compile(rf"(?<![^\W_])(?P<name>{'|'.join(spaced)}){_AFTER_NAME}", re.I)
