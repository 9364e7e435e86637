from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import NoReverseMatch, reverse
from django.views.decorators.http import require_safe

from ideagene.models import Event, Role
from ideagene.projects import access
from ideagene.projects.log import events_for, subjects_in
from ideagene.web.requests import page_of

PEOPLE = ("member", "members", "person")


@require_safe
def log(request: HttpRequest, slug: str) -> HttpResponse:
    admin = access.member_of(request, slug, Role.ADMIN)
    chosen = {name: request.GET.get(name, "") for name in ("person", "about")}
    page = page_of(request, events_for(admin, **chosen))
    names = dict(admin.project.members.order_by("user__key").values_list("pk", "user__username"))
    context = {
        "page": page,
        "rows": [
            (event, _in_words(event), [_detail(name, value, names) for name, value in sorted(event.detail.items())])
            for event in page
        ],
        "names": names.values(),
        "subjects": subjects_in(admin),
        "chosen": chosen,
    }
    return render(request, "projects/log.html", context)


def _in_words(event: Event) -> str:
    return event.action.replace(".", ": ").replace("_", " ").capitalize()


def _detail(name: str, value: Any, names: dict[int, str]) -> tuple[str, str]:
    """Its words, and the address of the page that is named like it, if there is one."""
    values = value if isinstance(value, list) else [value]
    words = ", ".join(str(names.get(each, each) if name in PEOPLE else each) for each in values)
    try:
        return f"{name.replace('_', ' ')} {words}", reverse(name, kwargs={f"{name}_id": value})
    except NoReverseMatch:
        return f"{name.replace('_', ' ')} {words}", ""
