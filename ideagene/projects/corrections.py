"""Renaming, archiving and deleting a project."""

from django.dispatch import Signal

from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.errors import Outdated
from ideagene.models import Member, Project
from ideagene.models.jobs import BACKGROUND_TASKS, UNFINISHED
from ideagene.projects.creation import clean_name, warn_if_taken

# Sent with `correction`, so that other apps stop handing out the project's work.
project_archived = Signal()


def rename_project(*, project: Project, name: str, by: Member | None, reason: str = "") -> None:
    """The slug stays, since links and scripts name it."""
    name = clean_name(name)
    with correcting(project, by, "project.renamed", f"Rename the project to “{name}”", reason=reason) as correction:
        rows.update(correction, project, name=name)
        correction.note(f"Its address keeps “{project.slug}”, so links and scripts that use it still work.")
        if warning := warn_if_taken(name, project):
            correction.note(warning)


def set_archived(*, project: Project, is_archived: bool, by: Member | None, reason: str = "") -> None:
    action, summary = ("archived", "Archive the project") if is_archived else ("unarchived", "Unarchive the project")
    with correcting(project, by, f"project.{action}", summary, reason=reason) as correction:
        rows.update(correction, project, is_archived=is_archived)
        if is_archived:
            project_archived.send(Project, correction=correction)
            correction.note("It moves to the archived projects in everyone's list. All of it can still be read.")
        else:
            correction.note("Paused campaigns stay paused until you resume them.")


def delete_project(*, project: Project, by: Member | None, reason: str = "") -> None:
    """Everyone loses access, and the name and the slug are free again. The rows stay, so that it can be taken back."""
    with correcting(project, by, "project.deleted", f"Delete the project “{project}”", reason=reason) as correction:
        guard_deletion(correction)
        # No name gives a slug that starts with an underscore.
        rows.update(correction, project, is_deleted=True, slug=f"_deleted-{project.pk}")
        correction.note("You can restore it from your list of projects.")


def guard_deletion(correction: PendingCorrection) -> None:
    """Taking back a restoration deletes the project again, so this is a step of every take-back too."""
    correction.on_take_back("project.guard_deletion")
    correction.defer(_finish_deletion, None)


def _finish_deletion(correction: PendingCorrection, _values: object) -> None:
    project = Project.objects.get(pk=correction.project.pk)
    if not project.is_deleted:
        return
    if project.events.filter(action="answer.stored").exists():
        raise Outdated("People have given answers in this project, so it cannot be deleted. Archive it instead.")
    if job := project.jobs.filter(state__in=UNFINISHED).exclude(task__in=BACKGROUND_TASKS).first():
        raise Outdated(f"The job “{job.title}” is still at work. Wait for it, or cancel it.")
    people = rows.update(correction, project.members.joined(), status=Member.Status.REMOVED)
    correction.count("people", people, "person loses access", "people lose access")
