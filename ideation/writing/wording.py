"""The prompts in use. A changed wording is a new file with the next number."""

from ideagene.llm.prompts import Prompt

_HERE = "ideation.writing"
REVIEW = Prompt(_HERE, "review", 1)
