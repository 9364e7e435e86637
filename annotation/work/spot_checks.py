"""Spot checks: who may take one, comparing its answer with the gold, and what a ruling on a difference does.

Whoever changes one holds the campaign's lock."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotation import places, routing
from annotation.carried import carry
from annotation.custom_questions.definitions import KEY
from annotation.custom_questions.values import with_values, without_values
from annotation.guidelines import current_guideline
from annotation.kinds import Data, compare_fields, get_kind, get_settling_kind
from annotation.models import Answer, Assignment, Campaign, Conflict, Item, Ruling, SpotCheck
from annotation.models.campaigns import WITH_GOLD
from annotation.models.spot_checks import FINISHED, RULED_ON
from annotation.models.work import GIVEN, HOLDING
from annotation.participants import adjudicators_of
from annotation.training.known_items import copy_item, has_met_gold
from genomes.models import Sighting
from ideagene.models import Member

Outcome = SpotCheck.Outcome
# The state of a copy. Leasing and adjudication then treat it as they treat any item.
STATES = {
    Outcome.WAITING: Item.State.OPEN,
    Outcome.DISPUTED: Item.State.CONFLICT,
    Outcome.VOID: Item.State.SUPERSEDED,
    **dict.fromkeys(FINISHED, Item.State.COLLECTED),
}
OVERTURNED_BECAUSE = "A spot check differed from the gold."


def is_drawn(campaign: Campaign, subject: int) -> bool:
    """Whether the subject is in the sample. A larger share keeps the items of a smaller one.

    The seed is the server's secret and the campaign's id, so no label has a part in it and nobody can foresee it.
    """
    if not campaign.spot_check_share:
        return False
    return int(salted_hmac("spot checks", f"{campaign.pk}:{subject}").hexdigest(), 16) % 100 < campaign.spot_check_share


def sampled_gold(campaign: Campaign) -> QuerySet[Item]:
    return campaign.items.filter(is_sampled=True, state__in=WITH_GOLD, is_archived=False)


def has_third_person(adjudicators: QuerySet[Member]) -> Exists:
    """A condition for items that one of the adjudicators has neither answered nor ruled on."""
    item, member = OuterRef(OuterRef("pk")), OuterRef("pk")
    answered = Answer.objects.filter(assignment__item=item, assignment__member=member)
    ruled = Ruling.objects.filter(conflict__item=item, adjudicator=member)
    return Exists(adjudicators.filter(~Exists(answered), ~Exists(ruled)))


def checkable_by(member: Member, campaign: Campaign, items: QuerySet[Item]) -> QuerySet[Item]:
    """Those of the items that the member could check: they were never given the topic, and saw no label for it.

    An admin or a viewer checks none, since the campaign's pages show them which items are settled. Someone else must
    be able to rule on a difference, or the check could only ever confirm the gold.
    """
    if member.may_view:
        return items.none()
    kind = get_kind(campaign)
    had = Assignment.objects.filter(member=member, item__topic=OuterRef("topic"))
    seen = Sighting.objects.filter(member=member, topic=OuterRef("topic"))
    items = items.filter(has_third_person(adjudicators_of(campaign).exclude(pk=member.pk)))
    return items.filter(~Exists(had), ~Exists(seen), ~kind.barred(member), routing.in_domains(member, campaign))


def _offered(campaign: Campaign, member: Member) -> QuerySet[Item]:
    taken = SpotCheck.objects.filter(~Q(outcome=Outcome.VOID), item=OuterRef("pk"), copy__queue_rank=None)
    free = sampled_gold(campaign).filter(~Exists(taken), ~get_kind(campaign).spoilers(member))
    return checkable_by(member, campaign, free)


def due_check(campaign: Campaign, member: Member, upcoming: Item | None) -> Assignment | None:
    """A check to lease before the `upcoming` item. It comes in its own place in a lineage, or between two lineages."""
    own = campaign.assignments.filter(member=member).order_by("-pk")
    last = own.values_list("item__group", flat=True).first()
    offered = _offered(campaign, member)
    if upcoming:
        offered = offered.exclude(group=upcoming.group, position__gt=upcoming.position)
        offered = offered.filter(group=last) if upcoming.group == last else offered
    offered = offered.alias(is_elsewhere=~Q(group=last or 0)).order_by("is_elsewhere", "position", "pk")
    while item := offered.first():
        if not has_met_gold(member, item):
            return _hand_out(item, campaign, member)
        Sighting.record(member, [item.topic], Sighting.Of.LABEL)
    return None


def _hand_out(item: Item, campaign: Campaign, member: Member) -> Assignment:
    check = item.spot_checks.exclude(outcome=Outcome.VOID).first()
    check = check or SpotCheck.objects.create(item=item, copy=copy_item(item, campaign))
    check.copy.campaign = campaign
    guideline = current_guideline(campaign.project_id, campaign.kind)
    return Assignment(campaign=campaign, item=check.copy, member=member, places=1, guideline=guideline)


def checks_ahead(campaign: Campaign, member: Member) -> int:
    """A queue counts these as items, since an answer that did not shorten it would reveal a check."""
    can_go_on = Q(state__in=HOLDING) | Q(state=Assignment.State.LAPSED, item__queue_rank__isnull=False)
    begun = campaign.assignments.filter(can_go_on, member=member, item__spot_check__isnull=False)
    return begun.filter(item__is_archived=False).count() + _offered(campaign, member).count()


def follow_answer(check: SpotCheck) -> None:
    """Compare again after the checker's answer was given, revised, withdrawn or restored. A ruling stands."""
    if check.outcome in [*RULED_ON, Outcome.VOID]:
        return
    if not get_kind(check.item.campaign).list_changes(check.copy, check.item):
        _compare(check)
    elif not check.copy.assignments.exclude(answer=None).exists():
        # It matched before a correction of substance. The next checker gets the item as it is now.
        _set_outcome(check, Outcome.VOID)


def take_answer(check: SpotCheck, checker: Member) -> None:
    """A checker who met the gold in other work while they held the item leaves the check to someone else."""
    if check.outcome == Outcome.WAITING and has_met_gold(checker, check.item):
        _set_outcome(check, Outcome.VOID)
    follow_answer(check)


def follow_gold(item: Item) -> None:
    """The gold has gone or changed. A blind answer is as good for the new gold, so nobody is asked again."""
    for check in item.spot_checks.filter(outcome__in=[Outcome.WAITING, Outcome.DISPUTED]).select_related("copy"):
        check.copy.campaign = item.campaign
        _set_outcome(check, Outcome.WAITING)
        _compare(check)


def follow_ruling(ruling: Ruling) -> None:
    """An item was reopened while its check awaited a ruling. Other gold then overturns what was checked.

    Compared with that gold, the checker's answer would count as a match.
    """
    item = ruling.conflict.item
    checks = item.spot_checks.filter(outcome=Outcome.WAITING, conflict__isnull=False)
    for check in checks.filter(copy__assignments__answer__isnull=False):
        if differ(check.copy, [check.answers[0], carry(item, check.copy, ruling.data).values]):
            _set_outcome(check, Outcome.OVERTURNED)


def _compare(check: SpotCheck) -> None:
    item, asked = check.item, check.copy
    given = asked.assignments.exclude(answer=None).select_related("answer").first()
    if not (given and given.answer and item.gold):
        _set_outcome(check, Outcome.WAITING)
        return
    # The checker may have taken a place that a withdrawal freed on the item itself.
    has_answered = Answer.objects.filter(assignment__item=item, assignment__member=given.member_id).exists()
    if has_answered or given.answer.saw_earlier_label:
        _set_outcome(check, Outcome.VOID)
        return
    # The gold is used, so the answers that it rests on can no longer be revised.
    item.is_frozen = True
    item.save(update_fields=["is_frozen"])
    check.resolution = item.gold["resolution"]
    sides = [carry(item, asked, _judgment_behind(item)).values, given.answer.data]
    if not differ(asked, sides):
        _set_outcome(check, Outcome.MATCHED)
        return
    sides = _made_alike(sides)
    if check.conflict and sides == check.answers:
        # It is the same dispute as before, so an adjudicator keeps the conflict and their draft.
        Conflict.objects.filter(pk=check.conflict.pk).update(is_open=True)
        asked.is_frozen = check.conflict.hearings.exists()
    elif check.outcome != Outcome.DISPUTED:
        check.conflict = Conflict.objects.create(item=asked)
    check.answers = sides
    _set_outcome(check, Outcome.DISPUTED)


def _judgment_behind(item: Item) -> Data:
    """The ruling, or one of the matching answers. The gold itself would show by its unresolved fields."""
    if item.state == Item.State.ADJUDICATED:
        return Ruling.objects.filter(conflict__item=item, conflict__set_aside_with__isnull=True).latest("pk").data
    return item.assignments.exclude(answer=None).values_list("answer__data", flat=True).earliest("place")


def _made_alike(sides: Sequence[Data]) -> list[Data]:
    """Leave out what would tell a ruling from an answer: reasons, and custom questions that only one side answers.

    An adjudicator can still tell the sides apart if the checker could not tell, if they remember the gold, or if they
    are also an admin and look it up.
    """
    values = [side.get(KEY, {}) for side in sides if "unsure" not in side]

    def stripped(side: Data) -> Data:
        kept = {key: "" if key == "rationale" else value for key, value in side.items() if key != "confidence"}
        shared = {code: value for code, value in side.get(KEY, {}).items() if all(code in each for each in values)}
        return with_values(without_values(kept), shared)

    return [stripped(side) for side in sides]


def differ(item: Item, judgments: Sequence[Data]) -> bool:
    """Whether they differ on a field that must match. "Cannot tell" and an exclusion match nothing."""
    if any("unsure" in each or "exclude" in each for each in judgments):
        return True
    kind = get_settling_kind(item.campaign)
    _, differing = compare_fields(kind.align(item, judgments))
    return not kind.must_match(item, item.campaign.must_match).isdisjoint(differing)


def _set_outcome(check: SpotCheck, outcome: Outcome) -> None:
    asked = check.copy
    if outcome != Outcome.DISPUTED:
        asked.conflicts.filter(is_open=True).update(is_open=False)
    if outcome == Outcome.WAITING and asked.is_frozen:
        # An answer that an adjudicator has seen stays final, while whoever takes a free place can revise as usual.
        asked.assignments.filter(state__in=GIVEN).update(is_final=True)
        asked.is_frozen = False
    check.outcome, asked.state = outcome, STATES[outcome]
    check.save()
    asked.save(update_fields=["state", "is_frozen"])
    if outcome == Outcome.VOID:
        places.end_leases(asked.assignments.all())
    places.update_queue_rank(asked)


def check_behind(conflict: Conflict) -> SpotCheck | None:
    """The spot check whose dispute this is or was."""
    if not conflict.item.campaign.has_spot_checks:
        return None
    return SpotCheck.objects.filter(Q(copy=conflict.item_id) | Q(conflict=conflict)).first()


def is_party(member: Member) -> Q:
    """A condition for conflicts in which a spot check makes the member a party.

    They checked the item, or the conflict is that of a check on gold that rests on their answer or ruling.
    """
    own, checked = Answer.objects.filter(assignment__member=member), OuterRef("item__spot_check__item")
    return (
        Q(Exists(own.filter(assignment__item__spot_check__item=OuterRef("item"))))
        | Q(Exists(own.filter(assignment__item=checked)))
        | Q(Exists(Ruling.objects.filter(adjudicator=member, conflict__item=checked)))
    )


def store_ruling(check: SpotCheck, data: Data, **fields: Any) -> Ruling:
    """Store the ruling on a dispute. One that overturns the gold becomes the item's own, and the caller settles the
    item by it. One that upholds the gold leaves the item as it is."""
    assert check.conflict
    conflict, is_overturned = check.conflict, differ(check.copy, [check.answers[0], data])
    data = carry(check.copy, check.item, data).values if is_overturned else data
    ruling = Ruling.objects.create(conflict=conflict, data=data, **fields)
    _set_outcome(check, Outcome.OVERTURNED if is_overturned else Outcome.UPHELD)
    if is_overturned:
        conflict.item, conflict.is_open, conflict.reopened_because = check.item, False, OVERTURNED_BECAUSE
        conflict.save()
    return ruling


def move_to(check: SpotCheck, item: Item) -> None:
    """An answer that was given to another question than the item now asks can no longer be revised."""
    check.item = item
    check.save(update_fields=["item"])
    if get_kind(item.campaign).list_changes(check.copy, item):
        check.copy.assignments.filter(state__in=GIVEN).update(is_final=True)
    follow_gold(item)


def replace_check(check: SpotCheck, item: Item) -> SpotCheck:
    """End the check and begin one on the corrected item. The caller carries the work over."""
    _set_outcome(check, Outcome.VOID)
    asked = copy_item(item, item.campaign)
    asked.earlier = [check.copy.pk, *check.copy.earlier]
    asked.save(update_fields=["earlier"])
    return SpotCheck.objects.create(item=item, copy=asked)


def end_unanswered(superseded: Sequence[Item]) -> None:
    """End the checks whose items are gone. An answered one waits, since its item may be brought back."""
    answered = Assignment.objects.filter(item=OuterRef("copy"), state__in=GIVEN)
    for check in SpotCheck.objects.filter(~Exists(answered), item__in=superseded, outcome=Outcome.WAITING):
        _set_outcome(check, Outcome.VOID)
