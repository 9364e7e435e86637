"""What an admin may choose about a build."""

from collections.abc import Sequence
from dataclasses import dataclass

from exam.tasks import TASKS, Task
from ideagene.errors import Invalid
from ideagene.text import clean_line, name_key, shorten

PER_TYPE = 25
MOST_PER_TYPE = 200
LARGEST_SEED = 2**31 - 1


@dataclass(frozen=True)
class Options:
    name: str = ""
    seed: int = 0
    per_type: int = PER_TYPE
    # Names, codes such as T3-01, or axes such as T3. None stands for all.
    types: Sequence[str] = ()
    include_imported: bool = False
    include_single: bool = False

    def __post_init__(self) -> None:
        errors = {}
        if abs(self.seed) > LARGEST_SEED:
            errors["seed"] = [f"The seed must be within ±{LARGEST_SEED:,}."]
        if not 1 <= self.per_type <= MOST_PER_TYPE:
            errors["per_type"] = [f"A type can have from 1 to {MOST_PER_TYPE} items."]
        if unknown := [word for word in self.types if not any(_names(word, task) for task in TASKS.values())]:
            word = shorten(clean_line(unknown[0]), 40)
            errors["types"] = [f"“{word}” is no task type. Give a code such as T3-01, or an axis such as T3."]
        if errors:
            raise Invalid(errors)

    @property
    def tasks(self) -> list[Task]:
        return [task for task in TASKS.values() if not self.types or any(_names(word, task) for word in self.types)]


def _names(word: str, task: Task) -> bool:
    return name_key(word) in map(name_key, (task.name, task.code, task.axis))
