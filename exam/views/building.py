"""The pages that prepare a build: the terms that it would mask, and the task types that the project is ready for."""

from collections import Counter

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from exam.building.readiness import READINESS
from exam.building.terms import STATUSES, TERMS, choose_terms, record_sightings
from exam.forms import TermsForm
from exam.task_types import TASK_TYPES
from ideagene import access
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Role
from ideagene.text import count_of, name_key
from ideagene.web.http import paginate

TERMS_PER_PAGE = 100


def _scope(request: HttpRequest) -> dict[str, bool]:
    return {name: request.GET.get(name) == "true" for name in ("include_imported", "include_single")}


@require_http_methods(["GET", "HEAD", "POST"])
def masked_terms(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    form = TermsForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_in(form):
            changed = choose_terms(project=admin.project, by=admin, **form.choice())
            messages.success(request, f"Changed {count_of(changed, 'term')}. The next build goes by this list.")
            return redirect(request.get_full_path())
    scope, status, search = _scope(request), request.GET.get("status", ""), request.GET.get("q", "")
    state = TERMS.state_for(admin, **scope)
    terms = state.data or []
    counts = Counter(term.status for term in terms)
    found = [term for term in terms if status in ("", term.status) and name_key(search) in name_key(term.spelling)]
    page = paginate(request, found, TERMS_PER_PAGE)
    record_sightings(page, admin)
    statuses = [(name, title, counts[name]) for name, title in STATUSES.items() if counts[name]]
    context = {
        "form": form,
        "state": state,
        "page": page,
        "statuses": statuses,
        "status": status,
        "search": search,
        **scope,
    }
    return render(request, "exam/terms.html", context, status=status_of(form))


@require_safe
def readiness(request: HttpRequest, slug: str) -> HttpResponse:
    admin, scope = access.member_of(request, slug, Role.ADMIN), _scope(request)
    state, rows = READINESS.state_for(admin, **scope), []
    if report := state.data:
        advice = {each["kind"]: each for each in report["advice"]}
        rows = [
            (TASK_TYPES[row["task_type"]], row, [advice[kind] for kind in row["missing"]]) for row in report["types"]
        ]
    return render(request, "exam/readiness.html", {"state": state, "report": report, "rows": rows, **scope})
