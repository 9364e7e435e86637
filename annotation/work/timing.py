"""Active time: storing what a person's clock reports, and adding the reports up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import DateField, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from annotation.kinds import Data
from annotation.models import Assignment, Hearing, Stint
from annotation.work.answering import NotCounted
from ideagene.errors import Invalid

SECONDS_KEY = "active_seconds"
MAX_SECONDS = 10**9

Work = Assignment | Hearing


def record_stint(work: Work, clock: str, seconds: float, *, is_submitted: bool) -> None:
    """Store a clock's running total, in one query. It cannot exceed the time since the work was handed out."""
    now = timezone.now()
    seconds = max(0.0, min(seconds, (now - work.created_at).total_seconds()))
    column = "assignment" if isinstance(work, Assignment) else "hearing"
    stint = Stint(clock=clock, seconds=seconds, is_submitted=is_submitted, reported_at=now, **{column: work})
    Stint.objects.bulk_create(
        [stint],
        update_conflicts=True,
        unique_fields=[column, "clock"],
        update_fields=["seconds", "reported_at", *(["is_submitted"] if is_submitted else [])],
    )


def pop_active_seconds(raw: Data) -> float | None:
    """Remove the optional active time from the body of an API call."""
    seconds = raw.pop(SECONDS_KEY, None)
    if seconds is not None and (type(seconds) not in (int, float) or not 0 <= seconds <= MAX_SECONDS):
        message = f"`{SECONDS_KEY}` must be a number of seconds, from 0. Leave it out if it is unknown."
        raise Invalid({SECONDS_KEY: [message]})
    return seconds


@contextmanager
def timed_answer(assignment: Assignment, raw: Data, revises: int | None) -> Iterator[None]:
    """Record the active time of the API answer that the block stores.

    A repeated answer adds no time, and a revision adds its own. The time of a late answer is recorded too.
    """
    seconds = pop_active_seconds(raw)

    def keep() -> None:
        if seconds is not None:
            clock = f"api-{revises if assignment.answer_id else None}"[:40]
            record_stint(assignment, clock, seconds, is_submitted=True)

    try:
        yield
    except NotCounted:
        keep()
        raise
    keep()


@dataclass(slots=True)
class ActiveTime:
    """The active time on one piece of work."""

    by_day: dict[date, float]
    # Whether a time came with the answer or ruling. Background reports alone may miss a part of the time.
    is_known: bool = False

    @property
    def seconds(self) -> float:
        return sum(self.by_day.values())


def active_times(works: QuerySet[Any]) -> dict[int, ActiveTime]:
    """The time by the id of each assignment or hearing. Clocks that ran at once add up to at most the real time."""
    column = "assignment" if works.model is Assignment else "hearing"
    stints = Stint.objects.filter(**{f"{column}__in": works}).order_by("reported_at", "pk")
    began_on = Cast("created_at", DateField())
    rows = stints.values_list(column, f"{column}__created_at", began_on, "reported_at", "seconds", "is_submitted")
    found: dict[int, ActiveTime] = {}
    for pk, handed_out, day, reported, seconds, is_submitted in rows.iterator():
        room = (reported - handed_out).total_seconds()
        if spent := found.get(pk):
            spent.by_day[day] = spent.by_day.get(day, 0.0) + min(seconds, max(0.0, room - spent.seconds))
            spent.is_known |= is_submitted
        else:
            found[pk] = ActiveTime({day: min(seconds, max(0.0, room))}, is_submitted)
    return found
