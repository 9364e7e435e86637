"""The values that `base.html` needs on every page."""

from typing import TypedDict

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.functional import SimpleLazyObject

from ideagene.models import Member, Role
from ideagene.projects.pages import WORKERS, Place, Tab, help_section, tab_over, tabs_for


class Link(TypedDict):
    label: str
    url: str
    is_current: bool
    begins_group: bool


class Navigation(TypedDict):
    places: list[Link]
    place: str
    pages: list[Link]


def navigation_for(member: Member, route: str) -> Navigation:
    """The places in which the member has a page, and their pages in the place where `route` lies."""
    tabs, current = tabs_for(member), tab_over(route)
    navigation: Navigation = {"places": [], "place": "", "pages": []}
    for place in Place:
        pages = [_link(member, name, tab, tab is current) for name, tab in tabs if tab.place == place]
        if not pages:
            continue
        is_here = current is not None and current.place == place
        navigation["places"].append(pages[0] | {"label": str(place.label), "is_current": is_here})
        if is_here and place != Place.HOME:
            navigation["place"], navigation["pages"] = str(place.label), pages
    return navigation


def _link(member: Member, route: str, tab: Tab, is_current: bool) -> Link:
    url = reverse(route, args=[member.project.slug])
    return {"label": str(tab.label), "url": url, "is_current": is_current, "begins_group": tab.begins_group}


def help_url(member: Member | None, route: str) -> str:
    """The address of the manual's section about a page. A page that has none gets the manual's first page."""
    section = help_section(route, for_annotator=member is not None and set(member.roles) <= set(WORKERS))
    return reverse("manual") + (section or "").replace(".md", ".html")


def site(request: HttpRequest) -> dict[str, object]:
    member = getattr(request, "member", None)
    route = (request.resolver_match and request.resolver_match.url_name) or ""
    return {
        "member": member,
        "navigation": member and SimpleLazyObject(lambda: navigation_for(member, route)),
        "help_url": lambda: help_url(member, route),
        "has_mail": settings.MAIL_SERVER is not None,
        "providers": list(settings.SIGN_IN_PROVIDERS.values()),
        "demo_roles": Role.values if settings.DEMO else [],
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
