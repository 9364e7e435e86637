from django.apps import AppConfig


class IdeationConfig(AppConfig):
    name = "ideation"

    def ready(self) -> None:
        from ideagene.web import limits
        from ideation.knowledge import plugs as knowledge
        from ideation.rating import plugs as rating
        from ideation.rubrics import plugs as rubrics
        from ideation.writing import plugs as writing

        knowledge.register()
        writing.register()
        rating.register()
        rubrics.register()
        limits.limit_starting(
            "ideas-start",
            "api-ideas",
            "entities",
            "api-entities",
            "api-entity-naming",
            "api-neighbours",
            "rubrics",
            "api-rubrics",
        )
        limits.limit_reading("ratings", "api-rating-report")
