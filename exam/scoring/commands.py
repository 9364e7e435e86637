"""The `score` and `run` actions of the `exam` command."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from exam.files import read_questions
from exam.scoring import replies
from exam.scoring.exhibits import exhibits_of
from exam.scoring.figures import Figures, figures_of, floors_of
from exam.scoring.results import Result, result_of
from exam.scoring.statements import read_reply
from exam.slots import slots_of
from exam.tasks import Item
from ideagene.management.base import Outcome, ProductCommand
from ideagene.text import count_of

WARNINGS_SHOWN = 20


class Score(ProductCommand):
    help = "Mark a file of replies against a folder of items. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("items", metavar="ITEMS", type=Path, help="a Questions folder, a zip of one, or one file")
        parser.add_argument("replies", metavar="REPLIES", type=Path, help="JSON Lines of instance_id and reply")

    def run(self, **options: Any) -> Outcome:
        questions, file = read_questions(options["items"]), _replies_at(options["replies"])
        items = {item["instance_id"]: item for item in questions.items}
        known, warnings = replies.match(file, items)
        marked = {index: _mark(items[key], file.rows[index]) for index, key in known.items()}
        results = list(marked.values())
        answered = {result.instance_id for result in results if result.correct is not None}
        warnings = questions.warnings + warnings
        if unanswered := len(items) - len(answered):
            warnings.append(f"Left out of the accuracy and the floors: {count_of(unanswered, 'item')} without a reply.")
        data = figures_of(results) | {
            "floors": floors_of(item for key, item in items.items() if key in answered),
            "unanswered": unanswered,
            "results": [_row(row, marked.get(index)) for index, row in enumerate(file.rows)],
            "warnings": warnings,
        }
        return Outcome(data, _summary(data | {"name": options["replies"].stem}))


def _replies_at(path: Path) -> replies.Replies:
    replies.check_size(str(path), path.stat().st_size)
    return replies.read_replies(path.read_bytes(), str(path))


def _mark(item: Item, reply: replies.Reply) -> Result:
    slots = slots_of(item)
    parsed = read_reply(slots, reply.text, item["prompt"])
    return result_of(item, slots, parsed, is_cut_off=reply.is_cut_off, error=reply.error)


def _row(reply: replies.Reply, result: Result | None) -> dict[str, Any]:
    correct, outcome, failed = (result.correct, result.ending.value, result.failed) if result else (None, None, [])
    return {"instance_id": reply.instance_id, "correct": correct, "outcome": outcome, "failed": failed}


def _summary(data: Figures) -> str:
    *overall, by_type = (exhibit.as_text() for exhibit in exhibits_of([data], data["floors"]))
    warnings = [f"Warning: {warning}" for warning in data["warnings"][:WARNINGS_SHOWN]]
    if more := len(data["warnings"]) - len(warnings):
        warnings.append(f"… and {count_of(more, 'more warning')}, which --json lists.")
    # The headline last, where a terminal leaves it in view.
    return "\n\n".join(filter(None, [by_type, *reversed(overall), "\n".join(warnings)]))
