"""The API routes for questions across a project's atlas, and for finding its genes. They are for every member."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.atlas import questions
from annotation.atlas.json import GeneData, OriginData, PaperData, describe_gene, describe_origin, describe_paper
from annotation.atlas.loading import load_around, record_sightings
from annotation.atlas.overview import QUESTIONS
from annotation.atlas.ranking import RANKING, SEARCH, in_ranked_order
from annotation.atlas.records import AtlasStep, Resolution
from annotation.atlas.search import MAX_QUERY, FoundGene, search_genes
from annotation.atlas.threads import Threads
from ideagene import access
from ideagene.api.base import paged
from ideagene.api.schema import Page, operation
from ideagene.models import Member
from ideagene.text import clean_line

# Each answer needs the lineages around its gene.
ANSWERS_A_PAGE = 50


class UnknownStep(TypedDict):
    """A step that could change the answer. If it has a label, that says nothing of the gene."""

    id: int
    resolution: Resolution


class GeneAnswer(TypedDict):
    """`simulated` and `imported` tell whether any label that the answer rests on is so."""

    gene: GeneData
    paper: PaperData
    unknown_steps: list[UnknownStep]
    simulated: bool
    imported: bool


class LimitationAnswer(GeneAnswer):
    """`lost_in` and `unlisted_in` are steps. `attempts` and `addressed_elsewhere` address an earlier form of it."""

    papers: int
    lost_in: list[int]
    unlisted_in: list[int]
    attempts: list[int]
    addressed_elsewhere: list[int]


class MechanismAnswer(GeneAnswer):
    """`crossings` are the steps that carry it into a new setting."""

    papers: list[int]
    years: int | None
    domains: list[str]
    crossings: list[int]


class SearchAnswer(GeneAnswer):
    arose: list[OriginData]


Describe = Callable[[Threads, Any], GeneAnswer]


@operation("atlas_open_limitations", Page("limitations", LimitationAnswer), gives_report=True)
@api_view(["GET"])
def limitations(request: Request, slug: str) -> Response:
    """The limitations that no later gene is known to address. One with `unknown_steps` may not be open."""
    return _ranked(request, slug, "limitations", "limitations", _limitation)


@operation("atlas_longest_mechanisms", Page("mechanisms", MechanismAnswer), gives_report=True)
@api_view(["GET"])
def longest(request: Request, slug: str) -> Response:
    """The mechanisms that were passed on, those that lasted longest first."""
    return _ranked(request, slug, "longest", "mechanisms", _mechanism)


@operation("atlas_cross_domain_mechanisms", Page("mechanisms", MechanismAnswer), gives_report=True)
@api_view(["GET"])
def crossed(request: Request, slug: str) -> Response:
    """The mechanisms that moved to another domain or setting."""
    return _ranked(request, slug, "crossed", "mechanisms", _mechanism)


@operation(
    "atlas_search_genes", Page("genes", SearchAnswer), parameters=[OpenApiParameter("q", str)], gives_report=True
)
@api_view(["GET"])
def genes(request: Request, slug: str) -> Response:
    """The genes that have every word of `q` in their wording or evidence, each with where it arose."""
    member, query = access.member_of(request, slug), clean_line(request.query_params.get("q", "")[:MAX_QUERY])

    def rows_of(page: Iterable[int]) -> list[GeneAnswer]:
        threads = Threads(load_around(member, genes=page))
        return _show(member, threads, in_ranked_order(search_genes(threads.atlas, query, among=page), page), _found)

    return paged(request, SEARCH.current_for(member, query=query), "genes", rows_of, size=ANSWERS_A_PAGE)


def _ranked(request: Request, slug: str, question: str, name: str, describe: Describe) -> Response:
    member = access.member_of(request, slug)

    def rows_of(page: Iterable[int]) -> list[GeneAnswer]:
        threads = Threads(load_around(member, genes=page))
        return _show(member, threads, in_ranked_order(QUESTIONS[question].answer(threads), page), describe)

    ranking = RANKING.current_for(member)
    return paged(request, ranking["answers"][question], name, rows_of, size=ANSWERS_A_PAGE)


def _show(member: Member, threads: Threads, found: Sequence[Any], describe: Describe) -> list[GeneAnswer]:
    """Seeing them is recorded."""
    steps = [step for each in found for step in _rests_on(threads, each)]
    record_sightings(member, threads.atlas, steps=steps, genes=[each.gene for each in found])
    return [describe(threads, each) for each in found]


def _rests_on(threads: Threads, found: Any) -> list[AtlasStep]:
    return questions.steps_behind(threads, found.gene, only_origin=isinstance(found, FoundGene))


def _gene_answer(threads: Threads, found: Any, unknown: Iterable[AtlasStep]) -> GeneAnswer:
    gene, steps = threads.atlas.genes[found.gene], _rests_on(threads, found)
    return {
        "gene": describe_gene(gene),
        "paper": describe_paper(threads.atlas.papers[gene.paper]),
        "unknown_steps": [{"id": step.id, "resolution": Resolution(step.resolution)} for step in unknown],
        "simulated": any(step.is_simulated for step in steps),
        "imported": not all(step.has_gold for step in steps),
    }


def _limitation(threads: Threads, found: questions.OpenLimitation) -> LimitationAnswer:
    return {
        **_gene_answer(threads, found, found.unknown_steps),
        "papers": found.papers,
        "lost_in": [step.id for step in found.lost_in],
        "unlisted_in": [step.id for step in found.unlisted_in],
        "attempts": [link.target for link in found.attempts],
        "addressed_elsewhere": [link.target for link in found.addressed_elsewhere],
    }


def _mechanism(threads: Threads, found: questions.MechanismThread) -> MechanismAnswer:
    return {
        **_gene_answer(threads, found, found.unknown_steps),
        "papers": list(found.papers),
        "years": found.years,
        "domains": list(found.domains),
        "crossings": [step.id for step in found.crossings],
    }


def _found(threads: Threads, found: FoundGene) -> SearchAnswer:
    starts = questions.origins_of(threads, found.gene)
    return {
        **_gene_answer(threads, found, (step for start in starts for step in start.unknown_steps)),
        "arose": [describe_origin(start.gene, start.origin, start.donor) for start in starts],
    }
