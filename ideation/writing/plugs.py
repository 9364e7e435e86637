from ideagene.db import guards
from ideation.models.ideas import DraftReview, IdeaDraft, Steer


def register() -> None:
    for model in (IdeaDraft, DraftReview, Steer):
        guards.append_only(model)
