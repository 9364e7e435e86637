"""What each area above the engine adds to the scene of `canaries.py` and to the walk of `routes.py`."""

from tests.support.planting import (
    arena_battles,
    arena_board,
    arena_pes,
    arena_proposals,
    exam_building,
    exam_scoring,
    exam_solving,
    ideation_knowledge,
    ideation_rating,
    ideation_writing,
)

AREAS = [
    arena_proposals,
    arena_pes,
    arena_battles,
    arena_board,
    exam_scoring,
    exam_building,
    exam_solving,
    ideation_knowledge,
    ideation_writing,
    ideation_rating,
]
