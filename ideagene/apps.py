from django.apps import AppConfig
from django.db.models.signals import post_migrate


class IdeaGeneConfig(AppConfig):
    name = "ideagene"

    def ready(self) -> None:
        from ideagene.db import guards
        from ideagene.models import Event

        guards.append_only(Event)
        post_migrate.connect(guards.install, sender=self)
