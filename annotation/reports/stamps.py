"""Telling when a slow report on one kind of campaign is out of date."""

from ideagene.jobs.reports import stamp_project
from ideagene.models import Member


def stamp_work(member: Member, kind: str) -> object:
    """Like `stamp_project`, but an answer changes it only in a campaign of this kind."""
    campaigns = member.project.campaigns.filter(kind=kind).order_by("pk")
    return stamp_project(member, without="answer.stored"), list(campaigns.values_list("pk", "revision"))
