"""How people and models do on the same items, and the review of keys that people agree are wrong."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Max

from annotation.campaigns.lifecycle import open_campaign
from annotation.models import Answer, Campaign
from annotation.validation import clean_note
from exam import blinding
from exam.answer_fields import Slot, Values, as_gold_answer, slots_of
from exam.exams import MAX_ITEMS
from exam.models import Exam, Instance, KeyReview
from exam.scoring.marking import judge, key_of, normalise
from exam.scoring.reports import Baselines, NamedSummary, Summary, compute_baselines, mark_all, summarise_scores
from exam.scoring.tables import accuracy_table, axes_table, name_baselines, types_table
from exam.solving.kind import DEFAULT_PER_TYPE, AnswerLine, ExamKind, clean_lines, sample_items, values_in
from exam.task_types import TASK_TYPES, Shape
from ideagene.charts.tables import Cell, ReportTable
from ideagene.errors import Forbidden, Invalid, Outdated
from ideagene.models import Event, Member, Source


class Tally(TypedDict):
    right: int
    of: int


class StandingRow(TypedDict):
    id: int
    instance_id: str
    task_type: str
    people: Tally
    models: Tally
    is_retired: bool
    needs_review: bool


class Calibration(TypedDict):
    people: Summary
    models: Summary
    floors: Baselines
    answers: int
    unsure: int
    simulated: int
    saw_earlier_label: int
    to_review: int


@dataclass
class ItemResults:
    """How people and models did on one item."""

    instance: Instance
    # Each person has one answer here: the one that counts in the first campaign in which they met the item.
    answers: list[Answer] = field(default_factory=list)
    # Whether each system was right.
    models: list[bool] = field(default_factory=list)
    # The id of the newest answer that a review has taken into account.
    reviewed_to: int = 0

    @cached_property
    def slots(self) -> list[Slot]:
        return slots_of(self.instance.as_item())

    @cached_property
    def people(self) -> list[bool]:
        """Whether each person was right. "Cannot tell" counts as wrong."""
        return [judge(self.slots, values_in(answer.data)).correct for answer in self.answers]

    @cached_property
    def against_key(self) -> Values:
        """The lines on which at least two people, and most of those who could tell, agree on something else."""
        given = [normalise(self.slots, values_in(answer.data)) for answer in self.answers if not answer.is_unsure]
        if len(given) < 2:
            return {}
        key = normalise(self.slots, key_of(self.slots))
        found: Values = {}
        # Groups are one answer: two people who share one group may differ on which of the key's it replaces.
        groups = [slot.name for slot in self.slots if slot.shape == Shape.GROUP]
        for names in filter(None, [groups, *([name] for name in key if name not in groups)]):
            [(said, votes)] = Counter(tuple(values[name] for name in names) for values in given).most_common(1)
            if votes * 2 > len(given) and said != tuple(key[name] for name in names):
                found |= dict(zip(names, said, strict=True))
        return found

    @property
    def needs_review(self) -> bool:
        is_new = any(answer.pk > self.reviewed_to for answer in self.answers)
        return is_new and not self.instance.is_retired and bool(self.against_key)

    @property
    def tallies(self) -> dict[str, Tally]:
        marks = {"people": self.people, "models": self.models}
        return {who: {"right": sum(each), "of": len(each)} for who, each in marks.items()}

    @property
    def task_heading(self) -> str:
        return TASK_TYPES[self.instance.task_type].heading

    def as_data(self) -> StandingRow:
        return {
            "id": self.instance.pk,
            "instance_id": self.instance.key,
            "task_type": self.instance.task_type,
            "people": self.tallies["people"],
            "models": self.tallies["models"],
            "is_retired": self.instance.is_retired,
            "needs_review": self.needs_review,
        }


# The filters of the list of items, each with its label.
SELECTIONS: dict[str, tuple[str, Callable[[StandingRow], bool]]] = {
    "all": ("All", lambda row: True),
    "review": ("To review", lambda row: row["needs_review"]),
    "solved": ("Answered by people", lambda row: bool(row["people"]["of"])),
    "retired": ("Retired", lambda row: row["is_retired"]),
}


def open_calibration(*, exam: Exam, per_type: int = DEFAULT_PER_TYPE, overlap: int = 2, by: Member) -> Campaign:
    if not 1 <= per_type <= MAX_ITEMS:
        raise Invalid({"per_type": [f"The number of items of each type must be from 1 to {MAX_ITEMS:,}."]})
    return open_campaign(
        project=exam.project, kind=ExamKind.code, items=sample_items(exam, per_type), overlap=overlap, by=by
    )


def standings_of(exam: Exam, instances: Iterable[Instance]) -> list[ItemResults]:
    """The caller checks that the viewer may see these instances."""
    found = {instance.pk: ItemResults(instance) for instance in instances}
    work = exam.answered_assignments()
    if len(found) == 1:
        work = work.filter(item__subject__in=found)
    met = set()
    for each in work.select_related("answer", "item", "member__user").defer("item__shown").order_by("pk"):
        if each.answer and each.item.subject in found and (each.item.subject, each.member_id) not in met:
            met.add((each.item.subject, each.member_id))
            each.answer.assignment = each
            found[each.item.subject].answers.append(each.answer)
    for marked in mark_all(exam.sittings.filter(is_withdrawn=False), (each.instance for each in found.values())):
        if marked.result.correct is not None:
            found[marked.instance.pk].models.append(marked.result.correct)
    reviews = KeyReview.objects.filter(instance__exam=exam).order_by().values_list("instance")
    for pk, last in reviews.annotate(last=Max("last_answer")):
        if pk in found:
            found[pk].reviewed_to = last
    return list(found.values())


def summarise_calibration(standings: Sequence[ItemResults]) -> Calibration:
    """Compare people, models and baselines on the items that a person has answered."""
    solved = [each for each in standings if each.answers and not each.instance.is_retired]
    answers = [answer for each in solved for answer in each.answers]
    return {
        "people": summarise_scores((each.instance.task_type, fmean(each.people)) for each in solved),
        "models": summarise_scores((each.instance.task_type, fmean(each.models)) for each in solved if each.models),
        "floors": compute_baselines(each.instance.as_item() for each in solved),
        "answers": len(answers),
        "unsure": sum(answer.is_unsure for answer in answers),
        "simulated": sum(answer.source == Source.SIMULATION for answer in answers),
        "saw_earlier_label": sum(answer.saw_earlier_label for answer in answers),
        "to_review": sum(each.needs_review for each in solved),
    }


def visible_standings(exam: Exam, admin: Member) -> list[ItemResults]:
    return standings_of(exam, blinding.instances_of(exam, admin))


def select_standings(standings: list[StandingRow], selection: str | None) -> list[StandingRow]:
    """Filter by one of `SELECTIONS`. Under "solved", the items that people found hardest come first."""
    chosen = list(filter(SELECTIONS.get(selection or "", SELECTIONS["all"])[1], standings))
    return (
        sorted(chosen, key=lambda row: row["people"]["right"] / row["people"]["of"])
        if selection == "solved"
        else chosen
    )


def reveal_item(instance: Instance, viewer: Member) -> ItemResults:
    """Check that the viewer may see the item's key, and record that they have seen it."""
    blinding.require_visible(viewer, instance)
    blinding.record_seen(viewer, Instance.objects.filter(pk=instance.pk))
    return standings_of(instance.exam, [instance])[0]


def has_answered(member: Member, standing: ItemResults) -> bool:
    return any(answer.assignment.member_id == member.pk for answer in standing.answers)


@transaction.atomic
def review_key(
    *, instance: Instance, by: Member, decision: str, reason: str, lines: Any = None, after: int | None = None
) -> KeyReview:
    """Keep, correct or retire an item. This is refused if it has more reviews than the `after` that the caller saw."""
    instance = Instance.objects.select_for_update(no_key=True).get(pk=instance.pk)
    standing = reveal_item(instance, by)
    if has_answered(by, standing):
        raise Forbidden("You answered this item, so another admin must decide on its key.")
    if after is not None and after != instance.reviews.count():
        raise Outdated("Someone has decided on this key meanwhile. Read their decision first.")
    reason = clean_note(reason, "reason", required="Give the reason for your decision.")
    before = instance.gold_answer
    if decision == KeyReview.Decision.CORRECT:
        values = clean_lines(list(map(AnswerLine.of, standing.slots)), lines)
        if judge(standing.slots, values).correct:
            raise Invalid({"lines": ["That is what the key says already. Change a line, or keep the key."]})
        instance.gold_answer = as_gold_answer(instance.as_item(), values)
    instance.is_retired = decision == KeyReview.Decision.RETIRE
    instance.save(update_fields=["gold_answer", "is_retired"])
    Event.record(by.project_id, by, "key.reviewed", instance=instance.pk)
    return instance.reviews.create(
        by=by,
        decision=KeyReview.Decision(decision),
        reason=reason,
        key_before=before,
        key_after=instance.gold_answer,
        last_answer=max((answer.pk for answer in standing.answers), default=0),
    )


def calibration_tables(found: Calibration) -> list[ReportTable]:
    if not found["answers"]:
        return []
    people = "People (simulated)" if found["simulated"] else "People"
    named: list[NamedSummary] = [{**found["people"], "name": people}, {**found["models"], "name": "Models, on average"}]
    solvers, floors = [each for each in named if each["items"]], name_baselines(found["floors"])
    return [make_table(solvers, floors) for make_table in (accuracy_table, axes_table, types_table)]


def items_table(standings: Sequence[StandingRow]) -> ReportTable:
    header = ["instance_id", "task_type", "people_right", "people", "models_right", "models", "state"]
    rows: list[list[Cell]] = [
        [
            each["instance_id"],
            each["task_type"],
            *(number for tally in (each["people"], each["models"]) for number in (tally["right"], tally["of"])),
            "retired" if each["is_retired"] else "to review" if each["needs_review"] else "",
        ]
        for each in standings
    ]
    return ReportTable("items", "Items", header, rows)
