"""The REST routes of a project's people, for admins."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from ideagene.models import Member, Role
from ideagene.projects import access, membership
from ideagene.views.members import link_address, person_for
from ideagene.web.api import paged, read_body
from ideagene.web.openapi import (
    INTEGER,
    NO_CONTENT,
    TEXT,
    a_code,
    a_list,
    an_object,
    listing,
    operation,
)

_FIELDS = {"id": INTEGER, "name": TEXT, "roles": a_list(a_code(Role.values)), "status": a_code(Member.Status.values)}
_MEMBER, _INVITED = an_object(_FIELDS), an_object(_FIELDS | {"url": TEXT})


class Roles(serializers.Serializer):
    roles = serializers.ListField(child=serializers.ChoiceField(Role.values), max_length=len(Role.values))


class Invitation(Roles):
    name = serializers.CharField()


def _described(person: Member) -> dict[str, Any]:
    return {"id": person.pk, "name": str(person), "roles": person.roles, "status": person.status}


@extend_schema(methods=["GET"], **listing("list_members", "members", _MEMBER))
@extend_schema(methods=["POST"], **operation("invite", {201: _INVITED}, Invitation))
@api_view(["GET", "POST"])
def members(request: Request, slug: str) -> Response:
    """The project's people. POST invites one, and gives the single-use link to hand to them."""
    admin = access.member_of(request, slug, Role.ADMIN)
    if request.method == "POST":
        made = membership.invite(project=admin.project, by=admin, **read_body(request, Invitation))
        return Response(_described(made.member) | {"url": link_address(request, made.secret)}, status=201)
    people = admin.project.members.select_related("user").order_by("pk")
    return paged(request, people, "members", lambda page: list(map(_described, page)))


@extend_schema(**operation("set_roles", {200: _MEMBER}, Roles))
@api_view(["POST"])
def set_roles(request: Request, member_id: int) -> Response:
    """Replace a person's roles."""
    person, admin = person_for(request, member_id)
    membership.set_roles(member=person, by=admin, **read_body(request, Roles))
    return Response(_described(person))


@extend_schema(**operation("new_link", {200: _INVITED}))
@api_view(["POST"])
def new_link(request: Request, member_id: int) -> Response:
    """A reset link for someone who has joined, or else a fresh invitation."""
    person, admin = person_for(request, member_id)
    return Response(_described(person) | {"url": link_address(request, membership.new_link(member=person, by=admin))})


@extend_schema(**operation("remove_member", {204: NO_CONTENT}))
@api_view(["POST"])
def remove(request: Request, member_id: int) -> Response:
    """Remove a person from the project. Their work stays."""
    person, admin = person_for(request, member_id)
    membership.remove(member=person, by=admin)
    return Response(status=204)


@extend_schema(**operation("deactivate_member", {204: NO_CONTENT}))
@api_view(["POST"])
def deactivate(request: Request, member_id: int) -> Response:
    """Switch off a person's whole account. Their work stays."""
    person, admin = person_for(request, member_id)
    membership.deactivate(member=person, by=admin)
    return Response(status=204)
