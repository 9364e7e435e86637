from arena.pes.starting import TASK
from ideagene.models import ModelRun, ModelUnit
from tests.support.pes import judged

FILLERS = {}
QUERIES = {"questions": ["alone"], "panels": ["all"], "exhibit": ["systems", "judgments"]}


def plant(scene):
    """The scenes differ in which proposal the panel preferred, and in its votes."""
    first, second = (90, 20) if scene.label == "speciation" else (30, 75)
    verdict = "redundant" if scene.label == "speciation" else "accept"
    judged(scene.proposals[0], first, 60, 70, reason=scene.canary("pes-reason"))
    judged(scene.proposals[1], second, 35, verdicts=(verdict, "accept"))
    run = ModelRun.objects.create(project=scene.project, task=TASK, model_name="one", model_id="one", budget=1)
    for proposal in scene.proposals:
        ModelUnit.objects.create(run=run, subject=proposal.pes_packets.get().pk, title="Proposal", is_done=True)
