"""The API routes of one's own drafts of papers."""

from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from genomes.api.papers import PaperDetailsSerializer
from genomes.references.entries import ListedReference
from ideagene.access import member_of, own_membership
from ideagene.api.base import JSONParser, paged, read_body
from ideagene.api.corrections import correction_operation, make_correction
from ideagene.api.schema import Page, TypedField, operation, serializer_for
from ideagene.models import Role
from ideation import access
from ideation.models import PaperDraft
from ideation.paper_drafts import edits
from ideation.paper_drafts.joining import join_library, suggest_details
from ideation.paper_drafts.parents import Parent
from ideation.paper_drafts.results import RANKING

ParentSerializer = serializer_for(Parent)


class NewPaperDraftSerializer(serializers.Serializer):
    title = serializers.CharField(required=False, allow_blank=True, help_text="An empty one is read from the draft.")
    text = serializers.CharField(required=False, allow_blank=True, help_text="Markdown or plain text.")
    file = serializers.FileField(required=False, allow_empty_file=True, help_text="A PDF, Markdown or text.")


class EditPaperDraftSerializer(NewPaperDraftSerializer):
    parents = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        help_text="The ids of papers. They replace the chosen parents.",
    )


class JoinLibrarySerializer(PaperDetailsSerializer):
    """By default the paper has the draft's title and abstract, and this year."""

    with_text = serializers.BooleanField(
        required=False, help_text="Add the draft as its full text. By default, unless it is only an abstract."
    )


class ListedPaperDraftSerializer(serializers.ModelSerializer[PaperDraft]):
    class Meta:
        model = PaperDraft
        fields = ["id", "title", "created_at", "updated_at"]


class PaperDraftSerializer(ListedPaperDraftSerializer):
    references = TypedField(list[ListedReference])
    parents = serializers.SerializerMethodField(help_text="The ids of the chosen parents.")
    paper = serializers.SerializerMethodField(help_text="The id of the paper that it became on joining the library.")
    warnings = serializers.SerializerMethodField(help_text="About the file that this request sent.")

    class Meta(ListedPaperDraftSerializer.Meta):
        fields = [*ListedPaperDraftSerializer.Meta.fields, "text", "references", "parents", "paper", "warnings"]

    def get_parents(self, draft: PaperDraft) -> list[int]:
        return [paper.pk for paper in draft.chosen_papers()]

    def get_paper(self, draft: PaperDraft) -> int | None:
        return paper.pk if (paper := draft.paper()) else None

    def get_warnings(self, draft: PaperDraft) -> list[str]:
        return self.context.get("warnings", [])


class RankingSerializer(serializers.Serializer):
    parents = ParentSerializer(many=True, help_text="The likeliest comes first.")
    uncited = ParentSerializer(many=True, help_text="The likeliest close papers that its references do not name.")
    papers = serializers.IntegerField(help_text="How many were compared.")
    references_found = serializers.IntegerField(help_text="How many of those its references name.")
    same_paper = serializers.IntegerField(allow_null=True, help_text="The library's record of the draft itself.")


@operation("list_paper_drafts", Page("drafts", ListedPaperDraftSerializer), method="GET")
@operation("add_paper_draft", {201: PaperDraftSerializer}, body=NewPaperDraftSerializer, method="POST")
@api_view(["GET", "POST"])
@parser_classes([JSONParser, MultiPartParser])
def own_drafts(request: Request, slug: str) -> Response:
    """The caller's own drafts, the newest first. POST adds one from a `text` or a `file`."""
    if request.method != "POST":
        drafts = own_membership(request, slug).paper_drafts.defer("text", "references", "reading").order_by("-pk")
        return paged(request, drafts, "drafts", ListedPaperDraftSerializer)
    author = member_of(request, slug)
    draft, warnings = edits.add_draft(author=author, **read_body(request, NewPaperDraftSerializer))
    return Response(PaperDraftSerializer(draft, context={"warnings": warnings}).data, status=201)


@operation("get_paper_draft", PaperDraftSerializer, method="GET")
@operation("edit_paper_draft", PaperDraftSerializer, body=EditPaperDraftSerializer, method="PATCH")
@operation("delete_paper_draft", {204: None}, method="DELETE")
@api_view(["GET", "PATCH", "DELETE"])
@parser_classes([JSONParser, MultiPartParser])
def draft(request: Request, paper_draft_id: int) -> Response:
    """One of the caller's own drafts. PATCH changes the keys that it is given. DELETE cannot be taken back."""
    if request.method == "PATCH":
        draft, _ = access.paper_draft_for(request, paper_draft_id)
        warnings = edits.edit_draft(draft=draft, **read_body(request, EditPaperDraftSerializer))
        return Response(PaperDraftSerializer(draft, context={"warnings": warnings}).data)
    draft = access.own_paper_draft(request, paper_draft_id)
    if request.method == "DELETE":
        draft.delete()
        return Response(status=204)
    return Response(PaperDraftSerializer(draft).data)


@operation("rank_paper_draft_parents", RankingSerializer, gives_report=True)
@api_view(["GET"])
def parents(request: Request, paper_draft_id: int) -> Response:
    """The draft's likeliest parents in the library, with the passages that match. No model is asked."""
    draft, _ = access.paper_draft_for(request, paper_draft_id)
    ranking = RANKING.current_for(draft.author, draft_id=draft.pk)
    return Response(RankingSerializer(ranking).data)


@correction_operation("add_paper_draft_to_library", JoinLibrarySerializer)
@api_view(["POST"])
def join(request: Request, paper_draft_id: int) -> Response:
    """Add one's own draft to the library as a paper (curator). `effects` names the papers that it may duplicate."""
    draft, curator = access.paper_draft_for(request, paper_draft_id, Role.CURATOR)
    details = suggest_details(draft) | read_body(request, JoinLibrarySerializer)
    return Response(make_correction(request, curator, join_library, draft=draft, **details))
