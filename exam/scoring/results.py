"""What became of one item in one system's hands."""

from dataclasses import dataclass

from django.db.models import TextChoices

from exam.scoring.marking import judge
from exam.slots import Slot, Values
from exam.tasks import Item


class Ending(TextChoices):
    RIGHT = "right", "Right"
    WRONG = "wrong", "Wrong"
    NO_ANSWER = "no_answer", "No parsable answer"
    OUT_OF_TOKENS = "out_of_tokens", "Out of tokens"
    # It says nothing about the system, so it counts neither way.
    SERVICE_FAILURE = "service_failure", "Service failure"


@dataclass(frozen=True)
class Result:
    instance_id: str
    task_type: str
    ending: Ending
    # For each family of fields that the reply states: whether all of its lines are right.
    families: dict[str, bool]
    # The lines that are wrong or missing.
    failed: list[str]

    @property
    def correct(self) -> bool | None:
        return None if self.ending == Ending.SERVICE_FAILURE else self.ending == Ending.RIGHT


def result_of(item: Item, slots: list[Slot], parsed: Values, *, is_cut_off: bool = False, error: str = "") -> Result:
    names = item["instance_id"], item["task_type"]
    if error:
        return Result(*names, Ending.SERVICE_FAILURE, {}, [])
    failed = judge(slots, parsed).failed
    if not failed:
        ending = Ending.RIGHT
    elif is_cut_off:
        ending = Ending.OUT_OF_TOKENS
    else:
        ending = Ending.WRONG if failed.keys() & parsed.keys() else Ending.NO_ANSWER
    stated = {slot.field.family for slot in slots if slot.name in parsed}
    return Result(*names, ending, {family: family not in failed.values() for family in stated}, list(failed))
