"""What needs an admin's attention among the project's people and jobs."""

from collections.abc import Iterator
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from ideagene.models import Job, Member
from ideagene.projects.membership import NEVER_CAME
from ideagene.projects.pages import Notice
from ideagene.text import count_of, shorten

RECENT = timedelta(days=3)


def about_people(admin: Member) -> Iterator[Notice]:
    people = admin.project.members.active().filter(NEVER_CAME, user__is_simulated=False).exclude(pk=admin.pk)
    if not admin.project.is_demo and (names := sorted(people.values_list("user__username", flat=True))):
        text = f"Not yet signed in: {shorten(', '.join(names), 150)}. No mail is sent, so hand each their link."
        yield Notice(text, reverse("members", args=[admin.project.slug]), "See the people")


def about_jobs(admin: Member) -> Iterator[Notice]:
    failed = admin.project.jobs.filter(state=Job.State.FAILED, finished_at__gte=timezone.now() - RECENT)
    if number := failed.count():
        text = f"{count_of(number, 'job')} failed in the last {RECENT.days} days."
        yield Notice(text, reverse("jobs", args=[admin.project.slug]), "See the jobs")
