"""Opening, extending, pausing and closing a campaign, and requeueing its items."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotation import places
from annotation.campaigns.gold import gold_campaigns
from annotation.campaigns.spot_checks import draw_sample, validate_share
from annotation.custom_questions.definitions import clean_questions
from annotation.guidelines import current_guideline
from annotation.kinds import KINDS, AnyKind, NewItem, choose_must_match, clean_fate_roles, get_kind
from annotation.models import Assignment, Campaign, Item
from annotation.participants import annotators_of
from annotation.routing import Plan
from annotation.work import spot_checks
from annotation.work.settling import set_state, settle_unfinished
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection
from ideagene.db.transactions import batches
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, count_of

MAX_OVERLAP = 50
DEFAULT_LEASE_MINUTES = 60
MAX_LEASE_MINUTES = 14 * 24 * 60
MAX_NAME = 100
NO_ITEM_ON_PAPERS = "There is nothing to ask about the chosen papers: each has no text, or has its gold already."


def open_campaign(
    *,
    project: Project,
    kind: str,
    name: str = "",
    groups: Collection[int] | None = None,
    papers: Collection[int] = (),
    annotators: Collection[Member] = (),
    items: Iterable[NewItem] | None = None,
    overlap: int | None = None,
    extra_share: int | None = None,
    extra_overlap: int | None = None,
    plan: Plan | None = None,
    lease_minutes: int = DEFAULT_LEASE_MINUTES,
    must_match: Collection[str] | None = None,
    fate_roles: Collection[str] | None = None,
    assisted_share: int | None = None,
    custom_questions: Sequence[Any] = (),
    shows_rulings: bool = True,
    spot_check_share: int = 0,
    by: Member | None = None,
) -> Campaign:
    """Create a campaign with its items, and open it.

    No `groups` means all of them, and no `annotators` means all, also those who join later.
    `papers` takes the place of `groups`. So does `items`, for a caller that makes its own choice of items.
    """
    if overlap is None:
        overlap = KINDS[kind].default_overlap
        extra_share = KINDS[kind].default_extra_share if extra_share is None else extra_share
    options = KINDS[kind].match_options
    fate_roles = clean_fate_roles(KINDS[kind], fate_roles)
    must_match = choose_must_match(KINDS[kind], must_match, fate_roles)
    if KINDS[kind].is_opinion and must_match:
        raise Invalid({"must_match": ["Nothing has to match in this kind of campaign: every answer is kept."]})
    if options and not (must_match and set(must_match) <= set(options)):
        raise Invalid({"must_match": [f"The fields that must match are one or more of: {', '.join(options)}."]})
    if not 1 <= overlap <= MAX_OVERLAP:
        raise Invalid({"overlap": [f"Overlap must be from 1 to {MAX_OVERLAP}."]})
    assisted_share = KINDS[kind].default_assisted_share if assisted_share is None else assisted_share
    if not 0 <= assisted_share <= 100:
        raise Invalid({"assisted_share": ["The assisted share is a percentage from 0 to 100."]})
    validate_share(KINDS[kind], spot_check_share)
    questions = clean_questions(KINDS[kind], custom_questions)
    name = clean_line(name) or default_name(project, kind)
    extra_overlap = _extra_overlap(overlap, extra_share, extra_overlap)
    _check_settings(project.pk, name, lease_minutes, annotators, extra_overlap or overlap)
    planned = (plan or Plan()).columns(project)
    items = _unpiloted_items(project, kind, groups, papers) if items is None else iter(items)
    if (first := next(items, None)) is None:
        raise Refusal(NO_ITEM_ON_PAPERS if papers else KINDS[kind].why_no_items(project))
    with transaction.atomic():
        current_guideline(project.pk, kind)
        # The campaign is paused while its items are written. If that is cut short, an admin can extend and resume it.
        campaign = Campaign.objects.create(
            project=project,
            kind=kind,
            name=name,
            status=Campaign.Status.PAUSED,
            overlap=overlap,
            extra_share=extra_share or 0,
            extra_overlap=extra_overlap,
            lease_minutes=lease_minutes,
            assisted_share=assisted_share,
            shows_rulings=shows_rulings,
            spot_check_share=spot_check_share,
            has_spot_checks=bool(spot_check_share),
            must_match=[option for option in options if option in must_match],
            fate_roles=fate_roles,
            custom_questions=questions,
            **planned,
        )
        campaign.annotators.set(annotators)
    add_items(campaign, chain([first], items))
    return set_status(campaign=campaign, status=Campaign.Status.OPEN, by=by)


def warn_about_left_out(campaign: Campaign, papers: Collection[int]) -> list[str]:
    """A warning if some of the chosen papers got no item."""
    left_out = papers and set(papers) - set(get_kind(campaign).papers(campaign).values_list("pk", flat=True))
    if not left_out:
        return []
    return [f"Left out: {len(left_out):,} of the chosen papers, which have no text, have gold, or were in a pilot."]


def _pilot_items(project_id: int, kind: str) -> QuerySet[Item]:
    return Item.objects.filter(campaign__project=project_id, campaign__kind=kind, campaign__is_pilot=True)


def _unpiloted_items(
    project: Project, kind: str, groups: Collection[int] | None, papers: Collection[int]
) -> Iterator[NewItem]:
    """The groups' items that no pilot had, or all of them if there are no others.

    People have discussed a pilot's items or will train on them, so few could still answer them blind.
    """
    piloted = set(_pilot_items(project.pk, kind).values_list("topic", flat=True))
    fresh = (item for item in KINDS[kind].choose_items(project, groups, papers) if item.topic not in piloted)
    first = next(fresh, None)
    return chain([first], fresh) if first else KINDS[kind].choose_items(project, groups, papers)


def item_warnings(campaign: Campaign) -> list[str]:
    """What an admin should know about the items when opening or extending the campaign."""
    piloted = _pilot_items(campaign.project_id, campaign.kind).filter(group__in=campaign.items.values("group"))
    left_out = piloted.exclude(topic__in=campaign.items.values("topic")).values("topic").distinct().count()
    advice = "Extend adds them, for people who have not met them."
    note = f"Left out: {count_of(left_out, 'item')} that a pilot had. {advice}"
    return get_kind(campaign).warnings(campaign) + ([note] if left_out else []) + _warn_about_repeats(campaign)


def _items_for_gold(project: Project, kind: AnyKind) -> QuerySet[Item]:
    """Items in every state, so that a count of them tells nothing about their answers."""
    items = Item.objects.filter(campaign__in=gold_campaigns(project).filter(kind=kind.code))
    return items.none() if kind.is_opinion else items


def _warn_about_repeats(campaign: Campaign) -> list[str]:
    elsewhere = _items_for_gold(campaign.project, get_kind(campaign)).exclude(campaign=campaign)
    if campaign.is_pilot or not (
        again := campaign.live_items().filter(subject__in=elsewhere.values("subject")).count()
    ):
        return []
    return [
        f"Also in another campaign: {count_of(again, 'item')}. "
        "A release takes the later campaign's gold, unless that rests on a single answer."
    ]


def groups_to_open(project: Project, kind: AnyKind) -> list[tuple[int, str]]:
    """The kind's groups, each with the latest campaign that has asked about it."""
    latest = dict(_items_for_gold(project, kind).order_by().values_list("group").annotate(Max("campaign")))
    names = dict(project.campaigns.values_list("pk", "name"))
    return [(pk, f"{name} (in {names[latest[pk]]})" if pk in latest else name) for pk, name in kind.groups(project)]


def groups_to_extend(campaign: Campaign) -> list[tuple[int, str]]:
    """The kind's groups, with a mark on those that the campaign has."""
    included = set(campaign.items.values_list("group", flat=True).distinct())
    groups = get_kind(campaign).groups(campaign.project)
    return [(pk, f"{name} (included)" if pk in included else name) for pk, name in groups]


def default_name(project: Project, kind: str) -> str:
    return f"{KINDS[kind].title} {project.campaigns.filter(kind=kind, is_pilot=False).count() + 1}"


def _extra_overlap(overlap: int, share: int | None, extra: int | None) -> int | None:
    """The overlap of the drawn items, by default one more than the rest. None when none are drawn."""
    if not share:
        if extra is not None:
            raise Invalid({"extra_share": ["Say what percentage of the items gets the extra overlap."]})
        return None
    if not 0 < share < 100:
        raise Invalid({"extra_share": ["The share with more overlap is a percentage from 0 to 99."]})
    extra = overlap + 1 if extra is None else extra
    if not overlap < extra <= MAX_OVERLAP:
        raise Invalid({"extra_overlap": [f"The extra overlap must be over {overlap} and at most {MAX_OVERLAP}."]})
    return extra


def _check_settings(
    project_id: int, name: str, lease_minutes: int, annotators: Collection[Member], overlap: int
) -> None:
    if not 0 < len(name) <= MAX_NAME:
        raise Invalid({"name": [f"A campaign's name needs 1 to {MAX_NAME} characters."]})
    if not 1 <= lease_minutes <= MAX_LEASE_MINUTES:
        raise Invalid({"lease_minutes": [f"A lease must last from 1 to {MAX_LEASE_MINUTES:,} minutes."]})
    if strangers := [str(m) for m in annotators if m.project_id != project_id or not m.is_annotator]:
        raise Invalid({"annotators": [f"Not an annotator of this project: {', '.join(strangers)}."]})
    if 0 < len(annotators) < overlap:
        raise Invalid({"annotators": [f"An overlap of {overlap} needs at least {overlap} annotators."]})


def lock_campaigns(project_id: int, **_signal: object) -> None:
    """A correction may reach any campaign. Their locks come before those of papers and lineages, as everywhere."""
    campaigns = Campaign.objects.filter(project=project_id).order_by("pk")
    list(campaigns.select_for_update(no_key=True).values_list("pk"))


def _lock_unless_closed(campaign: Campaign) -> Campaign:
    campaign = campaign.lock()
    if campaign.is_closed:
        raise Outdated("The campaign is closed for good, since its annotators can now see its labels.")
    return campaign


def add_items(campaign: Campaign, items: Iterable[NewItem], *, position: int | None = None) -> int:
    """Add the items that the campaign lacks, at `position` or else at the end, and return their number."""
    added = 0
    if position is None:
        position = (campaign.items.aggregate(last=Max("position"))["last"] or 0) + 1
    for some in batches(items):
        with transaction.atomic():
            campaign = _lock_unless_closed(campaign)
            live = campaign.live_items()
            known = set(live.filter(subject__in=[item.subject for item in some]).values_list("subject", flat=True))
            new = get_kind(campaign).hold([item for item in some if item.subject not in known])
            freeze_gold_used_by(new)
            extra = _draw(range(len(new)), campaign.extra_share)
            overlaps = [campaign.most_overlap if index in extra else campaign.overlap for index in range(len(new))]
            Item.objects.bulk_create(
                build_item(campaign, item, is_drawn, position=position + added + index, overlap=overlaps[index])
                for index, (item, is_drawn) in enumerate(zip(new, _draw_assisted(campaign, new), strict=True))
            )
        added += len(new)
    return added


def _draw(eligible: Sequence[int], percent: int) -> set[int]:
    """Draw `percent` of the indexes. The count is rounded at random, so each index has exactly that chance."""
    return set(random.sample(eligible, (len(eligible) * percent + random.randrange(100)) // 100))


def _draw_assisted(campaign: Campaign, items: Sequence[NewItem]) -> list[bool]:
    drawn = _draw([index for index, item in enumerate(items) if item.suggestion], campaign.assisted_share)
    return [index in drawn for index in range(len(items))]


def build_item(campaign: Campaign, item: NewItem, is_drawn: bool, **fields: Any) -> Item:
    shared = "title", "subject", "group", "topic", "shown", "suggestion", "suggested_by", "is_archived"
    described = {name: getattr(item, name) for name in shared}
    described["is_sampled"] = spot_checks.is_drawn(campaign, item.subject)
    return Item(campaign=campaign, is_assisted=is_drawn or item.shows_draft, **described, **fields)


def freeze_gold_used_by(items: Sequence[NewItem]) -> None:
    """The other campaign is not locked. If a revision gets in first, the dashboard shows the new item as outdated."""
    Item.objects.filter(pk__in={pk for item in items for pk in item.uses}).update(is_frozen=True)


def extend(*, campaign: Campaign, groups: Collection[int] = (), papers: Collection[int] = (), by: Member | None) -> int:
    """Add the items of these papers, or else groups, that the campaign lacks, and return their number."""
    added = add_items(campaign, get_kind(campaign).choose_items(campaign.project, groups, papers))
    if added:
        Event.record(campaign.project_id, by, "campaign.extended", campaign=campaign.pk, items=added)
    return added


@transaction.atomic
def change_settings(
    *,
    campaign: Campaign,
    name: str,
    lease_minutes: int,
    annotators: Collection[Member] | None = None,
    shows_rulings: bool | None = None,
    spot_check_share: int | None = None,
    by: Member | None,
) -> None:
    """A setting of None stays. The overlap and the fields that must match are fixed: items were settled by them."""
    campaign = _lock_unless_closed(campaign)
    campaign.name, campaign.lease_minutes = clean_line(name), lease_minutes
    _check_settings(campaign.project_id, campaign.name, lease_minutes, annotators or (), campaign.most_overlap)
    if shows_rulings not in (None, campaign.shows_rulings):
        campaign.shows_rulings, campaign.rulings_shown_since = bool(shows_rulings), timezone.now()
    campaign.save(update_fields=["name", "lease_minutes", "shows_rulings", "rulings_shown_since"])
    if spot_check_share is not None and spot_check_share != campaign.spot_check_share:
        validate_share(get_kind(campaign), spot_check_share, is_pilot=campaign.is_pilot)
        draw_sample(campaign, spot_check_share)
    if annotators is not None:
        campaign.annotators.set(annotators)
        places.end_leases(campaign.assignments.exclude(member__in=annotators_of(campaign)))
    Event.record(campaign.project_id, by, "campaign.changed", campaign=campaign.pk)


@transaction.atomic
def set_status(*, campaign: Campaign, status: Campaign.Status, by: Member | None) -> Campaign:
    """A pause hands out nothing new and lets people finish. Closing ends all answering."""
    campaign = _lock_unless_closed(campaign)
    campaign.status = status
    if campaign.is_closed and (campaign.is_pilot or not campaign.shows_rulings):
        campaign.rulings_shown_since = timezone.now()
    campaign.save(update_fields=["status", "rulings_shown_since"])
    if not campaign.is_stopped:
        # Nobody could take up a reserved place during a pause.
        campaign.assignments.filter(state=Assignment.State.RESERVED).update(expires_at=places.reservation_end(campaign))
    if campaign.is_closed:
        places.end_leases(campaign.assignments.all())
        if campaign.is_pilot:
            settle_unfinished(campaign)
    Event.record(campaign.project_id, by, f"campaign.{status}", campaign=campaign.pk)
    return campaign


def pause_campaigns(correction: PendingCorrection, **_signal: object) -> None:
    running = correction.project.campaigns.filter(status=Campaign.Status.OPEN)
    paused = rows.update(correction, running, status=Campaign.Status.PAUSED)
    correction.count("campaigns_paused", paused, "campaign is paused", "campaigns are paused")


def requeue(*, campaign: Campaign, item_ids: Sequence[int], by: Member | None) -> list[Item]:
    """Ask again, with the current genomes and guidelines. The old items keep their answers and lose their gold."""
    made = []
    for ids in batches(item_ids, 50):
        with transaction.atomic():
            campaign = _lock_unless_closed(campaign)
            old = list(campaign.live_items().filter(pk__in=ids))
            for item, new in zip(old, get_kind(campaign).remake(old), strict=True):
                places.end_leases(item.assignments.all())
                set_state(item, Item.State.SUPERSEDED)
                # An item stays assisted or unaided, because people may already have seen its suggestion.
                stays = item.suggestion and new.suggestion
                is_drawn = item.is_assisted if stays else _draw_assisted(campaign, [new])[0]
                row = build_item(campaign, new, is_drawn, overlap=item.overlap, position=item.position, replaces=item)
                row.save()
                made.append(row)
                freeze_gold_used_by([new])
                Event.record(campaign.project_id, by, "item.requeued", item=item.pk, replacement=row.pk)
            spot_checks.end_unanswered(old)
            Item.objects.filter(pk__in=ids, campaign=campaign).update(is_frozen=True)
            campaign.note_change()
    return made


def requeue_item(*, item: Item, by: Member) -> Item:
    if made := requeue(campaign=item.campaign, item_ids=[item.pk], by=by):
        return made[0]
    raise Outdated("This item has already been requeued.")


def outdated_items(campaign: Campaign) -> list[int]:
    return get_kind(campaign).outdated(campaign.live_items())


def requeue_outdated(*, campaign: Campaign, by: Member | None) -> list[Item]:
    return requeue(campaign=campaign, item_ids=outdated_items(campaign), by=by)
