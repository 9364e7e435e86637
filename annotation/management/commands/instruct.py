from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.prompt_versions import reports, versions
from annotation.prompt_versions.reports import VersionReport, VersionRow
from genomes.extraction.prompt_versions import describe_examples
from ideagene.errors import Refusal, refusals_about
from ideagene.files.text import decode
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.runs import add_model
from ideagene.projects.creation import get_project
from ideagene.text import clean_line, count_of, shorten


class Command(ProductCommand):
    help = "List the project's versions of the drafting prompts, or make one with instructions and gold examples."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--diffs", action="store_true", help="the prompt for diffs in place of those for genomes")
        parser.add_argument("--instructions", type=Path, metavar="FILE", help="make a version with this text")
        parser.add_argument(
            "--example",
            action="append",
            default=[],
            type=int,
            metavar="ITEM",
            help="make a version with this gold item as an example; may repeat",
        )
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--candidates", action="store_true", help="list the gold items that could be examples")
        action.add_argument("--default", type=int, metavar="N", help="have new runs take it; 0 is the built-in prompts")
        action.add_argument("--show", type=int, metavar="N", help="print this version's prompts and examples")
        parser.add_argument(
            "--subject", type=int, metavar="ID", help="with --show: print the first question about this paper or step"
        )
        add_model(parser)

    def run(self, **options: Any) -> Outcome:
        project, kind = get_project(options["project"]), "diffs" if options["diffs"] else "genomes"
        path, number, subject = options["instructions"], options["show"], options["subject"]
        if (subject is not None and number is None) or (options["model"] and subject is None):
            raise Refusal("--subject goes with --show, and --model with both.")
        if path or options["example"]:
            if options["candidates"] or options["default"] is not None or number is not None:
                raise Refusal("Make the version first. --candidates, --default and --show each stand alone.")
            with refusals_about(path):
                text = decode(path.read_bytes()) if path else ""
            made = versions.add_version(project=project, kind=kind, instructions=text, examples=options["example"])
            advice = "" if made.is_default else f" With --default {made.number}, new runs take it."
            return Outcome(reports.describe_version(project, kind, made.number, None), f"{made} is saved.{advice}")
        if options["candidates"]:
            items = reports.list_candidates(project, kind, None)
            lines = [f"{item['item']}\t{item['title']}" for item in items]
            return Outcome({"items": items}, "\n".join(lines) or f"{project} has no gold {kind} outside a test split.")
        if subject is not None:
            asked = reports.preview_question(project, kind, number, subject=subject, model=options["model"], by=None)
            if remark := describe_examples(asked):
                self.progress(remark)
            return Outcome(asked, asked["question"])
        if number is not None:
            report = reports.describe_version(project, kind, number, None)
            return Outcome(report, _write_version(report))
        if options["default"] is not None:
            versions.set_default(project=project, kind=kind, number=options["default"])
        rows = reports.list_versions(project, kind)
        return Outcome({"versions": rows}, "\n".join(map(_write_row, rows)))


def _write_row(row: VersionRow) -> str:
    holds = f"{count_of(row['example_count'], 'example')}\t{shorten(clean_line(row['instructions']), 60)}"
    return f"{row['number']}\t{'default' * row['is_default']}\t{holds if row['number'] else 'the built-in prompts'}"


def _write_version(report: VersionReport) -> str:
    parts = [f"== {name} ==\n{text}" for name, text in report["texts"].items()]
    for example in report["examples"]:
        remark = f"Not sent. {example['withheld_because']}\n" if example["withheld_because"] else ""
        parts.append(f"== item {example['item']}, about {example['tokens']:,} tokens ==\n{remark}{example['text']}")
    return "\n\n".join(parts)
