from exam.building import builds, demo
from ideagene.demo import PARTS
from ideagene.jobs.running import TASKS


def register() -> None:
    TASKS.add(builds.TASK, builds.build_job)
    PARTS.add("exam", demo.add_exam)
