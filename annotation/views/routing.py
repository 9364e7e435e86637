"""The pages for a campaign's workload and for people's domains."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import access
from annotation.campaigns import progress
from annotation.forms.routing import PlanForm
from annotation.reports.backlog import PACE_DAYS, backlog, overall_forecast
from annotation.routing import change_plan, domains_by_member, project_domains, set_domains
from annotation.work import adjudication
from ideagene.access import load_member, member_of
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Member, Role
from ideagene.text import name_key


@require_http_methods(["GET", "POST"])
def workload(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    form = PlanForm(request.POST or None, campaign)
    if form.is_valid():
        with refusals_shown_in(form):
            change_plan(campaign=campaign, by=admin, **form.changes())
            messages.success(request, "The plan is saved.")
            return redirect("campaign-workload", campaign.pk)
    rows = backlog(campaign, admin)
    is_blind = any(row.conflicts is None for row in rows)
    context = {
        "campaign": campaign,
        "form": form,
        "rows": rows,
        "overall": overall_forecast(campaign, rows),
        "is_blind": is_blind,
        "pace_days": PACE_DAYS,
        "warnings": progress.backlog_warnings(campaign),
        "without_expert": campaign.routes_by_domain and not is_blind and adjudication.without_expert(campaign).count(),
    }
    return render(request, "annotation/routing/workload.html", context, status=status_of(form))


@require_safe
def domains(request: HttpRequest, slug: str) -> HttpResponse:
    project = member_of(request, slug, Role.ADMIN).project
    held = domains_by_member(project.pk)
    people = project.members.exclude(status=Member.Status.REMOVED).select_related("user").order_by("user__key")
    rows = [(m, set(map(name_key, held.get(m.pk, [])))) for m in people if m.is_annotator or m.is_adjudicator]
    choices = list(project_domains(project).items())
    return render(request, "annotation/routing/domains.html", {"rows": rows, "choices": choices})


@require_POST
def member_domains(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = load_member(request, member_id)
    names = set_domains(member=person, domains=request.POST.getlist("domains"), by=admin)
    messages.success(request, f"{person} is asked about {', '.join(names) or 'every domain'}.")
    return redirect("domains", admin.project.slug)
