from argparse import SUPPRESS
from typing import Any

from django.core.management.base import CommandParser

from exam.building.command import BuildExam
from exam.scoring.commands import Run, Score
from ideagene.management.base import Outcome, ProductCommand

# Each is written as a command of its own.
ACTIONS: dict[str, type[ProductCommand]] = {"build": BuildExam, "run": Run, "score": Score}


class Command(ProductCommand):
    help = "Build an exam, put it to a model, or score replies."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for name, action in ACTIONS.items():
            own = actions.add_parser(name, help=action.help, description=action.help)
            action().add_arguments(own)
            # Without a default, so that a `--json` before the action's name stands.
            own.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        self.needs_database = ACTIONS[options["action"]].needs_database
        super().handle(*args, **options)

    def run(self, **options: Any) -> Outcome | None:
        action = ACTIONS[options["action"]]()
        action.stdout, action.stderr = self.stdout, self.stderr
        return action.run(**options)
