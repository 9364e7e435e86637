"""The prompts in use. A changed wording is a new file with the next number."""

from ideagene.llm.prompts import Prompt
from ideation.models.ideas import STAGES

_HERE = "ideation.writing"
FIRST_DRAFT = {stage: Prompt(_HERE, stage, 1) for stage in STAGES}
REVISE = Prompt(_HERE, "revise", 1)
# The close of every prompt for the writer.
MANNER = Prompt(_HERE, "manner", 1)
REVIEW = Prompt(_HERE, "review", 1)
ALL = ", ".join(map(str, [*FIRST_DRAFT.values(), REVISE, MANNER, REVIEW]))
