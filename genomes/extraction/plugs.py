from genomes.extraction import tasks
from ideagene.jobs.running import TASKS
from ideagene.models import Role
from ideagene.projects.pages import TABS, Tab


def register() -> None:
    TASKS.add(tasks.GENOMES, tasks.genome_task)
    TASKS.add(tasks.DIFFS, tasks.diff_task)
    TABS.add("drafts", Tab("Drafts", 45, Role.ADMIN))
