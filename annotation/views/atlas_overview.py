"""The atlas's first page, its long lists and its search."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotation.atlas.limitations import offer_actions
from annotation.atlas.loading import load_around, load_lineages, record_picture, record_sightings
from annotation.atlas.overview import QUESTIONS, AnswerRow, LineageRow, Rows, genes_passed_on
from annotation.atlas.picture.drawing import draw_lineage
from annotation.atlas.ranking import RANKING, SEARCH, Ranking, in_ranked_order
from annotation.atlas.records import Atlas
from annotation.atlas.search import MAX_QUERY, search_genes
from annotation.atlas.threads import Threads
from annotation.views.atlas import ADDRESSES
from ideagene import access
from ideagene.jobs.reports import SlowReport
from ideagene.models import Member
from ideagene.text import clean_line
from ideagene.web.http import is_fragment, paginate

FIRST_ANSWERS = 4
FIRST_LINEAGES = 10


@require_safe
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_of(request, slug)
    query, name = clean_line(request.GET.get("q", "")[:MAX_QUERY]), request.GET.get("list", "")
    name = name if name in (*QUESTIONS, "lineages") and not query else ""
    context: dict[str, Any] = {"query": query, "questions": QUESTIONS, "list": name}
    report: SlowReport[Any] = SEARCH if query else RANKING
    arguments = {"query": query} if query else {}
    context["state"] = state = report.state_for(member, **arguments)
    if state.data is None:
        return render(request, "annotation/atlas/waiting.html", context)
    if is_fragment(request):
        return HttpResponseClientRefresh()
    if not (name or query):
        return render(request, "annotation/atlas/overview.html", context | _first_page(member, state.data))
    if query:
        page = paginate(request, state.data)
        rows = _rows(load_around(member, genes=page))
        found = in_ranked_order(search_genes(rows.atlas, query, among=page), page)
        context["rows"] = _show(member, rows, Rows.found, found)
    elif name == "lineages":
        page = paginate(request, state.data["lineages"])
        context["rows"] = _lineages(_rows(load_lineages(member, page)), page)
    else:
        page = paginate(request, state.data["answers"][name])
        context |= _answers(member, _rows(load_around(member, genes=page)), name, page)
    return render(request, "annotation/atlas/list.html", context | {"page": page})


def _rows(atlas: Atlas) -> Rows:
    return Rows(Threads(atlas), ADDRESSES)


def _first_page(member: Member, ranking: Ranking) -> dict[str, Any]:
    if ranking["lead"] is None:
        return {}
    first, lineages = ranking["lineages"][:FIRST_LINEAGES], [ranking["lead"]]
    genes = {name: found[:FIRST_ANSWERS] for name, found in ranking["answers"].items()}
    shown = [gene for some in genes.values() for gene in some]
    rows, picture = _rows(load_around(member, lineages=lineages, genes=shown, beside=first)), None
    lead = rows.atlas.lineages.get(ranking["lead"])
    # A picture without threads would show an annotator imported labels unasked, and their answers would be marked.
    if lead and (genes_passed_on(lead) or not member.is_annotator):
        picture = draw_lineage(rows.atlas, lead.id, rows.addresses, rows.threads)
        record_picture(member, picture)
    return {
        "picture": picture,
        "answers": [
            {"name": name, "count": len(ranking["answers"][name]), **_answers(member, rows, name, genes[name])}
            for name in QUESTIONS
        ],
        "lineages": _lineages(rows, first),
        "lineage_count": len(ranking["lineages"]),
        "has_fates": ranking["has_fates"],
        "has_hidden": ranking["has_hidden"],
    }


def _lineages(rows: Rows, ids: Iterable[int]) -> list[LineageRow]:
    return [rows.lineage(rows.atlas.lineages[pk]) for pk in ids if pk in rows.atlas.lineages]


def _answers(member: Member, rows: Rows, name: str, genes: Iterable[int]) -> dict[str, Any]:
    """The context of a list of answers, with the buttons of its open limitations."""
    question = QUESTIONS[name]
    shown = _show(member, rows, question.row, in_ranked_order(question.answer(rows.threads), genes))
    actions = offer_actions(member, rows.threads, [each.gene.id for each in shown])
    return {"question": question, "rows": shown, "actions": actions}


def _show(member: Member, rows: Rows, row: Callable[[Rows, Any], AnswerRow], found: Iterable[Any]) -> list[AnswerRow]:
    """Seeing them is recorded."""
    shown = [row(rows, each) for each in found]
    steps = [step for each in shown for step in each.steps]
    record_sightings(member, rows.atlas, steps=steps, genes=[each.gene.id for each in shown])
    return shown
