from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.manuscript.builder import MAIN, build_manuscript, save_manuscript
from ideagene.management.base import Outcome, ProductCommand
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Write a release's tables, figures and methods, for a paper in LaTeX."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("release", type=Path, metavar="RELEASE", help="a release's folder or zip file")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        private_help = "the release's private part, to describe the whole benchmark"
        parser.add_argument("--private-test", type=Path, metavar="PART", help=private_help)

    def run(self, **options: Any) -> Outcome:
        manuscript = build_manuscript(options["release"], options["private_test"])
        save_manuscript(manuscript, options["out"])
        names = sorted(manuscript.files)
        tables, figures = (sum(name.endswith(ending) for name in names) for ending in (".csv", ".svg"))
        lines = [
            f"{count_of(tables, 'table')} and {count_of(figures, 'figure')} are in {options['out']}. "
            f"To see them, run `pdflatex {MAIN}` there.",
            *manuscript.missing,
            *(f"Warning: {warning}" for warning in manuscript.warnings),
        ]
        return Outcome(
            {"files": names, "missing": manuscript.missing, "warnings": manuscript.warnings}, "\n".join(lines)
        )
