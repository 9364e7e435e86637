"""One reviewer: a score and feedback for one text on one criterion. It loads pydantic, so import it late."""

from pydantic import BaseModel, Field

from ideagene.llm.client import Client
from ideagene.llm.schemas import Line
from ideation.writing.fitting import fit
from ideation.writing.wording import REVIEW

MAX_FEEDBACK = 1500


class Verdict(BaseModel):
    # First, so that the score follows from the reasons.
    feedback: Line = Field(min_length=1, max_length=MAX_FEEDBACK)
    score: int = Field(ge=1, le=5)


def review(
    client: Client, *, stage: str, criterion: str, rubric: str, text: str, background: str = "", nearest: str = ""
) -> Verdict:
    """Raises ModelFailure, and never makes a score up. `briefing.py` words the background and the nearest work."""
    names = {"stage": stage, "criterion": criterion}
    room = client.room(REVIEW, Verdict, rubric="", text="", background="", nearest="", **names)
    parts = fit(room, rubric=(rubric, 6), text=(text, 8), background=(background or "None.", 4), nearest=(nearest, 4))
    return client.ask(REVIEW, Verdict, temperature=0, sample=0, **names, **parts)
