from ideagene.jobs.running import TASKS
from ideation.knowledge import managing, naming


def register() -> None:
    TASKS.add(managing.BUILD, managing.building_job)
    TASKS.add(managing.FETCH, managing.fetching_job)
    TASKS.add(naming.TASK, naming.naming_task)
