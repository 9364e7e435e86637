"""Asking a model for a step's diff. It sees the genomes, and no label that the step already has."""

from collections.abc import Sequence
from typing import Any

from genomes.extraction import shapes, wording
from genomes.models import Gene, Genome
from genomes.vocabulary import GeneRole, Origin
from ideagene.llm.client import Client
from ideagene.text import shorten


def draft_diff(client: Client, genomes: Sequence[Genome]) -> tuple[str, dict[str, Any]]:
    """The dynamics, and the other keys of an answer. The target is the last of `genomes`."""
    earlier = [gene for genome in genomes[:-1] for gene in genome.genes.all()]
    sources = {f"S{number}": gene for number, gene in enumerate(earlier, 1)}
    targets = {f"T{number}": gene for number, gene in enumerate(genomes[-1].genes.all(), 1)}
    papers = [_paper("Source", genome, sources) for genome in genomes[:-1]] + [_paper("Target", genomes[-1], targets)]
    reply = client.ask(wording.DIFF, shapes.diff(list(sources), list(targets)), papers="\n\n".join(papers)).model_dump()

    def ids(names: list[str]) -> list[int]:
        return sorted({targets[name].pk for name in names})

    fates = {}
    for name, gene in sources.items():
        given = reply["fates"][name]
        fates[str(gene.pk)] = {"fate": given["fate"], "targets": ids(given.get("targets", []))}
        if gene.role == GeneRole.LIMITATION and given["addressed_by"]:
            fates[str(gene.pk)]["addressed_by"] = ids(given["addressed_by"])
    linked = {target for fate in fates.values() for target in fate["targets"]}
    unlinked = {name: str(gene.pk) for name, gene in targets.items() if gene.pk not in linked}
    donors = {unlinked[each["gene"]]: each["donor"] for each in reply["external"] if each["gene"] in unlinked}
    return reply["dynamics"], {
        **{name: reply[name] for name in ("driver", "ecology", "rationale")},
        "fates": fates,
        "origins": {key: (Origin.EXTERNAL if key in donors else Origin.NOVEL).value for key in unlinked.values()},
        "donors": {key: donor for key, donor in donors.items() if donor},
    }


def _paper(side: str, genome: Genome, genes: dict[str, Gene]) -> str:
    year = f" ({genome.paper.year})" if genome.paper.year else ""
    lines = [f"{name} ({gene.role}): {gene.content}" for name, gene in genes.items() if gene.genome_id == genome.pk]
    return "\n".join([f"{side}: {shorten(genome.paper.title, 300)}{year}", *lines])
