"""Who may know which system wrote a proposal, and how it scored. Every arena page and route reads through here."""

from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext

from annotation.blinding import is_blind_group, yet_to_answer
from annotation.models import Campaign, Item, Release
from annotation.models.releases import rows_of
from arena.models import Proposal, Question, Setting, System
from genomes.blinding import fate_topics, hidden_fates, record_fates_seen, show_genomes
from genomes.models import Node, Sighting, Step
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Forbidden
from ideagene.grouping import group_by_key
from ideagene.models import Member
from ideagene.text import count_of

# The code of the battle kind. A battle item's `group` is its question's id.
BATTLE = "battle"
# The file in a release that lists the questions whose proposals it holds.
RELEASED_QUESTIONS = "arena/questions.jsonl"
# Sent with `member` and `papers` when the member reads proposals for questions about these core papers.
paper_proposals_read = Signal()


def visible_questions(member: Member) -> QuerySet[Question]:
    """The questions on which the member cannot be asked to vote any more, and cannot change a vote."""
    return visible_with_removed(member).filter(is_removed=False)


def visible_with_removed(member: Member) -> QuerySet[Question]:
    """A removed question may come back, so it stays hidden for as long as it would have been."""
    questions = Question.with_removed.filter(~is_blind_group(member, "pk", BATTLE), project=member.project_id)
    if member.sees_running_results:
        return questions
    # An annotator must also wait for a campaign to close: until there is one, they could be asked about any question.
    closed = Item.objects.filter(campaign__kind=BATTLE, campaign__status=Campaign.Status.CLOSED, group=OuterRef("pk"))
    return questions.filter(Exists(closed))


def visible_proposals(member: Member) -> QuerySet[Proposal]:
    return Proposal.objects.filter(question__in=visible_questions(member), is_removed=False)


def proposals_on_record(member: Member) -> QuerySet[Proposal]:
    """The visible proposals and the removed ones, for counting what was set aside."""
    return Proposal.objects.filter(question__in=visible_with_removed(member))


def record_authors_seen(member: Member, question_ids: Iterable[int]) -> None:
    """Record that the member saw who wrote for these questions, so that their later votes on them are marked.

    Call it wherever a system's name is shown beside its words.
    """
    Sighting.record(member, {Question(pk=pk).topic for pk in question_ids}, Sighting.Of.LABEL)


def questions_with(proposals: Iterable[Proposal]) -> set[int]:
    """The proposals' questions, and those to which the removed ones among them were moved."""
    proposals = list(proposals)
    moved = [proposal.fingerprint for proposal in proposals if proposal.is_removed and proposal.fingerprint]
    copies = Proposal.objects.filter(fingerprint__in=moved, system__in={proposal.system_id for proposal in proposals})
    return {proposal.question_id for proposal in proposals} | set(copies.values_list("question", flat=True))


def record_proposals_read(member: Member, proposals: Iterable[Proposal]) -> None:
    """Record that the member read these proposals in full, beside their systems' names."""
    proposals = list(proposals)
    record_authors_seen(member, questions_with(proposals))
    record_lineage_labels_seen(member, proposals)


def record_lineage_labels_seen(member: Member, proposals: Iterable[Proposal]) -> None:
    """A proposal in the lineage setting may repeat the lineage's labels, so its reader counts as having seen them."""
    proposals = list(proposals)
    if papers := {proposal.question.paper_id for proposal in proposals} - {None}:
        paper_proposals_read.send(Proposal, member=member, papers=papers)
    questions = {proposal.question_id for proposal in proposals if proposal.setting == Setting.LINEAGE}
    topics = Step.objects.filter(lineage__questions__in=questions).values_list("topic", flat=True)
    Sighting.record(member, topics, Sighting.Of.LABEL)


def show_lineage_genes(member: Member, lineages: Iterable[int | None]) -> bool:
    """Whether the member may see every gene in these lineages. Seeing them is recorded."""
    genomes = set(Node.objects.filter(lineage__in=list(lineages)).values_list("genome", flat=True))
    return show_genomes(member, genomes).keys() == genomes


def show_texts(member: Member, questions: Iterable[Question]) -> set[int]:
    """The ids of the questions whose text is withheld from the member. Reading the others is recorded.

    The text of a question that was made from an open limitation gives away a gene, and that nothing addresses it.
    """
    genes = {question.pk: question.limitation for question in questions if question.limitation}
    hidden = hidden_fates(member, set(genes.values()))
    record_fates_seen(member, set(genes.values()) - hidden)
    return {pk for pk, gene in genes.items() if gene in hidden}


def require_texts(member: Member, questions: Iterable[Question]) -> None:
    if show_texts(member, questions):
        raise Forbidden(gettext("This question rests on genes and labels that a campaign could still ask you for."))


def spoiling_questions(member: Member) -> list[int]:
    """The questions whose text tells of a topic that the member is yet to answer."""
    asked = Question.objects.filter(project=member.project_id).exclude(limitation=None)
    if not (genes := {pk: gene for pk, gene in asked.values_list("pk", "limitation") if gene}):
        return []
    topics = fate_topics(set(genes.values()))
    waiting: set[str] = set()
    for some in batches(set().union(*topics.values())):
        waiting.update(yet_to_answer(member).filter(topic__in=some).values_list("topic", flat=True))
    return [pk for pk, gene in genes.items() if not waiting.isdisjoint(topics.get(gene, ()))]


def visible_systems(member: Member) -> QuerySet[System]:
    """A system is not even named to a member who may see none of its proposals."""
    known = Q(Exists(visible_proposals(member).filter(system=OuterRef("pk"))))
    if member.sees_running_results:
        known |= ~Q(Exists(Proposal.objects.filter(system=OuterRef("pk"), is_removed=False)))
    return System.objects.filter(known, project=member.project_id)


def require_visible(member: Member, question_id: int) -> None:
    if not visible_with_removed(member).filter(pk=question_id).exists():
        raise Forbidden(
            gettext("Who wrote what for this question is hidden from you, because you could still vote on it.")
        )


def check_releases(member: Member, releases: Sequence[Release]) -> set[str]:
    """Refuse a member who could still vote on a released question, or return the topics of those questions."""
    named = {row["id"] for release in releases for row in rows_of(release, RELEASED_QUESTIONS)}
    named |= _present_questions(member, named) if named else set()
    if named and (blind := named - set(visible_with_removed(member).values_list("pk", flat=True))):
        raise Forbidden(
            f"A release here says who wrote the proposals for {count_of(len(blind), 'question')} on which you could "
            "still vote, or change a vote. Finish and make your votes final, leave that campaign, or ask another admin."
        )
    if named:
        require_texts(member, Question.with_removed.filter(pk__in=written_out(named)).exclude(limitation=None))
    return {Question(pk=pk).topic for pk in named}


def _present_questions(member: Member, earlier: set[int]) -> set[int]:
    """The questions to which the proposals of the earlier ones have since been merged or moved."""
    merged = Question.with_removed.filter(project=member.project_id).exclude(merged_into=None)
    merged_into, found = dict(merged.values_list("pk", "merged_into")), set(earlier)
    proposals = Proposal.objects.filter(question__project=member.project_id).exclude(fingerprint="")
    moved = proposals.filter(fingerprint__in=proposals.filter(is_removed=True).values("fingerprint"))
    copies = group_by_key(moved.values_list("fingerprint", "question")).values()
    while True:
        more = {merged_into[pk] for pk in found & merged_into.keys()}
        more.update(pk for questions in copies if not found.isdisjoint(questions) for pk in questions)
        if more <= found:
            return found
        found |= more
