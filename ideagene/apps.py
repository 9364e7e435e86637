from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class IdeaGeneConfig(AppConfig):
    name = "ideagene"

    def ready(self) -> None:
        from ideagene.db import guards
        from ideagene.models import Event

        guards.append_only(Event)
        pre_migrate.connect(guards.remove_for_migrations, sender=self)
        post_migrate.connect(guards.install, sender=self)
