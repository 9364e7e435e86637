"""People beside models, as tables and charts."""

from collections.abc import Sequence

from exam.scoring.exhibits import accuracy_exhibit, axes_exhibit, named_floors, types_exhibit
from exam.scoring.figures import Figures
from exam.solving.calibrating import Standing
from ideagene.charts.exhibits import Cell, Exhibit


def exhibits_of(found: Figures) -> list[Exhibit]:
    if not found["answers"]:
        return []
    people = "People (simulated)" if found["simulated"] else "People"
    named = [found["people"] | {"name": people}, found["models"] | {"name": "Models, on average"}]
    solvers, floors = [each for each in named if each["items"]], named_floors(found["floors"])
    return [exhibit(solvers, floors) for exhibit in (accuracy_exhibit, axes_exhibit, types_exhibit)]


def items_exhibit(standings: Sequence[Standing]) -> Exhibit:
    header = ["instance_id", "task_type", "people_right", "people", "models_right", "models", "state"]
    rows: list[list[Cell]] = [
        [
            each.instance.key,
            each.instance.task_type,
            *(number for tally in each.tallies.values() for number in tally.values()),
            "retired" if each.instance.is_retired else "to review" if each.needs_review else "",
        ]
        for each in standings
    ]
    return Exhibit("items", "Items", header, rows)
