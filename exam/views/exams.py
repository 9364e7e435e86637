"""The pages that list, import, build, audit and download exams."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import attrgetter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from exam import blinding, results
from exam.access import exam_for
from exam.auditing.checks import CHECKS
from exam.auditing.reports import AUDIT
from exam.building import builds
from exam.corrections.differences import compare_with_earlier
from exam.exams import exams_with_counts, export_exam, import_uploads, prompt_rows
from exam.forms import BuildForm, ImportForm
from exam.models import Build, Exam
from exam.scoring import reports
from exam.scoring.conditions import conditions_table
from exam.scoring.tables import heredity_table, report_tables
from exam.task_types import TASK_TYPES
from ideagene import access
from ideagene.charts.tables import ReportTable
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Member, Role
from ideagene.web.http import csv_download, download, download_table, paginate

WARNINGS_SHOWN = 8
AUDIT_COLUMNS = ["check", "id", "severity", "message"]


@require_http_methods(["GET", "HEAD", "POST"])
def exams(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.VIEWER)
    form = ImportForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    if form.is_valid():
        with refusals_shown_in(form):
            exam, warnings = import_uploads(by=admin, **form.cleaned_data)
            show_warnings(request, warnings)
            return redirect(exam)
    page = paginate(request, exams_with_counts(admin.project).prefetch_related("sittings").order_by("-pk"))
    return render(request, "exam/exams.html", {"page": page, "form": form}, status=status_of(form))


@require_safe
def report(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id, Role.VIEWER)
    state = results.SYSTEMS.state_for(admin, exam_id=exam.pk)
    context = {"exam": exam, "state": state, "report": state.data, "why_hidden": blinding.WHY_HIDDEN}
    if state.data:
        context |= {"tables": _tables(state.data), "earlier": admin.is_admin and compare_with_earlier(exam, admin)}
    return render(request, "exam/report.html", context)


def _tables(data: reports.ExamReport) -> list[ReportTable]:
    tables = report_tables(data["systems"], data["floors"]) if data["items"] else []
    if data["heredity"]:
        tables.insert(2, heredity_table(data["heredity"], data["floors"]))
    if data["systems"]:
        tables.append(conditions_table([(each["name"], each) for each in data["systems"]]))
    return tables


@require_safe
def report_table(request: HttpRequest, exam_id: int) -> HttpResponse:
    exam, admin = exam_for(request, exam_id, Role.VIEWER)
    return download_report_table(request, exam, _tables(results.SYSTEMS.current_for(admin, exam_id=exam.pk)))


@require_safe
def questions(request: HttpRequest, exam_id: int) -> HttpResponse:
    return questions_file(*exam_for(request, exam_id))


@require_safe
def prompts(request: HttpRequest, exam_id: int) -> HttpResponse:
    """The prompts without their keys, for a system that runs elsewhere."""
    exam, admin = exam_for(request, exam_id)
    return json_lines_file(f"{exam}-prompts", prompt_rows(blinding.reveal_prompts(exam, admin)))


@require_http_methods(["GET", "HEAD", "POST"])
def new_build(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    form = BuildForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_in(form):
            return redirect(builds.start_build(by=admin, options=form.options()))
    context = {
        "form": form,
        "page": paginate(request, blinding.visible_builds(admin)),
        "is_blind": blinding.is_blind(admin),
    }
    return render(request, "exam/build.html", context, status=status_of(form))


@require_safe
def build_detail(request: HttpRequest, build_id: int) -> HttpResponse:
    build, admin = access.load(request, Build.objects.select_related("exam"), build_id, Role.ADMIN)
    blinding.require_visible_build(admin, build)
    counts, notes = build.report["task_types"], build.report["notes"] | build.report["skipped"]
    tried = counts.keys() | notes.keys()
    rows = [(task, counts.get(name, 0), notes.get(name, "")) for name, task in TASK_TYPES.items() if name in tried]
    return render(request, "exam/build_report.html", {"build": build, "report": build.report, "rows": rows})


@require_safe
def latest_audit(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    exam = admin.project.exams.order_by("pk").last()
    return _audit_page(request, exam, admin) if exam else render(request, "exam/audit.html")


@require_safe
def audit(request: HttpRequest, exam_id: int) -> HttpResponse:
    return _audit_page(request, *exam_for(request, exam_id))


def _audit_page(request: HttpRequest, exam: Exam, admin: Member) -> HttpResponse:
    check = request.GET.get("check", "")
    if request.GET.get("format") == "csv":
        findings = AUDIT.current_for(admin, exam_id=exam.pk).where(check)
        return csv_download(f"exam-{exam.pk}-audit", AUDIT_COLUMNS, map(attrgetter(*AUDIT_COLUMNS), findings))
    state = AUDIT.state_for(admin, exam_id=exam.pk)
    context = {"exam": exam, "exams": admin.project.exams.order_by("-pk"), "state": state, "check": check}
    if report := state.data:
        page, counts = paginate(request, report.where(check)), Counter(finding.check for finding in report.findings)
        context |= {
            "report": report,
            "errors": sum(finding.severity == "error" for finding in report.findings),
            "checks": [(name, CHECKS[name].title, count) for name, count in counts.items()],
            "page": page,
            "rows": [(finding, CHECKS[finding.check].title, report.instances.get(finding.id)) for finding in page],
        }
    return render(request, "exam/audit.html", context)


def show_warnings(request: HttpRequest, warnings: Sequence[str]) -> None:
    # The last warning is always shown, because it may sum up the others.
    shown = warnings if len(warnings) <= WARNINGS_SHOWN else [*warnings[: WARNINGS_SHOWN - 1], warnings[-1]]
    for warning in shown:
        messages.warning(request, warning)
    if more := len(warnings) - len(shown):
        messages.warning(request, f"There were {more:,} more warnings.")


def questions_file(exam: Exam, admin: Member) -> HttpResponse:
    return download(f"{exam}.zip", export_exam(exam, admin), "application/zip")


def json_lines_file(name: str, rows: Iterable[object]) -> HttpResponse:
    return download(f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode(), "application/jsonl")


def download_report_table(request: HttpRequest, exam: Exam, tables: Sequence[ReportTable]) -> HttpResponse:
    return download_table(request, tables, exam.name)
