"""People's work on items: assignments and answers, conflicts and rulings, and the time that they took."""

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from django.urls import reverse

from annotation.models.campaigns import Campaign, Guideline, Item
from ideagene.db import guards
from ideagene.models import Member, Source


class Drafted(models.Model):
    """What an assignment and a hearing share: one person's lease on a piece of work, with their draft."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="%(class)ss")
    member = models.ForeignKey(Member, models.PROTECT, related_name="%(class)ss")
    # The version that was current when the work was handed out. The editor shows this one.
    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()
    created_at = models.DateTimeField(auto_now_add=True)

    draft = models.JSONField(default=dict)
    # Every save raises the version. A browser tab may save only if it has seen the last save, or made it.
    draft_version = models.PositiveIntegerField(default=0)
    draft_tab = models.CharField(max_length=40, blank=True)
    draft_tab_count = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    def replace_draft(self, draft: dict[str, object], tab: str = "", count: int = 0) -> None:
        self.draft, self.draft_tab, self.draft_tab_count = draft, tab, count
        self.draft_version += 1


_BEYOND_THE_OVERLAP = "NEW.places > (SELECT overlap FROM annotation_item WHERE id = NEW.item_id)"


@guards.refuse("INSERT", name="places_are_the_overlap_on_insert", when=_BEYOND_THE_OVERLAP)
@guards.refuse("UPDATE", name="places_are_the_overlap_on_update", when=_BEYOND_THE_OVERLAP)
class Assignment(Drafted):
    """One item, handed to one annotator."""

    class State(models.TextChoices):
        LEASED = "leased"
        # The item was corrected, and a place is kept until `expires_at` for the author of an earlier answer.
        RESERVED = "reserved"
        ANSWERED = "answered"
        SKIPPED = "skipped"
        # The lease ended without a counted answer. The item is offered again while it has a free place.
        LAPSED = "lapsed"
        # An admin withdrew the answer. The item is not offered to this person again.
        WITHDRAWN = "withdrawn"

    item = models.ForeignKey(Item, models.PROTECT, related_name="assignments")
    state = models.CharField(max_length=10, choices=State)
    # One of the item's `overlap` places. `places` repeats that number, so that a CHECK can see it.
    place = models.PositiveSmallIntegerField(null=True)
    places = models.PositiveSmallIntegerField()
    # The revision that counts. An answer that came too late is stored, but never set here.
    answer = models.OneToOneField("Answer", models.PROTECT, null=True, related_name="+")
    # The annotator gave up revising in order to see the other answers, or the item was frozen and then opened again.
    is_final = models.BooleanField(default=False)
    # The revision that counted until it was withdrawn, and that counts again if it is restored.
    withdrawn_answer = models.ForeignKey("Answer", models.PROTECT, null=True, related_name="+")
    withdrawn_because = models.TextField(blank=True, default="")
    # The assignment on the corrected item that took this one's place. Only the last of them counts as work.
    continued_as = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # The annotator's answer to an earlier item, if it could not be carried over whole.
    earlier_answer = models.ForeignKey("Answer", models.PROTECT, null=True, related_name="+")
    # What a correction has changed since the annotator's answer or draft, in sentences.
    changes = models.JSONField(default=list)

    # `leasing.lock_assignment` adds these two: whether any answer is stored, counted or not, and whether the annotator
    # has been shown a label on the item's topic.
    has_answers: bool
    has_seen_label: bool

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "state", "expires_at"], name="leases_by_end"),
            models.Index(fields=["campaign", "member", "state"], name="assignments_by_state"),
            models.Index(fields=["campaign", "member", "id"], name="assignments_in_order"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["item", "member"], name="one_assignment_per_person"),
            models.UniqueConstraint(fields=["item", "place"], name="one_person_per_place"),
            models.UniqueConstraint(
                fields=["campaign", "member"], condition=Q(state="leased"), name="one_lease_at_a_time"
            ),
            models.CheckConstraint(
                condition=Q(place=None) | Q(place__gte=1, place__lte=F("places")),
                name="place_is_within_overlap",
            ),
            models.CheckConstraint(
                condition=Q(state__in=["leased", "reserved"], place__isnull=False, answer=None)
                | Q(state="answered", place__isnull=False, answer__isnull=False)
                | Q(state__in=["skipped", "lapsed", "withdrawn"], place=None, answer=None),
                name="only_a_place_counts",
            ),
            models.CheckConstraint(
                condition=Q(state="withdrawn", withdrawn_answer__isnull=False)
                | (~Q(state="withdrawn") & Q(withdrawn_answer=None)),
                name="a_withdrawal_keeps_its_answer",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.pk])


# The states of an assignment that holds a place for a limited time.
HOLDING = [Assignment.State.LEASED, Assignment.State.RESERVED]
# Among the assignments without a counted answer: the annotator has not completed the one from before a correction.
IS_UNFINISHED = Q(earlier_answer__isnull=False) & (Q(withdrawn_answer=None) | Q(withdrawn_answer=F("earlier_answer")))
# The states of an assignment whose annotator has done the work, whether or not it still counts.
GIVEN = [Assignment.State.ANSWERED, Assignment.State.WITHDRAWN]
# When an assignment's counted answer was given. The `created_at` of a carried-over copy is the time of the correction.
ANSWERED_AT = Coalesce("answer__origin__created_at", "answer__created_at")


@guards.append_only
class Answer(models.Model):
    """An annotator's answer. It never changes: a revision is a new row."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="answers")
    revision = models.PositiveIntegerField()
    data = models.JSONField()
    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    suggestion_shown = models.BooleanField(default=False)
    # The annotator had seen a label on this topic, at a time when they were not blind to it.
    saw_earlier_label = models.BooleanField(default=False)
    # The answer as it was given, if this is a copy that a correction carried over to another item.
    origin = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "revision"], name="one_answer_per_revision"),
            models.CheckConstraint(
                condition=Q(source__in=[Source.PERSON, Source.SIMULATION]), name="answers_are_not_imported"
            ),
        ]

    @property
    def is_unsure(self) -> bool:
        return "unsure" in self.data


class Conflict(models.Model):
    """One round of dispute over an item. Reopening the item starts another."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="conflicts")
    is_open = models.BooleanField(default=True)
    reopened_because = models.TextField(blank=True)
    # Set while a withdrawal keeps the conflict and its ruling aside: the sorted ids of the answers that it was about.
    set_aside_with = models.JSONField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item"], condition=Q(is_open=True), name="one_open_conflict_per_item")
        ]

    def get_absolute_url(self) -> str:
        return reverse("conflict", args=[self.pk])


class Hearing(Drafted):
    """An adjudicator's work on a conflict. It holds the conflict until `expires_at`."""

    conflict = models.ForeignKey(Conflict, models.PROTECT, related_name="hearings")
    is_skipped = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conflict", "member"], name="one_hearing_per_person")]


_ADJUDICATOR_ANSWERED = """EXISTS (
    SELECT 1 FROM annotation_conflict c
    JOIN annotation_assignment a ON a.item_id = c.item_id
    JOIN annotation_answer r ON r.assignment_id = a.id
    WHERE c.id = NEW.conflict_id AND a.member_id = NEW.adjudicator_id
)"""


@guards.append_only
@guards.refuse("INSERT", name="adjudicator_is_a_third_person", when=_ADJUDICATOR_ANSWERED)
@guards.refuse("INSERT", name="rulings_are_not_imported", when="NEW.source NOT IN ('person', 'simulation')")
class Ruling(models.Model):
    """An adjudicator's decision, which never changes. `data` is a whole answer, or `{"exclude": reason}`."""

    conflict = models.OneToOneField(Conflict, models.PROTECT, related_name="ruling")
    adjudicator = models.ForeignKey(Member, models.PROTECT, related_name="rulings")
    data = models.JSONField()
    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    # The ruling as it was made, if this is a copy that a correction carried over to another item.
    origin = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def excludes(self) -> bool:
        return "exclude" in self.data


class Stint(models.Model):
    """The active time that one clock measured on an assignment or a hearing. Each browser and visit has a clock."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, null=True, related_name="stints")
    hearing = models.ForeignKey(Hearing, models.PROTECT, null=True, related_name="stints")
    clock = models.CharField(max_length=40)
    seconds = models.FloatField()
    # The time was sent with an answer or a ruling. Work without such a stint took an unknown time.
    is_submitted = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    reported_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["assignment", "clock"], name="one_stint_per_assignment_clock"),
            models.UniqueConstraint(fields=["hearing", "clock"], name="one_stint_per_hearing_clock"),
            models.CheckConstraint(
                condition=Q(assignment=None, hearing__isnull=False) | Q(assignment__isnull=False, hearing=None),
                name="a_stint_is_on_one_piece_of_work",
            ),
            models.CheckConstraint(condition=Q(seconds__gte=0), name="active_time_is_not_negative"),
        ]
