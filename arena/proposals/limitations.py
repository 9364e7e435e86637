"""Questions that are made from the atlas's open limitations."""

from itertools import count

from django.db import transaction

from annotation.atlas.limitations import ChosenLimitation
from arena.models import Question
from arena.proposals.questions import add_question, questions_of
from ideagene.models import Event, Member
from ideagene.text import clean_line, shorten

# It does not call the limitation open, which would be a label that judges read.
TEXT = (
    "The paper “{paper}”{year}, in the lineage “{lineage}”, has this limitation:\n\n> {content}\n\n"
    "What should be done next to overcome it?"
)


@transaction.atomic
def ask_about_limitation(*, limitation: ChosenLimitation, by: Member) -> tuple[Question, bool]:
    """The limitation's question, and whether it is new.

    Everyone sees a question's key and title, so only its text names the gene and the paper.
    """
    project, paper, lineage = by.project, limitation.paper, limitation.lineage
    project.lock()
    for question in Question.with_removed.filter(project=project, limitation__in=limitation.same_genes):
        while question.merged_into:
            question = question.merged_into
        if not question.is_removed:
            return question, False
    taken = {*questions_of(project).values_list("key", flat=True)}
    taken.update(Question.with_removed.filter(project=project, is_removed=True).values_list("key", flat=True))
    number = next(number for number in count(1) if f"limitation-{number}" not in taken)
    year = f" ({paper.year})" if paper.year else ""
    question = add_question(
        project=project,
        key=f"limitation-{number}",
        title=f"Limitation {number}, of “{shorten(lineage.title, 120)}”",
        text=TEXT.format(paper=paper.title, year=year, lineage=lineage.title, content=clean_line(limitation.content)),
        domain=lineage.domain,
        lineage=lineage,
    )
    question.limitation = limitation.gene
    question.save(update_fields=["limitation"])
    Event.record(project.pk, by, "question.added", question=question.pk)
    return question, True
