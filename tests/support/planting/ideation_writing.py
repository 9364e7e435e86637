from tests.support.ideas import finished_idea

FILLERS = {}
QUERIES = {}


def plant(scene):
    scene.idea = finished_idea(scene.project, scene.project.papers.order_by("pk").first())
