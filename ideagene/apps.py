from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class IdeaGeneConfig(AppConfig):
    name = "ideagene"

    def ready(self) -> None:
        from ideagene import interpreter
        from ideagene.db import guards
        from ideagene.models import Event
        from ideagene.projects import notices
        from ideagene.projects.pages import NOTICES

        interpreter.collect_seldom()
        guards.append_only(Event)
        NOTICES.add("people", notices.about_people)
        NOTICES.add("jobs", notices.about_jobs)
        pre_migrate.connect(guards.remove_for_migrations, sender=self)
        post_migrate.connect(guards.install, sender=self)
