import sys
from argparse import ArgumentParser
from typing import Any

from genomes.literature import lookup
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.projects.creation import project_named


class Command(ProductCommand):
    help = "Add papers to a project by DOI or arXiv id, asking OpenAlex, Semantic Scholar and arXiv."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("ids", metavar="ID", nargs="+", help="a DOI, an arXiv id, a link to one, or - for stdin")

    def run(self, **options: Any) -> Outcome:
        project = project_named(options["project"])
        pasted = lookup.read_ids("\n".join(_piped() if each == "-" else each for each in options["ids"]))
        outcome = lookup.look_up(project=project, pasted=pasted, by=None, note=self.progress)
        return Outcome(
            vars(outcome),
            "\n".join([*(f"Warning: {warning}" for warning in outcome.warnings), outcome.summary]),
            failure="A service failed. Run the command again later for the rest." if outcome.unchecked else "",
        )


def _piped() -> str:
    return decode(sys.stdin.buffer.read(4 * lookup.MAX_CHARACTERS + 4))
