"""The REST routes of projects."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene.models import Member, Role
from ideagene.projects import access
from ideagene.projects.creation import create_project
from ideagene.projects.log import describe, events_for
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import (
    INTEGER,
    TEXT,
    a_code,
    a_list,
    an_object,
    listing,
    maybe,
    operation,
)

_PROJECT = an_object({"slug": TEXT, "name": TEXT, "roles": a_list(a_code(Role.values))})
_EVENT = an_object({"id": INTEGER, "at": TEXT, "person": maybe(TEXT), "action": TEXT, "detail": {"type": "object"}})


class NewProject(serializers.Serializer):
    name = serializers.CharField()


def _described(member: Member) -> dict[str, Any]:
    return {"slug": member.project.slug, "name": member.project.name, "roles": member.roles}


@extend_schema(methods=["GET"], **listing("list_projects", "projects", _PROJECT))
@extend_schema(methods=["POST"], **operation("create_project", {201: _PROJECT}, NewProject))
@api_view(["GET", "POST"])
def projects(request: Request) -> Response:
    """The caller's projects, with their roles in each. An admin of any project can create another."""
    user = access.user_of(request)
    if request.method == "POST":
        made = create_project(by=user, **read_body(request, NewProject))
        return Response(_described(made.members.get(user=user)), status=201)
    memberships = Member.objects.active().filter(user=user).select_related("project").order_by("project")
    return paged(request, memberships, "projects", lambda page: list(map(_described, page)))


@extend_schema(**operation("project", {200: _PROJECT}))
@api_view(["GET"])
def project(request: Request, slug: str) -> Response:
    """A project, with the caller's roles in it."""
    return Response(_described(access.member_of(request, slug)))


@extend_schema(**listing("list_events", "events", _EVENT, person=str, about=str))
@api_view(["GET"])
def log(request: Request, slug: str) -> Response:
    """Who did what, the newest first (admin). `about` is the first word of an action."""
    chosen = {name: request.query_params.get(name, "") for name in ("person", "about")}
    events = events_for(access.member_of(request, slug, Role.ADMIN), **chosen)
    return paged(request, events, "events", lambda page: list(map(describe, page)))
