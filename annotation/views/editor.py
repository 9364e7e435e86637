"""What the annotator's and the adjudicator's screens share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.crypto import salted_hmac

from annotation.drafts import Write
from annotation.kinds import Data, kind_of
from annotation.models import Drafted, Item
from ideagene.errors import Invalid, Refusal
from ideagene.web.requests import is_fragment, whole_number

# The page's script swaps in only responses with this header, and so never a proxy's or a sign-in page.
MARK = "X-IdeaGene-Editor"


def show(
    request: HttpRequest,
    template: str,
    work: Drafted,
    item: Item,
    values: Data,
    answers: Sequence[Data],
    **more: Any,
) -> HttpResponse:
    kind = kind_of(work.campaign)
    context = {
        "work": work,
        "item": item,
        "campaign": work.campaign,
        "kind": kind,
        "contradictions": kind.contradictions(item, values),
        # Names the browser's copy of unsaved work. Ids alone repeat from one site on a machine to the next.
        "storage_key": salted_hmac("draft", f"{template}:{work.pk}:{work.created_at}").hexdigest(),
        **kind.screen(item, values, answers),
        **more,
    }
    return marked(render(request, template, context | {"frame": _frame(request)}))


def marked(response: HttpResponse) -> HttpResponse:
    response[MARK] = "screen"
    return response


def _frame(request: HttpRequest) -> str:
    return "annotation/editor_fragment.html" if is_fragment(request) else "annotation/editor_page.html"


def go_on(request: HttpRequest, url: str, screen: Callable[[], HttpResponse] | None = None) -> HttpResponse:
    """Move to `url`. With a `screen`, htmx gets it in the same response and the page does not load again."""
    if not is_fragment(request):
        return redirect(url)
    response = screen() if screen else marked(HttpResponse())
    response["HX-Replace-Url" if screen else "HX-Redirect"] = url
    return response


def problems_shown(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """A refusal goes into the screen's list of problems, and the form stays as it is."""

    @wraps(view)
    def guarded(request: HttpRequest, **ids: int) -> HttpResponse:
        try:
            return view(request, **ids)
        except Refusal as refusal:
            if not is_fragment(request):
                raise
            errors = refusal.errors if isinstance(refusal, Invalid) else {"": [str(refusal)]}
            response = JsonResponse({"problems": errors}, status=refusal.status)
            response[MARK] = "refused"
            return response

    return guarded


def write_from(request: HttpRequest, item: Item) -> Write:
    return Write(
        values=kind_of(item.campaign).from_form(item, request.POST),
        seen_version=whole_number(request.POST.get("draft_version")) or 0,
        tab="".join(filter(str.isalnum, request.POST.get("tab", "")))[:40],
        count=whole_number(request.POST.get("count")) or 0,
    )


def saved(work: Drafted, item: Item, obstacle: str | None) -> HttpResponse:
    contradictions = kind_of(item.campaign).contradictions(item, work.draft)
    response = JsonResponse({"version": work.draft_version, "contradictions": contradictions, "obstacle": obstacle})
    response[MARK] = "saved"
    return response


def acknowledged() -> HttpResponse:
    return HttpResponse(status=204, headers={MARK: "noted"})
