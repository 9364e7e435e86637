"""The API routes with which flags are sent, followed and settled."""

from collections.abc import Sequence
from typing import Any, TypedDict

from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.api.discussion import CommentSerializer
from annotation.api.work import WithId
from annotation.comments import ShownComment
from annotation.flags import accepting, conversation, review, sending
from annotation.flags.validation import FlagBody, FlagDetails, details_of
from annotation.models import Flag
from genomes.vocabulary import GeneRole
from ideagene.access import member_of
from ideagene.api.base import paged, read_body
from ideagene.api.corrections import ReasonSerializer, correction_operation, make_correction
from ideagene.api.schema import Page, operation
from ideagene.corrections.making import CorrectionReport
from ideagene.models import Member, Role

_NOT_OPEN = "The flag is not open any more."


class FlagRow(TypedDict):
    id: int
    kind: Flag.Kind
    note: str
    details: FlagDetails
    is_from_answer: bool
    comments: list[ShownComment]


class OwnFlag(FlagRow):
    """`state` is open, accepted, amended, declined, dealt_with or retracted. `reply` is the last comment that an
    admin wrote on settling the flag, or since."""

    title: str
    campaign: int
    assignment: int | None
    conflict: int | None
    state: str
    reply: str | None


class OpenFlag(FlagRow):
    """A correction has its `preview`, or else the `obstacle` to accepting it as it stands.

    `alike` lists the page's other flags that propose the same. They are settled together.
    """

    item: int
    author: str
    alike: list[int]
    preview: CorrectionReport | None
    obstacle: str | None


class ReplySerializer(serializers.Serializer):
    reply = serializers.CharField(required=False, allow_blank=True, help_text=review.REPLY_WARNING)


class AcceptanceSerializer(ReplySerializer, ReasonSerializer):
    """Any key of the flag's `details` amends it."""

    paper = serializers.IntegerField(required=False)
    role = serializers.ChoiceField(GeneRole.choices, required=False)
    content = serializers.CharField(required=False)
    quote = serializers.CharField(required=False, allow_blank=True)
    boxes = serializers.ListField(child=serializers.DictField(), required=False)
    title = serializers.CharField(required=False)
    year = serializers.IntegerField(required=False, allow_null=True)

    def get_fields(self) -> dict[str, serializers.Field]:
        # A serializer has attributes of its own with these two names.
        ids = {"parent": serializers.IntegerField(required=False, allow_null=True)}
        return super().get_fields() | ids | {"source": serializers.IntegerField(required=False)}


def _row(flag: Flag) -> dict[str, Any]:
    said = {"kind": flag.kind, "note": flag.note, "details": details_of(flag)}
    return {"id": flag.pk, **said, "is_from_answer": flag.is_from_answer, "comments": flag.thread}


def _own_row(flag: Flag) -> dict[str, Any]:
    place = {key: vars(flag)[key] for key in ("campaign", "assignment", "conflict")}
    since_settled = [each for each in flag.thread if flag.resolved_at and each["at"] >= flag.resolved_at]
    replies = [each["text"] for each in since_settled if each["text"] and not each["is_own"]]
    return (
        _row(flag) | place | {"title": flag.item.title, "state": flag.state, "reply": replies[-1] if replies else None}
    )


def _open_rows(flags: Sequence[Flag], admin: Member) -> list[dict[str, Any]]:
    groups = {flag: group for group in accepting.preview_flags(flags, admin) for flag in group.flags}
    return [
        _row(flag)
        | {
            "item": flag.item_id,
            "author": flag.shown_author,
            "alike": [other.pk for other in groups[flag].flags if other != flag],
            "preview": groups[flag].report,
            "obstacle": groups[flag].obstacle or None,
        }
        for flag in flags
    ]


@operation("flag", {200: WithId, 409: "The flag that it replaces has been settled."}, body=FlagBody)
@api_view(["POST"])
def flag(request: Request, assignment_id: int) -> Response:
    """Send the admin a note about the item, or propose a correction to its step."""
    assignment = access.assignment_for(request, assignment_id)
    stored = sending.send_flag(item=assignment.item, raw=dict(request.data), by=assignment.member)
    return Response({"id": stored.pk})


@operation("flag_conflict", {200: WithId, 409: "The flag that it replaces has been settled."}, body=FlagBody)
@api_view(["POST"])
def flag_conflict(request: Request, conflict_id: int) -> Response:
    """The same, for an adjudicator who has taken the conflict."""
    hearing = access.hearing_for(request, conflict_id)
    stored = sending.send_flag(item=hearing.conflict.item, raw=dict(request.data), by=hearing.member)
    return Response({"id": stored.pk})


@operation("list_own_flags", Page("flags", OwnFlag))
@api_view(["GET"])
def own_flags(request: Request, slug: str) -> Response:
    """The caller's own flags with their outcomes and replies, the latest news first."""
    member = member_of(request, slug)
    flags = sending.own_flags(member)
    return paged(request, flags, "flags", lambda page: [*map(_own_row, conversation.with_threads(page, member))])


@operation("list_flag_comments", Page("comments", ShownComment), method="GET")
@operation("reply_to_flag", {201: WithId}, body=CommentSerializer, method="POST")
@api_view(["GET", "POST"])
def flag_comments(request: Request, flag_id: int) -> Response:
    """The conversation between a flag's author and the admins. A POST adds to it, and leaves the outcome as it is."""
    found, member = access.flag_in_conversation(request, flag_id)
    if request.method == "POST":
        comment = conversation.reply_to_flag(flag=found, by=member, **read_body(request, CommentSerializer))
        return Response({"id": comment.pk}, status=201)
    return paged(request, review.show_flag(found, member).thread, "comments")


@operation("retract_flag", {204: None, 409: _NOT_OPEN})
@api_view(["POST"])
def retract_flag(request: Request, flag_id: int) -> Response:
    """Retract one's own flag."""
    sending.retract_flag(flag=access.own_flag_for(request, flag_id)[0])
    return Response(status=204)


@operation("list_flags", Page("flags", OpenFlag))
@api_view(["GET"])
def open_flags(request: Request, campaign_id: int) -> Response:
    """The flags that annotators and adjudicators have sent, and that nobody has settled."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    shown = review.show_flags(admin, item__campaign=campaign, is_resolved=False)
    return paged(request, shown, "flags", lambda page: _open_rows(list(page), admin))


@correction_operation("accept_flag", AcceptanceSerializer)
@api_view(["POST"])
def accept_flag(request: Request, flag_id: int) -> Response:
    """Make the correction that the flag proposes. Taking it back opens the flag again."""
    found, admin = access.flag_for(request, flag_id)
    body = read_body(request, AcceptanceSerializer)
    return Response(make_correction(request, admin, accepting.accept_flag, flag=found, **body))


@operation("decline_flag", {204: None, 409: _NOT_OPEN}, body=ReplySerializer)
@api_view(["POST"])
def decline_flag(request: Request, flag_id: int) -> Response:
    """Tell the flag's author that nothing will change."""
    found, admin = access.flag_for(request, flag_id)
    review.resolve_flag(flag=found, by=admin, declines=True, **read_body(request, ReplySerializer))
    return Response(status=204)


@operation("resolve_flag", {204: None, 409: _NOT_OPEN}, body=ReplySerializer)
@api_view(["POST"])
def resolve_flag(request: Request, flag_id: int) -> Response:
    """Tell the flag's author that it has been dealt with."""
    found, admin = access.flag_for(request, flag_id)
    review.resolve_flag(flag=found, by=admin, **read_body(request, ReplySerializer, ignore_unknown=True))
    return Response(status=204)


@operation("reopen_flag", {204: None, 409: "The flag was not declined or marked as dealt with."})
@api_view(["POST"])
def reopen_flag(request: Request, flag_id: int) -> Response:
    """Open a flag again that was closed by mistake."""
    found, admin = access.flag_for(request, flag_id)
    review.reopen_flag(flag=found, by=admin)
    return Response(status=204)
