from argparse import ArgumentParser
from typing import Any

from arena.battles.runs import DEFAULT_LIMIT, TASK, start_judging
from ideagene.llm.config import get_model
from ideagene.llm.progress import describe_run
from ideagene.llm.runs import live_runs
from ideagene.management.base import Outcome, add_project
from ideagene.management.runs import RunCommand, add_budget, add_model, explain_failure, failure_lines
from ideagene.projects.creation import get_project
from ideagene.text import count_of


class Command(RunCommand):
    help = "Have a model judge battles in both orders, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        add_model(parser)
        parser.add_argument(
            "--limit",
            type=int,
            default=DEFAULT_LIMIT,
            metavar="N",
            help="how many battles, starting with those that people judged (default: %(default)s)",
        )
        parser.add_argument("--only-judged", action="store_true", help="only pairs that people have judged")
        add_budget(parser)

    def run(self, **options: Any) -> Outcome:
        project, model = get_project(options["project"]), get_model(options["model"])
        # A run that a killed command left behind is finished in place of a new one.
        with self.waiting(project) as runs:
            earlier = live_runs(project).filter(task=TASK, model_name=model.name).first()
            if earlier:
                self.progress(f"Run {earlier.pk} has not ended. Finishing it in place of a new one.")
            wanted = {name: options[name] for name in ("model", "limit", "only_judged", "budget")}
            run = earlier or start_judging(project=project, **wanted)
            runs.append(run)
        data = describe_run(run)
        totals = (
            f"{count_of(data['done'], 'battle')} judged and {data['failed']:,} failed, with {run.model_id}, "
            f"for {count_of(run.tokens, 'token')}."
        )
        return Outcome(
            data, "\n".join([*failure_lines(data), totals]), explain_failure(data, "No battle could be judged.")
        )
