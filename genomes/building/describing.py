"""Lineages and candidates as the API and the commands give them: without labels or genes."""

from typing import Any

from genomes.building import citations, deciding, editing
from genomes.building.outline import Outline
from genomes.models import Candidate, CitationList, Lineage

LISTED = ["id", "key", "title", "domain"]


def lineage_data(lineage: Lineage) -> dict[str, Any]:
    outline, held = Outline(lineage), editing.held_steps(lineage)
    return {name: getattr(lineage, name) for name in [*LISTED, "question"]} | {
        "nodes": [
            {"id": node.pk, "paper": node.paper_id, "title": node.paper.title, "year": node.paper.year}
            for node in outline.nodes
        ],
        "steps": [
            {
                "id": step.pk,
                "sources": [source.pk for source in outline.sources(step)],
                "target": step.target_id,
                "is_held": step.pk in held,
            }
            for step in outline.steps
        ],
        "warnings": outline.warnings(),
    }


def candidates_data(outline: Outline, seeds: list[int]) -> dict[str, Any]:
    return {
        "candidates": [_candidate_data(candidate) for candidate in deciding.undecided(outline, seeds)],
        "rejected": [_candidate_data(candidate) for candidate in deciding.rejected(outline, seeds)],
        "lists": lists_data(seeds),
    }


def _candidate_data(candidate: Candidate) -> dict[str, Any]:
    return {
        "id": candidate.pk,
        "seed": candidate.seed_id,
        "kinship": candidate.kinship,
        "paper": candidate.paper_id,
        **{name: candidate.record[name] or None for name in ("title", "year", "doi", "arxiv_id")},
        "score": round(candidate.score, 3),
        **{name: getattr(candidate, name) for name in ("reasons", "cautions", "passages")},
    }


def lists_data(seeds: list[int]) -> list[dict[str, Any]]:
    return [
        {
            "seed": listing.paper_id,
            "service": listing.service,
            "kinship": listing.kinship,
            "coverage": listing.coverage,
            "message": citations.account_of(listing),
        }
        for listing in CitationList.objects.filter(paper__in=seeds).defer("links").order_by("pk")
    ]
