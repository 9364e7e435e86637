from ideagene.db import guards
from ideagene.jobs.running import TASKS
from ideation.models.rubrics import Rubric, RubricTrial
from ideation.rubrics import inducing


def register() -> None:
    TASKS.add(inducing.INDUCE, inducing.inducing_task)
    TASKS.add(inducing.TRY, inducing.trial_task)
    guards.append_only(RubricTrial)
    guards.add(guards.Guard("a_rubrics_text_never_changes", Rubric._meta.db_table, "UPDATE", "NEW.text <> OLD.text"))
