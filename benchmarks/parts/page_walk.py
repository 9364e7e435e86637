"""Requesting every route in every role, and measuring each request. This runs inside the benchmark's own site."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core.cache import cache
from django.db import connection
from django.http import QueryDict  # noqa: TID251
from django.http.request import HttpHeaders  # noqa: TID251
from django.test import Client

from benchmarks.parts import page_requests
from benchmarks.parts.page_figures import Visit
from ideagene.accounts.users import issue_token
from ideagene.jobs.worker import run_due
from ideagene.models import Member, Project
from ideagene.web.http import RESPOND_ASYNC
from tests.support.routes import Route, keys_read

# A request is tried again if it is near the target, or over it by less than these seconds.
LOADING = (2, 0.1)
SIGNED_OUT = "signed out"


class OverLimit(Exception):
    pass


class Walk:
    def __init__(self, *, target: float, limit: float) -> None:
        """Both are in seconds of CPU. A request is given up at the `limit`."""
        self.target, self.limit, self.project = target, limit, Project.objects.get()
        self.members = page_requests.members(self.project)
        self.clients = {role: _client(member) for role, member in self.members.items()}
        self.clients[SIGNED_OUT], self.members[SIGNED_OUT] = _client(None), self.members["viewer"]
        self.clocks = [time.CLOCK_PROCESS_CPUTIME_ID]
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                # One process of the server then does all the work, and Linux has a clock for each process.
                cursor.execute("SET max_parallel_workers_per_gather = 0")
                cursor.execute("SELECT pg_backend_pid()")
                self.clocks.append(~cursor.fetchone()[0] << 3 | 2)

    def cpu(self) -> float:
        return sum(map(time.clock_gettime, self.clocks))

    def visits(self, route: Route) -> Iterator[Visit]:
        """The first role that the route admits asks for every path. Each later one asks for the slowest that it may."""
        required, seconds = page_requests.query_for(route, self.project), dict[str, float]()
        for role, member in self.members.items():
            is_first, read = not seconds, {}
            paths = dict(page_requests.paths(route, member))
            for label in sorted(paths, key=lambda label: -seconds.get(label, 0)):
                with keys_read(QueryDict, "__contains__", "getlist") as keys, keys_read(HttpHeaders) as headers:
                    *before, visit = self.measure(route, role, label, paths[label], required)
                yield from (*before, visit)
                if visit.status == 405:
                    return
                if visit.is_answered:
                    seconds[label], read[label] = visit.seconds, keys | headers
                if role == SIGNED_OUT or (visit.is_answered and not is_first):
                    break
            if is_first and seconds:
                slowest = max(seconds, key=seconds.__getitem__)
                yield from self.variations(route, role, slowest, paths[slowest], read[slowest])

    def variations(self, route: Route, role: str, label: str, path: str, read: set[str]) -> Iterator[Visit]:
        """Ask again with each query key that the view has `read`, and for a fragment if it has one."""
        required = page_requests.query_for(route, self.project)
        for key in sorted(read & page_requests.VARIED.keys()):
            for value in page_requests.VARIED[key]:
                yield from self.measure(route, role, f"{label} ?{key}={value}", path, required | {key: value})
        if "HX-Request" in read and not route.is_api:
            yield from self.measure(route, role, f"{label} as a fragment", path, required, HTTP_HX_REQUEST="true")

    def measure(
        self, route: Route, role: str, label: str, path: str, query: dict[str, Any], **headers: str
    ) -> list[Visit]:
        """A request that starts a job is followed by one for its result. The job runs between them, untimed."""
        path += f"?{urlencode(query)}" if query else ""
        asked = Visit(route.name, role, label.strip(), path)
        first = self.best_try(asked, headers)
        if not run_due():
            return [first]
        # Freeing what the job has left would otherwise fall to some later request.
        gc.collect()
        return [replace(first, label=f"{label} before its job".strip()), self.best_try(asked, headers)]

    def best_try(self, asked: Visit, headers: dict[str, str]) -> Visit:
        """The least time of a few tries counts, since the first loads code.

        A try that stores less than the first does not count, since it has used what the first computed.
        """
        visit, stored = self.request(asked, headers)
        for loading in LOADING:
            if not (visit.status and 0.8 * self.target < visit.seconds < self.target + loading):
                break
            again, stored_again = self.request(asked, headers)
            if stored_again < stored:
                break
            visit.seconds = min(visit.seconds, again.seconds)
        return visit

    def request(self, asked: Visit, headers: dict[str, str]) -> tuple[Visit, int]:
        """Also return how many rows and files it has stored."""
        # Nothing is served from the cache, and no rate limit is reached.
        cache.clear()
        files, started = _count_cached_files(), self.cpu()
        with self.limited(started + self.limit) as rows_written:
            response = self.clients[asked.role].get(asked.path, **headers)
            size = len(response.getvalue())
        seconds = self.cpu() - started
        status = 0 if seconds > self.limit else response.status_code
        visit = replace(asked, status=status, seconds=seconds, bytes=size, queries=len(rows_written))
        return visit, sum(rows_written) + _count_cached_files() - files

    @contextmanager
    def limited(self, end: float) -> Iterator[list[int]]:
        """List how many rows each query writes, and fail the queries from the time `end`."""
        rows_written = []

        def note(execute: Callable[..., Any], sql: str, params: Any, many: bool, context: dict[str, Any]) -> Any:
            if is_over.is_set():
                raise OverLimit
            rows_written.append(0)
            result = execute(sql, params, many, context)
            if sql.startswith(("INSERT", "UPDATE")):
                # SQLite counts the rows that a statement returns only once they are read.
                rows_written[-1] = max(context["cursor"].rowcount, "RETURNING" in sql)
            return result

        def watch() -> None:
            while not done.wait(0.5):
                if self.cpu() > end:
                    is_over.set()
                    (database.interrupt if vendor == "sqlite" else database.cancel)()

        done, is_over = threading.Event(), threading.Event()
        database, vendor = connection.connection, connection.vendor
        threading.Thread(target=watch, daemon=True).start()
        try:
            with connection.execute_wrapper(note):
                yield rows_written
        finally:
            done.set()


def _count_cached_files() -> int:
    return sum(len(names) for _, _, names in os.walk(settings.DATA_DIR / "cache"))


def _client(member: Member | None) -> Client:
    """Pages read the session, and the API reads the token."""
    client = Client(raise_request_exception=False, HTTP_HOST="localhost", HTTP_PREFER=RESPOND_ASYNC)
    if member:
        client.force_login(member.user, backend="django.contrib.auth.backends.ModelBackend")
        client.defaults["HTTP_AUTHORIZATION"] = f"Token {issue_token(user=member.user, name='benchmark')}"
    return client
