"""The questions that systems write proposals for."""

from arena.models.proposals import Question
from genomes.models import Lineage, Paper
from ideagene.errors import Refusal
from ideagene.models import Project
from ideagene.text import clean_line, clean_text

MAX_KEY = 200
MAX_LENGTH = 50_000


def ensure_questions(project: Project) -> None:
    """Give each lineage that asks a question its row. That follows the lineage until it has a proposal."""
    rows = {question.key: question for question in Question.objects.filter(project=project)}
    new = []
    for lineage in Lineage.objects.filter(project=project).exclude(question="").defer("extra").order_by("pk"):
        wording = {"title": lineage.title, "text": lineage.question, "domain": lineage.domain}
        if (row := rows.get(lineage.key)) is None:
            new.append(Question(project=project, key=lineage.key, lineage=lineage, **wording))
        elif row.lineage_id is None and (not row.text or row.text == lineage.question):
            # Its proposals came before the lineage did.
            Question.objects.filter(pk=row.pk).update(lineage=lineage, **wording)
        elif row.lineage_id == lineage.pk and any(getattr(row, name) != value for name, value in wording.items()):
            Question.objects.filter(pk=row.pk, proposals=None).update(**wording)
    Question.objects.bulk_create(new, ignore_conflicts=True)


def check_question(key: str, text: str) -> None:
    if not 0 < len(key) <= MAX_KEY:
        raise Refusal(f"A question needs a key of at most {MAX_KEY} characters.")
    if len(text) > MAX_LENGTH:
        raise Refusal(f"The question has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")


def add_question(
    *,
    project: Project,
    key: str,
    title: str,
    text: str,
    domain: str = "",
    lineage: Lineage | None = None,
    paper: Paper | None = None,
    criterion: str = "",
) -> Question:
    """The same question again adds nothing, and one that was known by its key alone gets its text."""
    key, text = clean_line(key), clean_text(text)
    check_question(key, text)
    wording = {"title": clean_line(title) or key, "text": text, "domain": clean_line(domain)}
    rest = {"lineage": lineage, "paper": paper, "criterion": clean_text(criterion)}
    question, _ = Question.objects.get_or_create(project=project, key=key, defaults=wording | rest)
    if text and not question.text:
        Question.objects.filter(pk=question.pk).update(**wording)
        question.refresh_from_db()
    elif text and question.text != text:
        raise Refusal(f"Another question already has the key “{key}”.")
    return question
