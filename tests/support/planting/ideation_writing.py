from ideation.models.ideas import STAGES
from tests.support.ideas import finished_idea

FILLERS = {"stage": lambda project: STAGES[:1]}
QUERIES = {"seen": [], "variant": ["full"], "run": [], "paper": []}


def plant(scene):
    scene.idea = finished_idea(scene.project, scene.project.papers.order_by("pk").first())
