from ideagene.db import guards
from ideagene.jobs.running import TASKS
from ideagene.projects.pages import TABS, Tab
from ideation.models.ideas import DraftReview, IdeaDraft, Steer
from ideation.writing import tasks


def register() -> None:
    TASKS.add(tasks.TASK, tasks.idea_task)
    TABS.add("ideas", Tab("Ideas", 70))
    for model in (IdeaDraft, DraftReview, Steer):
        guards.append_only(model)
