"""Projects, their members, and their log of events."""

from django.db import models
from django.urls import reverse

from ideagene.db import guards
from ideagene.db.prepared import store
from ideagene.models.accounts import User


class Source(models.TextChoices):
    """Who or what made a label or a text."""

    PERSON = "person"
    MODEL = "model"
    IMPORT = "import"
    SIMULATION = "simulation"


class Role(models.TextChoices):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    CURATOR = "curator"
    VIEWER = "viewer"
    ADMIN = "admin"


_ROLES = Role.values


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=110, unique=True)
    is_demo = models.BooleanField(default=False)
    is_archived = models.BooleanField(default=False)
    # A deleted project has no members and is found by nothing but its slug, which was changed.
    is_deleted = models.BooleanField(default=False)
    # The version of the consent text that people must have accepted before an item, or 0 if none is asked for.
    consent_version = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    def lock(self) -> "Project":
        """Lock the project until the transaction ends, and return its current row."""
        return Project.objects.select_for_update(no_key=True).get(pk=self.pk)


class MemberQuerySet(models.QuerySet["Member"]):
    def active(self) -> "MemberQuerySet":
        return self.filter(status=Member.Status.ACTIVE, user__is_active=True)

    def joined(self) -> "MemberQuerySet":
        """Present and former members. A project that has only asked someone has no tie to their account."""
        return self.exclude(status=Member.Status.ASKED)


class Member(models.Model):
    class Status(models.TextChoices):
        # An account that already existed joins only once its holder has accepted.
        ASKED = "asked"
        ACTIVE = "active"
        REMOVED = "removed"

    project = models.ForeignKey(Project, models.PROTECT, related_name="members")
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    status = models.CharField(max_length=10, choices=Status, default=Status.ACTIVE)
    is_annotator = models.BooleanField(default=False)
    is_adjudicator = models.BooleanField(default=False)
    is_curator = models.BooleanField(default=False)
    is_viewer = models.BooleanField(default=False)
    is_admin = models.BooleanField(default=False)
    # The version of the consent text that stands accepted, or 0. It is kept here so that taking an item needs no query.
    consent_version = models.PositiveIntegerField(default=0)
    wants_credit = models.BooleanField(default=False)
    reminded_at = models.DateTimeField(null=True)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership_per_project")]

    def __str__(self) -> str:
        return self.user.username

    @property
    def roles(self) -> list[str]:
        return [role for role in _ROLES if getattr(self, f"is_{role}")]

    def may_act_as(self, role: Role) -> bool:
        """An admin can do all that a curator or a viewer can, but labels and rules only with those roles."""
        return role in self.roles or (self.is_admin and role in (Role.CURATOR, Role.VIEWER))

    @property
    def may_curate(self) -> bool:
        return self.may_act_as(Role.CURATOR)

    @property
    def may_view(self) -> bool:
        return self.may_act_as(Role.VIEWER)

    @property
    def is_read_only(self) -> bool:
        return self.roles == [Role.VIEWER]

    @property
    def only_annotates(self) -> bool:
        """Whether no role of theirs opens other people's answers to them."""
        return not (self.is_admin or self.is_adjudicator)

    @property
    def sees_running_results(self) -> bool:
        """Whether they may see a campaign's gold and scores before it closes, where they are not blind."""
        return self.may_view or self.is_adjudicator

    @property
    def has_yet_to_join(self) -> bool:
        is_new = not (self.user.has_usable_password() or self.user.last_login or self.user.is_simulated)
        return self.status == self.Status.ASKED or (self.status == self.Status.ACTIVE and is_new)

    @property
    def known_address(self) -> str:
        """Inviting an account does not tell a project its address. Its holder must accept first."""
        return "" if self.status == self.Status.ASKED else self.user.email

    @property
    def source(self) -> Source:
        return Source.SIMULATION if self.user.is_simulated else Source.PERSON


@guards.append_only
class Event(models.Model):
    """Who did what. It names things by id and never holds a label."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="events")
    # Empty for the server's operator.
    actor = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=40)
    detail = models.JSONField(default=dict)
    at = models.DateTimeField(auto_now_add=True)

    @classmethod
    def record(cls, project_id: int, actor: Member | None, action: str, **detail: object) -> None:
        store(cls(project_id=project_id, actor=actor, action=action, detail=detail))
