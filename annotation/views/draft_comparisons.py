"""The pages that compare models and prompt versions on gold. They are for admins, since scores tell of labels."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation.draft_comparisons import runs, tables
from annotation.draft_comparisons.reports import outline_comparisons
from annotation.draft_comparisons.results import GOLD_TO_DRAW, SCORES
from annotation.forms.draft_comparisons import StartComparisonForm
from annotation.models import DraftComparison
from genomes.models import Sighting
from ideagene import access
from ideagene.forms import status_of
from ideagene.jobs.reports import ReportState
from ideagene.models import Member, Role
from ideagene.views.runs import RunPages, start_or_estimate
from ideagene.web.http import download_table, is_fragment, paginate


@require_http_methods(["GET", "HEAD", "POST"])
def comparison_list(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    project, kind = admin.project, "diffs" if request.GET.get("kind") == "diffs" else "genomes"
    form = StartComparisonForm(request.POST if request.method == "POST" else None, project, kind)

    def start() -> DraftComparison:
        return runs.start_comparison(project=project, kind=kind, by=admin, **form.cleaned_data)

    if response := start_or_estimate(request, form, start, then=redirect):
        return response
    if request.method == "POST":
        state = ReportState(GOLD_TO_DRAW.current_for(admin, kind=kind), is_current=True)
    else:
        state = GOLD_TO_DRAW.state_for(admin, kind=kind)
    gold, audits, topics = state.final_data or (None, [], set())
    Sighting.record(admin, topics, Sighting.Of.LABEL)
    page = paginate(request, runs.list_comparisons().filter(project=project, kind=kind))
    context = {
        "kind": kind,
        "form": form,
        "state": state,
        "gold": gold,
        "no_gold": runs.explain_no_gold(kind, admin),
        "audits": tables.audits_table(audits) if kind == "genomes" else None,
        "page": page,
        "comparisons": list(zip(page, outline_comparisons(page), strict=True)),
    }
    return render(request, "annotation/draft_comparisons/list.html", context, status=status_of(form))


@require_safe
def report(request: HttpRequest, draft_comparison_id: int) -> HttpResponse:
    comparison, admin = _load(request, draft_comparison_id)
    if "exhibit" in request.GET:
        state = ReportState(SCORES.current_for(admin, comparison_id=comparison.pk), is_current=True)
    else:
        state = SCORES.state_for(admin, comparison_id=comparison.pk)
    context: dict[str, Any] = {"comparison": comparison, "state": state, "is_fragment": is_fragment(request)}
    if state.data is None:
        return render(request, "annotation/draft_comparisons/report.html", context)
    found, topics = state.data
    Sighting.record(admin, topics, Sighting.Of.LABEL)
    if "exhibit" in request.GET:
        return download_table(request, tables.all_tables(found), f"comparison-{comparison.pk}")
    context |= {
        "report": found,
        "groups": [
            (group, tables.group_title(group), tables.group_caveat(group), list(tables.group_tables(group)))
            for group in found["groups"]
        ],
        "cost": tables.cost_table(found),
        "audits": tables.audits_table(found["audited_drafts"]),
        "download": f"{request.path}?",
    }
    return render(request, "annotation/draft_comparisons/report.html", context)


@require_POST
def cancel(request: HttpRequest, draft_comparison_id: int) -> HttpResponse:
    comparison, admin = _load(request, draft_comparison_id)
    runs.cancel_comparison(comparison=comparison, by=admin)
    return redirect(comparison)


@require_POST
def remove(request: HttpRequest, draft_comparison_id: int) -> HttpResponse:
    comparison, admin = _load(request, draft_comparison_id)
    runs.remove_comparison(comparison=comparison, by=admin)
    messages.success(request, f"{comparison} was removed.")
    return redirect("draft-comparisons", admin.project.slug)


def _load(request: HttpRequest, pk: int) -> tuple[DraftComparison, Member]:
    return access.load(request, runs.list_comparisons(), pk, Role.ADMIN)


class ComparisonRunPages(RunPages):
    def extra_context(self, context: dict[str, Any]) -> dict[str, Any]:
        return {"comparison": runs.comparison_of(context["run"])}


RUN_PAGES = ComparisonRunPages(runs.COMPARING, "annotation/draft_comparisons/run.html")
