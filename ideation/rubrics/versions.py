"""The versions of a criterion's rubric: adding, editing and activating one."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Max, QuerySet

from ideagene.errors import Invalid
from ideagene.models import Event, Member, Project, Source
from ideagene.text import clean_text
from ideation.criteria import Criterion
from ideation.models import Rubric

MAX_LENGTH = 4_000


def versions_of(project: Project, criterion: Criterion) -> QuerySet[Rubric]:
    return project.rubrics.filter(stage=criterion.stage, criterion=criterion.code).order_by("version")


def get_version(project: Project, criterion: Criterion, version: int) -> Rubric | None:
    """Version 0 is the default rubric, which has no row, and gives None."""
    rubric = versions_of(project, criterion).filter(version=version).first()
    if version and not rubric:
        raise Invalid({"version": [f"{criterion} has no version {version}."]})
    return rubric


@transaction.atomic
def add_version(
    *,
    project: Project,
    criterion: Criterion,
    text: str,
    by: Member | None,
    source: Source,
    source_detail: str,
    learnt_papers: Collection[int],
    learnt_from: int | None = None,
) -> Rubric:
    """Add a version, which is not in use until an admin activates it."""
    project.lock()
    rubric = Rubric.objects.create(
        project=project,
        stage=criterion.stage,
        criterion=criterion.code,
        version=(versions_of(project, criterion).aggregate(last=Max("version"))["last"] or 0) + 1,
        text=text,
        source=source,
        source_detail=source_detail,
        learnt_from=learnt_from,
        learnt_papers=sorted(learnt_papers),
        by=by,
    )
    Event.record(project.pk, by, "rubric.added", criterion=criterion.key, version=rubric.version)
    return rubric


def edit_rubric(*, criterion: Criterion, text: str, by: Member, version: int = 0) -> Rubric:
    """Add a version that was edited from `version`. Saving the same text again adds nothing."""
    text, base = clean_text(text), get_version(by.project, criterion, version)
    if not 0 < len(text) <= MAX_LENGTH:
        raise Invalid({"text": [f"A rubric has from 1 to {MAX_LENGTH:,} characters, and this one has {len(text):,}."]})
    if text == criterion.default_rubric:
        raise Invalid({"text": ["This is the default rubric, unchanged."]})
    return versions_of(by.project, criterion).filter(text=text).last() or add_version(
        project=by.project,
        criterion=criterion,
        text=text,
        by=by,
        source=Source.PERSON,
        source_detail=f"{by}, from version {version}",
        learnt_papers=base.learnt_papers if base else (),
    )


@transaction.atomic
def activate(*, criterion: Criterion, version: int, by: Member) -> None:
    """Have reviewers use this version. Earlier reviews keep the version that they were made with."""
    by.project.lock()
    get_version(by.project, criterion, version)
    versions_of(by.project, criterion).update(is_active=False)
    versions_of(by.project, criterion).filter(version=version).update(is_active=True)
    Event.record(by.project_id, by, "rubric.activated", criterion=criterion.key, version=version)
