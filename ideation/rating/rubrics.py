"""The versions of a criterion's rubric, and which of them is in use."""

from ideagene.models import Project
from ideation.criteria import criterion_of


def active_rubric(project: Project, stage: str, criterion: str) -> tuple[str, int]:
    """Its text and version. The default is version 0."""
    active = project.rubrics.filter(stage=stage, criterion=criterion, is_active=True).first()
    return (active.text, active.version) if active else (criterion_of(stage, criterion).default_rubric, 0)
