from django.apps import AppConfig


class ExamConfig(AppConfig):
    name = "exam"

    def ready(self) -> None:
        from exam.auditing import plugs as auditing
        from exam.building import plugs as building
        from exam.scoring import plugs as scoring
        from exam.solving import plugs as solving

        scoring.register()
        building.register()
        auditing.register()
        solving.register()
