"""How far ideas have come. An idea's own state does not tell of a job that failed, so its run's unit is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

from ideagene.llm.progress import with_states
from ideagene.models import Job, ModelUnit
from ideation.models.ideas import Idea

STATES = ["queued", "running", "paused", "failed", "stopped", "done"]


@dataclass(frozen=True)
class Standing:
    state: str
    # What is being done, or why nothing is.
    note: str = ""

    @property
    def is_live(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def can_go_on(self) -> bool:
        return self.state in ("paused", "failed", "stopped")


def standings_of(ideas: Sequence[Idea]) -> list[Standing]:
    going = [idea for idea in ideas if idea.state == Idea.State.WRITING]
    units = ModelUnit.objects.filter(run__in={idea.run_id for idea in going}, subject__in=[idea.pk for idea in going])
    by_idea = {unit.subject: unit for unit in with_states(units.select_related("job", "run"))}
    found = []
    for idea in ideas:
        unit = by_idea.get(idea.pk)
        if idea.state != Idea.State.WRITING:
            found.append(Standing(str(idea.state)))
        elif unit is None:
            found.append(Standing("stopped"))
        elif unit.state == "running":
            is_running = unit.job.state == Job.State.RUNNING
            found.append(Standing("running", unit.job.note) if is_running else Standing("queued"))
        elif unit.run.stopped_because:
            found.append(Standing("stopped", unit.run.stopped_because))
        elif unit.state == "failed":
            found.append(Standing("failed", unit.job.error))
        else:
            found.append(Standing("stopped", "Its job was cancelled.") if unit.job else Standing("queued"))
    return found


def standing_of(idea: Idea) -> Standing:
    return standings_of([idea])[0]
