"""The genome kind: keep, edit or reject each drafted gene, and add what is missing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any, TypedDict, cast

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from annotation.genome_audits import carrying, comparison, items, screen
from annotation.genome_audits.answers import GenomeAnswer, clean, from_form, genes_of
from annotation.genome_audits.items import load_audited_genomes
from annotation.kinds import Data, Fields, FormData, Kind, Label, NewItem, warn_about_papers
from annotation.models import Campaign, Item
from genomes.choosing import require_choosable
from genomes.genes import versions
from genomes.genes.json import GeneJson, gene_json, gene_record
from genomes.genes.sheets import Passage
from genomes.models import Genome, GoldGenome, Paper, Step
from genomes.vocabulary import ContributionType, GeneRole
from ideagene.db.transactions import batches
from ideagene.grouping import group_by_key
from ideagene.models import Member, Project, Source
from ideagene.stats.scales import Scale


class GenomeItem(TypedDict):
    """A paper to audit. `genes` are the drafted ones, of which an unaided item has none.

    With `needs_evidence`, a gene that is kept without evidence sends the item to an adjudicator.
    """

    id: int
    title: str
    year: int | None
    text: str
    genes: list[GeneJson]
    needs_evidence: bool


class GenomeKind(Kind):
    code = "genome"
    title = gettext_noop("Genomes")
    purpose = gettext_noop("Audit each paper's genes, or write them afresh, to get its gold genome.")
    template = "genomes/board.html"
    match_options = {
        "genes": "Which genes, in which roles, saying what (always)",
        "wording": "The exact wording of added genes",
        "contribution_type": gettext_noop("Contribution type"),
    }
    default_match = ["genes"]
    default_assisted_share = 80
    agreement_fields = ["verdict", "role", "contribution_type"]
    groups_title = "Papers"
    takes_papers = True
    rationale_hint = gettext_noop("Optional")
    after_withdrawal = "A genome that loses its gold mark stays in use until new gold or a correction replaces it."

    def groups(self, project: Project) -> list[tuple[int, str]]:
        outside = [(items.OUTSIDE_LINEAGES, "Papers outside any lineage")]
        lineages = project.lineages.order_by("domain", "title").values_list("pk", "title")
        return [*(outside if items.has_papers_outside_lineages(project) else []), *lineages]

    def warnings(self, campaign: Campaign) -> list[str]:
        unread = items.with_nothing_to_read(campaign.project)
        advice = "Such papers are left out. Import their PDFs or abstracts, then extend the campaign."
        return warn_about_papers(unread, "no text", advice) + super().warnings(campaign)

    def scale(self, field: str) -> Scale:
        codes = {"verdict": ["keep", "reject"], "role": GeneRole.values, "contribution_type": ContributionType.values}
        return Scale(tuple(codes[field]))

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        return items.for_groups(project, groups)

    def make_items_on(self, project: Project, papers: Collection[int]) -> Iterator[NewItem]:
        require_choosable(project, papers)
        return items.for_groups(project, None, set(papers))

    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        return items.remake(old)

    def outdated(self, live: QuerySet[Item]) -> list[int]:
        return items.outdated(live)

    def list_changes(self, old: Item, new: Item) -> list[str]:
        return carrying.list_changes(old, new)

    def carry_answer(self, old: Item, new: Item, values: Data) -> Data:
        return carrying.carry_answer(old, new, values)

    def papers(self, campaign: Campaign) -> QuerySet[Paper]:
        genomes = Genome.objects.filter(pk__in=campaign.items.values("subject"))
        return Paper.objects.filter(pk__in=genomes.values("paper"))

    def subject_url(self, item: Item) -> str:
        return items.audited_genome(item).genome.paper.get_absolute_url()

    def payload(self, item: Item) -> GenomeItem:
        subject = items.audited_genome(item)
        paper = subject.genome.paper
        drafted = [cast(GeneJson, {"id": gene.pk, **gene_json(gene)}) for gene in subject.drafted.values()]
        return {
            "id": item.pk,
            "title": paper.title,
            "year": paper.year,
            "text": subject.content,
            "genes": drafted,
            "needs_evidence": subject.needs_evidence,
        }

    def payloads(self, items: Sequence[Item]) -> Iterable[GenomeItem]:
        load_audited_genomes(items)
        return map(self.payload, items)

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        return screen.context(items.audited_genome(item), values, answers)

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        return screen.describe(items.audited_genome(item), answers)

    def pictures(self, item: Item, answers: Sequence[Data]) -> list[Passage]:
        return screen.pictures(items.audited_genome(item), answers)

    def from_form(self, item: Item, form: FormData) -> Data:
        return from_form(items.audited_genome(item), form)

    def clean(self, item: Item, raw: Data) -> GenomeAnswer:
        return clean(items.audited_genome(item), raw)

    def align(self, item: Item, answers: Sequence[Data]) -> list[Fields]:
        return comparison.align(items.audited_genome(item), answers)

    def must_match(self, item: Item, options: Collection[str]) -> set[str]:
        return {"genes", *options}

    def why_ruling_needed(self, item: Item, answers: Sequence[Data]) -> str:
        return screen.describe_missing_evidence(items.audited_genome(item), answers)

    def gold(self, item: Item, answers: Sequence[Data]) -> Data:
        return comparison.make_gold(items.audited_genome(item), answers)

    def carried_over(self, item: Item, answers: Sequence[Data]) -> Data:
        return screen.carried_over(items.audited_genome(item), answers)

    def labels(self, answer: Data) -> Iterable[Label]:
        for gene, entry in answer["genes"].items():
            yield "verdict", gene, "reject" if entry["verdict"] == "reject" else "keep"
            if "role" in entry:
                yield "role", gene, entry["role"]
        if answer["contribution_type"]:
            yield "contribution_type", "", answer["contribution_type"]

    def pair_scores(self, item: Item, answers: Sequence[Data]) -> dict[str, float]:
        pairs = combinations([answer for answer in answers if "unsure" not in answer], 2)
        scores = group_by_key(score for pair in pairs for score in comparison.pair_scores(*pair).items())
        return {name: fmean(values) for name, values in scores.items()}

    def has_met_label(self, member: Member, item: Item) -> bool:
        """Whether the member has seen the paper's genes in a diff item. That matters only for an unaided item."""
        if item.is_assisted:
            return False
        paper = items.audited_genome(item).genome.paper_id
        # The topics are matched by their form, since a step may be gone by now.
        topics = Step.topics_with(paper)
        return (
            member.assignments.filter(item__topic__regex=topics).exists()
            or member.hearings.filter(conflict__item__topic__regex=topics).exists()
        )

    def publish(self, item: Item) -> None:
        """Store gold as a new version of the genome. Withdrawn gold stays in use, unmarked, until it is replaced."""
        GoldGenome.objects.filter(item=item.pk).delete()
        if item.gold:
            subject = items.audited_genome(item)
            genes = [gene_record(gene) for gene in genes_of(item.gold)]
            fields = {"contribution_type": item.gold["contribution_type"] or "", "source": item.gold["source"]}
            # Gold that comes back unchanged needs no new version, which would outdate the diffs that show it.
            wordings = _last_gold_versions(item)
            for each in wordings:
                if versions.gene_records(each) == genes and fields.items() <= vars(each).items():
                    GoldGenome.objects.create(genome=wordings[0], item=item.pk, is_carried_over=each != wordings[0])
                    return
            genome = versions.add_version(
                of=subject.genome,
                genes=genes,
                text=subject.text,
                source_detail=item.campaign.name,
                from_item=item.pk,
                **fields,
            )
            GoldGenome.objects.create(genome=genome, item=item.pk)
            # A correction that was made while the item was open stays in use, and the item shows as outdated.
            later = versions.versions_of(genome).filter(from_item=None, version__gt=subject.genome.version).last()
            if later and later.source != Source.MODEL:
                versions.add_copy(later, of=genome)

    def export(self, gold: Iterable[Item]) -> Iterator[tuple[str, Iterable[Data]]]:
        yield "genome_audits.jsonl", _rows(gold)


def _last_gold_versions(item: Item) -> list[Genome]:
    """The version that the item last made and the corrections of its wording, the newest first."""
    made = versions.versions_of(items.audited_genome(item).genome).filter(from_item=item.pk).reverse()
    by_meaning = group_by_key((frozenset(gene.meaning for gene in each.genes.all()), each) for each in made)
    return next(iter(by_meaning.values()), [])


def _rows(gold: Iterable[Item]) -> Iterator[Data]:
    for some in batches(gold):
        marks = GoldGenome.objects.filter(item__in=[item.pk for item in some]).select_related("genome__paper")
        marks_by_item = {mark.item: mark for mark in marks}
        for item in some:
            assert item.gold is not None
            genome = marks_by_item[item.pk].genome
            place = {"item": item.pk, "campaign": item.campaign_id, "genome": genome.pk, "paper": genome.paper_id}
            described = {"series": item.subject, "title": genome.paper.title, "gold_genes": genes_of(item.gold)}
            if marks_by_item[item.pk].is_carried_over:
                described |= {"gold_genes": [gene_json(gene) for gene in genome.genes.all()], "carried_over": True}
            yield place | described | item.gold
