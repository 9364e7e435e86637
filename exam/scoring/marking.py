"""Whether a reply is right. It is only if every field is."""

from dataclasses import dataclass

from exam.scoring.statements import read_reply
from exam.slots import Slot, Values, slots_of
from exam.tasks import Item, Shape


@dataclass(frozen=True)
class Verdict:
    # What the reply says, by the name of the answer line.
    parsed: Values
    # The family of each line that is wrong or missing, by its name.
    failed: dict[str, str]

    @property
    def correct(self) -> bool:
        return not self.failed


def mark(item: Item, reply: str) -> Verdict:
    slots = slots_of(item)
    return judge(slots, read_reply(slots, reply, item["prompt"]))


def judge(slots: list[Slot], values: Values) -> Verdict:
    key, given = comparable(slots, key_of(slots)), comparable(slots, values)
    return Verdict(values, {slot.name: slot.field.family for slot in slots if given.get(slot.name) != key[slot.name]})


def key_of(slots: list[Slot]) -> Values:
    return {slot.name: slot.gold for slot in slots}


def comparable(slots: list[Slot], values: Values) -> Values:
    """The one form of answers that mean the same: sets are sorted, and so are groups among themselves."""
    same = {slot.name: tuple(values[slot.name]) for slot in slots if slot.name in values}
    same |= {
        slot.name: tuple(sorted(same[slot.name])) for slot in slots if slot.shape == Shape.SET and slot.name in same
    }
    groups = [slot.name for slot in slots if slot.shape == Shape.GROUP and slot.name in same]
    return same | dict(zip(groups, sorted(same[name] for name in groups), strict=True))


def reply_with(slots: list[Slot], values: Values) -> str:
    return "\n".join(f"{slot.name} = {slot.written(values[slot.name])}" for slot in slots if slot.name in values)


def gold_reply(item: Item) -> str:
    slots = slots_of(item)
    return reply_with(slots, key_of(slots))
