"""The arena's tables: questions and proposals, PES judgments, and battles."""

import hashlib
import json
from functools import lru_cache

from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Greatest, Least
from django.urls import reverse

from genomes.models import Lineage, Paper
from ideagene.db import guards
from ideagene.db.managers import NotRemoved
from ideagene.models import Member, ModelRun, Project, Source
from ideagene.text import name_key


class Setting(models.TextChoices):
    """What a system saw while it wrote."""

    QUESTION = "question"
    LIBRARY = "library"
    LINEAGE = "lineage"


class Question(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="questions")
    key = models.TextField()
    title = models.TextField()
    # Empty if proposals were imported for this key before the question itself was.
    text = models.TextField()
    domain = models.TextField(blank=True)
    # Deleting the lineage deletes the question, unless proposals protect it.
    lineage = models.ForeignKey(Lineage, models.CASCADE, null=True, related_name="questions")
    # The core paper, when the question is what should follow it.
    paper = models.ForeignKey(Paper, models.PROTECT, null=True, related_name="questions")
    # What judges are to weigh, if not the proposal as a whole.
    criterion = models.TextField(blank=True)
    # The id of the gene, if the question was made from an open limitation. It does not keep the gene from deletion.
    limitation = models.BigIntegerField(null=True)
    # A removed or merged question stays on record, so that an import or its lineage does not bring it back.
    is_removed = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    objects = NotRemoved["Question"]()
    with_removed = models.Manager["Question"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key"], condition=Q(is_removed=False), name="one_question_per_key"
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.pk])

    @property
    def settings(self) -> list[str]:
        """The settings that a prompt can be written for."""
        if not self.text:
            return []
        return Setting.values if self.lineage_id else [Setting.QUESTION.value]

    @property
    def topic(self) -> str:
        """The topic of the `Sighting` which records that someone saw who wrote this question's proposals."""
        return f"question:{self.pk}"


class System(models.Model):
    """Whoever writes proposals: a model, an agent or a person."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="systems")
    name = models.TextField()
    # The id of the model behind the system, so that a model which judges its own proposals can be marked.
    model_id = models.TextField(blank=True)
    # These members are given no battle that the system is in.
    authors = models.ManyToManyField(Member, related_name="systems")
    # Its earlier names, and those of systems that were merged into it. Files and exam sittings may still use them.
    former_names = models.JSONField(default=list)
    is_removed = models.BooleanField(default=False)

    objects = NotRemoved["System"]()
    with_removed = models.Manager["System"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=Q(is_removed=False), name="one_system_per_name"
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("system", args=[self.pk])

    @property
    def names(self) -> list[str]:
        return [self.name, *self.former_names]

    @property
    def model_keys(self) -> set[str]:
        """A judge is this system's own model if its `model_key` is one of these."""
        return set(map(model_key, filter(None, [self.model_id, *self.names])))


@lru_cache(maxsize=1_000)
def model_key(model: str) -> str:
    """A model's id without letter case, and without the maker's name that gateways put before it."""
    return name_key(model).rpartition("/")[2]


class Proposal(models.Model):
    """A proposal's content never changes. A new version is a new row, and withdraws the old one."""

    question = models.ForeignKey(Question, models.PROTECT, related_name="proposals")
    system = models.ForeignKey(System, models.PROTECT, related_name="proposals")
    setting = models.CharField(max_length=10, choices=Setting)
    # As it was written: Markdown, or structured JSON.
    content = models.TextField()
    # What readers and judges are shown, in Markdown.
    text = models.TextField()
    source = models.CharField(max_length=10, choices=Source)
    source_detail = models.TextField(blank=True)
    # The passage in which the proposal names its own system, if there is one.
    self_naming = models.TextField(blank=True)
    is_withdrawn = models.BooleanField(default=False)
    # It went with its system or question, or was moved to another question. Its votes count nowhere.
    is_removed = models.BooleanField(default=False)
    # The `fingerprint_of` it as it arrived. A file is recognised by it, however the proposal was corrected since.
    fingerprint = models.CharField(max_length=64, db_index=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["question", "system", "setting"], condition=Q(is_withdrawn=False), name="one_live_proposal"
            ),
            models.CheckConstraint(
                condition=Q(is_removed=False) | Q(is_withdrawn=True), name="a_removed_proposal_is_withdrawn"
            ),
        ]

    def get_absolute_url(self) -> str:
        return reverse("proposal", args=[self.pk])


def fingerprint_of(question_key: str, system_name: str, setting: str, content: str) -> str:
    return hashlib.sha256(json.dumps([question_key, name_key(system_name), setting, content]).encode()).hexdigest()


class Commission(models.Model):
    """A request to a model for one proposal. It is the subject of a `ModelUnit`."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="+")
    system = models.ForeignKey(System, models.PROTECT, related_name="+")
    setting = models.CharField(max_length=10, choices=Setting)
    # The seed shuffles the papers in the library setting.
    seed = models.PositiveIntegerField()


class PesPacket(models.Model):
    """What a panel is told of one proposal. The first judge's job fills it, so that all judges are told the same."""

    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="pes_packets")
    # Scoring afresh makes a new packet. Once that is judged, the earlier one stays but no longer counts.
    is_current = models.BooleanField(default=True)
    # The ids of the models whose judgments count.
    panel = models.JSONField()
    # A panel that is still at work. When it has judged, it becomes `panel`, and this packet the current one.
    next_panel = models.JSONField(null=True)
    # A `packets.Material`. It holds steps' labels and papers' genes.
    material = models.JSONField(null=True)
    # The parts of the proposal's `Placement` that can cap its score. `dynamics` is empty where there is no lineage.
    dynamics = models.CharField(max_length=20, blank=True)
    gates = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["proposal"], condition=Q(is_current=True), name="one_current_packet")
        ]


class PesJudgment(models.Model):
    """One model's valid reply. A judge that failed has no row."""

    class Verdict(models.TextChoices):
        ACCEPT = "accept"
        REDUNDANT = "redundant"
        CONFLICT = "conflict"

    packet = models.ForeignKey(PesPacket, models.PROTECT, related_name="judgments")
    model_id = models.TextField()
    prompt = models.TextField()
    # Each of `rubric.SUBSCORES`, from 0 to 100.
    subscores = models.JSONField()
    is_parent_plausible = models.BooleanField()
    verdict = models.CharField(max_length=10, choices=Verdict)
    # A reason can quote steps' labels and papers' genes.
    reason = models.TextField()
    # Whether the packet was shortened to fit the model's context, and the share of the proposal that fitted.
    is_abridged = models.BooleanField(default=False)
    share_read = models.FloatField(default=1)
    # The demo's judgments are drawn at random, and no model gave them.
    is_simulated = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["packet", "model_id"], name="one_judgment_per_judge")]


@guards.append_only
class Battle(models.Model):
    """Two proposals for one question and setting. Their sides are drawn once, and hold for every judge."""

    left = models.ForeignKey(Proposal, models.PROTECT, related_name="+")
    right = models.ForeignKey(Proposal, models.PROTECT, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(Least("left", "right"), Greatest("left", "right"), name="one_battle_per_pair"),
            models.CheckConstraint(condition=~Q(left=F("right")), name="a_battle_has_two_proposals"),
        ]


# Battles that are judged no more. The votes on the first kind are marked, and those on the second are set aside.
HAS_WITHDRAWN = Q(left__is_withdrawn=True) | Q(right__is_withdrawn=True)
IS_VOID = (
    Q(left__is_removed=True)
    | Q(right__is_removed=True)
    | Q(left__system=F("right__system"))
    | ~Q(left__setting=F("right__setting"))
    | ~Q(left__question=F("right__question"))
)


@guards.append_only
class ModelVote(models.Model):
    """A model's two answers to a battle. Both name the battle's own sides, whichever proposal was shown first."""

    battle = models.ForeignKey(Battle, models.PROTECT, related_name="model_votes")
    run = models.ForeignKey(ModelRun, models.PROTECT, related_name="+")
    # The id that the model's server uses. The operator's name for a model may later stand for another.
    model_id = models.TextField()
    left_first = models.JSONField()
    right_first = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["battle", "model_id"], name="one_vote_per_model")]
