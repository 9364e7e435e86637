"""The questions that systems write proposals for."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from arena.models.proposals import Question
from genomes.models import Lineage, Paper
from ideagene.errors import Refusal
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, clean_text, shorten

MAX_KEY = 200
MAX_LENGTH = 50_000


def ensure_questions(project: Project) -> None:
    """Give each lineage that asks a question its row. That follows the lineage until it has a proposal."""
    rows = {question.key: question for question in Question.objects.filter(project=project)}
    linked = {question.lineage_id for question in rows.values()}
    new = []
    for lineage in Lineage.objects.filter(project=project).exclude(question="").defer("extra").order_by("pk"):
        wording = {"title": lineage.title, "text": lineage.question, "domain": lineage.domain}
        row = rows.get(lineage.key)
        if row and row.lineage_id == lineage.pk:
            if any(getattr(row, name) != value for name, value in wording.items()):
                Question.objects.filter(pk=row.pk, proposals=None).update(**wording)
        elif row and row.lineage_id is None and row.text in ("", lineage.question):
            # Its proposals came before the lineage did.
            Question.objects.filter(pk=row.pk).update(lineage=lineage, **wording)
        elif lineage.pk not in linked:
            key = f"{lineage.key}-lineage" if row else lineage.key
            new.append(Question(project=project, key=key, lineage=lineage, **wording))
    Question.objects.bulk_create(new, ignore_conflicts=True)


def questions_of(project: Project) -> QuerySet[Question]:
    ensure_questions(project)
    return Question.objects.filter(project=project).order_by("pk")


def questions_keyed(project: Project, keys: Collection[str]) -> list[Question]:
    """All of them, if no key is given."""
    known = {question.key: question for question in questions_of(project)}
    if unknown := [key for key in keys if key not in known]:
        raise Refusal(f"{project} has no question with the key “{shorten(clean_line(unknown[0]), MAX_KEY)}”.")
    return [question for key, question in known.items() if not keys or key in keys]


@transaction.atomic
def pose_question(
    *, project: Project, by: Member | None, title: str, text: str, key: str = "", domain: str = ""
) -> Question:
    """A question that stands alone. Its key comes from its title, unless one is given."""
    ensure_questions(project)
    key = key or slugify(title, allow_unicode=True)[:60].strip("-") or title[:60]
    if not clean_text(text):
        raise Refusal("A question needs a text.")
    question = add_question(project=project, key=key, title=title, text=text, domain=domain)
    Event.record(project.pk, by, "question.added", question=question.pk)
    return question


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
    if not 0 < len(key) <= MAX_KEY:
        raise Refusal(f"A question needs a key of at most {MAX_KEY} characters.")
    if len(text) > MAX_LENGTH:
        raise Refusal(f"The question has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    wording = {"title": clean_line(title) or key, "text": text, "domain": clean_line(domain)}
    rest = {"lineage": lineage, "paper": paper, "criterion": clean_text(criterion)}
    question, _ = Question.objects.get_or_create(project=project, key=key, defaults=wording | rest)
    if text and not question.text:
        Question.objects.filter(pk=question.pk).update(**wording)
        question.refresh_from_db()
    elif text and question.text != text:
        raise Refusal(f"Another question already has the key “{key}”.")
    return question
