"""Comparing an item's answers, and keeping its state and gold in step with them."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet

from annotation.kinds import Data, compare_fields, get_kind, get_settling_kind
from annotation.models import Answer, Assignment, Campaign, Conflict, Item, KnownItem, Ruling
from annotation.models.work import GIVEN
from annotation.training.known_items import regrade
from annotation.work import spot_checks
from ideagene.db.prepared import prepared, store
from ideagene.models import Source

RULED = [Item.State.ADJUDICATED, Item.State.EXCLUDED]
# The states that follow from an item's answers. An exclusion is a judgment of the item itself.
DECIDED = [Item.State.AGREED, Item.State.CONFLICT, Item.State.ADJUDICATED, Item.State.COLLECTED]


@prepared
def counted_answers(item: Item) -> QuerySet[Answer]:
    """The answers that hold the item's places. A page may show them only after `blinding.require_visible`."""
    return (
        Answer.objects.filter(pk__in=Assignment.objects.filter(item=item).values("answer"))
        .select_related("guideline")
        .defer("guideline__text")
        .order_by("pk")
    )


def disputed_paths(item: Item, answers: Sequence[Data]) -> list[str]:
    """Every field on which the answers differ, whether or not it had to match. "Cannot tell" matches nothing."""
    kind = get_settling_kind(item.campaign)
    sure = [answer for answer in answers if "unsure" not in answer]
    if not sure:
        return sorted(kind.must_match(item, item.campaign.must_match))
    return list(compare_fields([*kind.align(item, sure), *[{}] * (len(answers) - len(sure))])[1])


def answers_needed(item: Item) -> int:
    """In a closed pilot two answers are enough, since no more will come."""
    return min(2, item.overlap) if item.campaign.is_pilot and item.campaign.is_closed else item.overlap


def settle(item: Item) -> None:
    """Make gold or open a conflict, if the item has all its answers. The caller holds the campaign's lock."""
    answers = counted_answers(item)
    if len(answers) >= answers_needed(item):
        _decide(item, answers)


def settle_unfinished(pilot: Campaign) -> None:
    """Settle the open items of a closed pilot that have enough answers."""
    for item in pilot.items.filter(state=Item.State.OPEN):
        settle(item)


def unsettle(item: Item, answer_ids: Sequence[int] = ()) -> None:
    """Open a decided item, before one of its answers is withdrawn. Its conflicts and rulings are set aside.

    They are noted as being about `answer_ids`, by default the answers that count now.
    """
    if item.state not in DECIDED or item.is_trial:
        return
    standing = item.conflicts.filter(Q(is_open=True) | Q(ruling__isnull=False), set_aside_with__isnull=True)
    if item.state in (Item.State.CONFLICT, Item.State.ADJUDICATED):
        standing.update(set_aside_with=sorted(answer_ids or (answer.pk for answer in counted_answers(item))))
    set_state(item, Item.State.OPEN)
    if item.is_frozen:
        # The answers that were frozen stay final, while whoever takes the free place can revise as usual.
        item.assignments.filter(state__in=GIVEN).update(is_final=True)
        item.is_frozen = KnownItem.objects.filter(item=item).exists() or item.trials.exists()
        item.is_released = False
        store(item, "is_frozen", "is_released")


def settle_again(item: Item) -> None:
    """Settle an open item after an answer was restored. What was set aside with these same answers stands again."""
    if item.state != Item.State.OPEN or item.is_trial:
        return
    ids = [answer.pk for answer in counted_answers(item)]
    earlier = [conflict for conflict in item.conflicts.order_by("pk") if conflict.set_aside_with == ids]
    if not earlier:
        settle(item)
        return
    Conflict.objects.filter(pk__in=[conflict.pk for conflict in earlier]).update(set_aside_with=None)
    last = earlier[-1]
    item.is_frozen |= bool(last.reopened_because) or last.hearings.exists()
    store(item, "is_frozen")
    if hasattr(last, "ruling"):
        settle_by_ruling(last.ruling, item)
    else:
        set_state(item, Item.State.CONFLICT)
        Conflict.objects.filter(pk=last.pk).update(is_open=True)


def rulings_in_force() -> QuerySet[Ruling]:
    """The rulings on ruled items that no withdrawal has set aside. The last one on an item is the one that stands."""
    return Ruling.objects.filter(conflict__item__state__in=RULED, conflict__set_aside_with__isnull=True)


def _decide(item: Item, answers: Sequence[Answer]) -> None:
    if get_kind(item.campaign).is_opinion:
        set_state(item, Item.State.COLLECTED)
        return
    kind = get_settling_kind(item.campaign)
    given = [answer.data for answer in answers]
    decisive = kind.must_match(item, item.campaign.must_match)
    differ = any(answer.is_unsure for answer in answers) or not decisive.isdisjoint(disputed_paths(item, given))
    # An admin who reopened the item before it was corrected did not trust the answers, even where they agreed.
    reopened_because = item.earlier_conflict.reopened_because if item.earlier_conflict else ""
    if differ or reopened_because or kind.why_ruling_needed(item, given):
        if item.state != Item.State.CONFLICT:
            open_conflict(item, reopened_because)
        return
    rationale = "\n\n".join(sorted({answer.data["rationale"] for answer in answers} - {""}))
    resolution = "agreed" if len(answers) > 1 else "single"
    gold = {"resolution": resolution, **kind.gold(item, given), "rationale": rationale}
    set_state(item, Item.State.AGREED, gold | _provenance(answers))


def settle_by_ruling(ruling: Ruling, item: Item) -> None:
    if item.is_released:
        # No release holds this ruling yet.
        item.is_released = False
        store(item, "is_released")
    if ruling.excludes:
        set_state(item, Item.State.EXCLUDED)
        return
    answers = counted_answers(item)
    labels = get_settling_kind(item.campaign).gold_of_ruling(item, ruling.data, [answer.data for answer in answers])
    gold = {"resolution": "adjudicated", **labels, "rationale": ruling.data["rationale"]}
    set_state(item, Item.State.ADJUDICATED, gold | _provenance(answers, ruling))


def open_conflict(item: Item, reopened_because: str = "") -> None:
    set_state(item, Item.State.CONFLICT)
    store(Conflict(item=item, reopened_because=reopened_because))


def set_state(item: Item, state: Item.State, gold: Data | None = None) -> None:
    """Change the item's state and gold, and update what depends on the gold."""
    if item.state == Item.State.CONFLICT:
        item.conflicts.filter(is_open=True).update(is_open=False)
    had_gold, gold_changes = item.gold is not None, item.gold != gold
    item.state, item.gold, item.queue_rank = state, gold, None
    store(item, "state", "gold", "queue_rank")
    if gold_changes:
        if not item.campaign.is_pilot:
            kind = get_settling_kind(item.campaign)
            if had_gold:
                kind.unpublish(item)
            kind.publish(item)
        # Only a frozen item can be a known answer, so an ordinary submit makes no query for this.
        if item.is_frozen:
            regrade(item)
        if item.campaign.has_spot_checks:
            spot_checks.follow_gold(item)
        # The agreement report scores the model's suggestions against gold.
        if item.suggestion:
            item.campaign.note_change()


def _provenance(answers: Sequence[Answer], ruling: Ruling | None = None) -> Data:
    reasons = sorted(answer.data.get("unsure") or answer.data["rationale"] for answer in answers)
    rationales = [{"by": "annotator", "text": reason} for reason in reasons if reason]
    judgments: list[Answer | Ruling] = [*answers]
    if ruling:
        judgments.append(ruling)
        rationales.append({"by": "adjudicator", "text": ruling.data["rationale"]})
    is_simulated = any(judgment.source == Source.SIMULATION for judgment in judgments)
    return {
        "rationales": rationales,
        "source": (Source.SIMULATION if is_simulated else Source.PERSON).value,
        "answers": len(answers),
        "guideline_versions": sorted({judgment.guideline.version for judgment in judgments}),
        "suggestion_shown": any(answer.suggestion_shown for answer in answers),
        "saw_earlier_label": any(answer.saw_earlier_label for answer in answers),
        **({"carried_over": True} if any(judgment.origin_id for judgment in judgments) else {}),
    }
