"""The lineage editor. It reads no label and no gene, so it is safe for a curator who also annotates.

Every change is a form that leads back to the editor as it was being viewed.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from genomes.access import load_lineage
from genomes.candidates import decisions
from genomes.candidates.search import search_jobs, start_gathering
from genomes.forms import EditLineageForm, LineageChangeForm, LineageForm
from genomes.lineages import edits
from genomes.lineages.drawing import PAPERS_A_PART, draw, part_with
from genomes.lineages.outline import Outline, held_steps, is_against_time
from genomes.literature.services import CITATION_SERVICES, lookups_are_on
from genomes.models import Lineage, Node, Reference, Screening, Step
from genomes.papers.catalog import search_by_details
from genomes.references.ranking import explain_missing_list, rank_references
from genomes.views.references import add_and_announce
from genomes.vocabulary import Kinship
from ideagene import access
from ideagene.corrections.making import NoChange, try_correction
from ideagene.errors import Outdated, Refusal
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Job, Member, Role
from ideagene.models.jobs import UNFINISHED
from ideagene.text import shorten, whole_number
from ideagene.web.corrections import announce, correction_page
from ideagene.web.http import paginate

DECIDED = {"accept": "Added and linked", "add": "Added", "reject": "Rejected", "restore": "Restored"}

MOST_FOUND = 8
CANDIDATES_A_PAGE = 15
CAPTION_CHARACTERS = 58


def _posted_id(request: HttpRequest, name: str) -> int:
    return whole_number(request.POST.get(name)) or 0


def _posted_ids(request: HttpRequest, name: str) -> list[int]:
    return [whole_number(each) or 0 for each in request.POST.getlist(name) if each]


def _back_to_editor(request: HttpRequest, lineage: Lineage, **changes: object) -> HttpResponse:
    view = {name: request.GET[name] for name in ("node", "show", "page") if name in request.GET} | changes
    return redirect(f"{reverse('lineage-edit', args=[lineage.pk])}?{urlencode(view)}")


@require_http_methods(["GET", "POST"])
def new(request: HttpRequest, slug: str) -> HttpResponse:
    curator = access.member_of(request, slug, Role.CURATOR)
    form = LineageForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_shown_in(form):
            lineage = edits.create_lineage(project=curator.project, by=curator, **form.cleaned_data)
            return redirect("lineage-edit", lineage.pk)
    return render(request, "genomes/lineage_editor/new.html", {"form": form}, status=status_of(form))


@require_safe
def edit(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, _ = load_lineage(request, lineage_id)
    # A long lineage's papers are fetched only when someone wants to choose parents among them.
    if target := whole_number(request.GET.get("parents_of")):
        others = lineage.nodes.exclude(pk=target).values_list("pk", "paper__title", "paper__year")
        return render(request, "genomes/lineage_editor/chosen.html#parents", {"others": others})
    return render(request, "genomes/lineage_editor/editor.html", editor_context(request, lineage))


@require_safe
def search(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return render(
        request, "genomes/lineage_editor/found.html", search_context(request, load_lineage(request, lineage_id)[0])
    )


@require_safe
def progress(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, _ = load_lineage(request, lineage_id)
    job = progress_context(lineage)["job"]
    response = render(request, "genomes/lineage_editor/progress.html", {"lineage": lineage, "job": job})
    if not (job and job.is_unfinished):
        response["HX-Trigger"] = "gathered"
    return response


@require_POST
def describe(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    form = EditLineageForm(request.POST, lineage)
    if any(form.has_error(name, "outdated") for name in form.fields):
        # Only the dialog's fields are replaced, so that it stays open and can be sent again.
        response = render(request, "genomes/lineage_editor/editor.html#fields", {"form": form})
        response["HX-Retarget"] = response["HX-Reselect"] = "#details-fields"
        response["HX-Replace-Url"] = "false"
        return response
    details: dict[str, Any] = {field.name: field.data or "" for field in form}
    edits.update_lineage(lineage=lineage, by=curator, **details)
    return _back_to_editor(request, lineage)


@require_POST
def delete(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return _change_or_preview(request, lineage_id, "delete")


@require_POST
def add(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    paper = curator.project.papers.filter(pk=_posted_id(request, "paper")).first()
    if paper is None:
        raise Refusal("That paper is not in this project.")
    return _back_to_editor(request, lineage, node=edits.add_paper(lineage=lineage, paper=paper, by=curator).pk)


@require_POST
def add_reference(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    references = Reference.current().filter(citing__nodes__lineage=lineage)
    if (reference := references.filter(pk=_posted_id(request, "reference")).first()) is None:
        raise Outdated("No paper of this lineage has that reference. Someone may have removed it.")
    add_and_announce(request, curator, reference, lineage)
    return _back_to_editor(request, lineage)


@require_POST
def remove(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return _change_or_preview(request, lineage_id, "remove")


@require_POST
def link(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return _change_or_preview(request, lineage_id, "link")


@require_POST
def unlink(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return _change_or_preview(request, lineage_id, "unlink")


@require_POST
def reverse_step(request: HttpRequest, lineage_id: int) -> HttpResponse:
    return _change_or_preview(request, lineage_id, "reverse")


def _change(lineage: Lineage, *, by: Member, action: str, reason: str = "", **ids: Any) -> None:
    source, target, node = (whole_number(ids[name]) or 0 for name in ("source", "target", "node"))
    sources = [whole_number(each) or 0 for each in ids["sources"] or [] if each]
    changes: dict[str, Callable[..., object]] = {
        "link": partial(edits.link, source_ids=sources, target_id=target),
        "unlink": partial(edits.unlink, source_id=source, target_id=target),
        "reverse": partial(edits.reverse, source_id=source, target_id=target),
        "remove": partial(edits.remove_paper, node_id=node),
        "delete": edits.delete_lineage,
    }
    changes[action](lineage=lineage, by=by, reason=reason)


def _change_or_preview(request: HttpRequest, lineage_id: int, action: str) -> HttpResponse:
    """Make a change that touches no campaign at once. Any other goes to its preview."""
    lineage, curator = load_lineage(request, lineage_id)
    ids: dict[str, Any] = {name: request.POST.get(name, "") for name in ("source", "target", "node")}
    ids["sources"] = request.POST.getlist("sources")
    with suppress(NoChange):
        correct = partial(_change, lineage, by=curator, action=action, **ids)
        report = try_correction(curator.project, curator, correct, keep=lambda found: not found["effects"])
        if not report["correction"]:
            query = urlencode({"action": action} | {name: value for name, value in ids.items() if value}, doseq=True)
            url = f"{reverse('lineage-change', args=[lineage.pk])}?{query}"
            return HttpResponseClientRedirect(url) if "HX-Request" in request.headers else redirect(url)
        if action == "delete":
            announce(request, report)
            return redirect("lineages", curator.project.slug)
    return redirect("lineage-edit", lineage.pk) if action == "remove" else _back_to_editor(request, lineage)


@require_http_methods(["GET", "POST"])
def change(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    form = LineageChangeForm(request.POST or request.GET)
    back = f"{reverse('lineage-edit', args=[lineage.pk])}?{urlencode({'node': form.data.get('target', '')})}"
    if "action" in form.errors:
        raise Refusal("Choose the change in the lineage's editor.")
    onward = reverse("lineages", args=[curator.project.slug]) if form.data["action"] == "delete" else back
    lead = "A campaign asks about this lineage. Work that is already done is kept wherever it still holds."
    correct = partial(_change, lineage)
    return correction_page(
        request, curator, form, correct, title=f"Change {lineage}", back=back, onward=onward, lead=lead
    )


@require_POST
def order(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    if (move := request.POST.get("move")) in ("up", "down"):
        edits.move_paper(lineage=lineage, node_id=_posted_id(request, "node"), is_up=move == "up", by=curator)
    elif move == "year":
        edits.order_by_year(lineage=lineage, by=curator)
    else:
        raise Refusal("Move a paper up or down, or order all by year.")
    return _back_to_editor(request, lineage)


@require_POST
def gather(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    service = request.POST.get("service", "")
    start_gathering(lineage=lineage, node_ids=_posted_ids(request, "seeds"), service=service, by=curator)
    show = request.GET.get("show", "references")
    return _back_to_editor(request, lineage, show=Kinship.PARENT.value if show == "references" else show)


@require_POST
def decide(request: HttpRequest, lineage_id: int) -> HttpResponse:
    lineage, curator = load_lineage(request, lineage_id)
    candidate_id, decision = _posted_id(request, "candidate"), request.POST.get("decision", "")
    candidate = decisions.decide(lineage=lineage, candidate_id=candidate_id, decision=decision, by=curator)
    messages.success(request, f"{DECIDED[decision]}: {shorten(candidate.record['title'], 90)}")
    return _back_to_editor(request, lineage)


@dataclass
class StepLine:
    """A step as the editor lists it. It `is_held` if a campaign asks about it, and a change is then previewed."""

    sources: list[Node]
    target: Node
    is_held: bool

    @property
    def is_against_time(self) -> bool:
        return any(is_against_time(source.paper.year, self.target.paper.year) for source in self.sources)

    @property
    def caption(self) -> str:
        start = "hybrid of" if len(self.sources) > 1 else "from"
        end = " · against time" * self.is_against_time + " · in a campaign" * self.is_held
        width = max(4, (CAPTION_CHARACTERS - len(start + end)) // len(self.sources) - 3)
        return f"{start} {' + '.join(shorten(str(source.paper), width) for source in self.sources)}{end}"


def editor_context(request: HttpRequest, lineage: Lineage) -> dict[str, Any]:
    outline, held = Outline(lineage), held_steps(lineage)

    def line(step: Step) -> StepLine:
        return StepLine(outline.sources(step), outline.node(step.target_id), step.pk in held)

    wanted = whole_number(request.GET.get("node"))
    chosen = next((node for node in outline.nodes if node.pk == wanted), outline.nodes[0] if outline.nodes else None)
    ids = [node.pk for node in outline.nodes]
    part = part_with(ids, chosen.pk if chosen else None)
    nodes, drawn = list(map(outline.node, part)), set(part)
    steps = [step for step in outline.steps if step.target_id in drawn]
    drawing = draw(nodes, steps, {}, set(), sources_of=outline.sources)
    context = {
        "lineage": lineage,
        "form": EditLineageForm(None, lineage),
        "drawing": drawing,
        "edges": [(edge, line(edge.step)) for edge in drawing.edges],
        "part": part,
        "part_starts": [(number + 1, ids[number]) for number in range(0, len(ids), PAPERS_A_PART)],
        "warnings": outline.warnings(set(nodes)),
        "has_held_steps": bool(held),
        "chosen": chosen,
    }
    if chosen:
        place, edges = ids.index(chosen.pk), {(one.pk, other.pk) for one, other in outline.edges()}
        context |= _candidates_context(request, outline, chosen) | {
            "steps_in": [line(step) for step in outline.steps_into(chosen)],
            "steps_out": [line(step) for step in outline.steps if chosen in outline.sources(step)],
            "others": [(node.pk, node.paper.title, node.paper.year) for node in outline.nodes if node is not chosen],
            "can_rise": place > 0 and (ids[place - 1], chosen.pk) not in edges,
            "can_sink": place + 1 < len(ids) and (chosen.pk, ids[place + 1]) not in edges,
            "services": list(CITATION_SERVICES.values()) if lookups_are_on() else [],
        }
    return context | search_context(request, lineage) | progress_context(lineage)


def _candidates_context(request: HttpRequest, outline: Outline, chosen: Node) -> dict[str, Any]:
    seeds = [chosen.paper_id]
    waiting, rejected = decisions.undecided_candidates(outline, seeds), decisions.rejected_candidates(outline, seeds)
    counts = dict(waiting.order_by().values_list("kinship").annotate(Count("pk")))
    ranked = rank_references(chosen.paper)
    tabs = {
        "references": ("References", len(ranked)),
        Kinship.PARENT.value: ("Parents", counts.get(Kinship.PARENT, 0)),
        Kinship.CHILD.value: ("Children", counts.get(Kinship.CHILD, 0)),
        "rejected": ("Rejected", rejected.count()),
    }
    usual = "references" if ranked and not counts else Kinship.PARENT.value
    show = request.GET["show"] if request.GET.get("show") in tabs else usual
    if show == "references":
        advice = "" if ranked else explain_missing_list(chosen.paper)
        listed = paginate(request, ranked, CANDIDATES_A_PAGE)
        return {"candidate_tabs": tabs, "show": show, "page": listed, "advice": advice}
    waiting = waiting.annotate(is_maybe=Q(key__in=Screening.keys_in(outline.lineage, Screening.Decision.MAYBE)))
    page = paginate(request, rejected if show == "rejected" else waiting.filter(kinship=show), CANDIDATES_A_PAGE)
    return {
        "candidate_tabs": tabs,
        "show": show,
        "page": page,
        "candidates": [
            (each, outline.node_of(each.paper_id), decisions.external_url(each.record["doi"], each.record["arxiv_id"]))
            for each in page
        ],
        "lists": [listing for listing in decisions.citation_lists_data(seeds) if listing["kinship"] == show],
    }


def search_context(request: HttpRequest, lineage: Lineage) -> dict[str, Any]:
    query = request.GET.get("q", "")[:300].strip()
    papers = search_by_details(lineage.project_id, query).filter(is_archived=False)
    papers = papers.exclude(pk__in=lineage.nodes.values("paper"))
    some = list(papers[: MOST_FOUND + 1]) if query else []
    return {"lineage": lineage, "query": query, "found": some[:MOST_FOUND], "has_more": len(some) > MOST_FOUND}


def progress_context(lineage: Lineage) -> dict[str, Job | None]:
    jobs = search_jobs(lineage)
    return {"job": jobs.filter(state__in=UNFINISHED).order_by("pk").first() or jobs.order_by("pk").last()}
