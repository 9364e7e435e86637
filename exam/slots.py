"""An item's answer, line by line: what each line is called, what it may hold, and what the key says."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from exam.tasks import DYNAMICS, LETTERS, PAPERS, TASKS, Field, Item, Shape
from ideagene.errors import Refusal
from ideagene.text import shorten

# A line's value is always a tuple of texts, so that all shapes compare alike.
Value = tuple[str, ...]
Values = dict[str, Value]
MAX_ENTRIES = 30
_PART = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,29}")


@dataclass(frozen=True)
class Slot:
    name: str
    field: Field
    # Its key inside a keyed field.
    part: str | None
    options: tuple[str, ...]
    gold: Value

    @property
    def shape(self) -> Shape:
        return self.field.shape

    @property
    def is_list(self) -> bool:
        return self.shape not in (Shape.ONE, Shape.PAIR)

    def options_at(self, index: int) -> tuple[str, ...]:
        return PAPERS if self.shape == Shape.PAIR and index == 0 else self.options

    def written(self, value: Value) -> str:
        return f"[{', '.join(value)}]" if self.is_list else " / ".join(value)


def slots_of(item: Item) -> list[Slot]:
    """The lines that are scored. Raises Refusal, in words that follow the item's name, if the key is malformed."""
    task, gold = TASKS[item["task_type"]], item["gold_answer"]
    if unknown := sorted(gold.keys() - {field.key for field in task.fields}):
        raise Refusal(f"its gold_answer has {shorten(unknown[0], 40)!r}, which is no field of {task.name}.")
    lines = [
        (_name(field, part), field, part, _value(field, raw))
        for field in task.fields
        if field.key in gold
        for part, raw in _parts(field, gold[field.key])
    ]
    if not lines:
        raise Refusal("its gold_answer is empty.")
    positions = sum(len(value) for _, field, _, value in lines if not field.values)
    # The misfit has a position too, though the order leaves it out.
    positions += task.code == "T4-03"
    slots = []
    for name, field, part, value in lines:
        options = _options(item, field, name) or tuple(map(str, range(1, positions + 1)))
        spelled = {option.casefold(): option for option in (*PAPERS, *LETTERS, *field.values, *options)}
        slots.append(Slot(name, field, part, options, tuple(spelled.get(each.casefold(), each) for each in value)))
    return slots


def as_gold_answer(item: Item, values: Values) -> dict[str, Any]:
    """The item's `gold_answer` with these values in it."""
    gold = deepcopy(item["gold_answer"])
    for slot in slots_of(item):
        entries = [each if slot.field.values else int(each) for each in values[slot.name]]
        pair = dict(zip(("paper", "type"), entries, strict=False))
        holder, key = (gold[slot.field.key], slot.part) if slot.part else (gold, slot.field.key)
        holder[key] = pair if slot.shape == Shape.PAIR else entries if slot.is_list else entries[0]
    return gold


def _parts(field: Field, raw: Any) -> Iterator[tuple[str | None, Any]]:
    if not field.is_keyed:
        yield None, raw
    elif isinstance(raw, dict) and 0 < len(raw) <= MAX_ENTRIES and all(map(_PART.fullmatch, raw)):
        yield from ((part, raw[part]) for part in sorted(raw, key=lambda part: (len(part), part)))
    else:
        raise Refusal(f"{field.key} in its gold_answer must be an object with an entry for each answer line.")


def _name(field: Field, part: str | None) -> str:
    if part is None:
        return field.line
    return field.line.format(part.removeprefix("G") if field.shape == Shape.GROUP else part.capitalize())


def _value(field: Field, raw: Any) -> Value:
    entries: Any
    if field.shape == Shape.PAIR:
        entries, form = isinstance(raw, dict) and [raw.get("paper"), raw.get("type")], "a paper and a type"
    elif field.shape == Shape.ONE:
        entries, form = [raw], "a single value"
    else:
        entries, form = (
            isinstance(raw, list) and len(raw) <= MAX_ENTRIES and raw,
            f"a list of 1 to {MAX_ENTRIES} values",
        )
    if not entries or not all(isinstance(each, str | int) and str(each).strip() for each in entries):
        raise Refusal(f"{field.key} in its gold_answer must hold {form}.")
    return tuple(str(each)[0] if isinstance(each, bool) else str(each).strip() for each in entries)


def _options(item: Item, field: Field, name: str) -> tuple[str, ...]:
    """Letters and ids are the item's own. The published templates offer more letters than there are choices."""
    first = field.values[0] if field.values else ""
    if first == "A" and not field.is_keyed and isinstance(choices := item.get("choices"), dict):
        letters = tuple(sorted(key for key in choices if re.fullmatch("[A-Z]", key)))
        if len(letters) > 1:
            return letters
    if first in ("A", "G1", "D1") or field.shape == Shape.PAIR:
        template = re.findall(rf"^{name} ?[=:] ?(?:\[P1\|P2\] / )?\[([\w|]+)\]", item["prompt"], re.MULTILINE)
        form = "[A-Z]" if first == "A" else "[a-z]+" if field.shape == Shape.PAIR else rf"{first[0]}\d+"
        offered = tuple(each for each in "".join(template[-1:]).split("|") if re.fullmatch(form, each))
        if len(offered) > 1:
            return offered
    # A built item that may show unrelated papers offers the sixth dynamics too.
    return (*DYNAMICS, "Isolation") if field.values == DYNAMICS and "|Isolation]" in item["prompt"] else field.values
