from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate

HELP_SECTIONS = {
    "index.md#where-to-start": "home project",
    "how-to/invite-people.md#invite-one-person-or-many": "members member-* members-*",
    "how-to/invite-people.md#help-someone-who-is-locked-out": "member-edit",
    "how-to/mend-mistakes.md#take-a-correction-back": "correction corrections",
    "reference/roles.md#roles": "log",
    "how-to/mend-mistakes.md#projects": "project-*",
    "how-to/import-papers.md#follow-a-job": "job*",
    "annotating.md#get-started": "project link sign-in provider-* forgotten-password",
    "annotating.md#your-account-consent-and-pay": "account* change-password identity-* mail-off profile",
}


class IdeaGeneConfig(AppConfig):
    name = "ideagene"

    def ready(self) -> None:
        from ideagene import tasks
        from ideagene.corrections import rows
        from ideagene.corrections.making import UNDO_STEPS
        from ideagene.db import guards, planner, search
        from ideagene.jobs.reports import compute_report
        from ideagene.jobs.runners import QUEUES
        from ideagene.jobs.worker import CHORES, NETWORK_TASKS, TASKS
        from ideagene.llm.dispatch import claim_units
        from ideagene.models import Role
        from ideagene.models.jobs import MAIL_TASK, REPORT_TASK
        from ideagene.projects import digests, reminders
        from ideagene.projects.corrections import guard_deletion
        from ideagene.projects.news import NEWS, news_arrived
        from ideagene.projects.pages import (
            PAGE_PARTS,
            PageParts,
            Place,
            Tab,
            notices_about_jobs,
            notices_about_mail,
            notices_about_people,
        )

        PAGE_PARTS.add(
            "ideagene",
            PageParts(
                help_sections=HELP_SECTIONS,
                tabs={
                    "project": Tab(Place.HOME.label, 0, place=Place.HOME, pages="own-consent* own-pay"),
                    "members": Tab("People", 80, Role.ADMIN, place=Place.TEAM, pages="member-* members-*"),
                    "project-settings": Tab("Settings", 88, Role.ADMIN, place=Place.TEAM, pages="project-*"),
                    "jobs": Tab("Jobs", 90, Role.CURATOR, place=Place.TEAM, pages="job*"),
                    "corrections": Tab("Corrections", 92, Role.CURATOR, place=Place.TEAM, pages="correction"),
                    "log": Tab("Log", 95, Role.ADMIN, place=Place.TEAM),
                },
                notices=[notices_about_people, notices_about_mail, notices_about_jobs],
            ),
        )

        TASKS.add(MAIL_TASK, tasks.mail_member)
        TASKS.add(REPORT_TASK, compute_report)
        NETWORK_TASKS.add(MAIL_TASK)
        QUEUES.add("model runs", claim_units)
        CHORES.add("statistics", planner.refresh_statistics)
        CHORES.add("digests", digests.queue_digests)
        NEWS.add("reminders", reminders.news_of_reminder)
        news_arrived.connect(digests.mail_news)

        UNDO_STEPS.add("rows.restore", rows.restore_deleted)
        UNDO_STEPS.add("rows.revert", rows.revert_updated)
        UNDO_STEPS.add("rows.remove", rows.remove_created)
        UNDO_STEPS.add("project.guard_deletion", guard_deletion)

        pre_migrate.connect(guards.remove_for_migrations, sender=self)
        post_migrate.connect(guards.install, sender=self)
        pre_migrate.connect(search.remove_for_migrations, sender=self)
        post_migrate.connect(search.install, sender=self)
