"""Loading a project's objects for a request. A non-member gets 404, and a member without the role gets 403.

A route names the least role that it needs, and an admin passes for a curator and for a viewer. The viewer's role opens
a route for reading only: its other methods need an admin. Someone who is only a viewer can send nothing at all."""

from typing import Any, TypeVar

from django.conf import settings
from django.db.models import F, Model, QuerySet
from django.http import Http404, HttpRequest
from django.utils import translation
from django.utils.translation import gettext

from ideagene.accounts.profiles import own_memberships
from ideagene.db.prepared import prepared
from ideagene.errors import Forbidden
from ideagene.language import translated
from ideagene.models import Correction, Job, Member, Role, User
from ideagene.models.corrections import deletions_by
from ideagene.projects.curation import corrections_for, jobs_for
from ideagene.web.throttling import throttle

M = TypeVar("M", bound=Model)
READING = ("GET", "HEAD", "OPTIONS")


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def member_of(request: HttpRequest, slug: str, role: Role | None = None, *, is_personal: bool = False) -> Member:
    """`is_personal` lets a viewer send a request that changes nothing, or only their own preferences."""
    return admit(request, _by_slug(user_of(request), slug).first(), role, is_personal=is_personal)


def own_membership(request: HttpRequest, slug: str) -> Member:
    """For a person's own consent and pay, which stay open to them after they have left the project."""
    former = own_memberships(user_of(request)).filter(project__slug=slug, status=Member.Status.REMOVED).first()
    return former or member_of(request, slug, is_personal=True)


def member_in(request: HttpRequest, project_id: int, role: Role | None = None) -> Member:
    return admit(request, _by_id(user_of(request), project_id).first(), role)


def load(
    request: HttpRequest, things: QuerySet[M], pk: int, role: Role | None = None, *, via: str = "project"
) -> tuple[M, Member]:
    """Return one row of `things` and the user's membership of its project. `via` is the lookup to that project."""
    thing: Any = things.annotate(owning_project_id=F(via)).filter(pk=pk).first()
    if thing is None:
        raise Http404
    return thing, member_in(request, thing.owning_project_id, role)


def load_member(request: HttpRequest, member_id: int) -> tuple[Member, Member]:
    """Return a member of a project, and the admin of that project who made the request."""
    return load(request, Member.objects.select_related("user"), member_id, Role.ADMIN)


def load_correction(request: HttpRequest, correction_id: int) -> tuple[Correction, Member]:
    """A deleted project has no members, but whoever deleted it can still take that back."""
    if (deletion := deletions_by(user_of(request)).filter(pk=correction_id).first()) and deletion.by:
        return deletion, deletion.by
    correction, member = load(request, Correction.objects.all(), correction_id, Role.CURATOR)
    require_curated(correction, corrections_for(member))
    return correction, member


def load_job(request: HttpRequest, job_id: int) -> Job:
    job, member = load(request, Job.objects.all(), job_id, Role.CURATOR)
    require_curated(job, jobs_for(member))
    return job


def require_curated(thing: M, allowed: QuerySet[M]) -> None:
    if not allowed.filter(pk=thing.pk).exists():
        raise Forbidden(f"This {thing._meta.verbose_name} reaches beyond the library, so it is for admins.")


def require_role(member: Member, role: Role) -> None:
    """A request that needs a role for running the project goes on in English, and so does all that it makes."""
    if not member.may_act_as(role):
        if role in (Role.CURATOR, Role.VIEWER):
            message = translation.gettext("This needs the %(role)s or admin role in %(project)s.")
        else:
            message = translation.gettext("This needs the %(role)s role in %(project)s.")
        raise Forbidden(message % {"role": translated(role), "project": member.project})
    if role not in (Role.ANNOTATOR, Role.ADJUDICATOR):
        translation.activate(settings.LANGUAGE_CODE)


@prepared
def _by_slug(user: User, slug: str) -> QuerySet[Member]:
    return Member.objects.active().select_related("project").filter(user=user, project__slug=slug)


@prepared
def _by_id(user: User, project_id: int) -> QuerySet[Member]:
    return Member.objects.active().select_related("project").filter(user=user, project=project_id)


def admit(request: HttpRequest, member: Member | None, role: Role | None, *, is_personal: bool = False) -> Member:
    """Check the user's active membership, which the caller has loaded with its project."""
    if member is None:
        raise Http404
    member.user = user_of(request)
    is_first_call = "member" not in vars(request)
    # The `site` context processor builds the project's navigation from this.
    vars(request)["member"] = member
    is_change = not (request.method in READING or is_personal)
    if role:
        require_role(member, Role.ADMIN if role == Role.VIEWER and is_change else role)
    if is_change and member.is_read_only:
        raise Forbidden(
            gettext("You are a viewer in %(project)s, and a viewer changes nothing.") % {"project": member.project}
        )
    if is_first_call:
        throttle(request, member.user_id)
    return member
