from exam.building.builds import start_build
from exam.building.options import Options
from ideagene.jobs.running import run_due

FILLERS = {}
QUERIES = {}


def plant(scene):
    """Items built on the twins' gold, whose keys and prompts differ with what the others said."""
    start_build(by=scene.lab.lead, options=Options(types=["T3-03", "T3-06"], per_type=1))
    run_due()
