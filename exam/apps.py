from django.apps import AppConfig


class ExamConfig(AppConfig):
    name = "exam"

    def ready(self) -> None:
        from exam.auditing import plugs as auditing
        from exam.building import plugs as building
        from exam.scoring import plugs as scoring
        from exam.solving import plugs as solving
        from ideagene.web import limits

        scoring.register()
        building.register()
        auditing.register()
        solving.register()
        limits.limit_starting(
            "exams", "api-exams", "exam-build", "api-exam-builds", "exam-systems", "api-sittings", "api-exam-replies"
        )
        limits.limit_reading(
            "exam", "api-exam", "exam-findings", "api-exam-audit", "exam-questions", "api-exam-questions"
        )
