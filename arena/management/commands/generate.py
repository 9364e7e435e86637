from argparse import ArgumentParser
from typing import Any

from arena.management.options import add_prompt_options
from arena.proposals import generation
from arena.proposals.questions import get_questions
from ideagene.llm.config import get_model
from ideagene.management.base import Outcome
from ideagene.management.runs import RunCommand, add_budget, add_model, explain_failure, failure_lines
from ideagene.projects.creation import get_project
from ideagene.text import count_of


class Command(RunCommand):
    help = "Have a model write a proposal for each question and setting, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_prompt_options(parser)
        add_model(parser)
        parser.add_argument(
            "--system",
            default="",
            metavar="NAME",
            help="its name on the leaderboard; a second name for one model gets proposals of its own",
        )
        add_budget(parser)

    def run(self, **options: Any) -> Outcome:
        project, model = get_project(options["project"]), get_model(options["model"])
        questions = get_questions(project, options["question"])
        self.finish_earlier(project, generation.TASK, model)
        choice = {name: options[name] for name in ("model", "system", "seed", "budget")}
        with self.waiting(project) as runs:
            run = generation.start_generating(
                project=project, questions=questions, settings=options["setting"], **choice
            )
            runs.append(run)
        data = generation.describe_generation(run)
        totals = (
            f"{count_of(data['done'], 'proposal')} done ({data['unchanged']:,} written before) and {data['failed']:,} "
            f"failed, with {data['model']}, for {count_of(data['tokens'], 'token')}."
        )
        if failure := explain_failure(data, "No proposal could be written.", done_before=data["unchanged"]):
            failure += " Run this again to go on."
        return Outcome(data, "\n".join([*failure_lines(data), totals]), failure)
