from annotation.kinds import KINDS
from ideation.rating.kind import RatingKind


def register() -> None:
    KINDS.add(RatingKind.code, RatingKind())
