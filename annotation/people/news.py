"""Telling people that the guidelines changed, until they have looked."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from annotation.models import Assignment, Drafted, Guideline, GuidelineLook, Hearing
from annotation.people.changes import Change, changes_between
from ideagene.models import Member


@dataclass(frozen=True)
class News:
    since: int
    # The version and the admin's note, for each version after `since` that has one.
    notes: list[tuple[int, str]]
    changes: list[Change]


def _versions_like(guideline: Guideline) -> QuerySet[Guideline]:
    return Guideline.objects.filter(project=guideline.project_id, kind=guideline.kind)


def unseen_since(work: Drafted) -> int | None:
    """The version that the person knows, if this work has a newer one.

    That is the last whose changes they looked at, or else the one that they began under: a newcomer has no news.
    """
    if work.guideline.version == 1:
        return None
    own = {"member": work.member_id, "guideline": OuterRef("pk")}
    worked = Exists(Assignment.objects.filter(**own)) | Exists(Hearing.objects.filter(**own))
    versions = _versions_like(work.guideline).annotate(looked=Exists(GuidelineLook.objects.filter(**own)), used=worked)
    rows = list(versions.values_list("version", "looked", "used"))
    first = min((version for version, _, used in rows if used), default=work.guideline.version)
    known = max([first, *(version for version, looked, _ in rows if looked)])
    return known if known < work.guideline.version else None


def news_in(guideline: Guideline, since: int | None = None) -> News | None:
    """By default since the version before. None when there is no such earlier version."""
    since = guideline.version - 1 if since is None else since
    earlier = _versions_like(guideline).filter(version=since, version__lt=guideline.version).first()
    if earlier is None:
        return None
    between = _versions_like(guideline).filter(version__gt=since, version__lte=guideline.version).exclude(note="")
    notes = list(between.order_by("version").values_list("version", "note"))
    return News(since, notes, changes_between(earlier.text, guideline.text))


def note_look(*, guideline: Guideline, member: Member) -> None:
    GuidelineLook.objects.bulk_create([GuidelineLook(guideline=guideline, member=member)], ignore_conflicts=True)
