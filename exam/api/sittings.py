"""The routes that put an exam to a model, take uploaded replies, and report on one system."""

from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from exam import results
from exam.access import exam_for, sitting_for
from exam.api.exams import PAGE_SIZE
from exam.forms import read_uploaded_replies
from exam.models import Sitting
from exam.scoring import conditions, sittings
from exam.scoring.reports import ReplyRow, SittingReport, describe_replies, describe_sitting, reveal_asked
from ideagene.api.base import paged, read_body
from ideagene.api.runs import RunApi, StartRunSerializer, start_or_estimate
from ideagene.api.schema import Page, operation
from ideagene.llm.estimates import Estimate
from ideagene.llm.progress import describe_run
from ideagene.models import Member, ModelRun

_NAME_TAKEN = "A system of that name has sat the exam."


class SittingSerializer(serializers.ModelSerializer[Sitting]):
    name = serializers.CharField(source="system")

    class Meta:
        model = Sitting
        fields = ["id", "name", "is_withdrawn"]


class StartSittingSerializer(StartRunSerializer):
    system = serializers.CharField(required=False)
    system_message = serializers.CharField(
        required=False, allow_blank=True, help_text="By default, the exam's own. An empty one sends none."
    )
    max_tokens = serializers.IntegerField(
        required=False,
        min_value=1,
        max_value=conditions.HIGHEST_LIMIT,
        help_text=f"The limit on a reply's tokens. By default {conditions.MAX_TOKENS:,}, or what the model allows.",
    )


class RepliesSerializer(serializers.Serializer):
    system = serializers.CharField()
    file = serializers.FileField()


class WithdrawalSerializer(serializers.Serializer):
    is_withdrawn = serializers.BooleanField()


class UploadedSitting(SittingReport):
    warnings: list[str]


@operation("list_sittings", Page("sittings", SittingSerializer), method="GET")
@operation(
    "start_sitting", {200: Estimate, 202: SittingReport, 409: _NAME_TAKEN}, body=StartSittingSerializer, method="POST"
)
@api_view(["GET", "POST"])
def exam_sittings(request: Request, exam_id: int) -> Response:
    """List the systems that sat the exam, or put it to a model."""
    exam, admin = exam_for(request, exam_id)
    if request.method == "POST":
        return start_or_estimate(
            request,
            StartSittingSerializer,
            lambda given: describe_sitting(sittings.start_sitting(exam=exam, by=admin, **given), admin),
        )
    return paged(request, exam.sittings.order_by("pk"), "sittings", SittingSerializer, size=PAGE_SIZE)


@operation("upload_exam_replies", {201: UploadedSitting}, body=RepliesSerializer)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, exam_id: int) -> Response:
    """Store a system's replies. Another upload under its name fills gaps and replaces failed calls."""
    exam, admin = exam_for(request, exam_id)
    file, system = read_uploaded_replies(request.FILES.get("file")), request.POST.get("system", "")
    sitting, warnings = sittings.upload_replies(exam=exam, system=system, file=file, by=admin)
    return Response({**describe_sitting(sitting, admin), "warnings": warnings}, status=201)


@operation("list_exam_replies", Page("replies", ReplyRow))
@api_view(["GET"])
def replies(request: Request, sitting_id: int) -> Response:
    """Each reply with its verdict. The caller is never given these items to solve."""
    sitting, admin = sitting_for(request, sitting_id)
    asked = reveal_asked(sitting, admin)
    return paged(request, asked, "replies", lambda page: describe_replies(sitting, page), size=PAGE_SIZE)


@operation("withdraw_sitting", SittingReport, body=WithdrawalSerializer)
@api_view(["POST"])
def withdraw(request: Request, sitting_id: int) -> Response:
    """Leave the system out of reports, or put it back."""
    sitting, admin = sitting_for(request, sitting_id)
    sittings.set_withdrawn(sitting=sitting, by=admin, **read_body(request, WithdrawalSerializer))
    return Response(describe_sitting(sitting, admin))


class SittingApi(RunApi):
    kind = sittings.SITTING
    run_type = SittingReport
    show_gives_report = True

    def show(self, request: Request, **ids: int) -> Response:
        """One system's figures, and the progress of its run if its replies were not uploaded."""
        sitting, admin = sitting_for(request, ids["sitting_id"])
        figures = results.SITTING.current_for(admin, sitting_id=sitting.pk).figures
        return Response({**figures, "run": describe_run(sitting.run) if sitting.run else None})

    def load(self, request: Request, **ids: int) -> tuple[ModelRun, Member]:
        sitting, admin = sitting_for(request, ids["sitting_id"])
        return sittings.run_of(sitting), admin

    def describe(self, run: ModelRun, admin: Member) -> SittingReport:
        return describe_sitting(run.sitting, admin)


RUN_API = SittingApi()
