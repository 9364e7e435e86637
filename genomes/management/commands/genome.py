from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from genomes.blinding import genome_ids_of
from genomes.genes import editor, offers
from genomes.importing.readers import check_size
from genomes.models import Genome, Paper
from genomes.models.genes import load_genomes
from genomes.papers.catalog import get_paper
from ideagene.errors import Refusal, refusals_about
from ideagene.files.json import read_json
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.corrections import add_correction_options, make_correction
from ideagene.projects.creation import get_project


class Command(ProductCommand):
    help = "Show a paper's genomes, or make the next version of one from a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("paper", metavar="PAPER", help="its id, DOI, arXiv id or title, or words that only it has")
        change = parser.add_mutually_exclusive_group()
        change.add_argument("--newer-text", action="store_true", help="move the genome to the paper's newer text")
        change.add_argument("--use-draft", action="store_true", help="put a model's unused draft in the genome's place")
        change.add_argument("--set", type=Path, metavar="FILE", help="one genome as JSON, in the shape that is shown")
        parser.add_argument(
            "--wording-only",
            nargs="*",
            type=int,
            metavar="GENE",
            help="the ids of the changed genes that still say the same; with none given, all whose role stays",
        )
        add_correction_options(parser)

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        paper = get_paper(project.papers.all(), project.pk, str(options["paper"]), project.name)
        saved = Outcome({}, "")
        if options["set"]:
            raw = _read(options["set"])
            if options["wording_only"] is not None:
                raw["wording_only"] = options["wording_only"] or True
            old = editor.genome_to_replace(paper, raw.get("id"))
            saved = make_correction(options, project, editor.save_genome, genome=old, raw=raw)
            paper.refresh_from_db()
        elif options["newer_text"] or options["use_draft"]:
            correct = offers.use_draft if options["use_draft"] else offers.move_to_newer_text
            saved = make_correction(options, project, correct, genome=_only_genome(paper))
        elif options["preview"] or options["reason"] or options["wording_only"] is not None:
            raise Refusal("--wording-only, --preview and --reason go with --set.")
        stored = load_genomes(genome_ids_of(paper))
        genomes = [editor.editable_genome_json(stored[pk]) for pk in sorted(stored)]
        lines = [paper.title]
        for genome in genomes:
            lines.append(f"Genome {genome['id']}, version {genome['version']} ({genome['source']})")
            lines += [f"  {gene['role']:<12}{gene['content']}" for gene in genome["genes"]]
        lines += [saved.summary if genomes else "It has no genome yet."]
        return Outcome({"genomes": genomes, **saved.data}, "\n".join(lines).rstrip())


def _only_genome(paper: Paper) -> Genome:
    if len(ids := genome_ids_of(paper)) != 1:
        raise Refusal("The paper has several genomes. Choose one on its page." if ids else "The paper has no genome.")
    return Genome.objects.get(pk=ids[0])


def _read(path: Path) -> dict[str, Any]:
    with refusals_about(path):
        check_size(path.stat().st_size)
        values = [value for _, value in read_json(path.read_bytes()).values]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise Refusal(f"{path} must hold one JSON object with `genes`.")
    return values[0]
