"""The pages of ratings and core papers. A viewer gets the report, and an admin all."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from ideagene import access
from ideagene.charts.tables import ReportTable
from ideagene.models import Role
from ideagene.text import whole_number
from ideagene.web.http import CSV_TYPE, download, download_table, paginate
from ideation.blinding import RATING
from ideation.rating.core_papers import core_papers, describe_papers, set_authors
from ideation.rating.ratings import SUBSETS, ratings_as_csv, require_subset, select_ratings
from ideation.rating.results import RATINGS, RatingResults


@require_safe
def ratings(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN if request.GET.get("exhibit") == "ratings" else Role.VIEWER)
    subset, model = request.GET.get("subset") or "all", request.GET.get("model", "")
    wanted = request.GET.get("exhibit")
    require_subset(subset)
    if wanted == "ratings":
        return download(
            f"{slug}-ratings.csv", ratings_as_csv(admin, select_ratings(admin, subset, model).ratings), CSV_TYPE
        )
    if wanted:
        return download_table(
            request, _tables(RATINGS.current_for(admin, subset=subset, model=model)), f"{slug}-ratings"
        )
    state = RATINGS.state_for(admin, subset=subset, model=model)
    context = {
        "state": state,
        "report": state.data and state.data.report,
        "tables": _tables(state.data) if state.data else [],
        "selection": state.data,
        "subset": subset,
        "model": model,
        "subsets": [(code, name) for code, (name, _) in SUBSETS.items()],
        "campaigns": admin.project.campaigns.filter(kind=RATING).order_by("pk"),
    }
    return render(request, "ideation/ratings/ratings.html", context)


def _tables(results: RatingResults) -> list[ReportTable]:
    from ideation.rating.report import report_tables

    return [table for table in report_tables(results.report) if table.rows and results.report.ratings]


@require_http_methods(["GET", "HEAD", "POST"])
def rated_papers(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    raters = admin.project.members.active().filter(is_annotator=True).select_related("user").order_by("user__username")
    if request.method == "POST":
        paper = get_object_or_404(admin.project.papers, pk=whole_number(request.POST.get("paper")))
        chosen = [each for each in raters if str(each) in request.POST.getlist("authors")]
        set_authors(paper=paper, members=chosen, by=admin)
        messages.success(request, f"Saved the authors of {paper}.")
        return redirect(request.get_full_path())
    page = paginate(request, core_papers(admin.project))
    context = {"page": page, "rows": describe_papers(page), "raters": [str(m) for m in raters]}
    return render(request, "ideation/ratings/papers.html", context)
