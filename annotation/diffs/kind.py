"""The diff kind: what did a paper inherit, change or lose from its sources?"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NotRequired, TypedDict, cast

from django.db.models import Q, QuerySet, Value
from django.urls import reverse
from django.utils.translation import gettext_noop

from annotation.blinding import running_campaigns, yet_to_answer
from annotation.diffs import answers, export, items, screen
from annotation.diffs.answers import ALL_ROLES, compared_fields, merge, must_match_paths, unflatten
from annotation.diffs.carrying import StepChange
from annotation.kinds import Data, Fields, FormData, Kind, Label, NewItem, warn_about_papers
from annotation.models import Campaign, GoldDiff, Item
from genomes.genes.json import GeneJson, gene_json
from genomes.genes.rows import genome_rows
from genomes.genes.sheets import Column, Passage
from genomes.models import Diff, Genome, Lineage, Paper, Step
from genomes.vocabulary import Fate, Origin
from ideagene.db.prepared import prepared, prepared_for_each, store_new
from ideagene.models import Member, Project, Source
from ideagene.stats.scales import Scale


class ShownPaper(TypedDict):
    paper: int
    title: str
    year: int | None
    text: str | None
    genes: list[GeneJson]


class DiffItem(TypedDict):
    """A step to label. An assisted item has a model's `suggestion`, in the form of a draft answer.

    Where there are `fate_roles`, only genes of those roles need a fate or an origin.
    """

    id: int
    sources: list[ShownPaper]
    target: ShownPaper
    suggestion: NotRequired[Data | None]
    fate_roles: NotRequired[list[str]]


class DiffKind(Kind):
    code = "diff"
    title = gettext_noop("Diffs")
    purpose = gettext_noop("Label what each paper in a lineage inherited, changed or lost.")
    template = "annotation/diffs/screen.html"
    match_options = {
        "dynamics": gettext_noop("Dynamics"),
        "driver": gettext_noop("Driver"),
        "ecology": gettext_noop("Ecology"),
        "fate:niche": gettext_noop("Fates of niche genes"),
        "fate:mechanism": gettext_noop("Fates of mechanism genes"),
        "fate:observation": gettext_noop("Fates of observation genes"),
        "fate:limitation": gettext_noop("Fates of limitation genes"),
        "fate:delta": gettext_noop("Fates of delta genes"),
        "fate:claim": gettext_noop("Fates of claim genes"),
        "links": gettext_noop("Links between genes"),
        "origin": gettext_noop("Origins of target genes"),
    }
    default_match = ["dynamics", "driver", "fate:mechanism", "fate:niche"]
    agreement_fields = ["dynamics", "driver", "ecology", "fate", "origin"]
    groups_title = "Lineages"
    has_texts_dialog = True
    has_fates = True
    spoils = "genome"

    def groups(self, project: Project) -> list[tuple[int, str]]:
        return list(project.lineages.order_by("domain", "title").values_list("pk", "title"))

    def make_items(self, project: Project, groups: Collection[int] | None) -> Iterator[NewItem]:
        return items.for_lineages(project, groups)

    def hold(self, items: list[NewItem]) -> list[NewItem]:
        """Lock the steps' lineages. The lineage editor takes the same lock before it removes a step."""
        steps = Step.objects.filter(pk__in=[item.subject for item in items])
        lineages = Lineage._base_manager.filter(pk__in=steps.values("lineage")).order_by("pk")
        list(lineages.select_for_update(no_key=True).values_list("pk"))
        existing = set(steps.values_list("pk", flat=True))
        return [item for item in items if item.subject in existing]

    def remake(self, old: Sequence[Item]) -> list[NewItem]:
        return items.remake(old)

    def outdated(self, live: QuerySet[Item]) -> list[int]:
        return items.outdated(live)

    def list_changes(self, old: Item, new: Item) -> list[str]:
        return StepChange(old, new).in_words()

    def carry_answer(self, old: Item, new: Item, values: Data) -> Data:
        return StepChange(old, new).carry(values) if values else {}

    def subject_url(self, item: Item) -> str:
        """A control pair has no page, and neither has a step that is gone."""
        if not Step.objects.filter(pk=item.subject, lineage__is_control=False).exists():
            return items.sheet_of(item).target.genome.paper.get_absolute_url()
        return reverse("step", args=[item.subject])

    def payload(self, item: Item) -> DiffItem:
        return _payload(item, [_paper(column.genome) for column in items.sheet_of(item).columns])

    def payloads(self, items: Sequence[Item]) -> Iterable[DiffItem]:
        papers = {
            row.pk: ShownPaper(
                paper=row.paper,
                title=row.title,
                year=row.year,
                text=row.text.content if row.text else None,
                genes=cast(list[GeneJson], row.genes),
            )
            for row in genome_rows(pk for item in items for pk in item.shown["genomes"])
        }
        return (_payload(item, [papers[pk] for pk in item.shown["genomes"]]) for item in items)

    def screen(self, item: Item, values: Data, answers: Sequence[Data]) -> dict[str, Any]:
        suggestion = item.suggestion if item.is_assisted and not answers else None
        return screen.context(items.sheet_of(item), values, answers, suggestion, _roles(item))

    def describe(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        return screen.describe(items.sheet_of(item), answers, _roles(item))

    def describe_in_full(self, item: Item, answers: Sequence[Data]) -> list[tuple[str, list[str]]]:
        return screen.describe_in_full(items.sheet_of(item), answers, _roles(item))

    def pictures(self, item: Item, answers: Sequence[Data]) -> list[Passage]:
        lines = items.sheet_of(item).lines.values()
        return [replace(each, quote=f"Gene {line.mark}: {each.quote}") for line in lines for each in line.pictures]

    def legend(self, item: Item) -> list[Column]:
        return items.sheet_of(item).columns

    def from_form(self, item: Item, form: FormData) -> Data:
        return screen.from_form(items.genes_of(item), form)

    def clean(self, item: Item, raw: Data) -> answers.DiffAnswer:
        return answers.clean(items.genes_of(item), raw, _roles(item))

    def contradictions(self, item: Item, values: Data) -> list[str]:
        return answers.find_contradictions(items.genes_of(item), values) if values else []

    def align(self, item: Item, answers: Sequence[Data]) -> list[Fields]:
        return [compared_fields(answer) for answer in answers]

    def gold(self, item: Item, answers: Sequence[Data]) -> Data:
        agreed, differing = merge(answers)
        asked = {"fate_roles": item.campaign.fate_roles} if item.campaign.fate_roles else {}
        return unflatten(agreed | dict.fromkeys(differing)) | {"unresolved": differing} | asked

    def unsettled(self, item: Item, gold: Data) -> set[str]:
        """Gold from another campaign may lack a fate or an origin that this one asks for."""
        sheet, options = items.sheet_of(item), self.match_options
        asked = must_match_paths(sheet, options, gold.get("fate_roles", ALL_ROLES))
        return super().unsettled(item, gold) | (must_match_paths(sheet, options) - asked)

    def carried_over(self, item: Item, answers: Sequence[Data]) -> Data:
        return unflatten(merge([{} if "unsure" in answer else answer for answer in answers])[0])

    def spoilers(self, member: Member) -> Q:
        """A step shows its papers' genes, which the member may still have to write unaided."""
        if not (_running_genome_campaigns(member.project_id) and _has_unaided_genomes(member)):
            return super().spoilers(member)
        papers = Genome.objects.filter(pk__in=_unaided_genomes(member).values("subject")).values("paper")
        steps = Step.objects.filter(Q(target__paper__in=papers) | Q(sources__paper__in=papers))
        return Q(subject__in=steps.values("pk"))

    def papers(self, campaign: Campaign) -> QuerySet[Paper]:
        return Paper.objects.filter(pk__in=items.nodes_of(campaign).values("paper"))

    def warnings(self, campaign: Campaign) -> list[str]:
        drafted = items.nodes_of(campaign).filter(genome__source=Source.MODEL).values("paper")
        return super().warnings(campaign) + warn_about_papers(
            Paper.objects.filter(pk__in=drafted), "a model's draft for a genome", "A genome campaign audits it."
        )

    def must_match(self, item: Item, options: Collection[str]) -> set[str]:
        return must_match_paths(items.genes_of(item), options, _roles(item))

    def labels(self, answer: Data) -> Iterable[Label]:
        """People volunteer the labels that they find easy, so those would make agreement look better than it is."""
        left_out = {str(gene) for gene in answer.get("volunteered", [])}
        yield from ((field, "", answer[field]) for field in ("dynamics", "driver", "ecology"))
        yield from (("fate", gene, fate["fate"]) for gene, fate in answer["fates"].items() if gene not in left_out)
        yield from (("origin", gene, origin) for gene, origin in answer["origins"].items() if gene not in left_out)

    def scale(self, field: str) -> Scale:
        codes = answers.CHOICES | {"fate": Fate.values, "origin": Origin.values}
        return Scale(tuple(codes[field]), is_ordered=field in ("ecology", "fate"))

    def unpublish(self, item: Item) -> None:
        Diff.objects.filter(gold_of=item.pk).delete()

    def publish(self, item: Item) -> None:
        if item.gold:
            diff = Diff.from_answer(
                item.gold,
                step_id=item.subject,
                genome_ids=item.shown["genomes"],
                dynamics=item.gold["dynamics"] or "",
                source=item.gold["source"],
                source_detail=item.campaign.name,
            )
            diff.store_new([line.gene for line in items.genes_of(item).lines.values()])
            store_new([GoldDiff(item_id=item.pk, diff_id=diff.pk)])

    def export(self, gold: Iterable[Item]) -> Iterator[tuple[str, Iterable[Data]]]:
        return export.DiffExport().files(gold)


@prepared
def _running_genome_campaigns(project_id: int) -> QuerySet[Campaign, int]:
    return running_campaigns(project_id, DiffKind.spoils).values_list("pk", flat=True)[:1]


def _unaided_genomes(member: Member) -> QuerySet[Item]:
    return yet_to_answer(member).filter(campaign__kind="genome", is_assisted=False)


@prepared_for_each
def _has_unaided_genomes(member: Member) -> QuerySet[Item, int]:
    return _unaided_genomes(member).values_list(Value(1), flat=True)[:1]


def _roles(item: Item) -> Collection[str]:
    """A training copy belongs to the campaign that hands it out, so a hidden check asks what its neighbours ask."""
    return item.campaign.fate_roles or ALL_ROLES


def _payload(item: Item, papers: list[ShownPaper]) -> DiffItem:
    payload = DiffItem(id=item.pk, sources=papers[:-1], target=papers[-1])
    if item.is_assisted:
        payload["suggestion"] = item.suggestion
    if item.campaign.fate_roles:
        payload["fate_roles"] = item.campaign.fate_roles
    return payload


def _paper(genome: Genome) -> ShownPaper:
    return {
        "paper": genome.paper_id,
        "title": genome.paper.title,
        "year": genome.paper.year,
        "text": genome.text.content if genome.text else None,
        "genes": [cast(GeneJson, {"id": gene.pk, **gene_json(gene)}) for gene in genome.genes.all()],
    }


def steps_asked_about(steps: QuerySet[Step], **_signal: object) -> Iterable[int]:
    """The steps that a campaign asks about. An item's state is ignored, so a blind admin learns nothing."""
    items = Item.objects.filter(campaign__kind=DiffKind.code, subject__in=steps.values("pk"))
    return items.values_list("subject", flat=True)
