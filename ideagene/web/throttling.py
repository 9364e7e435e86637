"""Rate limits for the pages and API routes that a `urls.py` marks as costly. Taking and answering work has none.

Calls are counted for each person and route in Django's default cache, which lives in the process, so that a limit
costs no write. Each web worker therefore allows the full rate.
"""

import math
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext
from rest_framework.throttling import SimpleRateThrottle

from ideagene.errors import TooOften

View = Callable[..., HttpResponseBase]


def costly(view: View, methods: tuple[str, ...] = ("GET", "HEAD", "POST")) -> View:
    """Mark a route that computes a large answer within the request. Other routes to the same view stay unmarked."""
    marked: Any = update_wrapper(partial(view), view)
    marked.costly_methods = methods
    return marked


def costly_unless_polled(view: View) -> View:
    """Mark a page that polls itself while a job computes its slow report. Its downloads always count."""
    marked: Any = costly(view)
    marked.is_polled = True
    return marked


def costly_post(view: View) -> View:
    """Mark a route whose POST starts a job or a model's run. Its page can still be polled."""
    return costly(view, ("POST",))


class _Throttle(SimpleRateThrottle):
    def __init__(self, key: str, rate: str) -> None:
        self._key, self.rate = key, rate
        super().__init__()

    def get_cache_key(self, request: object, view: object) -> str:
        return self._key


def throttle(request: HttpRequest, user_id: int) -> None:
    """Count a call to a costly route, and refuse one too many.

    `access` calls this once it has let a member in. DRF would throttle before the view, and so answer 429 to a
    non-member, who must get 404.
    """
    if key := _costly_key(request, user_id):
        _count(key)


def count_as_estimate(request: HttpRequest) -> None:
    """Move a counted call to an allowance of its own. A form's estimates must not use up the start itself."""
    if key := _costly_key(request, request.user.pk):
        # DRF keeps the times of the calls, the latest first.
        cache.set(key, cache.get(key, [])[1:], 60)
        _count(f"{key}:estimate")


def _costly_key(request: HttpRequest, user_id: int | None) -> str | None:
    route = request.resolver_match
    if route is None or request.method not in getattr(route.func, "costly_methods", ()):
        return None
    is_poll = request.method == "GET" and "HX-Request" in request.headers if hasattr(route.func, "is_polled") else False
    if is_poll and not ("exhibit" in request.GET or "format" in request.GET):
        return None
    return f"costly:{user_id}:{route.url_name}"


def _count(key: str) -> None:
    most = settings.COSTLY_CALLS_A_MINUTE
    if wait := seconds_to_wait(key, f"{most}/minute"):
        raise TooOften(
            gettext("This can be asked for %(most)s times a minute. Try again in %(wait)s s.")
            % {"most": most, "wait": wait},
            wait,
        )


def seconds_to_wait(key: str, rate: str) -> int:
    """Count a call under the key. Returns 0 if a rate such as `5/hour` allows it."""
    limit = _Throttle(key, rate)
    # DRF only hands its two arguments on to `get_cache_key`.
    return 0 if limit.allow_request(None, None) else math.ceil(limit.wait() or 60)  # type: ignore[arg-type]
