"""The reply that a model is asked for: IG-Bench's first shape, so that its scorer can read it too."""

from typing import Annotated

from pydantic import BaseModel, StringConstraints

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class IdeaGenome(BaseModel):
    problem_niche: Words
    core_mechanism: Words
    inherited_genes: list[str]
    mutated_or_novel_genes: list[str]
    addressed_limitation: str
    expected_contribution: str


class Rationale(BaseModel):
    parent_or_source_ideas: list[str]
    why_next_step: str
    lineage_risk: str


class Idea(BaseModel):
    idea_title: Words
    idea_genome: IdeaGenome
    evolution_rationale: Rationale
    evaluation_plan: str
