"""Visiting every route that the URL resolver knows, so that a new route is tested without anyone remembering it.

A parameter named `thing_id` takes the id of every row of the model `Thing`. Any other needs an entry in `FILLERS`.
"""

import io
import re
import sys
import zipfile
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from unittest import mock
from urllib.parse import urlencode

from django.apps import apps
from django.db import transaction
from django.db.models import Q
from django.http import QueryDict
from django.http.request import HttpHeaders
from django.urls import URLResolver, get_resolver
from django.urls.resolvers import RoutePattern

from annotation.atlas.overview import QUESTIONS
from annotation.campaigns.items import SELECTIONS
from annotation.kinds import KINDS
from exam.scoring.marking import ReplyOutcome
from genomes.models import Gene, Paper, PaperText
from ideagene.jobs.worker import run_due
from ideagene.models import ApiToken
from ideagene.models.jobs import REPORT_TASK
from ideagene.web import middleware
from ideation.models import STAGES

PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
# By parameter name: a function from the project to the values to try.
FILLERS = {
    "slug": lambda project: [project.slug],
    "kind": lambda project: KINDS.names(),
    "draft_kind": lambda project: ["genomes", "diffs"],
    "version_number": lambda project: [1],
    "secret": lambda project: ["unknown"],
    "provider": lambda project: ["unknown"],
    "stage": lambda project: STAGES[:1],
    "criterion": lambda project: ["problem.clarity"],
    "question_code": lambda project: ["planted"],
    "page": lambda project: [1],
    "token_id": lambda project: ids_of(ApiToken),
    "text_id": lambda project: ids_of(PaperText)[-3:],
    "gene_id": lambda project: limitations_in_lineages(project),
    "file_name": lambda project: ["theme/icon.svg"],
    "ending": lambda project: ["svg", "csv"],
    "cited_id": lambda project: ids_of(Paper)[:1],
}
# A view that reads a query parameter is asked again with each of these values, or else with each search word.
QUERIES = {
    "show": list(SELECTIONS),
    "list": [*QUESTIONS, "lineages"],
    "of": ["lineages"],
    "parents_of": ["1"],
    "person": ["judge"],
    "about": ["ruling"],
    "question": ["next"],
    "system": ["CANARY-north"],
    "setting": ["question"],
    "questions": ["alone"],
    "panels": ["all"],
    "judges": ["models"],
    "exhibit": ["systems", "judgments", "elo", "votes", "ratings", "variants", "dynamics"],
    "outcome": [ReplyOutcome.RIGHT.value],
    "only": ["review", "solved"],
    "variant": ["full"],
    "subset": ["blind"],
    "archived": ["true"],
    "has_full_text": ["false"],
    "papers": ["1", "2"],
    "into": ["1"],
    "decision": ["maybe"],
    "lineage": ["1"],
    "import": ["1"],
    "among": ["outside"],
    "unread_in": ["1"],
    "include_imported": ["true"],
    "include_single": ["true"],
    "status": ["kept"],
    "subject": ["1"],
    "role": ["limitation"],
}
# These choose nothing that could hold a label, and are not tried.
UNTRIED = {
    "at",
    "reason",
    "ticked",
    "as",
    "format",
    "from",
    "lang",
    "model",
    "new",
    "next",
    "page",
    "paper",
    "run",
    "script",
    "seen",
    "version",
}
# By route name: a function from the project to the query or the form without which the route answers 404.
REQUIRED = {
    "agreement-items": lambda project: {"row": 0, "column": 0},
    "api-paper-picture": lambda project: a_box(project),
    "exam-people-part": lambda project: {"exhibit": "items"},
    "exam-report-part": lambda project: {"exhibit": "types"},
    "paper-picture": lambda project: a_box(project),
    "rated-papers": lambda project: {"paper": project.papers.earliest("pk").pk},
    "set-language": lambda project: {"language": "en"},
    "switch-role": lambda project: {"role": "annotator"},
}
METHODS = ("GET", "POST", "PATCH", "DELETE")
FORM = {"note": "A note.", "reason": "A reason."}


@dataclass(frozen=True)
class Route:
    name: str
    pattern: str

    @property
    def is_api(self):
        return self.pattern.startswith("api/")

    @property
    def parameters(self):
        return [name for _, name in PARAMETER.findall(self.pattern)]

    def paths(self, project):
        values = [self._values(converter, name, project) for converter, name in PARAMETER.findall(self.pattern)]
        return ["/" + PARAMETER.sub("{}", self.pattern).format(*chosen) for chosen in product(*values)]

    def required(self, project):
        return REQUIRED[self.name](project) if self.name in REQUIRED else {}

    def _values(self, converter, name, project):
        values = []
        if name in FILLERS:
            values = FILLERS[name](project)
        elif converter == "int":
            model_name = name.removesuffix("_id").replace("_", "")
            values = [pk for model in apps.get_models() if model._meta.model_name == model_name for pk in ids_of(model)]
        if not values:
            raise LookupError(f"Nothing fills <{name}> in {self.pattern}. Add a row to the scene, or add to FILLERS.")
        return values


@dataclass(frozen=True)
class Visit:
    route: Route
    # Such as "POST /items/3/final/ as fragment".
    request: str
    status: int
    # The headers and the body, with archives unpacked. Those of a 202 that came first are included.
    text: str


def a_box(project):
    pdf = PaperText.objects.filter(paper__project=project).exclude(file="").earliest("pk").file
    return {"pdf": pdf, "page": 1, "box": "0.1,0.1,0.2,0.12"}


def limitations_in_lineages(project):
    """One for each wording. All genes would double the time of a walk."""
    genes = Gene.objects.filter(role="limitation", genome__nodes__lineage__project=project).order_by("-pk")
    return sorted(dict(genes.values_list("content", "pk")).values())


def ids_of(model):
    return list(model._base_manager.order_by("pk").values_list("pk", flat=True))


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if not isinstance(entry.pattern, RoutePattern):
            raise LookupError(f"{entry.pattern} is a regular expression, which cannot be filled. Use path().")
        pattern = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from routes(entry, pattern)
        else:
            yield Route(entry.name, pattern)


def walk(client, project, *, words=(), methods=METHODS, follow=lambda route: True, only=None):
    """Visit each path by each method, as a page and as a fragment. Every visit is undone before the next."""
    for route in routes():
        if only is None or route.name in only:
            paths, required = route.paths(project), route.required(project)
            for method in (each for each in methods if route.is_api or each in METHODS[:2]):
                yield from _walk_route(client, route, method, paths, required, words, follow(route))


class _Query(QueryDict):
    """The class of `request.GET` during a walk, so that the keys of a form are not taken for those of a query."""


def _walk_route(client, route, method, paths, required, words, follow):
    for path in paths:
        for is_fragment in (False, True):
            with (
                mock.patch("django.core.handlers.wsgi.QueryDict", _Query),
                keys_read(_Query, "__contains__", "getlist") as keys,
                keys_read(HttpHeaders) as headers,
            ):
                first = visit(client, route, method, path, required, is_fragment=is_fragment, follow=follow)
            yield first
            if first.status == 405:
                return
            for key in sorted(keys - UNTRIED - required.keys()) if method == "GET" else ():
                for value in QUERIES.get(key, words):
                    query = required | {key: value}
                    yield visit(client, route, method, path, query, is_fragment=is_fragment, follow=follow)
            # A view that never asked who is calling has no fragment, and a refusal's is the page's message.
            if route.is_api or "HX-Request" not in headers or first.status in (403, 404):
                break


@contextmanager
def keys_read(mapping, *more_readers):
    keys = set()

    def noting(read):
        def note_and_read(query, key, *more, **options):
            # The middleware looks at every query to choose the language. That does not make each page read the key.
            if sys._getframe(1).f_globals is not vars(middleware):
                keys.add(key)
            return read(query, key, *more, **options)

        return note_and_read

    readers = {name: noting(getattr(mapping, name)) for name in ("__getitem__", *more_readers)}
    with mock.patch.multiple(mapping, **readers):
        yield keys


def visit(client, route, method, path, values, *, is_fragment=False, follow=False):
    """Send `values` as the query or in the form. The database and the cookies are left as they were."""
    options = {"headers": {"HX-Request": "true"} if is_fragment else {}, "follow": follow}
    cookies, earlier = deepcopy(client.cookies), []
    with transaction.atomic():
        if method == "GET":
            path += f"?{urlencode(values)}" if values else ""
            response = client.get(path, **options)
            # A page or route that waits for a slow report is read again once it has it.
            if response.status_code == 202:
                earlier = _lines_of(response)
            is_waiting = earlier or b'-state" hx-get' in getattr(response, "content", b"")
            if is_waiting and run_due(Q(task=REPORT_TASK)):
                response = client.get(path, **options)
        else:
            encoding = {"content_type": "application/json"} if route.is_api else {}
            body = values if method == "DELETE" else FORM | values
            response = getattr(client, method.lower())(path, body, **options, **encoding)
        text = "\n".join(earlier + _lines_of(response))
        transaction.set_rollback(True)
    client.cookies = cookies
    return Visit(route, f"{method} {path}{' as fragment' if is_fragment else ''}", response.status_code, text)


def _lines_of(response):
    headers = [f"{name}: {value}" for name, value in response.items() if name not in ("Content-Length", "Expires")]
    return [*headers, _text_of(response)]


def _text_of(response):
    body = response.getvalue()
    if body.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"\n".join(archive.read(name) for name in archive.namelist())
    return body.decode(errors="replace")
