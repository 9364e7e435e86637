"""Taking up an open limitation. Higher apps register what can be made of one, such as a question or an idea."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from annotation.atlas.loading import NOT_DRAWN, load_gene
from annotation.atlas.questions import open_limitations
from annotation.atlas.records import Resolution
from annotation.atlas.threads import Threads
from genomes.blinding import hidden_fates, record_fates_seen
from genomes.models import Gene, Lineage, Paper
from genomes.vocabulary import GeneRole
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.models import Member
from ideagene.registry import Registry

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

NO_LIMITATION = "Only a gene with the role of a limitation can be taken up."
NOT_OPEN = "This limitation is not open here: a later gene addresses it, or carries it on."


@dataclass(frozen=True)
class LimitationAction:
    """An admin's button beside an open limitation. It posts to a route that takes the gene's id."""

    label: "StrOrPromise"
    route: str


LIMITATION_ACTIONS: Registry[LimitationAction] = Registry()


@dataclass(frozen=True)
class ChosenLimitation:
    gene: int
    # The ids of all stored genes that say the same. What was made of one of them is not made again.
    same_genes: frozenset[int]
    content: str
    paper: Paper
    lineage: Lineage


@dataclass(frozen=True)
class OfferedActions:
    """Give it as `actions` to annotation/atlas/parts/actions.html."""

    genes: set[int]
    buttons: list[LimitationAction]


def offer_actions(member: Member, threads: Threads, genes: Iterable[int]) -> OfferedActions | None:
    """The buttons for those of the genes that the member may take up."""
    if not member.is_admin:
        return None

    def is_fate_hidden(gene: int) -> bool:
        return any(step.resolution == Resolution.HIDDEN for step in threads.steps_from[threads.atlas.genes[gene].paper])

    found = {each.gene for each in open_limitations(threads, genes) if not is_fate_hidden(each.gene)}
    return OfferedActions(found, list(LIMITATION_ACTIONS))


def choose_limitation(member: Member, gene: Gene) -> ChosenLimitation:
    """Refuse unless the member can see that the gene is an open limitation. Its lineage has most papers before it."""
    if hidden_fates(member, [gene.pk]):
        raise Forbidden("This gene, or what became of it, is hidden from you, because a campaign could still ask you.")
    if gene.role != GeneRole.LIMITATION:
        raise Refusal(NO_LIMITATION)
    paper = gene.genome.paper
    atlas, shown = load_gene(member, gene)
    if shown is None:
        raise Outdated(NOT_DRAWN)
    record_fates_seen(member, [shown])
    if not open_limitations(Threads(atlas), [shown]):
        raise Outdated(NOT_OPEN)
    _, lineage = min(
        (-place, lineage.id)
        for lineage in atlas.lineages.values()
        for place, node in enumerate(lineage.nodes)
        if shown in node.genes
    )
    stored = Gene.objects.filter(genome__paper=paper).only("same_as")
    meanings = {each.meaning for each in stored if atlas.gene_ids.get(each.pk) == shown}
    same_genes = frozenset(each.pk for each in stored if each.meaning in meanings)
    return ChosenLimitation(shown, same_genes, atlas.genes[shown].content, paper, Lineage.objects.get(pk=lineage))
