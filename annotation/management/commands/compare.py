import shlex
from argparse import ArgumentParser
from typing import Any

from annotation.draft_comparisons import runs, tables
from annotation.draft_comparisons.figures import ComparisonReport
from annotation.draft_comparisons.gold import count_verdicts, usable_items
from annotation.draft_comparisons.reports import outline_comparisons, report_on
from annotation.models import DraftComparison
from ideagene.errors import Refusal
from ideagene.management.base import Outcome, add_project
from ideagene.management.runs import RunCommand, add_budget
from ideagene.models import Project
from ideagene.projects.creation import get_project
from ideagene.text import count_of

# By option: the argument of `start_comparison` that it gives.
STARTING = {"model": "models", "prompt_version": "prompt_versions", "size": "size", "seed": "seed", "budget": "budget"}


class Command(RunCommand):
    help = "Compare models and prompt versions on a sample of the project's gold, and wait for the report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--diffs", action="store_true", help="compare on gold diffs in place of genomes")
        parser.add_argument("--model", action="append", metavar="NAME", help="a model from models.toml; may repeat")
        parser.add_argument(
            "--prompt-version", action="append", type=int, metavar="N", help="0 is built in; may repeat"
        )
        parser.add_argument("--size", type=int, metavar="N", help=f"items in the sample (default: {runs.DEFAULT_SIZE})")
        parser.add_argument("--seed", type=int, help="draws the sample (default: 0)")
        add_budget(parser, default=None)
        other = parser.add_mutually_exclusive_group()
        other.add_argument("--list", action="store_true", help="list the comparisons, and the verdicts of audits")
        other.add_argument("--show", type=int, metavar="ID", help="report on one, with the gold as it stands")
        other.add_argument("--retry", type=int, metavar="ID", help="take up what is not done; may have a new --budget")
        other.add_argument("--remove", type=int, metavar="ID", help="remove this comparison")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        given = {name: options[option] for option, name in STARTING.items() if options[option] is not None}
        action = next((name for name in ("show", "retry", "remove") if options[name] is not None), "")
        if not (action or options["list"]):
            return self.start(project, "diffs" if options["diffs"] else "genomes", given)
        if options["diffs"] or given.keys() - ({"budget"} if action == "retry" else set()):
            raise Refusal(f"The options that start a comparison do not go with --{action or 'list'}.")
        if options["list"]:
            return _list(project)
        if not (comparison := runs.list_comparisons().filter(project=project, pk=options[action]).first()):
            raise Refusal(f"{project} has no comparison {options[action]}.")
        if action == "remove":
            runs.remove_comparison(comparison=comparison)
            return Outcome({"removed": comparison.pk}, f"{comparison} was removed.")
        if action == "retry":
            self.finish_earlier(project, runs.TASKS[comparison.kind])
            with self.waiting(project) as waited:
                waited += comparison.runs.filter(units__is_done=False).distinct().order_by("pk")
                for run in waited:
                    runs.COMPARING.retry(run, budget=options["budget"])
        return _report(comparison, was_run=action == "retry")

    def start(self, project: Project, kind: str, given: dict[str, Any]) -> Outcome:
        self.finish_earlier(project, runs.TASKS[kind])
        with self.waiting(project) as waited:
            comparison = runs.start_comparison(project=project, kind=kind, **given)
            waited += comparison.runs.order_by("pk")
        return _report(comparison, was_run=True)


def _list(project: Project) -> Outcome:
    rows = outline_comparisons(list(runs.list_comparisons().filter(project=project)))
    audits = count_verdicts(usable_items(project, "genomes", None))
    lines = [
        f"{row['id']}\t{row['kind']}\t{count_of(row['size'], 'item')}\t{', '.join(row['names'])}"
        + "\trunning" * row["is_running"]
        for row in rows
    ]
    parts = ["\n".join(lines) or f"{project} has no comparisons."]
    parts += [table.as_text()] if (table := tables.audits_table(audits)) else []
    return Outcome({"comparisons": rows, "audited_drafts": audits}, "\n\n".join(parts))


def _report(comparison: DraftComparison, *, was_run: bool) -> Outcome:
    report = report_on(comparison)
    parts = ["\n".join([f"{comparison}. {report['answer']}", *report["warnings"]])]
    for group in report["groups"]:
        caveat = tables.group_caveat(group)
        parts.append(
            f"{tables.group_title(group)}. {caveat} {group['answer']}" if caveat else tables.group_title(group)
        )
        parts += [table.as_text() for table in tables.group_tables(group)]
    parts += [
        table.as_text() for table in (tables.cost_table(report), tables.audits_table(report["audited_drafts"])) if table
    ]
    parts.append(_whole_runs(comparison.project, report))
    is_unfinished = was_run and any(run["unanswered"] for run in report["runs"])
    failure = f"Some items have no answer. Go on with --retry {comparison.pk}." if is_unfinished else ""
    return Outcome(report, "\n\n".join(parts), failure)


def _whole_runs(project: Project, report: ComparisonReport) -> str:
    start = f"ideagene extract {project.slug} {'--diffs' if report['kind'] == 'diffs' else '--without-genes'}"
    lines = [
        f"{start} --model {shlex.quote(run['model'])} --prompt-version {run['prompt_version']}"
        for run in report["runs"]
    ]
    return "\n  ".join(["To draft with one of them:", *lines])
