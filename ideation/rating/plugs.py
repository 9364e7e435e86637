from annotation.kinds import KINDS
from ideagene.db import guards
from ideation.models.rubrics import Rubric, RubricTrial
from ideation.rating.kind import RatingKind


def register() -> None:
    KINDS.add(RatingKind.code, RatingKind())
    guards.append_only(RubricTrial)
    guards.add(guards.Guard("a_rubrics_text_never_changes", Rubric._meta.db_table, "UPDATE", "NEW.text <> OLD.text"))
