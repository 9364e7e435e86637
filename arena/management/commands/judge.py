from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from arena.battles.runs import DEFAULT_LIMIT, TASK, start_judging
from ideagene.llm import runs, working
from ideagene.llm.config import model_named
from ideagene.llm.reporting import describe_run
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import project_named
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Have a model judge battles in both orders, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--model", default="", metavar="NAME", help="one from models.toml")
        parser.add_argument(
            "--limit", type=int, default=DEFAULT_LIMIT, metavar="N", help="battles (default: %(default)s)"
        )
        parser.add_argument("--only-judged", action="store_true", help="only pairs that people have judged")
        parser.add_argument("--budget", type=int, default=runs.DEFAULT_BUDGET, help="in tokens (default: %(default)s)")

    def run(self, **options: Any) -> Outcome:
        project, model = project_named(options["project"]), model_named(options["model"])
        # One that a killed command left behind is finished in place of a new one.
        with transaction.atomic():
            earlier = runs.live_runs(project).filter(task=TASK, model_name=model.name).first()
            if earlier:
                self.progress(f"Run {earlier.pk} has not ended. Finishing it in place of a new one.")
            wanted = {name: options[name] for name in ("model", "limit", "only_judged", "budget")}
            run = earlier or start_judging(project=project, **wanted)
            working.attend(run)
        working.wait_for(run, model, self.progress, is_own=not earlier)
        data = describe_run(run)
        lines = [f"Failed: {each['title']}: {each['message']}" for each in data["failures"]]
        lines.append(
            f"{count_of(data['done'], 'battle')} judged and {data['failed']:,} failed, with {run.model_id}, "
            f"for {count_of(run.tokens, 'token')}."
        )
        failure = "" if data["done"] else "No battle could be judged."
        if data["failed"] and run.stopped_because:
            failure = f"The run stopped. {run.stopped_because}"
        return Outcome(data, "\n".join(lines), failure)
