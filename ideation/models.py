"""The tables of ideas, the entity store, rubrics and researchers' own drafts, and the shapes of their JSON columns."""

from typing import Any, NotRequired, TypedDict

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_noop

from genomes.models import Lineage, Merge, Paper
from ideagene.db import guards
from ideagene.models import Member, ModelRun, Project, Source


class Stage(models.TextChoices):
    PROBLEM = "problem"
    METHOD = "method"
    EXPERIMENT = "experiment"


STAGES: list[str] = Stage.values


class Variant(models.TextChoices):
    """What the writer sees besides the core paper."""

    FULL = "full", gettext_noop("Full")
    CORE_ONLY = "core_only", gettext_noop("Core paper only")
    NO_ENTITIES = "no_entities", gettext_noop("No entities")
    NO_REFERENCES = "no_references", gettext_noop("No references")
    RANDOM_ENTITIES = "random_entities", gettext_noop("Random entities")
    LINEAGE = "lineage", gettext_noop("Lineage")


class PaperDetails(TypedDict):
    # None for a paper that only a literature service knows.
    id: int | None
    title: str
    year: int | None
    authors: list[str]
    venue: NotRequired[str]
    doi: NotRequired[str]
    arxiv_id: NotRequired[str]
    abstract: str


class Reference(PaperDetails):
    likeness: float


class OfferedEntity(TypedDict):
    name: str
    co_occurs_with: list[str]


class AncestorGene(TypedDict):
    paper: str
    role: str
    content: str


class Ancestry(TypedDict):
    """The genes of a core paper and its ancestors, with the ids of the genomes and steps that they come from."""

    title: str
    genome_ids: list[int]
    step_ids: list[int]
    genes: list[AncestorGene]
    open_limitations: list[AncestorGene]


class GivenLimitation(TypedDict):
    """The core paper's limitation that an idea is to overcome, with the title of its lineage."""

    gene: int
    content: str
    lineage: str


class Sources(TypedDict):
    """What the writer is given."""

    core: PaperDetails
    references: list[Reference]
    entities: list[OfferedEntity]
    lineage: Ancestry | None
    remarks: list[str]
    limitation: NotRequired[GivenLimitation]
    # Only the core paper and the limitation are there so far.
    is_partial: NotRequired[bool]


class SourcesGiven(TypedDict, total=False):
    """How many of the sources fitted the model's context."""

    references: int
    entities: int
    is_shortened: bool


class Passage(TypedDict):
    """Two sentences that overlap. Each is a list of pairs: a piece of text, and whether the other shares it."""

    draft: list[Any]
    paper: list[Any]


class NearPaper(PaperDetails):
    found_in: str
    likeness: float
    copied: float
    is_close: bool
    passages: list[Passage]


class IdeaQuerySet(models.QuerySet["Idea"]):
    def finished(self) -> "IdeaQuerySet":
        return self.filter(state=Idea.State.DONE)

    def with_kept(self) -> "IdeaQuerySet":
        """Load the kept drafts and their reviews, so that `kept()` and `scores()` need no further query."""
        return self.select_related("paper", *STAGES).prefetch_related(*(f"{stage}__reviews" for stage in STAGES))


class Idea(models.Model):
    class State(models.TextChoices):
        # An idea whose job failed or was cancelled is still WRITING. `statuses_of` reads the job's state too.
        WRITING = "writing"
        PAUSED = "paused"
        DONE = "done"

    project = models.ForeignKey(Project, models.PROTECT, related_name="ideas")
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="ideas")
    variant = models.CharField(max_length=20, choices=Variant)
    # The core paper's lineage, whatever the variant.
    lineage = models.ForeignKey(Lineage, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(ModelRun, models.PROTECT, null=True, related_name="ideas")
    started_by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    model_id = models.TextField()
    # The model's cut-off, as the settings gave it when the idea was started.
    training_cutoff = models.DateField(null=True)
    # How many ideas the same model had written from this paper in this variant. Each is sampled afresh.
    take = models.PositiveIntegerField(default=0)

    rounds = models.PositiveSmallIntegerField(default=3)
    searches_services = models.BooleanField(default=True)
    # Whether it waits for the researcher after the problem and after the method.
    pauses = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.WRITING)
    # `Sources`. They are gathered once, so that a resumed run sends the same prompts.
    sources = models.JSONField(null=True)
    # The best draft so far of each stage. Steering can change them, so a rating refers to drafts and not to these.
    problem = models.ForeignKey("IdeaDraft", models.PROTECT, null=True, related_name="+")
    method = models.ForeignKey("IdeaDraft", models.PROTECT, null=True, related_name="+")
    experiment = models.ForeignKey("IdeaDraft", models.PROTECT, null=True, related_name="+")
    # The `Ending` of each stage that has ended, which says why it had no further round.
    endings = models.JSONField(default=dict)
    # A person chose its limitation, or gave a note or an edit, so the idea does not show what its variant does alone.
    is_steered = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = IdeaQuerySet.as_manager()

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="done") | Q(problem__isnull=False, method__isnull=False, experiment__isnull=False),
                name="a_finished_idea_has_three_stages",
            )
        ]

    def __str__(self) -> str:
        return f"{self.paper} ({self.get_variant_display()})"

    def get_absolute_url(self) -> str:
        return reverse("idea", args=[self.pk])

    @property
    def limitation(self) -> GivenLimitation | None:
        return (self.sources or {}).get("limitation")

    @property
    def has_sources(self) -> bool:
        return self.sources is not None and not self.sources.get("is_partial")

    def kept(self) -> dict[str, "IdeaDraft"]:
        """The best draft so far of each stage, in order. A finished idea has all three."""
        return {stage: draft for stage in STAGES if (draft := getattr(self, stage))}

    def stage_before(self, stage: str) -> "IdeaDraft | None":
        place = STAGES.index(stage)
        return getattr(self, STAGES[place - 1]) if place else None

    def scores(self) -> dict[str, dict[str, int]]:
        """The model's scores of the kept drafts, by stage and criterion. A review that failed has no key."""
        return {stage: draft.scores() for stage, draft in self.kept().items()}


@guards.append_only
class Steer(models.Model):
    """A researcher's note on a stage, or their edit of it. The stage starts again from there."""

    idea = models.ForeignKey(Idea, models.PROTECT, related_name="steers")
    stage = models.CharField(max_length=10)
    # Empty for an edit.
    note = models.TextField(blank=True)
    # The draft that the researcher was looking at, if the stage had one.
    about = models.ForeignKey("IdeaDraft", models.PROTECT, null=True, related_name="+")
    author = models.ForeignKey(Member, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)


@guards.append_only
class IdeaDraft(models.Model):
    """One text of one stage. It never changes. Drafts with the same `builds_on` and `steer` compete."""

    idea = models.ForeignKey(Idea, models.PROTECT, related_name="drafts")
    stage = models.CharField(max_length=10)
    # The kept draft of the stage before.
    builds_on = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    steer = models.ForeignKey(Steer, models.PROTECT, null=True, related_name="drafts")
    round = models.PositiveSmallIntegerField()
    revises = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # Markdown.
    text = models.TextField()
    source = models.CharField(max_length=10, choices=Source)
    # The model and the prompt, or the person's name.
    source_detail = models.TextField()
    # `SourcesGiven`. Empty for a person's edit.
    given = models.JSONField(default=dict)
    # Whether the reply ran out of tokens.
    is_cut_off = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def scores(self) -> dict[str, int]:
        return {review.criterion: review.score for review in self.reviews.all() if review.score is not None}


@guards.append_only
class DraftReview(models.Model):
    """One reviewer's score and feedback for one draft. It never changes."""

    draft = models.ForeignKey(IdeaDraft, models.PROTECT, related_name="reviews")
    # The code of a criterion of the draft's stage, such as `clarity`.
    criterion = models.CharField(max_length=40)
    # None when the reviewer gave no usable reply. `cause` then says why.
    score = models.PositiveSmallIntegerField(null=True)
    feedback = models.TextField(blank=True)
    cause = models.CharField(max_length=20, blank=True)
    # 0 is the default rubric.
    rubric_version = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["draft", "criterion"], name="one_review_per_criterion"),
            models.CheckConstraint(
                condition=Q(score__isnull=False, score__range=(1, 5), cause="") | Q(score=None) & ~Q(cause=""),
                name="a_review_has_a_score_or_a_cause",
            ),
        ]


class NoveltyCheck(models.Model):
    """The papers nearest to a draft, and what was searched to find them."""

    draft = models.OneToOneField(IdeaDraft, models.PROTECT, related_name="novelty")
    searched = models.JSONField()
    # A list of `NearPaper`.
    papers = models.JSONField()


class Authorship(models.Model):
    """A member wrote a core paper, and is the first to rate the ideas that grew from it."""

    member = models.ForeignKey(Member, models.PROTECT, related_name="authorships")
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="authorships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "member"], name="one_authorship_per_member")]


class EntitySource(models.Model):
    """What a project's entity store is built from. Without a row, it is key phrases."""

    class Origin(models.TextChoices):
        PHRASES = "phrases", gettext_noop("Key phrases")
        MODEL = "model", gettext_noop("Entities named by a model")
        FILE = "file", gettext_noop("A knowledge file")

    project = models.OneToOneField(Project, models.PROTECT, related_name="+")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.PHRASES)
    # The last knowledge file's digest, which is its name on disk. It stays while another origin is in use.
    file = models.CharField(max_length=64, blank=True)
    file_name = models.TextField(blank=True)
    # An admin's corrections: lists of a name and its other spellings, and names to leave out.
    merges = models.JSONField(default=list)
    ignored = models.JSONField(default=list)


class SourceChanges(TypedDict, total=False):
    """The columns of an `EntitySource` that a build changes."""

    origin: str
    file: str
    file_name: str
    merges: list[list[str]]
    ignored: list[str]


class NamedEntity(TypedDict):
    name: str
    aliases: list[str]
    mentions: int


class NamedEntities(models.Model):
    """What a model named in a paper's title and abstract. Of several rows for one text, the newest is used."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="named_entities")
    # The text's digest. A foreign key would count as work on the paper, and keep it from being deleted.
    digest = models.CharField(max_length=32)
    model_id = models.TextField()
    prompt = models.TextField()
    # A list of `NamedEntity`.
    entities = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "digest", "model_id", "prompt"], name="one_naming_per_text")
        ]


@guards.refuse("UPDATE", name="a_rubrics_text_never_changes", when="NEW.text <> OLD.text")
class Rubric(models.Model):
    """What earns each score on a criterion. Its text never changes. Version 0, the default, has no row."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="rubrics")
    stage = models.CharField(max_length=10)
    criterion = models.CharField(max_length=20)
    version = models.PositiveIntegerField()
    text = models.TextField()
    source = models.CharField(max_length=10, choices=Source)
    source_detail = models.TextField(blank=True)
    # How many ratings the model was shown. None unless the rubric was induced.
    learnt_from = models.PositiveIntegerField(null=True)
    # The ids of the papers whose ratings it, or the version that it was edited from, was induced from.
    learnt_papers = models.JSONField(default=list)
    by = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    is_active = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "stage", "criterion", "version"], name="one_rubric_per_version"),
            models.UniqueConstraint(
                fields=["project", "stage", "criterion"], condition=Q(is_active=True), name="one_active_rubric"
            ),
        ]

    def get_absolute_url(self) -> str:
        return f"{reverse('rubric', args=[self.project.slug, self.key])}?version={self.version}"

    @property
    def key(self) -> str:
        return f"{self.stage}.{self.criterion}"


class TrialItem(TypedDict):
    """A held-out draft with its scores. The model's score is null where it gave no usable reply."""

    idea: int
    draft: int
    paper: int
    title: str
    people: list[int]
    rubric: int | None
    default: int | None


class TrialRow(TrialItem):
    """An item with its trial's constant score, so that it holds the scores of all three judges."""

    constant: int


@guards.append_only
class RubricTrial(models.Model):
    """A model's scores of held-out drafts, by a rubric and by the default one. It never changes."""

    rubric = models.ForeignKey(Rubric, models.PROTECT, related_name="trials")
    model_id = models.TextField()
    # The median of the ratings that were not held out.
    constant = models.PositiveSmallIntegerField()
    # A list of `TrialItem`.
    items = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]


class PaperDraft(models.Model):
    """A researcher's own abstract, proposal or paper. Only its author may learn of it.

    It names papers by id. A foreign key would hold the paper, and so tell a curator that a draft exists.
    Drafts are numbered through the whole site, so an id tells how many came before it, and nothing about them.
    """

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    author = models.ForeignKey(Member, models.PROTECT, related_name="paper_drafts")
    title = models.TextField()
    text = models.TextField()
    # Lists of `ListedReference` and of `Section`, whose offsets point into `text`. A file is read, and not kept.
    references = models.JSONField(default=list)
    sections = models.JSONField(default=list)
    # The papers that the author chose as its parents, in the order of choosing. Read them with `parents()`.
    parent_ids = models.JSONField(default=list)
    # The paper that it became on joining the library. Read it with `paper()`.
    paper_id = models.BigIntegerField(null=True)
    # What a model read in it, and the run that did so.
    reading = models.JSONField(default=dict)
    run = models.ForeignKey(ModelRun, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("paper-draft", args=[self.pk])

    def chosen_papers(self) -> list[Paper]:
        """The papers that were chosen as parents, archived ones too. The draft itself may have been merged into one."""
        itself = self.paper()
        return [paper for paper in self.papers_of(self.parent_ids) if paper != itself]

    def parents(self) -> list[Paper]:
        """The chosen parents, without those that are archived."""
        return [paper for paper in self.chosen_papers() if not paper.is_archived]

    def paper(self) -> Paper | None:
        """None if it never joined the library, or if that was taken back."""
        return next(iter(self.papers_of([self.paper_id])), None) if self.paper_id else None

    def papers_of(self, ids: list[int]) -> list[Paper]:
        """The papers that these ids stand for now. A merged one gives the paper that stayed, and a deleted one none."""
        kept = dict(Merge.objects.filter(duplicate_id__in=ids).values_list("duplicate_id", "paper"))
        current = list(dict.fromkeys(kept.get(pk, pk) for pk in ids))
        papers = Paper.objects.filter(project=self.project_id).in_bulk(current)
        return [papers[pk] for pk in current if pk in papers]
