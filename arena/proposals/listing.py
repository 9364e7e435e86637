"""Questions, systems and proposals as routes and commands give them."""

from typing import Any

from django.db.models import Count, Q, QuerySet

from arena.models.proposals import Proposal, Question, System


def with_counts(questions: QuerySet[Question]) -> QuerySet[Question]:
    return questions.annotate(proposal_count=Count("proposals", filter=Q(proposals__is_withdrawn=False)))


def named(proposals: QuerySet[Proposal]) -> QuerySet[Proposal]:
    """For lists, which leave the texts in the database."""
    return proposals.select_related("question", "system").defer("content", "text", "question__text")


def question_row(question: Question) -> dict[str, Any]:
    fields = {name: getattr(question, name) for name in ("id", "key", "title", "text", "domain", "settings")}
    return fields | {"lineage": question.lineage_id}


def system_row(system: System) -> dict[str, Any]:
    authors = sorted(member.user.username for member in system.authors.all())
    return {"id": system.pk, "name": system.name, "model": system.model_id or None, "authors": authors}


def proposal_row(proposal: Proposal) -> dict[str, Any]:
    """None of its words, so that it cannot be recognised in a battle."""
    return {
        "id": proposal.pk,
        "question": proposal.question.key,
        "system": proposal.system.name,
        "setting": proposal.setting,
        "source": proposal.source,
        "source_detail": proposal.source_detail,
        "is_flagged": bool(proposal.self_naming),
        "is_withdrawn": proposal.is_withdrawn,
    }


def whole_proposal(proposal: Proposal) -> dict[str, Any]:
    words = {"content": proposal.content, "text": proposal.text, "self_naming": proposal.self_naming or None}
    return proposal_row(proposal) | words
