from annotation.kinds import KINDS
from arena.battles import demo, runs
from arena.battles.kind import BattleKind
from arena.models.battles import Battle, ModelVote
from ideagene.db import guards
from ideagene.demo import PARTS
from ideagene.jobs.running import TASKS


def register() -> None:
    for model in (Battle, ModelVote):
        guards.append_only(model)
    KINDS.add(BattleKind.code, BattleKind())
    TASKS.add(runs.TASK, runs.task)
    PARTS.add("battles", demo.add_campaign)
