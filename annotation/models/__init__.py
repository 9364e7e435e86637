from annotation.models.campaigns import AgreementReport, Campaign, Flag, Guideline, Item
from annotation.models.conflicts import Conflict, Hearing, Ruling
from annotation.models.releases import Release
from annotation.models.work import Answer, Assignment, Drafted

__all__ = [
    "AgreementReport",
    "Answer",
    "Assignment",
    "Campaign",
    "Conflict",
    "Drafted",
    "Flag",
    "Guideline",
    "Hearing",
    "Item",
    "Release",
    "Ruling",
]
