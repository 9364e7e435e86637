"""Moving imported and drafted labels, and a genome's gold mark, to a version that says the same."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import QuerySet

from genomes.blinding import visible_genomes, visible_steps
from genomes.genes.matching import match_genes, rename_genes, say_the_same
from genomes.models import Diff, Genome, GoldGenome, Step
from genomes.models.diffs import GeneFate, GeneLink, GeneOrigin
from ideagene.corrections.making import PendingCorrection

_GENE_COLUMNS: dict[Any, list[str]] = {GeneFate: ["gene"], GeneLink: ["source", "target"], GeneOrigin: ["gene"]}


def steps_on(genome: Genome) -> QuerySet[Step]:
    """The steps in which the version is in use."""
    nodes = genome.nodes.order_by()
    return Step.objects.filter(pk__in=nodes.values("steps_in").union(nodes.values("steps_out")))


def gold_mark_for(genome: Genome, versions: Collection[Genome]) -> GoldGenome | None:
    """The newest gold mark among the versions that would hold for this one too."""
    alike = [each for each in versions if each.contribution_type == genome.contribution_type]
    marks = GoldGenome.objects.filter(genome__in=[each for each in alike if say_the_same(each, genome)])
    return marks.order_by("genome__version").last()


def move_gold_mark(correction: PendingCorrection, previous: Genome, new: Genome, versions: Collection[Genome]) -> None:
    was_gold = GoldGenome.objects.filter(genome=previous).exists()
    if mark := gold_mark_for(new, versions):
        GoldGenome.objects.filter(pk=mark.pk).update(genome=new, is_carried_over=True)
    # The mark says how an audit ended, which is hidden together with the genes.
    if correction.by and not visible_genomes(correction.by).filter(pk=new.pk).exists():
        return
    if mark:
        correction.note("The genome is gold in its new version too, marked as carried over.")
    elif was_gold:
        correction.note(
            f"The genome loses its gold mark. That stays with version {previous.version}, which its audit settled, "
            "and the new version needs an audit of its own."
        )


def move_labels(correction: PendingCorrection, previous: Genome, new: Genome, alike: Collection[Genome]) -> None:
    """Move the labels on the `alike` versions to the new one. Gold follows its item instead."""
    genes = {genome.pk: match_genes(genome.genes.all(), new.genes.all()) for genome in alike}
    steps = steps_on(new)
    shown = set((visible_steps(correction.by) & steps if correction.by else steps).values_list("pk", flat=True))
    for diff in Diff.objects.filter(step__in=steps, gold_of=None).order_by("pk"):
        if old := next((pk for pk in diff.genome_ids if pk in genes), None):
            _move(diff, old, new.pk, genes[old])
            moved = "imported or drafted label carries over", "imported or drafted labels carry over"
            correction.count("labels_carried", diff.step_id in shown, *moved)
        elif previous.pk in diff.genome_ids:
            left = (f"imported or drafted {words} with the earlier version" for words in ("label stays", "labels stay"))
            correction.count("labels_left", diff.step_id in shown, *left)


def _move(diff: Diff, old: int, new: int, genes: Mapping[int, int]) -> None:
    """The rows keep their ids, by which the correction that made them would take them back."""
    Diff.objects.filter(pk=diff.pk).update(
        genome_ids=[new if pk == old else pk for pk in diff.genome_ids],
        extra=rename_genes(diff.extra, genes),
        driver_gene=genes.get(diff.driver_gene_id or 0, diff.driver_gene_id),
        passenger_gene=genes.get(diff.passenger_gene_id or 0, diff.passenger_gene_id),
    )
    for model, columns in _GENE_COLUMNS.items():
        rows = list(model.objects.filter(diff=diff))
        for row in rows:
            for name in (f"{column}_id" for column in columns):
                setattr(row, name, genes.get(getattr(row, name), getattr(row, name)))
        model.objects.bulk_update(rows, columns)
