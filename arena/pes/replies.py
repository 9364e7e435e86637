"""The form of a judge's reply. One that lacks a score or a vote, or leaves the scale, is no reply."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema

from ideagene.llm.schemas import ANY_SPELLING, Line


def _not_a_truth_value(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give a number")
    return value


Points = Annotated[
    float,
    Field(ge=0, le=100),
    BeforeValidator(_not_a_truth_value),
    WithJsonSchema({"type": "integer", "minimum": 0, "maximum": 100}),
]


class Assessment(BaseModel):
    reason: Line
    inferred_lineage_fit: Points
    reused_part_support: Points
    lineage_reasoning_quality: Points
    limitation_validity: Points
    method_specificity: Points
    nontrivial_change: Points
    evaluation_rigor: Points
    frontier_importance: Points
    non_redundancy: Points
    feasibility: Points
    future_lineage_potential: Points
    parent_plausible: bool
    insertion_verdict: Annotated[Literal["accept", "redundant", "conflict"], ANY_SPELLING]
