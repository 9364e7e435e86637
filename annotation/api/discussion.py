"""The API routes for rulings, discussions, comments and the casebook."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access, comments
from annotation.api.work import WithId
from annotation.comments import ShownComment
from annotation.discussion import casebook, items, rulings
from annotation.models import Item
from ideagene.access import member_of
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, operation
from ideagene.text import clean_line


class RuledItem(TypedDict):
    item: int
    campaign: int
    title: str
    ruled_at: datetime
    is_on_own_answer: bool
    has_read: bool
    comments: int


class DiscussedAnswer(TypedDict):
    author: str
    answer: dict[str, Any]


class ItemDiscussion(TypedDict):
    """Outside a pilot an annotator gets only their own answer. `ruling` is null while none stands."""

    item: int
    title: str
    answers: list[DiscussedAnswer]
    ruling: dict[str, Any] | None
    comments: list[ShownComment]


class CaseRow(TypedDict):
    id: int
    item: int
    kind: str
    title: str
    lesson: str
    ruling: dict[str, Any]


class CommentSerializer(serializers.Serializer):
    text = serializers.CharField()


class LessonSerializer(serializers.Serializer):
    lesson = serializers.CharField(help_text="What the ruling teaches.")


def _ruled_row(item: Item) -> RuledItem:
    found = vars(item)
    return {
        "item": item.pk,
        "campaign": item.campaign_id,
        "title": item.title,
        "ruled_at": found["ruled_at"],
        "is_on_own_answer": found["is_own"],
        "has_read": found["has_read"],
        "comments": found["said"],
    }


def _case_rows(cases: Iterable[casebook.CheckedCase]) -> list[dict[str, Any]]:
    return [
        {"id": each.case.pk, "item": each.case.item_id, "kind": each.case.item.campaign.kind}
        | {"title": each.case.item.title, "lesson": each.case.lesson, "ruling": each.ruling and each.ruling.data}
        for each in cases
    ]


@operation("list_rulings", Page("rulings", RuledItem))
@api_view(["GET"])
def ruling_list(request: Request, slug: str) -> Response:
    """The items with a ruling on the caller's answer. Adjudicators and admins get every ruled item."""
    member = member_of(request, slug)
    found = rulings.rulings_for(member)
    return paged(request, found, "rulings", lambda page: [*map(_ruled_row, rulings.show_listed(page, member))])


@operation("discussion", ItemDiscussion, method="GET")
@operation("comment_on_item", {201: WithId}, body=CommentSerializer, method="POST")
@api_view(["GET", "POST"])
def discussion(request: Request, item_id: int) -> Response:
    """An item's ruling and comments. Whoever reads them is never given the item afterwards. A POST adds a comment."""
    item, member = access.discussed_item_for(request, item_id)
    if request.method == "POST":
        items.require_discussable(item, member)
        comment = items.add_comment(item=item, by=member, **read_body(request, CommentSerializer))
        return Response({"id": comment.pk}, status=201)
    found = items.discussion_of(item, member)
    answers = [{"author": entry.title, "answer": entry.data} for entry in found.entries if entry.counts]
    said = {"ruling": found.ruling and found.ruling.data, "comments": found.comments}
    return Response({"item": item.pk, "title": item.title, "answers": answers, **said})


@operation("edit_comment", {204: None}, body=CommentSerializer)
@api_view(["POST"])
def edit_comment(request: Request, comment_id: int) -> Response:
    """Change one's own comment, or put a retracted one back."""
    comment = access.own_comment_for(request, comment_id)
    comments.edit_comment(comment=comment, **read_body(request, CommentSerializer))
    return Response(status=204)


@operation("retract_comment", {204: None})
@api_view(["POST"])
def retract_comment(request: Request, comment_id: int) -> Response:
    """Retract one's own comment."""
    comments.retract_comment(comment=access.own_comment_for(request, comment_id))
    return Response(status=204)


@operation("list_cases", Page("cases", CaseRow), parameters=[OpenApiParameter("kind"), OpenApiParameter("q")])
@api_view(["GET"])
def case_list(request: Request, slug: str) -> Response:
    """The cases that the caller may read and that have the words in `q`. They are never given these items."""
    member, query = member_of(request, slug), request.query_params
    found = casebook.search_cases(casebook.cases_for(member, clean_line(query.get("kind", ""))), query.get("q", ""))
    return paged(request, found, "cases", lambda page: _case_rows(casebook.show_cases(page, member)))


@operation("save_case", {200: WithId, 409: "No ruling stands on the item."}, body=LessonSerializer)
@api_view(["POST"])
def save_case(request: Request, item_id: int) -> Response:
    """Put the item's ruling into the casebook, or change or confirm its case. For adjudicators and admins."""
    item, member = access.discussed_item_for(request, item_id)
    casebook.require_editor(item, member)
    return Response({"id": casebook.save_case(item=item, by=member, **read_body(request, LessonSerializer)).pk})


@operation("remove_case", {204: None})
@api_view(["POST"])
def remove_case(request: Request, case_id: int) -> Response:
    """Take a case out of the casebook. Saving it again puts it back."""
    found, member = access.case_for(request, case_id)
    casebook.remove_case(case=found.case, by=member)
    return Response(status=204)
