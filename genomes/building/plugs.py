from genomes.building import gathering
from genomes.literature import lookup
from ideagene.jobs.running import TASKS


def register() -> None:
    TASKS.add(gathering.TASK, gathering.gathering_job)
    TASKS.add(lookup.TASK, lookup.lookup_job)
