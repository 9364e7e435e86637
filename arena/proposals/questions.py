"""The questions that systems write proposals for."""

from collections.abc import Collection
from typing import Any, TypedDict

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.text import slugify

from arena.models import Question, Setting
from arena.proposals.effects import counting_effects
from genomes.models import Lineage, Paper
from ideagene.corrections import rows
from ideagene.corrections.making import correcting
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member, Project
from ideagene.text import clean_line, clean_text, count_of, shorten

MAX_KEY = 200
MAX_LENGTH = 50_000
KEYS_IN_WARNING = 5


def sync_lineage_questions(project: Project) -> None:
    """Give each lineage that asks a question its `Question`, which follows the lineage until it has a proposal."""
    # A removed question keeps its lineage from making it anew.
    known = Question.with_removed.filter(Q(is_removed=False) | Q(lineage__isnull=False), project=project)
    by_key = {question.key: question for question in known.order_by("-is_removed")}
    new = []
    for lineage in Lineage.objects.filter(project=project).exclude(question="").defer("extra").order_by("pk"):
        wording = {"title": lineage.title, "text": lineage.question, "domain": lineage.domain}
        row = by_key.get(lineage.key)
        if row and row.lineage_id == lineage.pk:
            if any(getattr(row, name) != value for name, value in wording.items()):
                Question.objects.filter(pk=row.pk, proposals=None).update(**wording)
        elif row and row.lineage_id is None and row.text in ("", lineage.question):
            # The question's proposals were imported before its lineage.
            Question.objects.filter(pk=row.pk).update(lineage=lineage, **wording)
        elif (key := f"{lineage.key}-lineage" if row else lineage.key) not in by_key:
            new.append(Question(project=project, key=key, lineage=lineage, **wording))
    Question.objects.bulk_create(new, ignore_conflicts=True)


def questions_of(project: Project) -> QuerySet[Question]:
    sync_lineage_questions(project)
    return Question.objects.filter(project=project).order_by("pk")


def sync_after_import(project: Project, **_signal: object) -> list[str]:
    """Link questions to newly imported lineages, and warn of those that have proposals but still no text."""
    keys = list(questions_of(project).filter(text="").values_list("key", flat=True))
    if not keys:
        return []
    named = ", ".join(keys[:KEYS_IN_WARNING]) + ", …" * (len(keys) > KEYS_IN_WARNING)
    return [f"{count_of(len(keys), 'question')} with proposals and no text: {named}. Import the tasks or lineages."]


def get_questions(project: Project, keys: Collection[str]) -> list[Question]:
    """The questions with these keys, or all of the project's if no key is given."""
    known = {question.key: question for question in questions_of(project)}
    if unknown := [key for key in keys if key not in known]:
        raise Refusal(f"{project} has no question with the key “{shorten(clean_line(unknown[0]), MAX_KEY)}”.")
    return [question for key, question in known.items() if not keys or key in keys]


@transaction.atomic
def create_question(
    *,
    project: Project,
    by: Member | None,
    title: str,
    text: str,
    key: str = "",
    domain: str = "",
    lineage: Lineage | None = None,
) -> Question:
    """Add a question that an admin wrote. Its key is made from its title, unless one is given."""
    sync_lineage_questions(project)
    key = key or slugify(title, allow_unicode=True)[:60].strip("-") or title[:60]
    if not clean_text(text):
        raise Refusal("A question needs a text.")
    if (other := find_question(project, key)) and other.key != clean_line(key):
        raise Refusal(f"The key “{key}” stands for the question “{other}”, with which it was merged. Give another key.")
    domain = domain or (lineage.domain if lineage else "")
    question = add_question(project=project, key=key, title=title, text=text, domain=domain, lineage=lineage)
    if lineage and question.lineage_id != lineage.pk:
        raise Refusal(f"Another question already has the key “{question.key}”.")
    Event.record(project.pk, by, "question.added", question=question.pk)
    return question


def comes_from_lineage(question: Question) -> bool:
    """Whether the question's wording was copied from its lineage."""
    lineage = question.lineage
    return bool(lineage and lineage.question and question.key in (lineage.key, f"{lineage.key}-lineage"))


def follows_lineage(question: Question) -> bool:
    """Whether the question still takes its lineage's wording, which it does until it has a proposal."""
    return comes_from_lineage(question) and not question.proposals.exists()


def find_question(project: Project, key: str) -> Question | None:
    """The question that has this key, or into which the last one that had it was merged."""
    question = Question.with_removed.filter(project=project, key=clean_line(key)).order_by("is_removed", "-pk").first()
    while question and question.is_removed:
        question = question.merged_into
    return question


def current_question(question: Question) -> Question:
    """Lock the question for a correction, and read it afresh."""
    if current := Question.objects.select_for_update(no_key=True).filter(pk=question.pk).first():
        return current
    raise Outdated("This question has been removed or merged.")


def reword_question(
    *, question: Question, by: Member | None, asks_the_same: bool = False, reason: str = "", **changes: str
) -> None:
    """Change `title`, `text` or `domain`. A text that proposals have answered changes only if it `asks_the_same`."""
    summary = f"Edit the question “{question.key}”"
    about: dict[str, Any] = {"question": question.pk}
    with correcting(question.project, by, "question.changed", summary, reason=reason, **about) as correction:
        current = current_question(question)
        if follows_lineage(current):
            raise Outdated("This question comes from its lineage. Change it there.")
        given = {"title": current.title, "text": current.text, "domain": current.domain} | changes
        wording, answers = _clean_wording(current.key, **given), current.proposals.filter(is_removed=False)
        if current.text and wording["text"] != current.text and answers.exists() and not asks_the_same:
            raise Outdated(
                "Proposals have answered this text. Say that the new one asks the same, or add a new question."
            )
        with counting_effects(correction, answers.only("question")):
            rows.update(correction, current, **wording)
        for name, value in wording.items():
            if value != getattr(current, name):
                correction.note(f"Its {name} changes.")
    question.refresh_from_db()


def remove_question(*, question: Question, by: Member | None, reason: str = "") -> None:
    """Its proposals, votes and scores stay on record, and count nowhere."""
    summary = f"Remove the question “{question.key}”"
    with correcting(question.project, by, "question.removed", summary, reason=reason, key=question.key) as correction:
        question = current_question(question)
        correction.note(f"“{question}” leaves the arena, its reports and later releases.")
        if question.proposals.exists() or comes_from_lineage(question):
            with counting_effects(correction, question.proposals.only("question")):
                rows.update(correction, question.proposals.all(), is_withdrawn=True, is_removed=True)
                rows.update(correction, question, is_removed=True)
        else:
            rows.delete(correction, question)


def _clean_wording(key: str, title: str, text: str, domain: str) -> dict[str, str]:
    if len(text := clean_text(text)) > MAX_LENGTH:
        raise Refusal(f"The question has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    return {"title": clean_line(title) or key, "text": text, "domain": clean_line(domain)}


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
    """Adding the same question again changes nothing. A question that had only a key gets its text."""
    key, text = clean_line(key), clean_text(text)
    if not 0 < len(key) <= MAX_KEY:
        raise Refusal(f"A question needs a key of at most {MAX_KEY} characters.")
    wording = _clean_wording(key, title, text, domain)
    rest = {"lineage": lineage, "paper": paper, "criterion": clean_text(criterion)}
    if (merged := find_question(project, key)) and merged.key != key:
        return merged
    question, _ = Question.objects.get_or_create(project=project, key=key, defaults=wording | rest)
    if text and not question.text:
        Question.objects.filter(pk=question.pk).update(**wording, lineage=lineage or question.lineage)
        question.refresh_from_db()
    elif text and question.text != text:
        raise Refusal(f"Another question already has the key “{key}”.")
    return question


def with_proposal_counts(questions: QuerySet[Question]) -> QuerySet[Question]:
    return questions.annotate(proposal_count=Count("proposals", filter=Q(proposals__is_withdrawn=False)))


class QuestionJson(TypedDict):
    id: int
    key: str
    title: str
    text: str
    domain: str
    settings: list[Setting]
    lineage: int | None
    # The gene that it was made from. While the caller is blind to that, this is null and the text is empty.
    limitation: int | None


def describe_question(question: Question, *, is_withheld: bool = False) -> QuestionJson:
    return {
        "id": question.pk,
        "key": question.key,
        "title": question.title,
        "text": "" if is_withheld else question.text,
        "domain": question.domain,
        "settings": [Setting(setting) for setting in question.settings],
        "lineage": question.lineage_id,
        "limitation": None if is_withheld else question.limitation,
    }
