"""Campaigns, their items and guidelines, and the reports that are stored about them."""

from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db import connection, models
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from genomes.models import Diff
from ideagene.db import guards
from ideagene.db.prepared import prepared
from ideagene.models import Member, Project


@guards.append_only
class Guideline(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="guidelines")
    kind = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    text = models.TextField()
    # The admin's note on what changed, and why.
    note = models.TextField(blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "kind", "version"], name="one_guideline_per_version")]


class GuidelineLook(models.Model):
    """The member has been shown what changed up to this version."""

    guideline = models.ForeignKey(Guideline, models.PROTECT, related_name="+")
    member = models.ForeignKey(Member, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "guideline"], name="one_look_per_version")]


class Campaign(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="campaigns")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=100)
    # A pilot's gold serves for training and forecasts. It is neither published nor released.
    is_pilot = models.BooleanField(default=False)
    has_training = models.BooleanField(default=False)
    status = models.CharField(max_length=10, choices=Status)
    overlap = models.PositiveSmallIntegerField()
    # This percentage of the items, drawn at random, has `extra_overlap` instead. Each item holds its own number.
    extra_share = models.PositiveSmallIntegerField(default=0)
    extra_overlap = models.PositiveSmallIntegerField(null=True)
    # The percentage of the items whose gold gets a spot check. `has_spot_checks` stays true after it is set to 0.
    spot_check_share = models.PositiveSmallIntegerField(default=0)
    has_spot_checks = models.BooleanField(default=False)
    lease_minutes = models.PositiveIntegerField()
    must_match = models.JSONField()
    # The roles whose genes need a fate or an origin in a diff. None means all. Like `must_match`, it never changes.
    fate_roles = models.JSONField(null=True)
    # The definitions of the lead's own questions. As a column, they cost the labelling screen no query.
    custom_questions = models.JSONField(default=list)
    # The percentage of items with a model's suggestion that show it.
    assisted_share = models.PositiveSmallIntegerField(default=0)
    # Annotators can read its rulings before it closes. A pilot ignores this.
    shows_rulings = models.BooleanField(default=True)
    # When the campaign's earlier rulings became news, if they were held back at first.
    rulings_shown_since = models.DateTimeField(null=True)
    # Empty means all of the project's annotators, also those who join later.
    annotators = models.ManyToManyField(Member, related_name="+")
    routes_by_domain = models.BooleanField(default=False)
    # The most items for one annotator, and exceptions by member id. As columns, they cost leasing no query.
    quota = models.PositiveIntegerField(null=True)
    quotas = models.JSONField(default=dict)
    # The last day for answers, and exceptions by the domain's key.
    deadline = models.DateField(null=True)
    deadlines = models.JSONField(default=dict)
    # A report is current until this rises: with each counted answer, and with new gold on an item with a suggestion.
    revision = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(condition=Q(overlap__gte=1), name="overlap_is_positive")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])

    @property
    def is_closed(self) -> bool:
        return self.status == self.Status.CLOSED

    @property
    def is_stopped(self) -> bool:
        return self.status != self.Status.OPEN

    @property
    def most_overlap(self) -> int:
        return self.extra_overlap or self.overlap

    def live_items(self) -> QuerySet["Item"]:
        """The items that have been neither replaced nor retired."""
        return self.items.exclude(state=Item.State.SUPERSEDED)

    def quota_of(self, member_id: int) -> int | None:
        return self.quotas.get(str(member_id), self.quota)

    def lease_end(self) -> datetime:
        return timezone.now() + timedelta(minutes=self.lease_minutes)

    def note_change(self) -> None:
        """Raise `revision`, so that reports know that they are out of date."""
        with connection.prepared_cursor() as cursor:  # type: ignore[attr-defined]
            cursor.execute("UPDATE annotation_campaign SET revision = revision + 1 WHERE id = %s", [self.pk])

    def lock(self) -> "Campaign":
        """Lock the campaign until the transaction ends, and return its current row.

        Every change to a campaign's items, places and conflicts starts here and reads its rows afterwards. One
        lock cannot deadlock, and gives PostgreSQL the order that SQLite has anyway.
        """
        return _locked(self.pk)[0]

    def ensure_locked(self) -> None:
        """`lock` for a caller whose next query reads the campaign anyway. On SQLite the transaction is the lock."""
        if connection.features.has_select_for_update:
            self.lock()


@prepared
def _locked(pk: int) -> models.QuerySet[Campaign]:
    return Campaign.objects.select_for_update(no_key=True).filter(pk=pk)


def campaigns_annotated_by(member: Member) -> QuerySet[Campaign]:
    campaigns = Campaign.objects.filter(Q(annotators=None) | Q(annotators=member), project=member.project_id)
    return campaigns if member.is_annotator else campaigns.none()


class Expertise(models.Model):
    """A domain that a member knows. Someone with none is asked about every domain."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="expertise")
    domain = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "domain"], name="one_expertise_per_domain")]


class RealItems(models.Manager["Item"]):
    """The default manager, so that `campaign.items` and every count made from it leave trials out."""

    def get_queryset(self) -> models.QuerySet["Item"]:
        return super().get_queryset().filter(is_trial=False)


@guards.refuse("UPDATE", name="an_item_keeps_its_versions", when="NEW.shown <> OLD.shown")
class Item(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        CONFLICT = "conflict"
        AGREED = "agreed"
        ADJUDICATED = "adjudicated"
        EXCLUDED = "excluded"
        # An opinion item that has all its answers.
        COLLECTED = "collected"
        SUPERSEDED = "superseded"

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="items")
    title = models.TextField()
    # The kind's id of the thing asked about (a step), and of the batch that is best done in one go (a lineage).
    subject = models.BigIntegerField()
    group = models.BigIntegerField()
    # A control pair shares its position with a real step, so an order by position ends with the id.
    position = models.PositiveIntegerField()
    # Items with one topic give each other's answers away, even across campaigns.
    topic = models.CharField(max_length=200, db_index=True)
    # The kind's record of the versions that are shown. It never changes.
    shown = models.JSONField()
    # A model's answer. Unaided items store it too, but never show it.
    suggestion = models.JSONField(null=True)
    # That model and its prompt version. It is empty on an item that is older than this column.
    suggested_by = models.TextField(blank=True, default="")
    # The item's screen shows a draft: the suggestion, or imported genes that are to be audited.
    is_assisted = models.BooleanField(default=False)
    overlap = models.PositiveSmallIntegerField()

    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    # The lowest rank is offered first. It is None when no place is free.
    queue_rank = models.SmallIntegerField(null=True, default=0)
    # The answers can no longer be revised, because an adjudicator took the item or its gold was used.
    is_frozen = models.BooleanField(default=False)
    is_released = models.BooleanField(default=False)
    gold = models.JSONField(null=True)
    replaces = models.OneToOneField("self", models.PROTECT, null=True, related_name="replacement")
    # The ids of the items from which a correction carried work over to this one. A requeued item has none.
    earlier = models.JSONField(default=list)
    # The state that the item had when a correction superseded it.
    earlier_state = models.CharField(max_length=12, choices=State, blank=True, default="")
    # An earlier item's conflict that could not be carried over. Its ruling is the adjudicator's starting point.
    earlier_conflict = models.ForeignKey("Conflict", models.PROTECT, null=True, related_name="+")
    # A copy of a settled item, for practice, qualification, a hidden check or a spot check. It never has gold.
    is_trial = models.BooleanField(default=False)
    # It is in the random sample whose gold gets a spot check.
    is_sampled = models.BooleanField(default=False)
    # One of its papers is archived. It keeps its state and its answers, but is neither handed out nor released.
    is_archived = models.BooleanField(default=False)

    objects = RealItems()
    with_trials = models.Manager()  # noqa: DJ012

    class Meta:
        indexes = [
            models.Index(fields=["campaign", "queue_rank", "position"], name="items_to_offer"),
            models.Index(fields=["campaign", "group"], name="items_in_group"),
            models.Index(
                fields=["campaign", "group", "position"], condition=Q(queue_rank__isnull=False), name="room_in_group"
            ),
            models.Index(fields=["campaign", "state", "position"], name="items_by_state"),
            models.Index(fields=["campaign", "position"], condition=Q(is_sampled=True), name="sampled_items"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["campaign", "subject"],
                condition=~Q(state="superseded") & Q(is_trial=False),
                name="one_live_item_per_subject",
            ),
            models.CheckConstraint(
                condition=Q(state__in=["agreed", "adjudicated"], gold__isnull=False)
                | (~Q(state__in=["agreed", "adjudicated"]) & Q(gold__isnull=True)),
                name="settled_items_alone_have_gold",
            ),
            models.CheckConstraint(
                condition=Q(is_trial=False) | ~Q(state__in=["agreed", "adjudicated", "excluded"]),
                name="trials_are_never_settled",
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.pk])

    @cached_property
    def unchanging(self) -> dict[str, Any]:
        """Where the kind keeps rows of `shown` that never change, so that a request loads them once."""
        return {}


WITH_GOLD = [Item.State.AGREED, Item.State.ADJUDICATED]
# For each kind of draft, the kind of campaign that makes its gold.
CAMPAIGN_KINDS = {"genomes": "genome", "diffs": "diff"}


class AgreementReport(models.Model):
    campaign = models.OneToOneField(Campaign, models.PROTECT, related_name="+")
    revision = models.PositiveBigIntegerField()
    # Figures by field. They name no label and no person.
    fields = models.JSONField()
    # The number of withdrawn answers, and the same figures with those counted too. These are empty if there are none.
    withdrawn = models.PositiveIntegerField(default=0)
    with_withdrawn = models.JSONField(default=dict)
    # The figures that give labels away: shares, confusions, pairs, breakdowns and anchoring.
    details = models.JSONField(default=dict)
    # The ids of the items behind each cell of a confusion matrix.
    cells = models.JSONField(default=dict)
    computed_at = models.DateTimeField(auto_now=True)


def cell_key(field: str, row: int, column: int) -> str:
    """A cell's key in `AgreementReport.cells`."""
    return f"{field}-{min(row, column)}-{max(row, column)}"


class PeopleReport(models.Model):
    campaign = models.OneToOneField(Campaign, models.PROTECT, related_name="+")
    # A summary of the data that the report was computed from, which shows whether it is current.
    stamp = models.TextField()
    # Amounts and times, a row for each person. They give no label away.
    effort = models.JSONField()
    # The figures that give labels away, by member id: agreement, check accuracy and confusions.
    quality = models.JSONField()
    computed_at = models.DateTimeField(auto_now=True)


_IS_NO_ANSWER = "(SELECT source FROM genomes_diff WHERE id = NEW.diff_id) NOT IN ('person', 'simulation')"


@guards.refuse("INSERT", name="only_answers_become_gold", when=_IS_NO_ANSWER)
@guards.refuse("UPDATE", name="only_answers_become_gold_on_update", when=_IS_NO_ANSWER)
class GoldDiff(models.Model):
    """Marks a diff as gold for as long as its item stays settled."""

    # Being the primary key, this field makes `gold_of` in a query on diffs stand for the item's id.
    item = models.OneToOneField(Item, models.PROTECT, primary_key=True, related_name="gold_diff")
    diff = models.OneToOneField(Diff, models.CASCADE, related_name="gold", related_query_name="gold_of")


# The same rule from the diff's side. It is declared here because `genomes` does not know this table.
guards.refuse(
    "UPDATE",
    name="only_answers_become_gold_on_new_source",
    when="NEW.source NOT IN ('person', 'simulation') "
    "AND EXISTS (SELECT 1 FROM annotation_golddiff WHERE diff_id = NEW.id)",
)(Diff)
