"""Handing out items: which one a person gets next, the lease on it, and the status of their queue.

A lease reserves one of an item's places (see `annotation.places`) for a limited time. Activity renews it."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Case, Count, Exists, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext

from annotation import places, routing
from annotation.blinding import has_not_seen_answers, has_seen_answers, running_campaigns
from annotation.carried import latest_of
from annotation.consent import require_consent, why_withdrawn
from annotation.guidelines import current_guideline, newest_guideline
from annotation.kinds import NO_ITEMS, SPOILERS_WAIT, OpinionKind, get_kind
from annotation.models import Answer, Assignment, Campaign, Item
from annotation.models.spot_checks import IS_REAL_WORK
from annotation.models.training import IS_LESSON, Purpose
from annotation.models.work import GIVEN, HOLDING
from annotation.participants import NotAnAnnotator, adjudicators_of, annotators_of, is_annotator
from annotation.training import checks
from annotation.training.known_items import disclosed_purpose
from annotation.training.qualification import UNFINISHED, TrainingStatus, next_lesson, training_status, why_barred
from annotation.work import spot_checks
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.db.prepared import prepared, store
from ideagene.errors import Outdated
from ideagene.models import Event, Member

State = Assignment.State


class _Situation(NamedTuple):
    """What decides a member's next item. It is read with the campaign, so that a rare case costs the usual no query."""

    is_annotator: bool
    holds_lease: bool
    can_resume: bool
    has_overdue_leases: bool
    may_spoil: bool
    guideline_id: int | None


@transaction.atomic
def next_assignment(*, campaign: Campaign, member: Member) -> Assignment | None:
    """Return the member's leased assignment, or lease a new one. Raises NotAdmitted or ConsentNeeded."""
    campaign, situation = _lock_for(campaign, member)
    if situation.holds_lease:
        (held,) = _leased(campaign, member)
        held.campaign = campaign
        if not end_lease_if_set_aside(held):
            renew_lease(held)
            return held
    if campaign.is_stopped or routing.quota_left(member, campaign) == 0:
        return None
    require_consent(member)
    if situation.has_overdue_leases:
        places.end_overdue_leases(campaign)
    if campaign.has_training and (lesson := next_lesson(campaign, member)):
        return lesson if _lease(lesson) else None
    # An assignment that is reserved, or whose lease ran out, comes first, so that its draft is not wasted.
    assignment = _first_resumable(campaign, member) if situation.can_resume or situation.has_overdue_leases else None
    assignment = assignment or _new_assignment(campaign, member, situation)
    if campaign.spot_check_share and not (assignment and assignment.pk):
        assignment = spot_checks.due_check(campaign, member, assignment.item if assignment else None) or assignment
    if campaign.has_training and not (assignment and assignment.pk):
        assignment = checks.due_check(campaign, member, assignment.item if assignment else None) or assignment
    return assignment if assignment and _lease(assignment) else None


def _lock_for(campaign: Campaign, member: Member) -> tuple[Campaign, _Situation]:
    """Lock the campaign, check that the member annotates in it, and return its current row."""
    campaign.ensure_locked()
    spoils = get_kind(campaign).spoils
    (current,) = _with_situation(campaign.pk, member.pk, campaign.project_id, campaign.kind, spoils, timezone.now())
    situation = _Situation(*(vars(current).pop(name) for name in _Situation._fields))
    if not situation.is_annotator:
        raise NotAnAnnotator(current)
    return current, situation if spoils else situation._replace(may_spoil=True)


@prepared
def _with_situation(
    campaign: Any, member: Any, project_id: int, kind: str, spoils: str, now: datetime
) -> QuerySet[Campaign]:
    return Campaign.objects.filter(pk=campaign).annotate(
        is_annotator=is_annotator(campaign, project_id, member),
        holds_lease=Exists(_leased.build(campaign, member)),
        can_resume=Exists(_begun_with_room(campaign, member)),
        has_overdue_leases=Exists(places.overdue_leases(campaign, now)),
        may_spoil=Exists(running_campaigns(project_id, spoils)),
        guideline_id=Subquery(newest_guideline(project_id, kind).values("pk")),
    )


@prepared
def _leased(campaign: Campaign, member: Member) -> QuerySet[Assignment]:
    return Assignment.objects.filter(campaign=campaign, member=member, state=State.LEASED).select_related("item")


def _first_resumable(campaign: Campaign, member: Member) -> Assignment | None:
    if (set_aside := get_kind(campaign).set_aside()) == NO_ITEMS:
        return _resumable(campaign, member).first()
    is_set_aside = Exists(Item.objects.filter(set_aside, pk=OuterRef("item")))
    return _begun_with_room(campaign, member).filter(~is_set_aside).first()


@prepared
def _resumable(campaign: Campaign, member: Member) -> QuerySet[Assignment]:
    return _begun_with_room(campaign, member)[:1]


def _begun_with_room(campaign: Campaign, member: Member) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(campaign=campaign, member=member, state__in=[State.RESERVED, State.LAPSED])
    # The index alone gives the ids. For whole rows SQLite reads the table, where one person has done most of the work.
    begun = Assignment.objects.filter(pk__in=own.values("pk"))
    has_room = Q(state=State.RESERVED) | Q(item__queue_rank__lte=0)
    free = begun.filter(has_not_seen_answers(member, "item__topic"), has_room, item__is_archived=False).select_related(
        "item"
    )
    return free.order_by("-state", "item__position", "item_id")


def _new_assignment(campaign: Campaign, member: Member, situation: _Situation) -> Assignment | None:
    if (item := pick_item(campaign, member, may_spoil=situation.may_spoil)) is None:
        return None
    item.campaign = campaign
    guideline_id = situation.guideline_id or current_guideline(campaign.project_id, campaign.kind).pk
    return Assignment(campaign=campaign, item=item, member=member, places=item.overlap, guideline_id=guideline_id)


def _lease(assignment: Assignment) -> bool:
    if assignment.place is None and not places.take_place(assignment):
        return False
    assignment.state, assignment.expires_at = State.LEASED, assignment.campaign.lease_end()
    store(assignment)
    get_kind(assignment.campaign).record_lease(assignment)
    return True


def pick_item(campaign: Campaign, member: Member, *, may_spoil: bool = True) -> Item | None:
    """Choose a new item for the member. The caller holds the campaign's lock.

    They finish their last group in order, so that they read each paper once. Then they start the best-ranked one.
    """
    kind = get_kind(campaign)
    spoilers, barred = kind.spoilers(member) if may_spoil else NO_ITEMS, kind.barred(member)
    if spoilers == barred == NO_ITEMS and not (kind.is_opinion or campaign.routes_by_domain):
        return _next_in_order(campaign, member).first()
    offered = _offered(campaign, member).filter(routing.in_domains(member, campaign), ~spoilers, ~barred)
    if isinstance(kind, OpinionKind) and (chosen := kind.choose(campaign, member, offered)):
        return chosen
    # These conditions can nest too deeply for SQLite to take all steps in one query.
    for group in _last_group(campaign, member):
        if item := _first_in_group(offered, group).first():
            return item
    return next((_first_in_group(offered, group).first() for group in _best_group(offered)), None)


@prepared
def _next_in_order(campaign: Campaign, member: Member) -> QuerySet[Item]:
    """Where nothing narrows the choice, the query has the same form for everyone."""
    offered = _offered(campaign, member)
    unfinished = _first_in_group(offered, Subquery(_last_group.build(campaign, member))).values("group")
    return _first_in_group(offered, Coalesce(Subquery(unfinished), Subquery(_best_group(offered))))


def _offered(campaign: Campaign, member: Member) -> QuerySet[Item]:
    """Items with a free place that the member has neither had nor seen the answers to."""
    had = Assignment.objects.filter(item=OuterRef("pk"), member=member)
    free = Item.objects.filter(campaign=campaign, queue_rank__isnull=False, is_archived=False)
    return free.filter(~Exists(had), has_not_seen_answers(member))


def _first_in_group(offered: QuerySet[Item], group: int | Combinable) -> QuerySet[Item]:
    return offered.filter(group=group).order_by("position", "pk")[:1]


def _best_group(offered: QuerySet[Item]) -> QuerySet[Item, int]:
    # Every rank is at most 0. The filter makes SQLite use the index on ranks, which `_first_in_group` must not use.
    ranked = offered.filter(queue_rank__lte=0).order_by("queue_rank", "position", "pk")
    return ranked.values_list("group", flat=True)[:1]


@prepared
def _last_group(campaign: Campaign, member: Member) -> QuerySet[Assignment, int]:
    real = Assignment.objects.filter(IS_REAL_WORK, campaign=campaign, member=member)
    return real.order_by("-pk").values_list("item__group", flat=True)[:1]


def lock_assignment(assignment: Assignment) -> Assignment:
    """Lock the campaign, check that the member still annotates in it, and return the assignment read afresh."""
    campaign, member = assignment.campaign, assignment.member
    campaign.ensure_locked()
    (current,) = _reloaded(assignment.pk, campaign.pk, campaign.project_id, member.pk)
    if not vars(current)["is_annotator"]:
        raise NotAnAnnotator(current.campaign)
    current.item.campaign, current.member = current.campaign, member
    if Assignment.item.is_cached(assignment):
        current.item.unchanging = assignment.item.unchanging
    return current


@prepared
def _reloaded(pk: int, campaign_id: int, project_id: int, member_id: int) -> QuerySet[Assignment]:
    labels = Sighting.objects.filter(member=member_id, topic=OuterRef("item__topic"), of=Sighting.Of.LABEL)
    found: Any = Assignment.objects.filter(pk=pk).select_related("campaign", "item", "answer")
    return found.annotate(
        is_annotator=is_annotator(campaign_id, project_id, member_id),
        has_answers=Exists(Answer.objects.filter(assignment=pk)),
        has_seen_label=Exists(labels),
    )


def renew_lease(assignment: Assignment) -> None:
    assignment.expires_at = assignment.campaign.lease_end()
    store(assignment, "expires_at")


def why_set_aside(assignment: Assignment) -> str | None:
    """This costs no query for a kind that sets nothing aside."""
    condition = get_kind(assignment.campaign).set_aside()
    if condition != NO_ITEMS and Item.objects.filter(condition, pk=assignment.item_id).exists():
        return gettext("What this item shows was withdrawn or replaced.")
    return None


def end_lease_if_set_aside(assignment: Assignment) -> bool:
    """The caller holds the campaign's lock."""
    if ends := assignment.state == State.LEASED and bool(why_set_aside(assignment)):
        places.free_place(assignment, State.LAPSED)
    return ends


def why_ended(assignment: Assignment) -> str | None:
    """Why nobody can answer the assignment's item any more, or None."""
    if assignment.item.state == Item.State.SUPERSEDED:
        if assignment.continued_as_id:
            return gettext("This item was replaced by a corrected one, which has your work so far.")
        return gettext("This item was replaced by a corrected one, or removed.")
    return gettext("The campaign is closed.") if assignment.campaign.is_closed else None


def why_no_place(assignment: Assignment) -> str | None:
    """Why an assignment that lost its place cannot get one again, or None if it can."""
    item = assignment.item
    if assignment.state == State.WITHDRAWN:
        return gettext("An admin withdrew your answer to this item.")
    if reason := why_ended(assignment) or why_set_aside(assignment) or why_withdrawn(assignment.member):
        return reason
    if assignment.campaign.has_training and (reason := why_barred(assignment)):
        return reason
    if Item.objects.filter(has_seen_answers(assignment.member), pk=item.pk).exists():
        return gettext("You have since seen other answers to this item.")
    held = item.assignments.exclude(place=None).exclude(state__in=HOLDING, expires_at__lte=timezone.now())
    if item.state != Item.State.OPEN or held.count() >= item.overlap:
        return gettext("Your place on this item went to someone else.")
    return None


def renew_or_reclaim_lease(assignment: Assignment) -> None:
    """Renew the lease, or lease the item again if a place is free. The caller holds the campaign's lock."""
    if assignment.state == State.LEASED:
        renew_lease(assignment)
    elif assignment.state == State.LAPSED and why_no_place(assignment) is None:
        campaign = assignment.campaign
        if not campaign.assignments.filter(member=assignment.member, state=State.LEASED).exists():
            places.end_overdue_leases(campaign)
            _lease(assignment)


@transaction.atomic
def skip(*, assignment: Assignment) -> None:
    """Leave the item to others. The draft is kept, and the person gets the item again only if they ask."""
    assignment = lock_assignment(assignment)
    if assignment.continued_as_id:
        assignment = lock_assignment(latest_of(assignment))
    if assignment.state in GIVEN:
        raise Outdated(gettext("You have answered this item, so it cannot be skipped."))
    if disclosed_purpose(assignment) == Purpose.QUALIFICATION:
        raise Outdated(
            gettext("An item of the qualification test cannot be skipped. Answer it, or say that you cannot tell.")
        )
    if assignment.state != State.SKIPPED:
        places.free_place(assignment, State.SKIPPED)
        Event.record(assignment.campaign.project_id, assignment.member, "item.skipped", item=assignment.item_id)


@transaction.atomic
def offer_skipped_again(*, campaign: Campaign, member: Member) -> None:
    campaign.lock().assignments.filter(~IS_LESSON, member=member, state=State.SKIPPED).update(state=State.LAPSED)


def end_work_of(member: Member, **_signal: object) -> None:
    """End the leases and hearings that the member may no longer work on, after their roles or status changed."""
    for campaign in Campaign.objects.filter(project=member.project_id).order_by("pk"):
        campaign.lock()
        if not annotators_of(campaign).filter(pk=member.pk).exists():
            places.end_leases(campaign.assignments.filter(member=member))
        if not adjudicators_of(campaign).filter(pk=member.pk).exists():
            now = timezone.now()
            campaign.hearings.filter(member=member, expires_at__gt=now).update(expires_at=now)


@dataclass(frozen=True)
class QueueStatus:
    """The numbers that an annotator or an adjudicator sees about their queue."""

    ready: int
    held_by_others: int
    first_free_at: datetime | None
    skipped: int
    done: int
    # Why the person is offered nothing, although the campaign has open work.
    why_empty: str = ""
    quota_left: int | None = None
    # None in a campaign without training.
    training_status: TrainingStatus | None = None


def queue_status(*, campaign: Campaign, member: Member) -> QueueStatus:
    """The status of an annotator's queue. Checks count as items, so that the numbers do not reveal them."""
    found = _real_work_status(campaign, member)
    unseen = spot_checks.checks_ahead(campaign, member) if campaign.has_spot_checks else 0
    if campaign.has_training:
        begun = campaign.assignments.filter(member=member, state__in=UNFINISHED, item__state=Item.State.OPEN)
        new = max(0, found.ready - begun.filter(item__is_trial=False).count())
        unseen += checks.checks_ahead(campaign, member, new)
        found = replace(found, training_status=training_status(campaign, member))
    why_empty = "" if unseen and found.quota_left != 0 else found.why_empty
    return replace(found, ready=found.ready + unseen, why_empty=why_empty)


def _real_work_status(campaign: Campaign, member: Member) -> QueueStatus:
    # A lesson is on a copy, so an assignment on one of these items is real work.
    finished = Assignment.objects.filter(item=OuterRef("pk"), member=member, state__in=[*GIVEN, State.SKIPPED])
    possible = campaign.items.filter(
        ~Exists(finished),
        has_not_seen_answers(member),
        ~get_kind(campaign).barred(member),
        state=Item.State.OPEN,
        is_archived=False,
    )
    why_empty = routing.why_no_items(member, campaign, possible)
    possible = routing.routed_to(member, campaign, possible)
    spoilers = get_kind(campaign).spoilers(member)
    harmless = possible if spoilers == NO_ITEMS else possible.filter(~spoilers)
    held = _held_by_others(campaign, member)
    # The conditions are slow to plan, so one query counts the items and names the held ones among them.
    if_held = Case(When(pk__in=written_out(held), then="pk"))
    counts = dict(harmless.values_list(if_held).annotate(Count("pk")))
    number, waiting = sum(counts.values()), [held[pk] for pk in counts if pk]
    if not (number or why_empty) and spoilers != NO_ITEMS and possible.exists():
        why_empty = gettext(SPOILERS_WAIT)
    ready = number - len(waiting)
    if not (ready or why_empty):
        why_empty = get_kind(campaign).why_waiting(campaign, member)
    skipped, done = _skipped_and_done(campaign, member).first() or (0, 0)
    return QueueStatus(
        ready=ready,
        held_by_others=len(waiting),
        first_free_at=min(waiting, default=None),
        skipped=skipped,
        done=done,
        why_empty=why_empty,
        quota_left=routing.quota_left(member, campaign),
    )


@prepared
def _skipped_and_done(campaign: Campaign, member: Member) -> QuerySet[Assignment, Any]:
    own = Assignment.objects.filter(~IS_LESSON, campaign=campaign, member=member).values("member")
    return own.annotate(
        skipped=Count("pk", filter=Q(state=State.SKIPPED, item__state=Item.State.OPEN)),
        done=Count("pk", filter=Q(state=State.ANSWERED, continued_as=None)),
    ).values_list("skipped", "done")


@prepared
def _leases_on_full_items(campaign: Campaign) -> QuerySet[Assignment, tuple[int, int, datetime]]:
    leases = Assignment.objects.filter(campaign=campaign, state__in=HOLDING, item__queue_rank=None)
    return leases.order_by("-expires_at", "pk").values_list("item", "member", "expires_at")


def _held_by_others(campaign: Campaign, member: Member) -> dict[int, datetime]:
    """By item id, when a place may come free. A lease that is the member's, or has run out, leaves its item ready."""
    leases, now = _leases_on_full_items(campaign), timezone.now()
    freeable = {item for item, holder, end in leases if holder == member.pk or end <= now}
    return {item: end for item, _, end in leases if item not in freeable}
