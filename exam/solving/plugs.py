from annotation.kinds import KINDS
from exam.models.reviews import KeyReview
from exam.solving import demo
from exam.solving.kind import ExamKind
from ideagene.db import guards
from ideagene.demo import PARTS


def register() -> None:
    KINDS.add(ExamKind.code, ExamKind())
    guards.append_only(KeyReview)
    PARTS.add("exam campaign", demo.add_campaign)
