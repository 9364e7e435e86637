"""The list of projects, and a project's home page, settings and log."""

from contextlib import nullcontext
from datetime import timedelta
from functools import partial
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import NoReverseMatch, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.views.decorators.http import require_http_methods, require_safe

from ideagene import access
from ideagene.blinding import event_subjects, events_for
from ideagene.forms import CorrectionForm, ProjectForm, RenameProjectForm, refusals_shown_in, status_of
from ideagene.language import in_english
from ideagene.models import Event, Member, Role
from ideagene.models.corrections import deletions_by
from ideagene.projects import corrections
from ideagene.projects.creation import create_project, may_create_projects, warn_if_taken
from ideagene.projects.news import news_for
from ideagene.projects.pages import Panel, home_panels
from ideagene.web.context_processors import help_url
from ideagene.web.corrections import correction_page
from ideagene.web.http import paginate

# The event of a published atlas lists all of its papers.
MOST_VALUES_SHOWN = 50
# The keys of an event's detail that hold members' ids.
PEOPLE = ("member", "members", "person")
NEWS_LASTS = timedelta(days=14)
FIRST_NEWS, MOST_NEWS = 6, 50


@require_http_methods(["GET", "HEAD", "POST"])
def home(request: HttpRequest) -> HttpResponse:
    user = access.user_of(request)
    form, warning = ProjectForm(request.POST or None), ""
    may_create = may_create_projects(user)
    if form.is_valid():
        name = form.cleaned_data["name"]
        warning = warn_if_taken(name) if may_create and request.POST.get("confirmed") != name else ""
        if not warning:
            with refusals_shown_in(form):
                return redirect(create_project(name=name, by=user))
    memberships = Member.objects.active().filter(user=user).select_related("project").order_by("project__name")
    if len(memberships) == 1 and not may_create and not form.errors:
        return redirect(memberships[0].project)
    context = {
        "memberships": [each for each in memberships if not each.project.is_archived],
        "archived": [each for each in memberships if each.project.is_archived],
        "deletions": deletions_by(user),
        "form": form if may_create or form.errors else None,
        "warning": warning,
    }
    return render(request, "ideagene/projects/list.html", context, status=status_of(form))


@require_safe
def project(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_of(request, slug)
    panels, help_routes = zip(*(_render_panel(request, panel, member) for panel in home_panels()), strict=True)
    news = news_for(member, since=timezone.now() - NEWS_LASTS)
    context = {"panels": panels, "news": news[:FIRST_NEWS], "more_news": news[FIRST_NEWS:MOST_NEWS]}
    context["help_url"] = help_url(member, next(filter(None, help_routes), "project"))
    return render(request, "ideagene/projects/home.html", context)


def _render_panel(request: HttpRequest, panel: Panel, member: Member) -> tuple[str, str | None]:
    """The panel's markup, and its `help_route`."""
    with nullcontext() if panel.is_translated else in_english():
        context = panel.context(member)
        html = render_to_string(panel.template, context, request)
    return html if panel.is_translated else format_html('<div lang="en">{}</div>', html), context.get("help_route")


@require_http_methods(["GET", "POST"])
def rename(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    form = RenameProjectForm(request.POST or None, initial={"name": admin.project.name})
    correct = partial(corrections.rename_project, project=admin.project)
    page = {"title": "Project settings", "template": "ideagene/projects/settings.html"}
    return correction_page(request, admin, form, correct, back=admin.project.get_absolute_url(), **page)


@require_http_methods(["GET", "POST"])
def archive(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    correct = partial(corrections.set_archived, project=admin.project, is_archived=not admin.project.is_archived)
    form, back = CorrectionForm(request.POST), admin.project.get_absolute_url()
    return correction_page(request, admin, form, correct, title=str(admin.project), back=back)


@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    correct = partial(corrections.delete_project, project=admin.project)
    form, back = CorrectionForm(request.POST), admin.project.get_absolute_url()
    return correction_page(request, admin, form, correct, title=f"Delete {admin.project}", back=back)


@require_safe
def log(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    chosen = {name: request.GET.get(name, "") for name in ("person", "about")}
    page = paginate(request, events_for(admin, **chosen))
    names = dict(admin.project.members.order_by("user__key").values_list("pk", "user__username"))
    context = {
        "page": page,
        "rows": [_log_row(event, names) for event in page],
        "names": names.values(),
        "subjects": event_subjects(admin),
        "chosen": chosen,
    }
    return render(request, "ideagene/projects/log.html", context)


def _log_row(event: Event, names: dict[int, str]) -> tuple[Event, str, list[tuple[str, str]]]:
    action = event.action.replace(".", ": ").replace("_", " ").capitalize()
    return event, action, [_describe_detail(name, value, names) for name, value in sorted(event.detail.items())]


def _describe_detail(name: str, value: Any, names: dict[int, str]) -> tuple[str, str]:
    """Return one detail of an event in words, and the address of the route that has the same name, if any."""
    values = value if isinstance(value, list) else [value]
    shown = [names.get(each, each) for each in values] if name in PEOPLE else values
    words = f"{name.replace('_', ' ')} {', '.join(map(str, shown[:MOST_VALUES_SHOWN]))}"
    if more := len(shown[MOST_VALUES_SHOWN:]):
        words += f" and {more:,} more"
    try:
        return words, reverse(name, kwargs={f"{name}_id": value})
    except NoReverseMatch:
        return words, ""
