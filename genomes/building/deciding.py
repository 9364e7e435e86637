"""Accepting and rejecting candidates."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from genomes.building import editing
from genomes.building.citations import Namesakes, note_citation
from genomes.building.outline import Outline
from genomes.importing.records import PaperRecord
from genomes.importing.storing import store_papers
from genomes.literature.codes import Kinship
from genomes.literature.services import CITATION_SERVICES
from genomes.models import Candidate, Lineage, Paper, Step
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member

DECISIONS = ["accept", "add", "reject", "restore"]


def undecided(outline: Outline, seeds: Collection[int]) -> QuerySet[Candidate]:
    """Best first. One that a step already joins to its seed is decided, however that step was made."""
    steps = Step.objects.filter(lineage=outline.lineage)
    seed, paper = OuterRef("seed"), OuterRef("paper")
    is_linked = Q(Exists(steps.filter(sources__paper=paper, target__paper=seed))) | Q(
        Exists(steps.filter(sources__paper=seed, target__paper=paper))
    )
    # An accepted paper that was removed from the lineage again is open to a new decision.
    is_gone = Q(state=Candidate.State.ACCEPTED) & ~Exists(outline.lineage.nodes.filter(paper=paper))
    waiting = outline.lineage.candidates.filter(Q(state=Candidate.State.PROPOSED) | is_gone, ~is_linked, seed__in=seeds)
    return waiting.order_by("-score", "pk")


def rejected(outline: Outline, seeds: Collection[int]) -> QuerySet[Candidate]:
    return outline.lineage.candidates.filter(state=Candidate.State.REJECTED, seed__in=seeds).order_by("-score", "pk")


def decide(*, lineage: Lineage, candidate_id: int, decision: str, by: Member | None) -> Candidate:
    """`accept` adds the paper and links it to its seed; `add` leaves it unlinked. Call it outside a transaction."""
    if decision not in DECISIONS:
        raise Refusal(f"A decision is one of: {', '.join(DECISIONS)}.")
    candidate = _load(lineage, candidate_id)
    paper = _paper_for(candidate, by) if decision in ("accept", "add") else None
    with transaction.atomic():
        editing.lock(lineage)
        candidate = _load(lineage, candidate_id)
        if paper:
            _take_in(candidate, paper, by, is_linked=decision == "accept")
        states = {"reject": Candidate.State.REJECTED, "restore": Candidate.State.PROPOSED}
        candidate.state = states.get(decision, Candidate.State.ACCEPTED)
        candidate.save(update_fields=["state"])
        Event.record(lineage.project_id, by, f"candidate.{candidate.state}", lineage=lineage.pk, candidate=candidate.pk)
    return candidate


def _load(lineage: Lineage, candidate_id: int) -> Candidate:
    if candidate := lineage.candidates.select_related("seed", "paper").filter(pk=candidate_id).first():
        return candidate
    raise Outdated("This lineage has no such candidate. A newer search may have replaced it.")


def _paper_for(candidate: Candidate, by: Member | None) -> Paper:
    if candidate.paper:
        return candidate.paper
    project, record = candidate.lineage.project, PaperRecord(**candidate.record)
    # It may have been imported since it was proposed.
    if paper := Namesakes.of(project.pk, [record]).paper_for(record):
        return paper
    outline = Outline(candidate.lineage)
    editing.require_room(outline)
    _seed_node(outline, candidate)
    name = CITATION_SERVICES[candidate.service].name if candidate.service else "A literature service"
    return store_papers(project=project, records=[record], name=name, by=by).papers[0]


def _seed_node(outline: Outline, candidate: Candidate) -> int:
    if node := outline.node_of(candidate.seed_id):
        return node.pk
    raise Outdated(f"“{candidate.seed}” is no longer in the lineage.")


def _take_in(candidate: Candidate, paper: Paper, by: Member | None, *, is_linked: bool) -> None:
    lineage = candidate.lineage
    seed = _seed_node(Outline(lineage), candidate)
    node = editing.add_paper(lineage=lineage, paper=paper, by=by).pk
    source, target = (node, seed) if candidate.kinship == Kinship.PARENT else (seed, node)
    if is_linked and not lineage.steps.filter(sources=source, target=target).exists():
        editing.link(lineage=lineage, source_ids=[source], target_id=target, by=by)
    # The other seeds' proposals of this paper now point into the project too, with their citations.
    same = lineage.candidates.filter(Q(pk=candidate.pk) | Q(key=candidate.key, paper=None))
    for each in same.exclude(service="").select_related("seed"):
        note_citation(each.seed, each.kinship, paper, each.service, each.passages)
    same.update(paper=paper)
    candidate.paper = paper
