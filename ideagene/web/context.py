from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from ideagene.models import Role
from ideagene.projects.pages import TABS


def site(request: HttpRequest) -> dict[str, Any]:
    """What the frame of every page needs."""
    member = getattr(request, "member", None)

    def tabs() -> list[dict[str, str]]:
        assert member is not None
        return [
            {"route": route, "label": TABS[route].label, "url": reverse(route, args=[member.project.slug])}
            for route in sorted(TABS.names(), key=lambda route: TABS[route].order)
            if TABS[route].role in (None, *member.roles)
        ]

    return {
        "member": member,
        "tabs": tabs if member else [],
        "demo_roles": Role.values if settings.DEMO else [],
        "csrf_cookie": settings.CSRF_COOKIE_NAME,
    }
