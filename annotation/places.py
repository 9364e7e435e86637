"""Exact overlap: an item has `overlap` numbered places, and only an assignment that holds one counts.

The caller of each function holds the campaign's lock."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Assignment, Campaign, Item
from annotation.models.work import HOLDING
from ideagene.db.prepared import prepared, store

RESERVED_DAYS = 7
# In an item's rank, one answer outweighs any number of leases.
ANSWER_WEIGHT = 100
# A place that is taken, and the id of the answer on it.
Holder = tuple[int | None, int | None]


@prepared
def _holders(item: Item) -> QuerySet[Assignment, Holder]:
    return Assignment.objects.filter(item=item, place__isnull=False).values_list("place", "answer")


def overdue_leases(campaign: Campaign, now: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(campaign=campaign, state__in=HOLDING, expires_at__lte=now)


def take_place(assignment: Assignment) -> bool:
    """Give the assignment a free place, if there is one, and rank its item anew. The caller saves the assignment."""
    item = assignment.item
    holders = _holders(item)
    taken = {place for place, _ in holders}
    free = [place for place in range(1, item.overlap + 1) if place not in taken]
    if item.state != Item.State.OPEN or not free:
        return False
    assignment.place = free[0]
    _store_rank(item, [*holders, (assignment.place, None)])
    return True


def reservation_end(campaign: Campaign) -> datetime:
    """Until when a place is kept for someone who is asked again. They may not look in every day."""
    return max(timezone.now() + timedelta(days=RESERVED_DAYS), campaign.lease_end())


def update_queue_rank(item: Item) -> None:
    """Rank items with answers first, then those that others hold, so that gold appears early."""
    _store_rank(item, _holders(item))


def _store_rank(item: Item, holders: list[Holder]) -> None:
    held, answered = len(holders), sum(answer is not None for _, answer in holders)
    has_room = item.state == Item.State.OPEN and held < item.overlap
    item.queue_rank = -(ANSWER_WEIGHT * answered + held) if has_room else None
    store(item, "queue_rank")


def rank_as_answered(item: Item) -> None:
    """`update_queue_rank` for an item that was read under the lock, after one of its holders has answered."""
    if item.queue_rank is not None:
        item.queue_rank -= ANSWER_WEIGHT
        store(item, "queue_rank")


def free_place(assignment: Assignment, state: Assignment.State) -> None:
    assignment.state, assignment.place = state, None
    assignment.save(update_fields=["state", "place"])
    update_queue_rank(assignment.item)


def end_leases(assignments: QuerySet[Assignment], state: Assignment.State = Assignment.State.LAPSED) -> None:
    """Free the places of the leased and reserved assignments. Their drafts are kept."""
    for assignment in assignments.filter(state__in=HOLDING).select_related("item"):
        free_place(assignment, state)


def end_overdue_leases(campaign: Campaign) -> None:
    end_leases(overdue_leases(campaign, timezone.now()))
