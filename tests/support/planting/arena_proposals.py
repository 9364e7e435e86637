from arena.models.proposals import Proposal, System
from arena.proposals.generating import TASK
from arena.proposals.questions import add_question
from ideagene.models import ModelRun
from tests.support.arena import propose

FILLERS = {}
QUERIES = {"question": ["next"], "system": ["CANARY-north"], "setting": ["question"]}


def plant(scene):
    """Leaves `scene.question` and `scene.proposals` for the planters that follow."""
    lineage = scene.project.lineages.get(key="asked")
    scene.question = add_question(project=scene.project, key="next", title="Next", text="What next?", lineage=lineage)
    scene.proposals = [propose(scene.question, scene.canary(name).split()[0]) for name in ("north", "south")]
    Proposal.objects.filter(pk=scene.proposals[0].pk).update(source_detail=scene.canary("origin"))
    System.objects.filter(pk=scene.proposals[0].system_id).update(model_id="CANARY-north-model")
    run = ModelRun.objects.create(project=scene.project, task=TASK, model_name="default", model_id="tiny", budget=1)
    run.units.create(subject=1, title="Next, question setting", is_done=True)
