"""The sample project. Each app registers the part of it that it owns."""

from collections.abc import Callable

from django.db import transaction

from ideagene.accounts.people import create_account
from ideagene.models import Member, Project, Role
from ideagene.projects.creation import create_project
from ideagene.registry import Registry

PARTS: Registry[Callable[[Project], None]] = Registry()


def visitor_name(role: str) -> str:
    return f"Demo {role}"


@transaction.atomic
def ensure_demo() -> Project:
    if project := Project.objects.filter(is_demo=True).first():
        return project
    project = create_project(name="Sample project", is_demo=True)
    for role in Role.values:
        Member.objects.create(project=project, user=create_account(visitor_name(role)), **{f"is_{role}": True})
    for fill in PARTS:
        fill(project)
    return project
