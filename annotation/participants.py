"""Who may annotate or adjudicate in a campaign."""

from django.db.models import Exists, Q, QuerySet

from annotation.models import Campaign
from ideagene.db.prepared import prepared
from ideagene.errors import Forbidden
from ideagene.models import Member, Source


class NotAnAnnotator(Forbidden):
    def __init__(self, campaign: Campaign) -> None:
        super().__init__(f"You are not one of the annotators of {campaign}.")


def annotators_of(campaign: Campaign) -> QuerySet[Member]:
    return _annotators(campaign.pk, campaign.project_id)


def _annotators(campaign_id: int, project_id: int) -> QuerySet[Member]:
    chosen = Campaign.annotators.through.objects.filter(campaign=campaign_id)
    annotators = Member.objects.active().filter(project=project_id, is_annotator=True)
    return annotators.filter(~Exists(chosen) | Q(pk__in=chosen.values("member")))


def annotator_ids(campaign: Campaign) -> set[int]:
    return set(_annotator_ids(campaign.pk, campaign.project_id))


@prepared
def _annotator_ids(campaign_id: int, project_id: int) -> QuerySet[Member, int]:
    return _annotators(campaign_id, project_id).values_list("pk", flat=True)


def is_annotator(campaign_id: int, project_id: int, member_id: int) -> Exists:
    """`require_annotator` as a condition, for a caller who makes a query anyway."""
    return Exists(_annotators(campaign_id, project_id).filter(pk=member_id))


def adjudicators_of(campaign: Campaign) -> QuerySet[Member]:
    return adjudicators_in_order.build(campaign.project_id).order_by()


def adjudicator_ids(campaign: Campaign) -> set[int]:
    return {member.pk for member in adjudicators_in_order(campaign.project_id)}


@prepared
def adjudicators_in_order(project_id: int) -> QuerySet[Member]:
    return Member.objects.active().filter(project=project_id, is_adjudicator=True).order_by("pk")


def require_annotator(campaign: Campaign, member: Member) -> None:
    if not annotators_of(campaign).filter(pk=member.pk).exists():
        raise NotAnAnnotator(campaign)


def require_adjudicator(campaign: Campaign, member: Member) -> None:
    if not adjudicators_of(campaign).filter(pk=member.pk).exists():
        raise Forbidden("This needs the adjudicator role.")


def source_of(member: Member) -> Source:
    """The source that the member's answers and rulings are stored with."""
    if member.source == Source.SIMULATION and not member.project.is_demo:
        raise Forbidden("Simulated answers are accepted in the demo only.")
    return member.source
