from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation import releases
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import project_named
from ideagene.text import count_of


class Command(ProductCommand):
    help = "Freeze a project's gold and write it to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--out", required=True, type=Path, metavar="DIR")
        parser.add_argument("--include-single", action="store_true", help="also release items with one answer")

    def run(self, **options: Any) -> Outcome:
        project = project_named(options["project"])
        releases.check_destination(options["out"])
        built = releases.build(project=project, include_single=options["include_single"])
        release = releases.record(built, by=None)
        releases.unpack(release, options["out"])
        manifest = built.manifest
        lines = [f"Release {release.number} is in {options['out']}: {count_of(manifest['gold'], 'gold item')}."]
        lines += [f"Left out, {releases.REASONS[code]}: {n:,}" for code, n in manifest["left_out"].items() if n]
        return Outcome(manifest, "\n".join(lines))
