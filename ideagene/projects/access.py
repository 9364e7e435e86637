"""Loading a project's things for a user: 404 for a non-member, 403 for a member without the role."""

from typing import Any, TypeVar

from django.db.models import F, Model, QuerySet
from django.http import Http404, HttpRequest

from ideagene.errors import Forbidden
from ideagene.models import Member, Role, User

M = TypeVar("M", bound=Model)


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)
    return request.user


def member_of(request: HttpRequest, slug: str, role: Role | None = None) -> Member:
    return _member(request, role, project__slug=slug)


def load(
    request: HttpRequest, things: QuerySet[M], pk: int, role: Role | None = None, *, via: str = "project"
) -> tuple[M, Member]:
    """One of `things`, and the user's membership of the project that the lookup `via` leads to."""
    thing: Any = things.annotate(sealed_in=F(via)).filter(pk=pk).first()
    if thing is None:
        raise Http404
    return thing, _member(request, role, project=thing.sealed_in)


def _member(request: HttpRequest, role: Role | None, **project: object) -> Member:
    member = Member.objects.active().select_related("project").filter(user=user_of(request), **project).first()
    if member is None:
        raise Http404
    member.user = user_of(request)
    # The page's frame shows the project's navigation for whoever was let in here.
    vars(request)["member"] = member
    if role and role not in member.roles:
        raise Forbidden(f"This needs the {role} role in {member.project}.")
    return member
