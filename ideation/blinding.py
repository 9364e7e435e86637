"""Who may know an idea's variant, model and scores. Every page and route that shows them reads through here."""

from collections.abc import Collection, Iterable

from django.db.models import CharField, Exists, OuterRef, Q, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils.translation import gettext

from annotation.blinding import is_blind_group
from annotation.models import Campaign, Item
from arena.blinding import record_authors_seen, visible_questions
from arena.models import Question
from genomes.blinding import hidden_fates, record_fates_seen, show_diffs, show_genomes, visible_steps
from genomes.models import Genome, Sighting, Step
from ideagene.db.transactions import batches
from ideagene.errors import Forbidden
from ideagene.models import Member, Source
from ideation.models import Ancestry, Idea, Variant

# The code of the rating kind. An item's group is its core paper.
RATING = "rating"
TOPIC_PREFIX = "idea:"


def topic_of(idea_id: int) -> str:
    return f"{TOPIC_PREFIX}{idea_id}"


def visible_ideas(member: Member) -> QuerySet[Idea]:
    """The ideas that the member cannot be asked to rate or vote on. Call `record_ideas_seen` for those shown.

    A paper's rated ideas are hidden together, since the variants of the others would give away that of the last.
    """
    ideas = Idea.objects.filter(project=member.project_id)
    ideas = ideas.alias(topic=Concat(Value(TOPIC_PREFIX), Cast("pk", CharField())))
    items = Item.objects.filter(campaign__kind=RATING, topic=OuterRef("topic"))
    voted_on = Question.objects.filter(paper=OuterRef("paper")).exclude(pk__in=visible_questions(member))
    ideas = ideas.filter(~(Q(Exists(items)) & is_blind_group(member, "paper", RATING)), ~Exists(voted_on))
    if member.sees_running_results:
        return ideas
    # An annotator sees no idea before its campaign has closed: one that is in no campaign yet may be put in one.
    return ideas.filter(Exists(items.filter(campaign__status=Campaign.Status.CLOSED)) | Q(started_by=member))


def record_ideas_seen(member: Member, idea_ids: Iterable[int]) -> None:
    """Record that the member saw these ideas' variant, model or scores, so that a later rating or vote is marked."""
    idea_ids = list(idea_ids)
    Sighting.record(member, map(topic_of, idea_ids), Sighting.Of.LABEL)
    for some in batches(idea_ids):
        record_authors_seen(member, Question.objects.filter(paper__ideas__in=some).values_list("pk", flat=True))


def record_ratings_seen(admin: Member, idea_ids: Iterable[int]) -> None:
    """Record that the admin saw people's scores of these ideas. The admin is then never asked to rate them."""
    Sighting.record(admin, map(topic_of, set(idea_ids)), Sighting.Of.ANSWERS)


def record_ancestry_seen(member: Member, papers: Collection[int], **_signal: object) -> None:
    """Record that the member read an unnamed idea from these papers, which can repeat what its writer was given.

    All of a paper's ideas count alike, since a mark for one would give away its variant.
    """
    ideas = Idea.objects.filter(paper__in=papers, variant=Variant.LINEAGE).exclude(problem=None)
    for idea in ideas.only("sources"):
        if ancestry := (idea.sources or {}).get("lineage"):
            steps = Step.objects.filter(pk__in=ancestry["step_ids"]).values_list("topic", flat=True)
            written = Genome.objects.filter(pk__in=ancestry["genome_ids"]).exclude(source=Source.IMPORT)
            Sighting.record(member, [*steps, *(genome.topic for genome in written)], Sighting.Of.LABEL)
        if idea.limitation:
            record_fates_seen(member, [idea.limitation["gene"]])


def require_visible_ancestry(member: Member, ancestry: Ancestry | None) -> None:
    """Refuse unless the member may see the genes and diffs that the writer was given, and record that they saw them.

    The whole idea is withheld, since its drafts can quote them.
    """
    if not ancestry:
        return
    hidden_steps = Step.objects.filter(pk__in=ancestry["step_ids"]).exclude(pk__in=visible_steps(member).values("pk"))
    if hidden_steps.exists() or len(show_genomes(member, ancestry["genome_ids"])) < len(ancestry["genome_ids"]):
        raise Forbidden(gettext("This idea was written from genes and labels that a campaign could still ask you for."))
    show_diffs(member, pk__in=ancestry["step_ids"])


def require_visible_limitation(member: Member, idea: Idea) -> None:
    """An idea that was started from a limitation tells that no later step addresses it."""
    genes = [idea.limitation["gene"]] if idea.limitation else []
    if hidden_fates(member, genes):
        raise Forbidden(gettext("This idea was written from genes and labels that a campaign could still ask you for."))
    record_fates_seen(member, genes)
