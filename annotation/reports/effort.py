"""How much each person did, and how long it took. The figures give no label away."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from statistics import median
from typing import Any, TypedDict

from django.db.models import BigIntegerField, Count, DateField, F, Min, QuerySet
from django.db.models.functions import Cast, Coalesce

from annotation.campaigns.progress import counts_by_person, work_in
from annotation.models import Answer, Assignment, Campaign, Hearing
from annotation.models.training import IS_LESSON
from annotation.work.timing import ActiveTime, active_times
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Member

ANNOTATION, TRAINING, ADJUDICATION = "annotation", "training", "adjudication"
HOURS_HEADER = ["campaign", "person", "day", "work", "items", "items_without_time", "active_hours"]


class Effort(TypedDict):
    """One person's work in a campaign. A time that nobody measured is null."""

    id: int
    name: str
    items: int
    skipped: int
    timed_items: int
    median_seconds: float | None
    rulings: int
    timed_rulings: int
    median_ruling_seconds: float | None
    hours: float | None


def _rulings(hearings: QuerySet[Hearing]) -> list[tuple[int, int, datetime]]:
    """The hearing, the adjudicator and the time of each ruling."""
    ruled = hearings.filter(conflict__ruling__adjudicator=F("member"))
    return list(ruled.values_list("pk", "member", "conflict__ruling__created_at"))


def _times(done: Iterable[tuple[int, int]], spent: dict[int, ActiveTime]) -> defaultdict[int, list[float]]:
    """The known times of finished work, by member."""
    return group_by_key((member, spent[pk].seconds) for pk, member in done if pk in spent and spent[pk].is_known)


def measure_effort(campaign: Campaign) -> list[Effort]:
    on_answers, on_rulings = active_times(campaign.assignments.all()), active_times(campaign.hearings.all())
    # The time of an answer that was carried over was spent where it was given.
    given = work_in(campaign, Assignment.State.ANSWERED).values_list(
        Coalesce("answer__origin__assignment", "pk", output_field=BigIntegerField()), "member"
    )
    answer_times = _times(given, on_answers)
    ruling_times = _times(((hearing, member) for hearing, member, _ in _rulings(campaign.hearings.all())), on_rulings)
    hours: defaultdict[int, float] = defaultdict(float)
    for works, spent in ((campaign.assignments, on_answers), (campaign.hearings, on_rulings)):
        for work, member_id in works.values_list("pk", "member"):
            if work in spent:
                hours[member_id] += spent[work].seconds / 3600
    rows: list[Effort] = []
    for row in counts_by_person(campaign):
        member = row["member"]
        answers, rulings = answer_times[member.pk], ruling_times[member.pk]
        rows.append(
            {
                "id": member.pk,
                "name": str(member),
                "items": row["answers"],
                "skipped": row["skips"],
                "timed_items": len(answers),
                "median_seconds": median(answers) if answers else None,
                "rulings": row["rulings"],
                "timed_rulings": len(rulings),
                "median_ruling_seconds": median(rulings) if rulings else None,
                "hours": hours.get(member.pk),
            }
        )
    return rows


@dataclass
class WorkDay:
    """One person's work of one sort in a campaign, on a UTC day. `seconds` is None where nothing was measured."""

    member: int
    campaign: int
    work: str
    day: date
    items: int = 0
    untimed: int = 0
    seconds: float | None = None


def work_days(assignments: QuerySet[Assignment], hearings: QuerySet[Hearing]) -> list[WorkDay]:
    """All work counts, also that on skipped, late, withdrawn and requeued items. A hidden check is annotation."""
    lessons = set(assignments.filter(IS_LESSON).values_list("pk", flat=True))
    # An assignment with a copied answer was done on an earlier item, so a further answer only revises it.
    answers = Answer.objects.filter(assignment__in=assignments).values_list("assignment")
    answered = answers.annotate(day=Cast(Min("created_at"), DateField()), copies=Count("origin")).filter(copies=0)
    days: dict[tuple[int, int, str, date], WorkDay] = {}

    def day_of(*key: Any) -> WorkDay:
        return days.get(key) or days.setdefault(key, WorkDay(*key))

    for works, finished in (
        (assignments, dict(answered.values_list("assignment", "day"))),
        (hearings, {pk: at.date() for pk, _, at in _rulings(hearings)}),
    ):
        spent = active_times(works)
        for pk, member, campaign in works.values_list("pk", "member", "campaign"):
            work = ADJUDICATION if works is hearings else TRAINING if pk in lessons else ANNOTATION
            if pk in finished:
                done = day_of(member, campaign, work, finished[pk])
                done.items += 1
                done.untimed += not (pk in spent and spent[pk].is_known)
            for day, seconds in spent[pk].by_day.items() if pk in spent else ():
                done = day_of(member, campaign, work, day)
                done.seconds = (done.seconds or 0) + seconds
    return [days[key] for key in sorted(days)]


def hours_rows(*campaigns: Campaign) -> Iterator[list[object]]:
    """The hours by campaign, person, day and type of work. Training is a part of annotation here."""
    titles = {each.pk: each.name for each in campaigns}
    people = Member.objects.filter(project__in={each.project_id for each in campaigns})
    names = dict(people.values_list("pk", "user__username"))
    days = work_days(Assignment.objects.filter(campaign__in=titles), Hearing.objects.filter(campaign__in=titles))
    rows = group_by(days, lambda d: (d.campaign, names[d.member], d.day, ANNOTATION if d.work == TRAINING else d.work))
    for (campaign, name, day, work), done in sorted(rows.items()):
        seconds = [each.seconds for each in done if each.seconds is not None]
        items, untimed = sum(each.items for each in done), sum(each.untimed for each in done)
        yield [
            titles[campaign],
            name,
            day.isoformat(),
            work,
            items,
            untimed,
            round(sum(seconds) / 3600, 4) if seconds else None,
        ]
