from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from genomes.extraction import reporting, starting
from ideagene.errors import Refusal
from ideagene.llm import runs, working
from ideagene.llm.config import model_named
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.models import Project
from ideagene.projects.creation import project_named
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Have a model draft the papers' genomes, or the steps' diffs, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--diffs", action="store_true", help="draft diffs for steps in place of genomes")
        parser.add_argument("--model", default="", metavar="NAME", help="one from models.toml")
        parser.add_argument("--budget", type=int, default=runs.DEFAULT_BUDGET, help="in tokens (default: %(default)s)")
        parser.add_argument("--lineage", action="append", default=[], metavar="KEY", help="may repeat")
        parser.add_argument("--paper", action="append", default=[], type=int, metavar="ID", help="may repeat")
        parser.add_argument("--without-genes", action="store_true", help="only papers that have no genes yet")
        parser.add_argument("--limit", type=int, metavar="N", help="draft at most this many")

    def run(self, **options: Any) -> Outcome:
        project, model = project_named(options["project"]), model_named(options["model"])
        kind = "diffs" if options["diffs"] else "genomes"
        lineages = [_lineage_id(project, key) for key in options["lineage"]]
        choice = starting.Choice(lineages, options["paper"], options["without_genes"], options["limit"])
        for earlier in runs.live_runs(project).filter(task=starting.TASKS[kind], model_name=model.name):
            self.progress(f"Run {earlier.pk} has not ended. Finishing it first.")
            working.wait_for(earlier, model, self.progress, is_own=False)
        # Together, so that no worker sees the run before it is marked as attended.
        with transaction.atomic():
            run = starting.start_drafting(
                project=project, kind=kind, model=model.name, choice=choice, budget=options["budget"]
            )
            working.attend(run)
        working.wait_for(run, model, self.progress, is_own=True)
        data = reporting.describe(run)
        data["without_text"] = 0 if options["diffs"] else starting.count_without_text(project, choice)
        failure = ""
        if data["failed"] and run.stopped_because:
            failure = f"The run stopped. {run.stopped_because}"
        elif data["failed"] and not data["done"]:
            failure = "Nothing could be drafted."
        return Outcome(data, _summary(data), failure)


def _lineage_id(project: Project, key: str) -> int:
    if lineage := project.lineages.filter(key=key).first():
        return lineage.pk
    raise Refusal(f"{project} has no lineage with the key {key!r}.")


def _summary(data: dict[str, Any]) -> str:
    noun = "paper" if data["kind"] == "genomes" else "step"
    remarks = {
        "unchanged": f"Drafted before with this model and these prompts: {data['unchanged']:,}.",
        "left": f"Of those failed, not tried to the end: {data['left']:,}.",
        "without_text": f"Left out for lack of a text: {data['without_text']:,}.",
        "genes": f"{count_of(data['genes'], 'new gene')}: {data['ungrounded']:,} ungrounded, "
        f"{data['doubted']:,} with a doubt.",
        "surplus": f"Left out as more than a genome can hold: {count_of(data['surplus'], 'gene')}.",
    }
    return "\n".join(
        [
            *(f"Failed: {each['title']}: {each['message']}" for each in data["failures"]),
            f"{count_of(data['done'], noun)} done and {data['failed']:,} failed, with {data['model']}.",
            *(remark for name, remark in remarks.items() if data[name]),
            f"{count_of(data['tokens'], 'token')} in {count_of(data['calls'], 'call')}; "
            f"{data['cached_calls']:,} more answered from the cache.",
        ]
    )
