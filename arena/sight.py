"""Who may know which system wrote a proposal, and how it scored. Every arena page reads through here."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, QuerySet

from annotation.blinding import blind_items
from annotation.models import Campaign, Item
from arena.models.proposals import Proposal, Question
from genomes.models import Sighting
from ideagene.models import Member

# The code of the battle kind. An item's group is its question.
BATTLE = "battle"


def questions_in_sight(member: Member) -> QuerySet[Question]:
    """Those on which the member can no longer be asked to vote, or change a vote."""
    blind = blind_items(member).filter(campaign__kind=BATTLE, group=OuterRef("pk"))
    questions = Question.objects.filter(~Exists(blind), project=member.project_id)
    if not member.only_annotates:
        return questions
    # Not before a campaign either: what they read today, they may be asked tomorrow.
    closed = Item.objects.filter(campaign__kind=BATTLE, campaign__status=Campaign.Status.CLOSED, group=OuterRef("pk"))
    return questions.filter(Exists(closed))


def proposals_in_sight(member: Member) -> QuerySet[Proposal]:
    return Proposal.objects.filter(question__in=questions_in_sight(member))


def record_sight(member: Member, question_ids: Iterable[int]) -> None:
    """Call it wherever a system's name is shown beside its words. A later vote on those questions is marked."""
    Sighting.record(member, {Question(pk=pk).topic for pk in question_ids}, Sighting.Of.LABEL)
