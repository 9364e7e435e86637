"""A person's way into a campaign: practice and the qualification test, with their feedback, and then real work."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils.translation import gettext

from annotation.kinds import SPOILERS_WAIT, get_kind, values_differ
from annotation.models import Assignment, Campaign, KnownItem, Trainee, Training, Trial
from annotation.models.training import Purpose, unseen_known_items, unworked_known_items, usable_known_items
from annotation.participants import annotators_of
from annotation.training.known_items import (
    as_answer_to_source,
    disclosed_purpose,
    first_unseen,
    grade,
    hand_out,
    spoiling_known_items,
    trials_of,
)
from genomes.models import Sighting
from ideagene.db.prepared import prepared
from ideagene.errors import Forbidden
from ideagene.grouping import group_by_key
from ideagene.language import translated_count
from ideagene.models import Event, Member

UNFINISHED = [Assignment.State.LEASED, Assignment.State.LAPSED]


class Stage(StrEnum):
    PRACTICE = "practice"
    QUALIFICATION = "qualification"
    # The person has already worked on too many of the test's items to take it.
    WAITING = "waiting"
    FAILED = "failed"
    PASSED = "passed"
    ADMITTED = "admitted"
    # The campaign has no test.
    READY = "ready"


class NotAdmitted(Forbidden):
    """The person failed the qualification test, or cannot practise or take the test now."""


@dataclass(frozen=True)
class TrainingStatus:
    stage: Stage
    attempt: int
    practice_left: int
    test_done: int
    test_length: int
    # The score of this attempt's test, in fields.
    right: int
    total: int
    pass_mark: int
    # How many of this attempt's test items the person answered after having seen their label.
    seen_before: int = 0
    # An item of this stage would show what another campaign is hiding from the person. `training_status` sets it.
    has_spoilers: bool = False

    @property
    def may_work(self) -> bool:
        return self.stage in (Stage.PASSED, Stage.ADMITTED, Stage.READY)

    @property
    def is_training(self) -> bool:
        return self.stage in (Stage.PRACTICE, Stage.QUALIFICATION)

    @property
    def percent(self) -> int:
        return 100 * self.right // max(self.total, 1)

    @property
    def in_words(self) -> str:
        if self.has_spoilers:
            return gettext(SPOILERS_WAIT)
        test = gettext("a qualification test of %(items)s") % {"items": translated_count(self.test_length, "item")}
        return {
            Stage.PRACTICE: gettext("Practice comes first: %(items)s left, with feedback")
            % {"items": translated_count(self.practice_left, "item")}
            + (gettext(", then %(test)s.") % {"test": test} if self.test_length else "."),
            Stage.QUALIFICATION: gettext(
                "Qualification: %(test_done)s of %(items)s done. The pass mark is %(pass_mark)s%% of the scored fields."
            )
            % {
                "test_done": self.test_done,
                "items": translated_count(self.test_length, "item"),
                "pass_mark": self.pass_mark,
            },
            Stage.WAITING: gettext(
                "You have already met too many of the qualification test's items to take it. An admin can admit "
                "you, or add items."
            ),
            Stage.FAILED: gettext(
                "Your qualification score of %(percent)s%% did not reach the pass mark. An admin can admit you, or "
                "let you try again."
            )
            % {"percent": self.percent},
            Stage.PASSED: gettext("You passed the qualification test with %(percent)s%%.") % {"percent": self.percent},
            Stage.ADMITTED: gettext("An admin admitted you to this campaign."),
            Stage.READY: "",
        }[self.stage]


def trainee_of(campaign: Campaign, member: Member) -> Trainee:
    return campaign.trainees.filter(member=member).first() or Trainee(campaign=campaign, member=member)


def _lessons(trainee: Trainee) -> QuerySet[Trial]:
    return trials_of(trainee.campaign, trainee.member).filter(attempt=trainee.attempt).exclude(purpose=Purpose.CHECK)


def _repeatable(trainee: Trainee) -> QuerySet[KnownItem]:
    """The test items of earlier attempts, which a new attempt uses when no unseen ones are left."""
    tested = trials_of(trainee.campaign, trainee.member).filter(purpose=Purpose.QUALIFICATION)
    known = usable_known_items().filter(
        campaign=trainee.campaign, purpose=Purpose.QUALIFICATION, item__in=tested.values("source")
    )
    return known.exclude(item__in=_lessons(trainee).values("source"))


def training_status(campaign: Campaign, member: Member) -> TrainingStatus:
    status = training_statuses(campaign, [member.pk])[member.pk]
    if not (status.is_training and (spoiling := spoiling_known_items(campaign, member))):
        return status
    ahead = unseen_known_items(member) if status.stage == Stage.PRACTICE else unworked_known_items(member)
    return replace(status, has_spoilers=ahead.filter(pk__in=spoiling, purpose=status.stage.value).exists())


def training_statuses(campaign: Campaign, member_ids: Collection[int]) -> dict[int, TrainingStatus]:
    """Statuses by member id. The number of queries does not grow with the number of people."""
    if not member_ids:
        return {}
    training = Training.objects.get(campaign=campaign)
    tests = usable_known_items().filter(campaign=campaign, purpose=Purpose.QUALIFICATION)
    pool = set(tests.values_list("item", flat=True))
    trainees = {trainee.member_id: trainee for trainee in campaign.trainees.filter(member__in=member_ids)}
    trials = Trial.objects.filter(assignment__campaign=campaign, assignment__member__in=member_ids)
    own = "purpose", "attempt", "source_id", "right", "total"
    of_work = "assignment__member", "assignment__state", "assignment__answer__saw_earlier_label"
    rows = trials.exclude(purpose=Purpose.CHECK).values_list(*own, *of_work, named=True)
    lessons = group_by_key((row.assignment__member, row) for row in rows)
    return {
        pk: _status(training, trainees.get(pk) or Trainee(), lessons[pk], pool, fresh_practice, fresh_tests)
        for pk, fresh_practice, fresh_tests in _count_fresh_items(campaign, list(member_ids))
    }


@prepared
def _count_fresh_items(campaign: Campaign, member_ids: list[int]) -> QuerySet[Member, Any]:
    """For each person, the practice items and the test items that they could still get."""

    def fresh(known: QuerySet[KnownItem], purpose: Purpose) -> Coalesce:
        counted = known.filter(campaign=campaign, purpose=purpose).values("campaign").annotate(number=Count("pk"))
        return Coalesce(Subquery(counted.values("number")), 0)

    practice = fresh(unseen_known_items(OuterRef("pk")), Purpose.PRACTICE)
    tests = fresh(unworked_known_items(OuterRef("pk")), Purpose.QUALIFICATION)
    return Member.objects.filter(pk__in=member_ids).values_list("pk", practice, tests)


def _status(
    training: Training, trainee: Trainee, had: Sequence[Any], pool: set[int], fresh_practice: int, fresh_tests: int
) -> TrainingStatus:
    current = [lesson for lesson in had if lesson.attempt == trainee.attempt]
    begun = [lesson.purpose for lesson in current if lesson.assignment__state in UNFINISHED]
    scored = [lesson for lesson in current if lesson.purpose == Purpose.QUALIFICATION and lesson.total]
    done, right, total = len(scored), sum(each.right for each in scored), sum(each.total for each in scored)
    score = right, total, training.pass_mark, sum(bool(each.assignment__answer__saw_earlier_label) for each in scored)
    if trainee.outcome:
        return TrainingStatus(Stage(trainee.outcome), trainee.attempt, 0, done, done, *score)
    length = min(training.test_length, len(pool))
    practice_left = begun.count(Purpose.PRACTICE) + fresh_practice
    if practice_left:
        stage = Stage.PRACTICE
    elif not length:
        stage = Stage.READY
    elif done >= length:
        stage = Stage.PASSED if 100 * right >= training.pass_mark * total else Stage.FAILED
    else:
        tested = {lesson.source_id for lesson in had if lesson.purpose == Purpose.QUALIFICATION}
        repeatable = (pool & tested) - {lesson.source_id for lesson in current}
        stage = Stage.QUALIFICATION if done + len(begun) + fresh_tests + len(repeatable) >= length else Stage.WAITING
    return TrainingStatus(stage, trainee.attempt, practice_left, done, length, *score)


def training_warnings(campaign: Campaign) -> list[str]:
    """Warnings that name the people who cannot work until an admin acts, and those whose pass says little."""
    if not campaign.has_training:
        return []
    names = dict(annotators_of(campaign).values_list("pk", "user__username"))
    statuses = training_statuses(campaign, names)
    stuck = [names[pk] for pk, status in statuses.items() if not (status.may_work or status.is_training)]
    helped = [
        f"{names[pk]} ({status.seen_before} of {status.test_done})"
        for pk, status in statuses.items()
        if status.stage == Stage.PASSED and status.seen_before
    ]
    found = {
        "Failed the qualification test, or cannot take it": stuck,
        "Passed the qualification test on items whose labels they had seen": helped,
    }
    advice = "Admit or reset them under Training."
    return [f"{what}: {', '.join(sorted(people))}. {advice}" for what, people in found.items() if people]


def _record_outcome(trainee: Trainee) -> TrainingStatus:
    """Store the outcome of a finished test, and return the person's status."""
    status = training_status(trainee.campaign, trainee.member)
    if not trainee.outcome and status.stage in Trainee.Outcome.values:
        trainee.outcome = status.stage.value
        trainee.save()
        Event.record(trainee.campaign.project_id, trainee.member, "test.finished", campaign=trainee.campaign_id)
    return status


def next_lesson(campaign: Campaign, member: Member) -> Assignment | None:
    """The next practice or test item, or None if the member may do real work. The caller holds the campaign's lock."""
    trainee = trainee_of(campaign, member)
    while (status := _record_outcome(trainee)).is_training and not status.has_spoilers:
        purpose = status.stage.value
        if begun := _lessons(trainee).filter(purpose=purpose, assignment__state__in=UNFINISHED).first():
            return begun.assignment
        is_test = status.stage == Stage.QUALIFICATION
        unseen = unseen_known_items(member).filter(campaign=campaign, purpose=purpose)
        known = first_unseen(unseen.order_by("?" if is_test else "pk"), member)
        if known is None and is_test:
            known = _seen_test_item(trainee)
        # If `first_unseen` found that the member had seen all the rest, the loop reads their changed status.
        if known:
            return hand_out(known, campaign, member, trainee.attempt)
    if not status.may_work:
        raise NotAdmitted(status.in_words)
    return None


def _seen_test_item(trainee: Trainee) -> KnownItem | None:
    """A test item for someone who has seen all that are left, so that looking never keeps them out. Their answer to
    it is marked."""
    unworked = unworked_known_items(trainee.member).filter(campaign=trainee.campaign, purpose=Purpose.QUALIFICATION)
    if known := unworked.order_by("?").first() or _repeatable(trainee).order_by("?").first():
        Sighting.record(trainee.member, [known.topic], Sighting.Of.LABEL)
    return known


def why_barred(assignment: Assignment) -> str | None:
    """Why training keeps a person from taking up an assignment again."""
    status = training_status(assignment.campaign, assignment.member)
    if not disclosed_purpose(assignment):
        return None if status.may_work else status.in_words
    return None if assignment.trial.attempt == status.attempt else gettext("This item belongs to an earlier attempt.")


def grade_trial(assignment: Assignment) -> None:
    """Score a trial's answer, and make it final if it gets feedback. The caller holds the campaign's lock."""
    grade(assignment, assignment.trial.source.gold)
    if disclosed_purpose(assignment):
        assignment.is_final = True
        assignment.save(update_fields=["is_final"])
        _record_outcome(trainee_of(assignment.campaign, assignment.member))


@dataclass(frozen=True)
class FeedbackLine:
    field: str
    given: str
    known: str
    differs: bool


@dataclass(frozen=True)
class Feedback:
    right: int
    total: int
    fields: list[FeedbackLine]
    # The ruling's reason, or else the rationales of those who agreed.
    reason: str
    is_ruling: bool


def feedback_on(assignment: Assignment) -> Feedback | None:
    """Compare an answered lesson with its gold. A test item of an earlier attempt gets none, as it may come again."""
    if not disclosed_purpose(assignment) or assignment.answer is None:
        return None
    trial, gold = assignment.trial, assignment.trial.source.gold
    is_past = trial.attempt != trainee_of(assignment.campaign, assignment.member).attempt
    answered = as_answer_to_source(assignment)
    if gold is None or answered is None or (is_past and trial.purpose == Purpose.QUALIFICATION):
        return None
    item, answer = answered
    rows = get_kind(assignment.campaign).describe(item, [answer, gold])
    lines = [FeedbackLine(name, given, known, values_differ([given, known])) for name, (given, known) in rows]
    lines.sort(key=lambda line: not line.differs)
    return Feedback(trial.right, trial.total, lines, gold["rationale"], gold["resolution"] == "adjudicated")
