from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from arena.proposals import generating
from arena.proposals.options import add_places
from arena.proposals.questions import questions_keyed
from ideagene.llm import runs, working
from ideagene.llm.config import model_named
from ideagene.management.base import Outcome, ProductCommand
from ideagene.projects.creation import project_named
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Have a model write a proposal for each question and setting, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_places(parser)
        parser.add_argument("--model", default="", metavar="NAME", help="one from models.toml")
        parser.add_argument("--system", default="", metavar="NAME", help="its name on the leaderboard")
        parser.add_argument("--budget", type=int, default=runs.DEFAULT_BUDGET, help="in tokens (default: %(default)s)")

    def run(self, **options: Any) -> Outcome:
        project, model = project_named(options["project"]), model_named(options["model"])
        questions = questions_keyed(project, options["question"])
        for earlier in runs.live_runs(project).filter(task=generating.TASK, model_name=model.name):
            self.progress(f"Run {earlier.pk} has not ended. Finishing it first.")
            working.wait_for(earlier, model, self.progress, is_own=False)
        given = {name: options[name] for name in ("model", "system", "seed", "budget")}
        # Together, so that no worker sees the run before it is marked as attended.
        with transaction.atomic():
            run = generating.start_generating(
                project=project, questions=questions, settings=options["setting"], **given
            )
            working.attend(run)
        working.wait_for(run, model, self.progress, is_own=True)
        data = generating.describe(run)
        lines = [f"Failed: {each['title']}: {each['message']}" for each in data["failures"]]
        lines.append(
            f"{count_of(data['done'], 'proposal')} done ({data['unchanged']:,} written before) and {data['failed']:,} "
            f"failed, with {data['model']}, for {count_of(data['tokens'], 'token')}."
        )
        failure = ""
        if data["failed"] and (run.stopped_because or data["done"] == data["unchanged"]):
            failure = f"{run.stopped_because or 'No proposal could be written.'} Run this again to go on."
        return Outcome(data, "\n".join(lines), failure)
