"""Training with known answers."""

from typing import Any

from django.db import models
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.models.campaigns import WITH_GOLD, Campaign, Item
from annotation.models.work import Assignment, Hearing
from genomes.models import Sighting
from ideagene.models import Member

MAX_CHECK_RATE = 50


class Purpose(models.TextChoices):
    PRACTICE = "practice"
    QUALIFICATION = "qualification"
    CHECK = "check"


# A lesson is a practice or qualification assignment. Unlike a check, the annotator knows that it is not real work.
IS_LESSON = Q(trial__purpose__in=[Purpose.PRACTICE, Purpose.QUALIFICATION])


class Training(models.Model):
    """A campaign's settings for items with known answers. `Campaign.has_training` says that the row exists."""

    campaign = models.OneToOneField(Campaign, models.PROTECT, related_name="+")
    # The pass mark is a percentage of the test's fields, and the check rate one of the items that a person gets.
    pass_mark = models.PositiveSmallIntegerField(default=70)
    check_rate = models.PositiveSmallIntegerField(default=10)
    test_length = models.PositiveSmallIntegerField(default=5)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(pass_mark__lte=100, check_rate__lte=MAX_CHECK_RATE), name="training_rates_are_in_range"
            )
        ]


class KnownItem(models.Model):
    """An item, of any campaign, whose gold this campaign uses as a known answer."""

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="known_items")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    topic = models.CharField(max_length=200)
    purpose = models.CharField(max_length=15, choices=Purpose)
    chosen_by = models.ForeignKey(Member, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "topic"], name="one_purpose_per_topic")]


class Trial(models.Model):
    """One person's attempt at a known item. The assignment is on a private copy of `source`."""

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="trial")
    source = models.ForeignKey(Item, models.PROTECT, related_name="trials")
    purpose = models.CharField(max_length=15, choices=Purpose)
    attempt = models.PositiveSmallIntegerField(default=1)
    # The score, in fields. Both are 0 before the answer, and while the source has no gold.
    right = models.PositiveSmallIntegerField(default=0)
    total = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(right__lte=F("total")), name="score_is_a_share")]


class Trainee(models.Model):
    """A person's qualification for one campaign."""

    class Outcome(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"
        ADMITTED = "admitted"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="trainees")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")
    attempt = models.PositiveSmallIntegerField(default=1)
    # An outcome stays once it is set, whatever happens to the test's items or pass mark.
    outcome = models.CharField(max_length=10, choices=Outcome, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["campaign", "member"], name="one_standing_per_person")]


def usable_known_items() -> QuerySet[KnownItem]:
    """The known items that have gold. A reopened item has none until it is ruled on again. An archived one stays."""
    return KnownItem.objects.filter(item__state__in=WITH_GOLD)


def _never_given(member: Member | OuterRef) -> QuerySet[KnownItem]:
    had = Assignment.objects.filter(member=_one_level_down(member), item__topic=OuterRef("topic"))
    return usable_known_items().exclude(chosen_by=member).filter(~Exists(had))


def _one_level_down(member: Member | OuterRef) -> Any:
    return member if isinstance(member, Member) else OuterRef(member)


def unseen_known_items(member: Member | OuterRef) -> QuerySet[KnownItem]:
    """The known items that the member did not choose, was never given, and has seen no label or answer for."""
    seen = Sighting.objects.filter(member=_one_level_down(member), topic=OuterRef("topic"))
    return _never_given(member).filter(~Exists(seen))


def unworked_known_items(member: Member | OuterRef) -> QuerySet[KnownItem]:
    """The known items that the member did not choose, and never had to answer or rule on. They may have seen some."""
    heard = Hearing.objects.filter(member=_one_level_down(member), conflict__item__topic=OuterRef("topic"))
    return _never_given(member).filter(~Exists(heard))
