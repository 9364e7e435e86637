"""The pages on which admins see how people fared, and decide on keys."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from exam import blinding
from exam.access import exam_for, instance_for
from exam.forms import CalibrationForm, ReviewForm
from exam.models import Exam
from exam.results import PEOPLE
from exam.scoring.marking import gold_reply, key_of, write_reply
from exam.scoring.parsing import read_reply
from exam.scoring.reports import mark_all
from exam.solving import calibration
from exam.solving.kind import ExamKind, values_in
from exam.task_types import TASK_TYPES
from exam.views.exams import download_report_table
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Member
from ideagene.web.http import paginate


def _page_context(request: HttpRequest, exam: Exam, admin: Member) -> dict[str, Any]:
    state = PEOPLE.state_for(admin, exam_id=exam.pk)
    return {"exam": exam, "state": state, "report": state.data, "why_hidden": blinding.WHY_HIDDEN}


@require_http_methods(["GET", "HEAD", "POST"])
def people(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id)
    form = CalibrationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(calibration.open_calibration(exam=exam, by=admin, **form.cleaned_data))
    context = _page_context(request, exam, admin)
    if found := context["report"]:
        context |= {"summary": found.summary, "tables": calibration.calibration_tables(found.summary)}
    context |= {
        "campaigns": exam.project.campaigns.filter(kind=ExamKind.code, items__group=exam.pk).distinct().order_by("pk"),
        "form": form,
    }
    return render(request, "exam/people.html", context, status=status_of(form))


@require_safe
def people_table(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id)
    found = PEOPLE.current_for(admin, exam_id=exam.pk)
    tables = [*calibration.calibration_tables(found.summary), calibration.items_table(found.items)]
    return download_report_table(request, exam, tables)


@require_safe
def items(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id)
    context, chosen = _page_context(request, exam, admin), request.GET.get("only", "all")
    if found := context["report"]:
        page = paginate(request, calibration.select_standings(found.items, chosen))
        context |= {
            "selections": [
                (code, label, sum(map(holds, found.items))) for code, (label, holds) in calibration.SELECTIONS.items()
            ],
            "chosen": chosen,
            "page": page,
            "rows": [(row, TASK_TYPES[row["task_type"]].heading, [row["people"], row["models"]]) for row in page],
        }
    return render(request, "exam/items.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def item(request: HttpRequest, instance_id: int) -> HttpResponse:
    instance, admin = instance_for(request, instance_id)
    standing = calibration.reveal_item(instance, admin)
    slots, reviews = standing.slots, list(instance.reviews.select_related("by__user"))
    proposed = {"lines": write_reply(slots, key_of(slots) | standing.against_key), "after": len(reviews)}
    form = ReviewForm(request.POST if request.method == "POST" else None, initial=proposed)
    if form.is_valid():
        with refusals_shown_in(form):
            given: dict[str, Any] = form.cleaned_data | {"lines": read_reply(slots, form.cleaned_data["lines"], "")}
            review = calibration.review_key(instance=instance, by=admin, **given)
            messages.success(request, f"{review.get_decision_display()}: {instance.key}.")
            others = calibration.visible_standings(instance.exam, admin) if standing.needs_review else []
            return redirect(next((each.instance for each in others if each.needs_review), instance))
    context = {
        "instance": instance,
        "standing": standing,
        "key": gold_reply(instance.as_item()),
        "against_key": write_reply(slots, standing.against_key),
        "answers": [
            (answer, write_reply(slots, values_in(answer.data)), is_right)
            for answer, is_right in zip(standing.answers, standing.people, strict=True)
        ],
        "replies": mark_all(instance.exam.sittings.filter(is_withdrawn=False), [instance], with_texts=True),
        "reviews": [(each, gold_reply(instance.as_item() | {"gold_answer": each.key_before})) for each in reviews],
        "has_answered": calibration.has_answered(admin, standing),
        "form": form,
    }
    return render(request, "exam/item.html", context, status=status_of(form))
