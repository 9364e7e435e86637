"""What can be scored without reading the question."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import factorial, perm, prod

from exam.scoring.marking import comparable, key_of, reply_with
from exam.slots import Value, slots_of
from exam.tasks import Item, Shape

# The commonest keys that a constant reply is put together from.
_TRIED = 60


@dataclass(frozen=True)
class Constant:
    reply: str
    right: int
    items: int

    @property
    def accuracy(self) -> float:
        return self.right / self.items


def guessing(item: Item) -> float:
    """The chance that a well-formed answer, drawn at random, is right."""
    slots = slots_of(item)
    free = [slot for slot in slots if slot.shape in (Shape.ONE, Shape.SERIES, Shape.PAIR)]
    answers = prod(len(slot.options_at(index)) for slot in free for index in range(len(slot.gold)))
    # A set is whatever the intruder leaves, and an order arranges what the misfit leaves.
    answers *= prod(factorial(len(slot.gold)) for slot in slots if slot.shape == Shape.ORDER)
    sizes = [len(slot.gold) for slot in slots if slot.shape == Shape.GROUP]
    return prod(map(factorial, Counter(sizes).values())) / (answers * perm(sum(sizes)))


def best_constant(items: Sequence[Item]) -> Constant:
    """The one reply that is right most often among items of one type. It is chosen with the keys in hand."""
    slots = [slots_of(item) for item in items]
    keys = Counter(tuple(comparable(each, key_of(each)).items()) for each in slots)
    commonest = [key for key, _ in keys.most_common(_TRIED)]

    def filled(start: tuple[tuple[str, Value], ...]) -> dict[str, Value]:
        """Items of a type may score different lines, so one reply can meet several keys."""
        reply = dict(start)
        for key in commonest:
            if all(reply.get(name, value) == value for name, value in key):
                reply |= key
        return reply

    def right(reply: dict[str, Value]) -> int:
        return sum(count for key, count in keys.items() if all(reply.get(name) == value for name, value in key))

    best = max(map(filled, commonest), key=right)
    lines = {slot.name: slot for each in slots for slot in each}
    return Constant(reply_with(list(lines.values()), best), right(best), len(items))
