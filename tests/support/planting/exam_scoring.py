from exam.scoring.results import Ending
from genomes.models import Step
from genomes.vocabulary import Dynamics
from tests.support.exams import exam_of, item, upload

FILLERS = {}
QUERIES = {"outcome": [Ending.RIGHT.value]}


def plant(scene):
    """An item built on a step that the viewer could be given, and a system's reply to it."""
    step = Step.objects.filter(lineage__key="asked", lineage__project=scene.project).latest("pk")
    built = item("T3-06", prompt=scene.canary("exam-prompt"), dynamics=Dynamics(scene.label).label)
    exam = exam_of(scene.project, built | {"metadata": {"topics": [step.topic]}}, name="Built")
    upload(exam, "A model", {built["instance_id"]: f"{scene.canary('exam-reply')}\nDynamics = Speciation"})
