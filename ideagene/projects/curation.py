"""Which jobs and corrections belong to the library, and so are a curator's. All others are for admins."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from ideagene.corrections.making import list_corrections
from ideagene.models import Correction, Job, Member, Project
from ideagene.models.jobs import MAIL_TASK, REPORT_TASK
from ideagene.registry import Registry


@dataclass(frozen=True)
class Curated:
    """One app's part of the library."""

    tasks: Collection[str]
    # The first words of corrections' actions, such as "paper" for "paper.edited".
    subjects: Collection[str]
    # The ids of a project's corrections on those subjects that reach beyond the library.
    for_admins: Callable[[Project], Collection[int]] = lambda project: ()


CURATED: Registry[Curated] = Registry()


def jobs_for(member: Member) -> QuerySet[Job]:
    """The jobs that an admin or a curator may follow, the newest first. Mail is left out unless it met trouble.

    A report's job belongs to its reader, and could tell of their private draft.
    """
    jobs = member.project.jobs.exclude(task=MAIL_TASK, error="").exclude(task=REPORT_TASK).order_by("-pk")
    return jobs if member.is_admin else jobs.filter(task__in=[task for part in CURATED for task in part.tasks])


def corrections_for(member: Member) -> QuerySet[Correction]:
    """The corrections that an admin or a curator may read and take back, the newest first."""
    corrections = list_corrections(member.project)
    if member.is_admin:
        return corrections
    subjects = [subject for part in CURATED for subject in part.subjects]
    is_curated = Q(*(Q(action__startswith=f"{subject}.") for subject in subjects), _connector=Q.OR)
    is_curated &= ~Q(pk__in=[pk for part in CURATED for pk in part.for_admins(member.project)])
    # Taking a correction back belongs where that correction does, however often it went to and fro.
    own = set(corrections.filter(is_curated).exclude(taken_back_by=None).values_list("pk", flat=True))
    for pk, earlier in corrections.exclude(takes_back=None).order_by("pk").values_list("pk", "takes_back"):
        if earlier in own:
            own.add(pk)
    return corrections.filter(is_curated | Q(pk__in=own))
