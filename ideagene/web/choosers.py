"""The server's side of a `forms.Chooser`. What is ticked lives in the page, so this stores nothing."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, JsonResponse
from django.template.loader import render_to_string

from ideagene.text import find_by_words, whole_number

ROWS_A_PAGE = 10


def chooser_response(
    request: HttpRequest,
    *,
    find: Callable[[str, str], Iterable[int]],
    load: Callable[[Any], Iterable[Any]],
    choosable: Callable[[], set[int]],
    no_match: str,
) -> JsonResponse:
    """A page of the rows that match, the ids of them all, and the ticked ids that are no longer `choosable`.

    `find` takes the words and the scope, and `load` a page's ids. The script posts, since thousands of ticked ids do
    not fit into an address.
    """
    asked: Any = request.POST or request.GET
    scope, ticked = asked.get("among", ""), {whole_number(each) or 0 for each in asked.get("ticked", "").split()}
    ids = [pk for pk in find(asked.get("q", "")[:300], scope) if scope != "ticked" or pk in ticked]
    page = Paginator(ids, ROWS_A_PAGE).get_page(asked.get("page"))
    context = {"page": page, "rows": load(page.object_list), "no_match": no_match}
    html = render_to_string("parts/chooser.html#found", context)
    return JsonResponse({"html": html, "ids": ids, "gone": sorted(ticked and ticked - choosable())})


def titles_response(
    request: HttpRequest, titles: Mapping[int, str], link: Callable[[int], str] = lambda pk: ""
) -> JsonResponse:
    """The `chooser_response` for choices that are found by their titles. `link` gives the address of one's page."""
    return chooser_response(
        request,
        find=lambda words, _scope: find_by_words(titles.items(), words),
        load=lambda ids: [{"pk": pk, "title": titles[pk], "link": link(pk)} for pk in ids],
        choosable=lambda: set(titles),
        no_match="No title matches.",
    )
