"""Loading annotation things for a user. Someone else's assignment or hearing does not exist for them."""

from django.http import Http404, HttpRequest

from annotation.models import Assignment, Campaign, Conflict, Hearing, Item
from ideagene.models import Member, Role
from ideagene.projects.access import load, user_of


def campaign_for(request: HttpRequest, campaign_id: int, role: Role) -> tuple[Campaign, Member]:
    campaign, member = load(request, Campaign.objects.all(), campaign_id, role)
    campaign.project = member.project
    return campaign, member


def item_for(request: HttpRequest, item_id: int) -> tuple[Item, Member]:
    return load(request, Item.objects.select_related("campaign"), item_id, Role.ADMIN, via="campaign__project")


def assignment_for(request: HttpRequest, assignment_id: int) -> Assignment:
    own = Assignment.objects.filter(member__user=user_of(request)).select_related("campaign", "item", "answer")
    assignment, member = load(request, own, assignment_id, Role.ANNOTATOR, via="campaign__project")
    assignment.member, assignment.item.campaign = member, assignment.campaign
    return assignment


def conflict_for(request: HttpRequest, conflict_id: int) -> tuple[Conflict, Member]:
    conflicts = Conflict.objects.select_related("item__campaign")
    return load(request, conflicts, conflict_id, Role.ADJUDICATOR, via="item__campaign__project")


def hearing_for(request: HttpRequest, conflict_id: int) -> Hearing:
    conflict, member = conflict_for(request, conflict_id)
    hearing = conflict.hearings.filter(member=member).first()
    if hearing is None:
        raise Http404
    hearing.member, hearing.campaign = member, conflict.item.campaign
    return hearing
