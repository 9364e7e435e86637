"""The REST routes for questions, prompts, proposals and systems. They leave out what is hidden from the caller."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import limitation_for
from annotation.atlas.limitations import NO_LIMITATION, NOT_OPEN
from arena import blinding
from arena.access import load_proposal, load_question, load_system
from arena.models import Question, Setting
from arena.proposals import generation, questions, submissions
from arena.proposals.limitations import ask_about_limitation
from arena.proposals.questions import QuestionJson, describe_question
from arena.proposals.submissions import ProposalJson, ProposalWithText, SystemJson, describe_proposal, describe_system
from genomes.importing.readers import MAX_TITLE
from ideagene import access
from ideagene.api.base import paged, read_body
from ideagene.api.corrections import PREVIEW, ReasonSerializer, make_correction, read_reason
from ideagene.api.runs import RunApi, StartRunSerializer
from ideagene.api.schema import Page, operation
from ideagene.corrections.making import CorrectionReport, NoChange
from ideagene.errors import Invalid
from ideagene.models import Member, ModelRun, Role
from ideagene.text import clean_line, name_key

_FILTERS = {"question": "question__key", "system": "system__name", "setting": "setting"}
_STAYS = "Proposals have answered its text, it follows its lineage, or it is gone."
_TAKEN = "The system has another proposal in its place."
_GONE = "The proposal has been withdrawn or replaced."


class PromptChoiceSerializer(serializers.Serializer):
    questions = serializers.ListField(
        child=serializers.CharField(), required=False, allow_empty=False, help_text="Keys. By default, all."
    )
    settings = serializers.ListField(child=serializers.ChoiceField(Setting.values), required=False, allow_empty=False)
    seed = serializers.IntegerField(required=False, help_text="It decides the library's order.")


class QuestionChangesSerializer(serializers.Serializer):
    title = serializers.CharField(max_length=MAX_TITLE, required=False)
    text = serializers.CharField(required=False)
    domain = serializers.CharField(max_length=MAX_TITLE, required=False, allow_blank=True)


class EditQuestionSerializer(QuestionChangesSerializer, ReasonSerializer):
    asks_the_same = serializers.BooleanField(required=False, help_text="Lets an answered text change.")


class ChangedQuestion(QuestionJson, CorrectionReport):
    pass


class CorrectedProposal(ProposalJson, CorrectionReport):
    pass


class NewQuestionSerializer(QuestionChangesSerializer):
    title = serializers.CharField(max_length=MAX_TITLE)
    text = serializers.CharField()
    key = serializers.CharField(required=False)
    lineage = serializers.CharField(required=False)


class ProposalTextSerializer(serializers.Serializer):
    text = serializers.CharField()


class EditProposalSerializer(ProposalTextSerializer, ReasonSerializer):
    pass


class NewProposalSerializer(ProposalTextSerializer):
    question = serializers.CharField()
    system = serializers.CharField()
    setting = serializers.ChoiceField(Setting.values, default=Setting.QUESTION.value)


class AuthorsSerializer(serializers.Serializer):
    authors = serializers.ListField(child=serializers.CharField())


class StartGeneratingSerializer(StartRunSerializer, PromptChoiceSerializer):
    system = serializers.CharField(required=False)


def paged_rows(request: Request, things: Any, name: str, row_of: Callable[[Any], Any]) -> Response:
    return paged(request, things, name, lambda page: [row_of(thing) for thing in page])


def _describe_for(member: Member, shown: Sequence[Question]) -> list[QuestionJson]:
    withheld = blinding.show_texts(member, shown)
    return [describe_question(question, is_withheld=question.pk in withheld) for question in shown]


@operation("list_questions", Page("questions", QuestionJson), method="GET")
@operation("add_question", {201: QuestionJson}, body=NewQuestionSerializer, method="POST")
@api_view(["GET", "POST"])
def question_list(request: Request, slug: str) -> Response:
    """List the questions, or add one (admin). `lineage` is the key of the lineage that it belongs to."""
    member = access.member_of(request, slug, Role.ADMIN if request.method == "POST" else None)
    if request.method != "POST":
        return paged(request, questions.questions_of(member.project), "questions", partial(_describe_for, member))
    given = read_body(request, NewQuestionSerializer)
    if "lineage" in given:
        given["lineage"] = member.project.lineages.filter(key=given["lineage"]).first()
        if given["lineage"] is None:
            raise Invalid({"lineage": ["The project has no lineage with this key."]})
    question = questions.create_question(project=member.project, by=member, **given)
    return Response(describe_question(question), status=201)


@operation("ask_about_limitation", {200: QuestionJson, 201: QuestionJson, 400: NO_LIMITATION, 409: NOT_OPEN})
@api_view(["POST"])
def limitation_question(request: Request, gene_id: int) -> Response:
    """Make a question of an open limitation (admin). If it has one already, that is the reply."""
    limitation, admin = limitation_for(request, gene_id)
    question, is_new = ask_about_limitation(limitation=limitation, by=admin)
    return Response(describe_question(question), status=201 if is_new else 200)


@operation("get_question", QuestionJson, method="GET")
@operation(
    "change_question",
    {200: ChangedQuestion, 409: _STAYS},
    body=EditQuestionSerializer,
    method="PATCH",
    parameters=[PREVIEW],
)
@operation("remove_question", {200: CorrectionReport, 204: None, 409: _STAYS}, method="DELETE", parameters=[PREVIEW])
@api_view(["GET", "PATCH", "DELETE"])
def question_detail(request: Request, question_id: int) -> Response:
    """A question. An admin can edit or remove it. Only the preview of a removal has a body."""
    question, member = load_question(request, question_id, None if request.method == "GET" else Role.ADMIN)
    if request.method == "GET":
        return Response(_describe_for(member, [question])[0])
    if request.method == "DELETE":
        reason = read_reason(request, ignore_unknown=True)
        report = make_correction(request, member, questions.remove_question, question=question, reason=reason)
        return Response(status=204) if report["correction"] else Response(report)
    given = read_body(request, EditQuestionSerializer)
    try:
        report = make_correction(request, member, questions.reword_question, question=question, **given)
    except NoChange as refusal:
        # Sending the same wording twice is no error.
        report = {"correction": None, "summary": str(refusal), "effects": [], "counts": {}}
    question.refresh_from_db()
    return Response({**describe_question(question), **report})


@operation(
    "list_prompts",
    {200: Page("prompts", generation.PromptJson), 400: "There is nothing to ask."},
    parameters=[PromptChoiceSerializer],
)
@api_view(["GET"])
def prompt_list(request: Request, slug: str) -> Response:
    """The prompt for each question and setting (admin). The lineage setting is 403 while its labels are hidden."""
    admin = access.member_of(request, slug, Role.ADMIN)
    query = PromptChoiceSerializer(data=request.query_params)
    query.is_valid(raise_exception=True)
    given = query.validated_data
    seed = given.get("seed", generation.DEFAULT_SEED)
    asked = questions.get_questions(admin.project, given.get("questions", ()))
    wanted = generation.pair_with_settings(asked, given.get("settings", ()), seed)
    return paged(request, wanted, "prompts", lambda page: generation.export_prompts(list(page), seed, admin))


@operation(
    "list_proposals", Page("proposals", ProposalJson), method="GET", parameters=[*map(OpenApiParameter, _FILTERS)]
)
@operation("add_proposal", {201: ProposalJson}, body=NewProposalSerializer, method="POST")
@api_view(["GET", "POST"])
def proposal_list(request: Request, slug: str) -> Response:
    """List proposals without their texts, or hand one in (admin). `question` is a key; `text` is Markdown or JSON."""
    member = access.member_of(request, slug, Role.ADMIN if request.method == "POST" else None)
    if request.method == "POST":
        given = read_body(request, NewProposalSerializer)
        [question] = questions.get_questions(member.project, [given.pop("question")])
        added = submissions.submit_proposal(
            question=question, content=given.pop("text"), origin="the API", by=member, **given
        )
        return Response(describe_proposal(added), status=201)
    asked = {lookup: clean_line(request.query_params.get(name, "")) for name, lookup in _FILTERS.items()}
    visible = blinding.visible_proposals(member).filter(**{lookup: value for lookup, value in asked.items() if value})
    return paged_rows(request, submissions.without_texts(visible).order_by("pk"), "proposals", describe_proposal)


@operation("get_proposal", ProposalWithText)
@api_view(["GET"])
def proposal_detail(request: Request, proposal_id: int) -> Response:
    """A proposal with its text. The caller's later votes on its question are marked as not blind."""
    proposal, member = load_proposal(request, proposal_id)
    blinding.record_proposals_read(member, [proposal])
    return Response(submissions.describe_with_text(proposal))


@operation(
    "replace_proposal",
    {200: CorrectionReport, 201: CorrectedProposal, 409: _GONE},
    body=EditProposalSerializer,
    parameters=[PREVIEW],
)
@api_view(["POST"])
def replace_proposal(request: Request, proposal_id: int) -> Response:
    """Replace a proposal by a new one with an edited text (admin). A preview is 200."""
    proposal, admin = load_proposal(request, proposal_id, Role.ADMIN)
    given = read_body(request, EditProposalSerializer)
    given["content"] = given.pop("text")
    report = make_correction(request, admin, submissions.replace_proposal, proposal=proposal, **given)
    if not (report["correction"] and (edited := submissions.live_version_of(proposal))):
        return Response(report)
    blinding.record_proposals_read(admin, [edited])
    return Response({**describe_proposal(edited), **report}, status=201)


@operation("clear_proposal_flag", ProposalJson)
@api_view(["POST"])
def clear_flag(request: Request, proposal_id: int) -> Response:
    """Say that the flagged passage does not give its system away (admin)."""
    proposal, admin = load_proposal(request, proposal_id, Role.ADMIN)
    submissions.clear_flag(proposal=proposal, by=admin)
    return Response(describe_proposal(proposal))


def _correct_proposal(request: Request, proposal_id: int, correct: Callable[..., object]) -> Response:
    proposal, admin = load_proposal(request, proposal_id, Role.ADMIN)
    given = read_body(request, ReasonSerializer, ignore_unknown=True)
    report = make_correction(request, admin, correct, proposal=proposal, **given)
    proposal.refresh_from_db()
    return Response({**describe_proposal(proposal), **report})


@operation("withdraw_proposal", {200: CorrectedProposal, 409: _GONE}, body=ReasonSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def withdraw_proposal(request: Request, proposal_id: int) -> Response:
    """Take a proposal out of the arena. It stays on record (admin)."""
    return _correct_proposal(request, proposal_id, submissions.withdraw_proposal)


@operation("restore_proposal", {200: CorrectedProposal, 409: _TAKEN}, body=ReasonSerializer, parameters=[PREVIEW])
@api_view(["POST"])
def restore_proposal(request: Request, proposal_id: int) -> Response:
    """Undo a withdrawal (admin)."""
    return _correct_proposal(request, proposal_id, submissions.restore_proposal)


@operation("list_systems", Page("systems", SystemJson))
@api_view(["GET"])
def system_list(request: Request, slug: str) -> Response:
    """Whoever has written proposals."""
    visible = blinding.visible_systems(access.member_of(request, slug)).prefetch_related("authors__user")
    return paged_rows(request, visible.order_by("pk"), "systems", describe_system)


@operation("set_system_authors", SystemJson, body=AuthorsSerializer)
@api_view(["POST"])
def set_authors(request: Request, system_id: int) -> Response:
    """Name the members behind a system, who are then given no battle that it is in (admin)."""
    system, admin = load_system(request, system_id, Role.ADMIN)
    members = {name_key(member.user.username): member for member in admin.project.members.select_related("user")}
    names = read_body(request, AuthorsSerializer)["authors"]
    if unknown := [name for name in names if name_key(name) not in members]:
        raise Invalid({"authors": [f"“{clean_line(name)[:150]}” is not a member." for name in unknown]})
    submissions.set_authors(system=system, authors=[members[name_key(name)] for name in names], by=admin)
    return Response(describe_system(system))


class GenerationApi(RunApi):
    kind = generation.GENERATION
    run_type = generation.GenerationRun
    start_body = StartGeneratingSerializer

    def start(self, admin: Member, given: dict[str, Any]) -> generation.GenerationRun:
        """Start a run: by default, the default model on every question and setting."""
        given["questions"] = questions.get_questions(admin.project, given.get("questions", ()))
        return generation.describe_generation(generation.start_generating(project=admin.project, by=admin, **given))

    def describe(self, run: ModelRun, admin: Member) -> generation.GenerationRun:
        return generation.describe_generation(run)


RUN_API = GenerationApi()
generation_runs = RUN_API.collection_view()
