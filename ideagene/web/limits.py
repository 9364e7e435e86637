"""Rate limits on costly routes, for each person and route. Taking and answering work has none.

Counts are kept in the process, so that a limit costs no write. Each web worker therefore allows the full rate.
"""

import math
import threading
import time
from collections import defaultdict, deque

from django.conf import settings
from django.http import HttpRequest

from ideagene.errors import TooOften
from ideagene.registry import Registry

WINDOW_SECONDS = 60
# By route name: the methods that are limited.
COSTLY: Registry[tuple[str, ...]] = Registry()

_calls: defaultdict[tuple[int, str], deque[float]] = defaultdict(deque)
_lock = threading.Lock()


def limit_starting(*routes: str) -> None:
    """For routes whose POST starts a job or a model's run. Their pages can still be polled."""
    for route in routes:
        COSTLY.add(route, ("POST",))


def limit_reading(*routes: str) -> None:
    """For routes that compute a large answer within the request."""
    for route in routes:
        COSTLY.add(route, ("GET", "HEAD", "POST"))


def count(request: HttpRequest, user_id: int) -> None:
    route = (request.resolver_match and request.resolver_match.url_name) or ""
    if route not in COSTLY or request.method not in COSTLY[route]:
        return
    now, most = time.monotonic(), settings.COSTLY_CALLS_A_MINUTE
    with _lock:
        calls = _calls[user_id, route]
        while calls and calls[0] <= now - WINDOW_SECONDS:
            calls.popleft()
        if len(calls) >= most:
            wait = math.ceil(calls[0] + WINDOW_SECONDS - now)
            raise TooOften(f"This can be asked for {most} times a minute. Try again in {wait} s.", wait)
        calls.append(now)
