from annotation.models.campaigns import AgreementReport, Campaign, Flag, Guideline, Item
from annotation.models.conflicts import Conflict, Hearing, Ruling
from annotation.models.releases import Release
from annotation.models.work import Answer, Assignment, Drafted
from annotation.people.models import GuidelineLook, PeopleReport, Stint
from annotation.routing.models import Expertise

__all__ = [
    "AgreementReport",
    "Answer",
    "Assignment",
    "Campaign",
    "Conflict",
    "Drafted",
    "Expertise",
    "Flag",
    "Guideline",
    "GuidelineLook",
    "Hearing",
    "Item",
    "PeopleReport",
    "Release",
    "Ruling",
    "Stint",
]
