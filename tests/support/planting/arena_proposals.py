from arena.proposals.questions import add_question
from tests.support.arena import propose

FILLERS = {}
QUERIES = {}


def plant(scene):
    """Leaves `scene.question` and `scene.proposals` for the planters that follow."""
    lineage = scene.project.lineages.get(key="asked")
    scene.question = add_question(project=scene.project, key="next", title="Next", text="What next?", lineage=lineage)
    scene.proposals = [propose(scene.question, name) for name in ("north", "south")]
