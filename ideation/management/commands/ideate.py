from argparse import ArgumentParser
from typing import Any

from ideagene.errors import Refusal
from ideagene.llm.config import Model, get_model
from ideagene.llm.progress import describe_run
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.management.base import Outcome, add_project
from ideagene.management.runs import RunCommand, add_budget, add_model
from ideagene.models import ModelRun, Project
from ideagene.projects.creation import get_project
from ideagene.text import count_of
from ideation.models import Idea, Variant
from ideation.writing.edits import resume_idea
from ideation.writing.reports import as_markdown, describe_idea
from ideation.writing.runs import DEFAULT_ROUNDS, StartedIdeas, find_papers, start_ideas, status_of_idea

ALL = "all"


class Command(RunCommand):
    help = "Have a model write a research idea from a paper and refine it under review. Prints it as Markdown."
    prints_notes = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("papers", nargs="+", metavar="PAPER", help="its id, key, DOI, arXiv id or title")
        parser.add_argument(
            "--variant",
            action="append",
            type=lambda name: name.strip().lower().replace("-", "_"),
            choices=[*Variant.values, ALL],
            help="what the writer is given; may repeat (default: full)",
        )
        parser.add_argument(
            "--rounds", type=int, default=DEFAULT_ROUNDS, help="the most rounds of review (default: %(default)s)"
        )
        add_model(parser)
        add_budget(parser, default=None)
        parser.add_argument("--offline", action="store_true", help="ask no literature service")
        parser.add_argument("--resume", action="store_true", help="go on with these papers' unfinished ideas")

    def run(self, **options: Any) -> Outcome:
        project, model = get_project(options["project"]), get_model(options["model"])
        with self.waiting(project) as runs:
            started = (_resume if options["resume"] else _start)(project, model, options)
            ids = [idea.pk for idea in [*started.ideas, *started.under_way]]
            runs += ModelRun.objects.filter(ideas__in=ids).distinct().order_by("pk")
            for warning in started.warnings:
                self.progress(warning)
        for run in runs:
            self.progress(f"Run {run.pk}: {count_of(run.tokens, 'token')} in {count_of(run.calls, 'call')}.")

        ideas = list(Idea.objects.with_kept().filter(pk__in=ids).order_by("pk"))
        described = [describe_idea(idea) for idea in ideas]
        undone = [each for each in described if each["state"] != Idea.State.DONE]
        data = {
            "done": len(ideas) - len(undone),
            "failed": len(undone),
            "ideas": described,
            "runs": [describe_run(run) for run in runs],
            "warnings": started.warnings,
        }
        failure = ""
        if undone:
            cause = undone[0]["note"] or "It is paused."
            failure = f"Not finished: {count_of(len(undone), 'idea')}. {cause} --resume goes on from there."
        return Outcome(data, "\n---\n\n".join(as_markdown(idea) for idea in ideas if idea.problem), failure)


def _start(project: Project, model: Model, options: dict[str, Any]) -> StartedIdeas:
    variants = options["variant"] or [Variant.FULL]
    return start_ideas(
        project=project,
        papers=find_papers(project, options["papers"]),
        variants=Variant.values if ALL in variants else variants,
        model=model.name,
        rounds=options["rounds"],
        budget=DEFAULT_BUDGET if options["budget"] is None else options["budget"],
        searches_services=not options["offline"],
    )


def _resume(project: Project, model: Model, options: dict[str, Any]) -> StartedIdeas:
    ideas = project.ideas.filter(paper__in=find_papers(project, options["papers"]), model_id=model.id)
    if ALL not in (options["variant"] or [ALL]):
        ideas = ideas.filter(variant__in=options["variant"])
    if not (unfinished := list(ideas.exclude(state=Idea.State.DONE).order_by("pk"))):
        raise Refusal(f"{model} has no unfinished idea from these papers. Leave out --resume to start one.")
    started = StartedIdeas([], [], [])
    for idea in unfinished:
        (started.under_way if status_of_idea(idea).is_live else started.ideas).append(idea)
    for idea in started.ideas:
        resume_idea(idea=idea, budget=options["budget"])
    return started
