"""The pages that put an exam to a model, take uploaded replies, and report on one system."""

from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from exam import results
from exam.access import exam_for, sitting_for
from exam.corrections.asking_again import doubtful_replies
from exam.forms import RepliesForm, RunForm, read_uploaded_replies
from exam.models import ExamReply, Instance, Sitting
from exam.scoring import conditions, reports, sittings
from exam.scoring.marking import ReplyOutcome
from exam.scoring.tables import name_baselines, note_on_cut_off, percent
from exam.views.exams import json_lines_file, show_warnings
from ideagene.db.conditions import written_out
from ideagene.forms import RetryForm, refusals_shown_in, status_of
from ideagene.models import Member, ModelRun
from ideagene.views.runs import RunPages, run_context, start_or_estimate
from ideagene.web.http import is_fragment, paginate


@require_http_methods(["GET", "HEAD", "POST"])
def systems(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id)
    is_run = "run-model" in request.POST
    run_form = RunForm(request.POST if is_run else None)
    upload_form = RepliesForm(*((request.POST, request.FILES) if request.method == "POST" and not is_run else ()))
    if response := start_or_estimate(
        request, run_form, lambda: sittings.start_sitting(exam=exam, by=admin, **run_form.cleaned_data), then=redirect
    ):
        return response
    if upload_form.is_valid():
        with refusals_shown_in(upload_form):
            system, file = upload_form.cleaned_data["system"], read_uploaded_replies(upload_form.cleaned_data["file"])
            sitting, warnings = sittings.upload_replies(exam=exam, system=system, file=file, by=admin)
            show_warnings(request, warnings)
            return redirect(sitting)
    # The few removed items are left out by their ids, since joining each reply to its item takes far longer.
    removed = Instance.with_removed.filter(exam=exam, is_removed=True).values_list("pk", flat=True)
    replies = ExamReply.objects.filter(sitting=OuterRef("pk")).exclude(instance__in=written_out(removed))
    given = replies.values("sitting").annotate(count=Count("pk")).values("count")
    context = {
        "exam": exam,
        "sittings": exam.sittings.select_related("run").annotate(given=Coalesce(Subquery(given), 0)).order_by("-pk"),
        "run_form": run_form,
        "upload_form": upload_form,
    }
    return render(request, "exam/systems.html", context, status=max(map(status_of, [run_form, upload_form])))


class SittingPages(RunPages):
    """A sitting whose replies were uploaded has a page too, but no run."""

    def show(self, request: HttpRequest, **ids: int) -> HttpResponse:
        sitting, admin = sitting_for(request, ids["sitting_id"])
        form = RetryForm(initial={"budget": sitting.run and sitting.run.budget})
        return _sitting_page(request, self.template, sitting, admin, form)

    def load(self, request: HttpRequest, **ids: int) -> tuple[ModelRun, Member]:
        sitting, admin = sitting_for(request, ids["sitting_id"])
        return sittings.run_of(sitting), admin

    def render(self, request: HttpRequest, run: ModelRun, admin: Member, form: RetryForm) -> HttpResponse:
        return _sitting_page(request, self.template, run.sitting, admin, form)


RUN_PAGES = SittingPages(sittings.SITTING, "exam/sitting.html")


@require_safe
def replies(request: HttpRequest, sitting_id: int) -> HttpResponse:
    sitting, admin = sitting_for(request, sitting_id)
    return json_lines_file(f"{sitting}-replies", reports.reply_rows(sitting, admin))


@require_POST
def withdraw(request: HttpRequest, sitting_id: int) -> HttpResponse:
    sitting, admin = sitting_for(request, sitting_id)
    sittings.set_withdrawn(sitting=sitting, is_withdrawn="restore" not in request.POST, by=admin)
    return redirect(sitting)


def _sitting_page(
    request: HttpRequest, template: str, sitting: Sitting, admin: Member, form: RetryForm
) -> HttpResponse:
    context = run_context(request, sitting.run) if sitting.run else {}
    context |= {"sitting": sitting, "exam": sitting.exam, "form": form}
    if not (sitting.run and context["progress"].state == "running"):
        context["state"] = results.SITTING.state_for(admin, sitting_id=sitting.pk)
    if found := "state" in context and context["state"].data:
        data, chosen = found.figures, request.GET.get("outcome")
        context |= {
            "figures": data,
            "conditions": conditions.describe_conditions(data),
            "cut_off": note_on_cut_off(data["outcomes"]["out_of_tokens"], data["items"]),
            "is_in_doubt": bool(doubtful_replies(sitting)),
            "scores": [percent(data), *map(percent, name_baselines(data["floors"]))],
            "outcomes": list(zip(ReplyOutcome, data["outcomes"].values(), strict=True)),
            "chosen": chosen,
            "page": paginate(request, [each for each in found.replies if not chosen or each.result.ending == chosen]),
        }
    return render(request, f"{template}#state" if is_fragment(request) else template, context, status=status_of(form))
