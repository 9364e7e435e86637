"""An item's answer fields as slots, one for each line of a reply that is scored."""

import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from exam.models import ExamItem
from exam.task_types import ALL_DYNAMICS, DYNAMICS, LETTERS, PAPERS, TASK_TYPES, AnswerField, Shape
from ideagene.errors import Refusal
from ideagene.text import shorten

# A line's value is always a tuple of texts, so that all shapes compare alike.
Value = tuple[str, ...]
Values = dict[str, Value]
MAX_ENTRIES = 30
_PART = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,29}")


@dataclass(frozen=True)
class Slot:
    """One answer line, such as `Driver = niche`, with its options and its key. IG-Bench says `multi_slot`."""

    name: str
    field: AnswerField
    # The slot's key inside a field that is an object, such as `L1` in `mapping`.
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


def slots_of(item: ExamItem) -> list[Slot]:
    """The item's scored lines. A malformed key raises a Refusal, worded to follow the item's name."""
    task, gold = TASK_TYPES[item["task_type"]], item["gold_answer"]
    if unknown := sorted(gold.keys() - {field.key for field in task.fields}):
        raise Refusal(f"its gold_answer has {shorten(unknown[0], 40)!r}, which is no field of {task.name}.")
    lines = [
        (_line_name(field, part), field, part, _read_gold_value(field, raw))
        for field in task.fields
        if field.key in gold
        for part, raw in _split_field(field, gold[field.key])
    ]
    if not lines:
        raise Refusal("its gold_answer is empty.")
    positions = sum(len(value) for _, field, _, value in lines if not field.values)
    # In T4-03 the paper that does not belong has a position too, though the order leaves it out.
    positions += task.code == "T4-03"
    slots = []
    for name, field, part, value in lines:
        options = _find_options(item, field, name) or tuple(map(str, range(1, positions + 1)))
        spelled = {option.casefold(): option for option in (*PAPERS, *LETTERS, *field.values, *options)}
        slots.append(Slot(name, field, part, options, tuple(spelled.get(each.casefold(), each) for each in value)))
    return slots


def as_gold_answer(item: ExamItem, values: Values) -> dict[str, Any]:
    """The item's `gold_answer` with these values in it."""
    gold = deepcopy(item["gold_answer"])
    for slot in slots_of(item):
        entries = [each if slot.field.values else int(each) for each in values[slot.name]]
        pair = dict(zip(("paper", "type"), entries, strict=False))
        holder, key = (gold[slot.field.key], slot.part) if slot.part else (gold, slot.field.key)
        holder[key] = pair if slot.shape == Shape.PAIR else entries if slot.is_list else entries[0]
    return gold


def _split_field(field: AnswerField, raw: Any) -> Iterator[tuple[str | None, Any]]:
    if not field.is_keyed:
        yield None, raw
    elif isinstance(raw, dict) and 0 < len(raw) <= MAX_ENTRIES and all(map(_PART.fullmatch, raw)):
        yield from ((part, raw[part]) for part in sorted(raw, key=lambda part: (len(part), part)))
    else:
        raise Refusal(f"{field.key} in its gold_answer must be an object with an entry for each answer line.")


def _line_name(field: AnswerField, part: str | None) -> str:
    if part is None:
        return field.line
    return field.line.format(part.removeprefix("G") if field.shape == Shape.GROUP else part.capitalize())


def _read_gold_value(field: AnswerField, raw: Any) -> Value:
    entries: Any
    if field.shape == Shape.PAIR:
        entries, form = isinstance(raw, dict) and [raw.get("paper"), raw.get("type")], "a paper and a type"
    elif field.shape == Shape.ONE:
        entries, form = [raw], "a single value"
    else:
        entries = isinstance(raw, list) and len(raw) <= MAX_ENTRIES and raw
        form = f"a list of 1 to {MAX_ENTRIES} values"
    if not entries or not all(isinstance(each, str | int) and str(each).strip() for each in entries):
        raise Refusal(f"{field.key} in its gold_answer must hold {form}.")
    return tuple(str(each)[0] if isinstance(each, bool) else str(each).strip() for each in entries)


def _find_options(item: ExamItem, field: AnswerField, name: str) -> tuple[str, ...]:
    """Read letters and ids from the item. Its `choices` come first, because published prompts offer too many."""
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
    return ALL_DYNAMICS if field.values == DYNAMICS and "|Isolation]" in item["prompt"] else field.values
