"""Gathering an idea's sources, as its variant has them."""

from collections.abc import Callable
from typing import Any

from genomes.building.citations import record_of
from genomes.importing.records import PaperRecord
from genomes.similarity.texts import MAX_CHARACTERS
from ideagene.errors import Refusal
from ideation.knowledge.neighbours import abstracts_of, neighbours_of
from ideation.knowledge.suggesting import random_entities, suggest
from ideation.models.ideas import Idea, Variant
from ideation.writing.ancestry import ancestry_of

REFERENCES = 10
ENTITIES = 30
COMPANIONS = 4


def describe_paper(record: PaperRecord, paper_id: int | None) -> dict[str, Any]:
    details = {name: getattr(record, name) for name in ("title", "year", "authors", "venue", "doi", "arxiv_id")}
    return {"id": paper_id, **details, "abstract": record.abstract[:MAX_CHARACTERS]}


def gather(idea: Idea, note: Callable[[str], None]) -> dict[str, Any]:
    """Each variant differs from the full one in one thing, so `no_references` has the same entities as that."""
    paper, variant = idea.paper, idea.variant
    core = describe_paper(record_of(paper, abstracts_of([paper.pk]).get(paper.pk, "")), paper.pk)
    sources: dict[str, Any] = {"core": core, "references": [], "entities": [], "lineage": None, "remarks": []}
    if variant == Variant.CORE_ONLY:
        return sources
    note("Finding the core paper's references")
    neighbours = neighbours_of(paper, REFERENCES, fetch=idea.searches_services, note=note)
    if variant != Variant.NO_REFERENCES:
        sources["remarks"] += neighbours.searched
        sources["references"] = [
            describe_paper(each.record, each.paper.pk if each.paper else None) | {"likeness": each.likeness}
            for each in neighbours.kept
        ]
    if variant != Variant.NO_ENTITIES:
        note("Finding entities")
        if variant == Variant.RANDOM_ENTITIES:
            names = random_entities(idea.project, ENTITIES, seed=paper.pk * 1000 + idea.take)
            sources["entities"] = [{"name": name, "co_occurs_with": []} for name in names]
        else:
            sources["entities"] = [
                {"name": each.name, "co_occurs_with": [name for name, _ in each.co_occurs_with[:COMPANIONS]]}
                for each in suggest(idea.project, [paper, *neighbours.kept], ENTITIES)
            ]
        if not sources["entities"]:
            sources["remarks"].append("The entity store had nothing to suggest.")
    if variant == Variant.LINEAGE:
        sources["lineage"] = idea.lineage and ancestry_of(paper, idea.lineage)
        if not sources["lineage"]:
            raise Refusal("The core paper is no longer in a lineage that has genes.")
    return sources
