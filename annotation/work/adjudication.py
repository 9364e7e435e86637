"""Conflicts: which one an adjudicator gets next, what they see of it, and their ruling."""

from dataclasses import dataclass, replace
from typing import TypeVar

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext, gettext_noop

from annotation import places, routing
from annotation.blinding import require_visible, visible_to
from annotation.carried import copy_of_conflict
from annotation.consent import require_consent, require_not_withdrawn, why_withdrawn
from annotation.custom_questions.definitions import CustomQuestion, questions_of
from annotation.custom_questions.values import needs_ruling
from annotation.flags.sending import flag_missing_parent
from annotation.guidelines import current_guideline
from annotation.kinds import Data, get_kind
from annotation.member_names import name_hider
from annotation.models import Answer, Assignment, Campaign, Conflict, Hearing, Item, Ruling
from annotation.models.spot_checks import spot_check_on
from annotation.participants import adjudicators_in_order, adjudicators_of, require_adjudicator, source_of
from annotation.validation import clean_note, clean_ruling
from annotation.work import spot_checks
from annotation.work.answering import DraftWrite, late_revisions, require_no_newer_draft
from annotation.work.leasing import QueueStatus
from annotation.work.settling import counted_answers, open_conflict, settle_by_ruling, unsettle
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.db.prepared import prepared_for_each
from ideagene.errors import Forbidden, Outdated
from ideagene.models import Event, Member

T = TypeVar("T")
REOPENABLE = [Item.State.AGREED, Item.State.ADJUDICATED, Item.State.EXCLUDED]
CLOSED_CONFLICT = gettext_noop("This conflict has been settled or withdrawn. An admin can reopen the item.")
REPLACED_ITEM = gettext_noop(
    "This item has been corrected or requeued. If it still needs a ruling, it returns to your queue."
)
SPOT_CHECK = gettext_noop(
    "This is a spot check. One answer stands for the gold and the other is a second look. Their reasons are left out, "
    "so that you cannot tell which is which."
)


def why_closed(conflict: Conflict) -> str:
    return gettext(REPLACED_ITEM) if conflict.item.state == Item.State.SUPERSEDED else gettext(CLOSED_CONFLICT)


def _open_conflicts(campaign: Campaign) -> QuerySet[Conflict]:
    return Conflict.objects.filter(item__campaign=campaign, item__state=Item.State.CONFLICT, is_open=True)


def _answered_by(member: Member) -> QuerySet[Assignment]:
    """The member's assignments with an answer, even a late one or one that was given before a correction."""
    has_answer = Exists(Answer.objects.filter(assignment=OuterRef("pk"))) | Q(earlier_answer__isnull=False)
    return Assignment.objects.filter(has_answer, member=member)


def _conflicts_for(member: Member, campaign: Campaign) -> QuerySet[Conflict]:
    answered = _answered_by(member).filter(item=OuterRef("item"))
    conflicts = _open_conflicts(campaign).filter(item__is_archived=False)
    conflicts = conflicts.filter(~Exists(answered), visible_to(member, "item__topic"))
    # In a prepared query the campaign is a placeholder, and could be one with spot checks.
    return conflicts.exclude(spot_checks.is_party(member)) if getattr(campaign, "has_spot_checks", True) else conflicts


@prepared_for_each
def _items_to_rule_on(member: Member, campaign: Campaign) -> QuerySet[Conflict, int]:
    return _conflicts_for(member, campaign).values_list("item", flat=True)


def _held_by_others(member: Member) -> QuerySet[Hearing]:
    return Hearing.objects.filter(is_skipped=False, expires_at__gt=timezone.now()).exclude(member=member)


@transaction.atomic
def next_hearing(*, campaign: Campaign, member: Member) -> Hearing | None:
    """Resume the member's hearing, or start a new one. This also works in a paused or closed campaign."""
    campaign = campaign.lock()
    require_adjudicator(campaign, member)
    own = Hearing.objects.filter(conflict=OuterRef("pk"), member=member)
    offered = _conflicts_for(member, campaign).select_related("item").order_by("item__position", "item_id")
    offered = offered.filter(~Exists(_held_by_others(member).filter(conflict=OuterRef("pk"))))
    begun = campaign.hearings.filter(member=member, is_skipped=False, conflict__is_open=True).values("conflict")
    in_domains = routing.in_domains(member, campaign, "item__group")
    conflict = offered.filter(pk__in=begun).first()
    if conflict is None or why_withdrawn(member):
        require_consent(member)
    conflict = conflict or offered.filter(~Exists(own), in_domains).first()
    return _take_conflict(conflict, campaign, member) if conflict else None


def _take_conflict(conflict: Conflict, campaign: Campaign, member: Member) -> Hearing:
    conflict.item.campaign = campaign
    hold = {"expires_at": campaign.lease_end(), "is_skipped": False}
    guideline = current_guideline(campaign.project_id, campaign.kind)
    hearing, _ = Hearing.objects.update_or_create(
        conflict=conflict,
        member=member,
        defaults=hold,
        create_defaults={"campaign": campaign, "guideline": guideline, **hold},
    )
    hearing.conflict = conflict
    _freeze(conflict.item)
    Sighting.record(member, [conflict.item.topic], Sighting.Of.ANSWERS)
    return hearing


def _freeze(item: Item) -> None:
    item.is_frozen = True
    item.save(update_fields=["is_frozen"])


def answers_in_dispute(hearing: Hearing) -> list[Data]:
    """The answers without their authors, in an order that is random but fixed for each conflict."""
    return case_of(hearing).answers


def _shuffled(conflict: Conflict, by_id: dict[int, T]) -> list[T]:
    order = sorted(by_id, key=lambda pk: salted_hmac("answer order", f"{conflict.pk}:{pk}").hexdigest())
    return [by_id[pk] for pk in order]


@dataclass(frozen=True)
class Case:
    """What an adjudicator is told about a conflict. It names nobody."""

    answers: list[Data]
    # For each answer, its author's last revision if that came too late to count.
    late_revisions: list[Data | None]
    # The oldest comes first.
    earlier_rulings: list[Data]
    reopened_because: str | None


def case_of(hearing: Hearing) -> Case:
    conflict, ids = hearing.conflict, hearing.conflict.set_aside_with
    require_visible(hearing.member, conflict.item)
    if check := spot_checks.check_behind(conflict):
        return Case(_shuffled(conflict, dict(enumerate(check.answers))), [None, None], [], gettext(SPOT_CHECK))
    given = Answer.objects.filter(pk__in=ids) if ids else counted_answers(conflict.item)
    answers = _shuffled(conflict, {answer.pk: answer for answer in given})
    late = dict(late_revisions().filter(assignment__item=conflict.item).values_list("assignment", "data"))
    earlier = list(conflict.item.conflicts.filter(pk__lt=conflict.pk).select_related("ruling").order_by("pk"))
    set_aside = [each for each in earlier if each.set_aside_with]
    return Case(
        answers=[answer.data for answer in answers],
        late_revisions=[late.get(answer.assignment_id) for answer in answers],
        earlier_rulings=[each.ruling.data for each in earlier if hasattr(each, "ruling")],
        reopened_because=conflict.reopened_because or (_why_heard_again(set_aside[-1]) if set_aside else None),
    )


def _why_heard_again(last: Conflict) -> str:
    """Why there is a new conflict, after a withdrawal set the last one aside."""
    item = last.item
    withdrawn = item.assignments.filter(state=Assignment.State.WITHDRAWN).values_list("withdrawn_because", flat=True)
    reasons = name_hider(item.campaign.project)("; ".join(sorted(set(withdrawn))))
    before = (
        (
            " "
            + gettext("Before that, an admin had reopened the item: %(reopened_because)s")
            % {"reopened_because": last.reopened_because}
        )
        if last.reopened_because
        else ""
    )
    because = (" " + gettext("The reason: “%(reasons)s”.") % {"reasons": reasons}) if reasons else ""
    return gettext(
        "An answer was withdrawn, and the answers have changed since the last conflict.%(because)s%(before)s"
    ) % {"because": because, "before": before}


@transaction.atomic
def rule_on(*, conflict: Conflict, adjudicator: Member, raw: Data, write: DraftWrite | None = None) -> Ruling:
    """Settle a conflict and make its gold. The same ruling again changes nothing. A browser tab sends its `write`."""
    campaign = conflict.item.campaign.lock()
    require_adjudicator(campaign, adjudicator)
    require_not_withdrawn(adjudicator)
    conflict = Conflict.objects.select_related("item").get(pk=conflict.pk)
    item = conflict.item
    item.campaign = campaign
    if _answered_by(adjudicator).filter(item=item).exists():
        raise Forbidden(gettext("You answered this item, so someone else must rule on it."))
    if campaign.has_spot_checks and Conflict.objects.filter(spot_checks.is_party(adjudicator), pk=conflict.pk).exists():
        raise Forbidden(gettext("You answered this item or ruled on it, so someone else must rule on it now."))
    require_visible(adjudicator, item)
    data = clean_ruling(item, raw, _questions_to_rule_on(conflict, adjudicator))
    if copied := copy_of_conflict(conflict):
        # The screen was open during a correction.
        kind = get_kind(campaign)
        write = write and replace(write, values=kind.carry_answer(item, copied.item, write.values))
        raw = kind.carry_answer(item, copied.item, data)
        return rule_on(conflict=copied, adjudicator=adjudicator, raw=raw, write=write)
    if not conflict.is_open:
        earlier = Ruling.objects.filter(conflict=conflict, adjudicator=adjudicator).first()
        if earlier and earlier.data == data:
            return earlier
        raise Outdated(why_closed(conflict))
    # If a lease ran out and a second adjudicator took the conflict, the first of the two to finish rules.
    hearing = conflict.hearings.filter(member=adjudicator).first()
    if hearing and write:
        require_no_newer_draft(hearing, write)
    if not hearing:
        require_consent(adjudicator)
    if not hearing and _held_by_others(adjudicator).filter(conflict=conflict).exists():
        raise Outdated(gettext("Another adjudicator is working on this conflict."))
    if not hearing and not Item.with_trials.filter(routing.in_domains(adjudicator, campaign), pk=item.pk).exists():
        raise Forbidden(gettext("This conflict is outside your domains."))
    guideline = _take_conflict(conflict, campaign, adjudicator).guideline
    fields = {"adjudicator": adjudicator, "guideline": guideline, "source": source_of(adjudicator)}
    if check := spot_check_on(item):
        ruling = spot_checks.store_ruling(check, data, **fields)
    else:
        ruling = Ruling.objects.create(conflict=conflict, data=data, **fields)
        if campaign.has_spot_checks and conflict.reopened_because:
            spot_checks.follow_ruling(ruling)
    if not ruling.conflict.item.is_trial:
        settle_by_ruling(ruling, ruling.conflict.item)
    flag_missing_parent(item=item, data=data, earlier={}, by=adjudicator)
    Event.record(campaign.project_id, adjudicator, "ruling.stored", item=item.pk, ruling=ruling.pk)
    return ruling


def _questions_to_rule_on(conflict: Conflict, adjudicator: Member) -> list[CustomQuestion]:
    if not (questions := [each for each in questions_of(conflict.item.campaign) if each.is_adjudicated]):
        return []
    check = spot_checks.check_behind(conflict)
    answers = check.answers if check else [answer.data for answer in counted_answers(conflict.item)]
    hearing = conflict.hearings.filter(member=adjudicator).first()
    return [
        each for each in questions if needs_ruling(each, answers, hearing.created_at if hearing else timezone.now())
    ]


def skip_conflict(*, hearing: Hearing) -> None:
    conflict = copy_of_conflict(hearing.conflict) or hearing.conflict
    conflict.hearings.filter(member=hearing.member).update(is_skipped=True)


def offer_skipped_again(*, campaign: Campaign, member: Member) -> None:
    campaign.hearings.filter(member=member, is_skipped=True).update(is_skipped=False, expires_at=timezone.now())


@transaction.atomic
def reopen(*, item: Item, reason: str, by: Member) -> None:
    """Send a settled item to an adjudicator. Its gold is withdrawn, and earlier rulings stay on record."""
    reason = clean_note(reason, "reason", required="Say why the item is reopened. The adjudicator will read it.")
    campaign = item.campaign.lock()
    item = campaign.items.get(pk=item.pk)
    require_visible(by, item)
    if item.state not in REOPENABLE:
        raise Outdated("Only an agreed, adjudicated or excluded item can be reopened.")
    _freeze(item)
    is_excluded = item.state == Item.State.EXCLUDED
    open_conflict(item, reason)
    # An exclusion outlasts a withdrawal, so the item may lack an answer. It is then answered first.
    if is_excluded and len(counted := counted_answers(item)) < item.overlap:
        withdrawn = item.assignments.exclude(withdrawn_answer=None).values_list("withdrawn_answer", flat=True)
        if withdrawn:
            unsettle(item, [*withdrawn, *(answer.pk for answer in counted)])
            places.update_queue_rank(item)
    Event.record(campaign.project_id, by, "item.reopened", item=item.pk)


def without_third_person(campaign: Campaign, among: QuerySet[Item] | None = None) -> QuerySet[Item]:
    """Items in conflict that every adjudicator has answered, or is blind to because of another item on the topic."""
    items = (campaign.items if among is None else among).filter(state=Item.State.CONFLICT)
    left = set(items.values_list("pk", flat=True))
    # The first adjudicator can nearly always rule on all of them.
    for adjudicator in adjudicators_in_order(campaign.project_id) if left else ():
        left.difference_update(_items_to_rule_on(adjudicator, campaign))
        if not left:
            break
    return items.filter(pk__in=written_out(left)) if left else items.none()


def _routed_to(member: Member, campaign: Campaign, conflicts: QuerySet[Conflict]) -> QuerySet[Conflict]:
    """The conflicts in the member's domains, and those that they had taken before their domains changed."""
    wanted = routing.in_domains(member, campaign, "item__group")
    taken = Exists(Hearing.objects.filter(conflict=OuterRef("pk"), member=member))
    return conflicts.filter(wanted | Q(taken)) if wanted else conflicts


def without_expert(campaign: Campaign) -> QuerySet[Item]:
    """Items in conflict on which some adjudicator could rule, but none who has their domain."""
    items = campaign.items.filter(state=Item.State.CONFLICT).exclude(pk__in=without_third_person(campaign))
    for member in adjudicators_of(campaign):
        items = items.exclude(pk__in=_routed_to(member, campaign, _conflicts_for(member, campaign)).values("item"))
    return items


def queue_status(*, campaign: Campaign, member: Member) -> QueueStatus:
    """The conditions of blinding are slow to nest, so the conflicts' ids are read once and compared here."""
    conflicts = _conflicts_for(member, campaign)
    ids = set(conflicts.values_list("pk", flat=True))
    hearings = campaign.hearings.filter(conflict__is_open=True).order_by("-expires_at")
    rows, now = list(hearings.values_list("conflict", "member", "is_skipped", "expires_at")), timezone.now()
    skipped = ids & {conflict for conflict, holder, is_skipped, _ in rows if holder == member.pk and is_skipped}
    possible = unskipped = ids - skipped
    if campaign.routes_by_domain:
        possible = unskipped.intersection(_routed_to(member, campaign, conflicts).values_list("pk", flat=True))
    held = {
        conflict: end
        for conflict, holder, is_skipped, end in rows
        if conflict in possible and holder != member.pk and not is_skipped and end > now
    }
    return QueueStatus(
        ready=len(possible) - len(held),
        held_by_others=len(held),
        first_free_at=min(held.values(), default=None),
        skipped=len(skipped),
        done=member.rulings.filter(conflict__item__campaign=campaign, origin=None).count(),
        why_empty="" if possible else routing.describe_other_domains(member, len(unskipped), "conflict"),
    )
