from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.releases.atlas import publish_atlas
from annotation.releases.draft import Options
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import get_project
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Write the atlas of a project's gold as a static site."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        add = parser.add_argument
        add("--out", required=True, type=Path, metavar="DIR", help="the folder to write to")
        add("--include-imported", action="store_true", help="also draw imported labels, marked as such")
        add("--include-single", action="store_true", help="also draw steps with one answer")
        add("--name", default="", help="what readers will cite, such as v1.0")
        add("--license", default="", metavar="LICENCE", help="the licence, such as CC-BY-4.0")
        add("--credit", default="", metavar="TEXT", help="who made the imported labels and genes")

    def run(self, **options: Any) -> Outcome:
        counts, warnings = publish_atlas(
            get_project(options["project"]),
            options["out"],
            options=Options(**{name: options[name] for name in ("name", "license", "include_single")}),
            include_imported=options["include_imported"],
            credit=options["credit"],
        )
        lineages, threads = count_of(counts["lineages"], "lineage"), count_of(counts["threads"], "thread")
        summary = f"The atlas has {lineages} and {threads}. Open {options['out'] / 'index.html'}"
        return Outcome({**counts, "warnings": warnings}, "\n".join([summary, *(f"Warning: {w}" for w in warnings)]))
