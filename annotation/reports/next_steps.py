"""Where a project stands on the way to a gold set, and what its lead should do next there and in each campaign."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from annotation.blinding import is_withheld, visible_to
from annotation.campaigns.lifecycle import item_warnings
from annotation.campaigns.pilots import describe_expected_conflicts
from annotation.campaigns.progress import campaign_warnings
from annotation.campaigns.spot_checks import count_finishable, measure_spot_checks, report_for
from annotation.kinds import get_kind
from annotation.models import Assignment, Campaign, Item
from annotation.models.work import GIVEN
from annotation.participants import adjudicator_ids, adjudicators_in_order, adjudicators_of, annotator_ids
from annotation.releases.selection import answered_items, unreleased_items
from annotation.work.adjudication import without_third_person
from genomes.models import Gene
from ideagene.db.prepared import prepared
from ideagene.models import Member, Project
from ideagene.projects.pages import Notice
from ideagene.text import count_of


@dataclass(frozen=True)
class Stage:
    title: str
    is_done: bool
    # What to do while this is the first stage that is not done.
    step: Notice


def stages_of(project: Project, campaigns: list[Any]) -> list[Stage]:
    """The stages from import to release. `campaigns` are annotated by `progress.with_progress`, the newest first."""

    def url(route: str, *more: str) -> str:
        return reverse(route, args=[project.slug, *more])

    people = list(Member.objects.active().filter(project=project).values_list("is_annotator", "is_adjudicator"))
    # The adjudicator has to be a third person.
    annotators, staff = sum(annotates for annotates, _ in people), sum(map(any, people))
    has_team = annotators > 1 and staff > 2 and any(rules for _, rules in people)
    has_steps = project.lineages.filter(steps__isnull=False).exists()
    has_genes = Gene.objects.filter(genome__paper__project=project).exists()
    is_labelled = any(
        each.kind == "diff" and not each.is_pilot and each.size > each.unanswered and not is_running(each)
        for each in campaigns
    )
    return [
        Stage(
            "Import papers",
            project.papers.exists(),
            Notice("Bring in lineage files, or a reading list with its PDFs.", url("upload"), "Import"),
        ),
        Stage(
            "Invite a team",
            has_team or is_labelled,
            Notice("Invite two annotators, and a third person to settle their conflicts.", url("members"), "Invite"),
        ),
        Stage(
            "Give papers genes",
            has_genes,
            Notice(
                "Have annotators mark each paper's genes. A model can draft them first, under Drafts.",
                url("campaign-new", "genome"),
                "Open a genome campaign",
            ),
        ),
        Stage(
            "Link lineages",
            has_steps,
            Notice("Say which papers may descend from which.", url("lineage-new"), "Build a lineage"),
        ),
        Stage(
            "Label the steps",
            is_labelled,
            Notice(
                "Have two people label each step, blind to each other.",
                url("campaign-new", "diff"),
                "Open a diff campaign",
            ),
        ),
        Stage(
            "Release the gold",
            project.releases.exists() and not unreleased_items(project, False),
            Notice("Freeze the gold with its agreement figures, and download it.", url("releases"), "Release the gold"),
        ),
    ]


def project_step(project: Project, campaigns: list[Any], stages: list[Stage]) -> tuple[Notice, Stage | None]:
    """What to do while no campaign is running, and its stage if it lies on the way to a gold set."""
    if project.is_archived:
        return Notice("The project is archived.", reverse("project-settings", args=[project.slug]), "Settings"), None
    answered = [campaign for campaign in campaigns if campaign.answers_given]
    # A project that only ranks systems or rates ideas makes no gold.
    if answered and all(get_kind(campaign).is_opinion for campaign in answered):
        return Notice(f"{answered[0]} is closed.", _results_url(answered[0]), "See the results"), None
    current = next((stage for stage in stages if not stage.is_done), None)
    return (current.step if current else after_release(project)), current


def after_release(project: Project) -> Notice:
    return Notice(
        "The gold is released. Label more, or put it to use under Benchmark.",
        reverse("campaigns", args=[project.slug]),
        "See the campaigns",
    )


def opening_warnings(campaign: Campaign) -> list[str]:
    """What the lead should know about the items, the people and the conflicts to expect in a new campaign."""
    return item_warnings(campaign) + campaign_warnings(campaign) + describe_expected_conflicts(campaign)


def is_running(campaign: Any) -> bool:
    """Whether people still work on a campaign from `progress.with_progress`. Adjudication goes on after closing."""
    return bool(campaign.in_conflict or not campaign.is_closed)


def campaign_step(campaign: Any, admin: Member) -> Notice | None:
    """What a campaign from `progress.with_progress` needs from its lead. None while it only needs time."""
    kind, own_page = get_kind(campaign), campaign.get_absolute_url()
    people = reverse("members", args=[admin.project.slug])
    if admin.project.is_archived:
        return None
    if campaign.in_conflict and not adjudicator_ids(campaign):
        return Notice("Nobody can settle its conflicts.", people, "Add an adjudicator")
    if campaign.in_conflict and without_third_person(campaign).filter(visible_to(admin), is_archived=False).exists():
        return Notice("A conflict has no third person to settle it.", people, "Add an adjudicator")
    if campaign.is_closed:
        return _rulings_step(campaign, admin)
    if not kind.is_opinion and _hides_items_without_third_person(campaign, admin):
        text = "If answers differ on the items that are hidden from you, no third person can settle them."
        return Notice(text, people, "Add an adjudicator")
    if campaign.unanswered:
        if campaign.is_stopped:
            return Notice("It is paused, with items left.", own_page, "Resume or close it")
        if (number := len(annotator_ids(campaign))) < campaign.overlap:
            text = f"It has {count_of(number, 'annotator')}, and each item needs {campaign.overlap}."
            chosen = reverse("campaign-settings", args=[campaign.pk])
            return Notice(text, chosen if campaign.annotators.exists() else people, "Add annotators")
        return None
    if campaign.is_pilot:
        return Notice("All answers are in.", own_page, "Close it to discuss them")
    if kind.is_opinion:
        return Notice("All answers are in.", _results_url(campaign), "See the results")
    if campaign.in_conflict:
        return None
    unfinished = _unfinished_checks(campaign, admin)
    checks = count_of(unfinished, "spot check")
    if answered_items(campaign, False).filter(is_released=False).exists():
        text = "All answers are in." + (f" A release now would report {checks} as unfinished." if unfinished else "")
        return Notice(text, reverse("releases", args=[admin.project.slug]), "Release the gold")
    if unfinished and (finishable := count_finishable(campaign)):
        checks = count_of(finishable, "spot check")
        if campaign.is_stopped:
            return Notice(f"It is paused, with {checks} to finish.", own_page, "Resume or close it")
        return Notice(f"It has {checks} to finish.", f"{own_page}#spot-checks", "See the spot checks")
    text = f"It has nothing left to ask but {checks} that nobody on the team can finish."
    return Notice(text if unfinished else "It has nothing left to ask.", own_page, "Extend or close it")


def dashboard_step(campaign: Any, admin: Member) -> Notice | None:
    """The step on a campaign's own page. A closed pilot has one there, though it no longer waits on Home."""
    step = campaign_step(campaign, admin) if is_running(campaign) else None
    if step is None and campaign.is_pilot and campaign.is_closed and not admin.project.is_archived:
        text = "The pilot is closed. Discuss its answers and improve the guidelines, then open the real campaign."
        return Notice(text, reverse("pilot", args=[campaign.pk]), "Discuss the answers")
    return step


def _rulings_step(campaign: Campaign, admin: Member) -> Notice | None:
    """Rulings on spot checks go on after closing."""
    report = report_for(campaign, admin)
    if not report or not (disputed := report["overall"]["awaiting_ruling"]):
        return None
    if stuck := report["no_third_person"]:
        text = f"No third person can rule on {count_of(stuck, 'disputed spot check')}."
        return Notice(text, reverse("members", args=[admin.project.slug]), "Add an adjudicator")
    text = f"It has {count_of(disputed, 'disputed spot check')} awaiting a ruling."
    return Notice(text, f"{campaign.get_absolute_url()}#spot-checks", "See the spot checks")


def _unfinished_checks(campaign: Campaign, admin: Member) -> int:
    if not campaign.has_spot_checks:
        return 0
    # Count first and check blinding second, or an answer that arrives in between could show in the count.
    overall = measure_spot_checks(campaign)["overall"]
    return 0 if is_withheld(campaign, admin) else overall["awaiting_checker"] + overall["awaiting_ruling"]


def _hides_items_without_third_person(campaign: Campaign, admin: Member) -> bool:
    """Whether every adjudicator answered some finished item that the admin is blind to, be it agreed or not."""
    if not admin.is_annotator or _adjudicators_without_items(campaign, campaign.project_id):
        return False
    answered = Assignment.objects.filter(item=OuterRef(OuterRef("pk")), member=OuterRef("pk"), state__in=GIVEN)
    finished = campaign.live_items().exclude(state=Item.State.OPEN).exclude(visible_to(admin))
    return finished.filter(~Exists(adjudicators_of(campaign).filter(~Exists(answered)))).exists()


@prepared
def _adjudicators_without_items(campaign: Campaign, project_id: int) -> QuerySet[Member, int]:
    given = Assignment.objects.filter(campaign=campaign, member=OuterRef("pk"))
    return adjudicators_in_order.build(project_id).filter(~Exists(given)).values_list("pk", flat=True)


def _results_url(campaign: Campaign) -> str:
    return get_kind(campaign).results_url(campaign) or reverse("items", args=[campaign.pk])
