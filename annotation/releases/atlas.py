"""What a published atlas holds and says of itself: that of a release, and that of the project's gold as it stands."""

from collections.abc import Iterator
from pathlib import Path

from django.db.models import Q, QuerySet

from annotation.atlas.loading import load_gold
from annotation.atlas.records import Atlas, Resolution
from annotation.atlas.site import folder
from annotation.atlas.site.addresses import lineage_file
from annotation.atlas.site.pages import Imprint, Site
from annotation.campaigns.gold import current_gold
from annotation.models import Campaign, Item
from annotation.models.training import KnownItem
from annotation.releases import card
from annotation.releases.archives import ATLAS, CARD
from annotation.releases.draft import Draft, Options
from annotation.releases.paper_splits import private_papers
from annotation.releases.warnings import ATLAS_PUBLISHED, warn_of_names
from genomes.models import Diff, Genome
from genomes.papers.topics import papers_in
from ideagene.db.transactions import snapshot
from ideagene.errors import Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Event, Project, Source
from ideagene.text import clean_line, count_of

MAX_CREDIT = 2_000
UNSETTLED = [Item.State.OPEN, Item.State.CONFLICT]


def write_atlas(draft: Draft) -> None:
    """Add the site to a whole release or to its public part. The card's section on people is written already."""
    terms = [
        f"This atlas is a part of a release, whose card `{CARD}` gives its methods and agreement.",
        card.describe_terms(draft),
        "The release's test split is private, and is not drawn." * (draft.part == "public"),
        draft.card["Thanks"],
    ]
    atlas = load_gold(draft.project, gold=draft.gold, holds=draft.holds)
    site = Site(atlas, Imprint(draft.title, "\n\n".join(filter(None, terms))))
    for name, content in site.files():
        draft.write(f"{ATLAS}/{name}", [content])
    draft.manifest[ATLAS] = {name: site.counts[name] for name in ("lineages", "threads")}
    draft.contents[f"{ATLAS}/"] = (
        "the gold as threads through time. Open `index.html`, or put the folder on any web host"
    )


def publish_atlas(
    project: Project, out: Path, *, options: Options, include_imported: bool = False, credit: str = ""
) -> tuple[dict[str, int], list[str]]:
    """Write the site of the current gold, and return its counts and warnings. Nothing is frozen.

    Of `options`, it reads the name, the licence and `include_single`.
    """
    if len(credit := clean_line(credit)) > MAX_CREDIT:
        raise Refusal(f"The credit may have {MAX_CREDIT:,} characters at most.")
    folder.check_destination(out)
    with snapshot():
        private = private_papers(project)
        awaited = _imports_awaiting_gold(project, options.include_single) if include_imported else set()
        atlas = load_gold(
            project,
            include_single=options.include_single,
            include_imported=include_imported,
            holds=lambda topic: topic not in awaited and private.isdisjoint(papers_in(topic)),
        )
        imported_from = _files_of_imported_labels(project, atlas)
        warnings = [
            *_warn_of_nothing(project, atlas, options.include_single, include_imported),
            *_warn_of_running_campaigns(project, atlas),
            *warn_of_names(project, _free_text(atlas)),
        ]
    if private:
        warnings.append(f"The test split is left out, with its {count_of(len(private), 'paper')}, to keep it private.")
    if awaited:
        warnings.append(
            f"The site leaves out the imported labels of {count_of(len(awaited), 'step')} that a running campaign "
            "has yet to settle, since they could sway its answers."
        )
    if imported_from and not credit:
        warnings.append("The imported labels are other people's work. Check their terms, and name them with --credit.")
    terms = f"{card.describe_licence(options.license)} Quotes remain their authors'."
    site = Site(atlas, Imprint(" ".join(filter(None, [project.name, options.name])), terms, credit, imported_from))
    folder.save_site(site.files(), out)
    Event.record(project.pk, None, ATLAS_PUBLISHED, version=site.version, papers=list(atlas.papers))
    return site.counts, warnings


def _running_items(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(campaign__project=project).exclude(campaign__status=Campaign.Status.CLOSED)


def _imports_awaiting_gold(project: Project, include_single: bool) -> set[str]:
    """The topics of the steps that have only an imported label, and that people are being asked about."""
    asked = _running_items(project).filter(state__in=UNSETTLED)
    labels = Diff.objects.filter(step__lineage__project=project, source=Source.IMPORT)
    labels = labels.filter(step__topic__in=asked.values("topic"))
    labels = labels.exclude(step__topic__in=current_gold(project, include_single).values("topic"))
    return set(labels.values_list("step__topic", flat=True))


def _files_of_imported_labels(project: Project, atlas: Atlas) -> dict[int, list[str]]:
    steps = (step for lineage in atlas.lineages.values() for step in lineage.steps)
    if not (shown := {step.id: step.lineage for step in steps if step.resolution == Resolution.IMPORTED}):
        return {}
    labels = Diff.objects.filter(step__lineage__project=project, source=Source.IMPORT).order_by("pk")
    newest = dict(labels.values_list("step", "source_detail"))
    return group_by_key(sorted({(lineage, newest[step]) for step, lineage in shown.items()}))


def _warn_of_nothing(project: Project, atlas: Atlas, include_single: bool, include_imported: bool) -> Iterator[str]:
    if atlas.lineages:
        return
    advice = ["The atlas is empty, since no step has gold that may be published."]
    if not include_single and current_gold(project, True).filter(campaign__kind="diff", overlap=1).exists():
        advice.append("--include-single would draw the steps with one answer.")
    if not include_imported:
        advice.append("--include-imported would draw imported labels.")
    yield " ".join(advice)


def _warn_of_running_campaigns(project: Project, atlas: Atlas) -> Iterator[str]:
    """A site cannot tell who reads it, so it cannot keep anyone blind."""
    undecided = _running_items(project).filter(Q(is_frozen=False) | Q(state__in=UNSETTLED))
    shown = {step.topic for lineage in atlas.lineages.values() for step in lineage.steps}
    shown |= {Genome.topic_of(gene.paper) for gene in atlas.genes.values()}
    rows = undecided.exclude(state=Item.State.SUPERSEDED).order_by("campaign").values_list("campaign__name", "topic")
    for name, topics in group_by_key((name, topic) for name, topic in rows if topic in shown).items():
        yield (
            f"The campaign “{name}” is not closed, and the site gives away {count_of(len(topics), 'item')} that can "
            "still be answered, revised or ruled on. Close it before its people can read the site."
        )
    known = KnownItem.objects.filter(campaign__project=project).exclude(campaign__status=Campaign.Status.CLOSED)
    used = known.order_by("campaign").values_list("campaign__name", "topic")
    for name, topics in group_by_key((name, topic) for name, topic in used if topic in shown).items():
        yield (
            f"The campaign “{name}” is not closed, and the site gives away the known answers of "
            f"{count_of(len(topics), 'item')} that it uses to train or check its annotators."
        )


def _free_text(atlas: Atlas) -> Iterator[tuple[str, str]]:
    """What the project's own people typed, with the page that shows it."""
    for lineage in atlas.lineages.values():
        genes = (atlas.genes[gene] for node in lineage.nodes for gene in node.genes)
        texts = [f"{gene.content} | {gene.constraints}" for gene in genes if gene.source == Source.PERSON]
        for step in lineage.steps:
            if step.resolution != Resolution.IMPORTED:
                texts += [step.rationale, *step.donors.values(), *(fate.quote for fate in step.fates.values())]
        yield lineage_file(lineage.id), " | ".join([lineage.title, *texts])
