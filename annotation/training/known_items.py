"""Known items: handing a person a private copy of one, and scoring their answer against its gold."""

from collections.abc import Iterable
from copy import copy

from django.db.models import QuerySet

from annotation.carried import carry
from annotation.guidelines import current_guideline
from annotation.kinds import NO_ITEMS, Data, get_kind, get_settling_kind
from annotation.models import Assignment, Campaign, Item
from annotation.models.training import KnownItem, Purpose, Trial
from genomes.models import Sighting
from ideagene.db.transactions import batches
from ideagene.models import Member

# A correction's effect, for one item and for several.
_NO_TEST = "A campaign with no test item left lets new annotators start without a test"
LOST_TO_TRAINING = (
    f"known item leaves training while it has no gold. {_NO_TEST}",
    f"known items leave training while they have no gold. {_NO_TEST}",
)


def known_among(item_ids: Iterable[int]) -> set[int]:
    """Those of the items that some campaign trains with."""
    known = KnownItem.objects.values_list("item", flat=True)
    return {pk for some in batches(item_ids) for pk in known.filter(item__in=some)}


def has_met_gold(member: Member, item: Item) -> bool:
    """Whether other work has shown the member the item's gold. A kind ignores that for an item that shows a draft."""
    unaided = copy(item)
    unaided.is_assisted = False
    return get_kind(item.campaign).has_met_label(member, unaided)


def spoiling_known_items(campaign: Campaign, member: Member) -> list[int]:
    """The ids of the campaign's known items that would show the member what another campaign is hiding from them."""
    if (spoilers := get_kind(campaign).spoilers(member)) == NO_ITEMS:
        return []
    return list(campaign.known_items.filter(item__in=Item.objects.filter(spoilers)).values_list("pk", flat=True))


def first_unseen(known: QuerySet[KnownItem], member: Member) -> KnownItem | None:
    """The first known item whose gold the member has not seen in other work. Those passed over are marked as seen."""
    for each in known.select_related("item__campaign"):
        if not has_met_gold(member, each.item):
            return each
        Sighting.record(member, [each.topic], Sighting.Of.LABEL)
    return None


def trials_of(campaign: Campaign, member: Member) -> QuerySet[Trial]:
    return Trial.objects.filter(assignment__campaign=campaign, assignment__member=member)


def copy_item(item: Item, campaign: Campaign) -> Item:
    """A copy with one place, which looks like the item to whoever answers it."""
    alike = ("title", "subject", "group", "position", "topic", "shown", "suggestion", "is_assisted")
    fields = {name: getattr(item, name) for name in alike}
    return Item.objects.create(campaign=campaign, is_trial=True, overlap=1, **fields)


def hand_out(known: KnownItem, campaign: Campaign, member: Member, attempt: int = 1) -> Assignment:
    """Copy a known item for the member, as an assignment to lease. The caller holds the campaign's lock."""
    assignment = Assignment.objects.create(
        campaign=campaign,
        item=copy_item(known.item, campaign),
        member=member,
        places=1,
        state=Assignment.State.LAPSED,
        expires_at=campaign.lease_end(),
        guideline=current_guideline(campaign.project_id, campaign.kind),
    )
    Trial.objects.create(assignment=assignment, source=known.item, purpose=known.purpose, attempt=attempt)
    if known.purpose != Purpose.CHECK:
        # This cannot wait for the feedback, or another campaign could meanwhile give them the topic as real work.
        Sighting.record(member, [known.topic], Sighting.Of.ANSWERS)
    return assignment


def disclosed_purpose(assignment: Assignment) -> str:
    """The assignment's purpose as its annotator may know it. It is empty for real work and for any check."""
    if assignment.item.is_trial and hasattr(assignment, "trial") and assignment.trial.purpose != Purpose.CHECK:
        return assignment.trial.purpose
    return ""


def score(item: Item, answer: Data, gold: Data) -> tuple[int, int]:
    """Count the right must-match fields, and all of them. A field with parts, such as genes, counts by part."""
    kind = get_settling_kind(item.campaign)
    known, *rest = kind.align(item, [gold] if "unsure" in answer else [gold, answer])
    given = rest[0] if rest else {}
    marks = []
    for path in kind.must_match(item, item.campaign.must_match) - kind.unsettled(item, gold):
        expected, found = known.get(path), given.get(path)
        if isinstance(expected, dict):
            parts = found or {}
            marks += [expected.get(key) == parts.get(key) for key in expected.keys() | parts.keys()]
        else:
            marks.append(bool(rest) and expected == found)
    return sum(marks), len(marks)


def as_answer_to_source(assignment: Assignment) -> tuple[Item, Data] | None:
    """A trial's item and answer in the terms of its known item's gold, or None if that now asks something else."""
    item, source = assignment.item, assignment.trial.source
    if assignment.answer is None:
        return None
    if source.shown == item.shown:
        return item, assignment.answer.data
    corrected = Item(campaign=item.campaign, topic=source.topic, shown=source.shown, is_assisted=source.is_assisted)
    carried = carry(item, corrected, assignment.answer.data)
    return None if carried.asked else (corrected, carried.values)


def grade(assignment: Assignment, gold: Data | None) -> None:
    trial = assignment.trial
    given = as_answer_to_source(assignment) if gold else None
    trial.right, trial.total = score(*given, gold) if given and gold else (0, 0)
    trial.save(update_fields=["right", "total"])


def regrade(source: Item) -> None:
    """Score every trial on an item again, after its gold changed."""
    trials = Trial.objects.filter(source=source).select_related("assignment__answer", "assignment__item__campaign")
    for trial in trials.order_by("pk"):
        grade(trial.assignment, source.gold)
