from arena.pes import demo, dossier, starting, tasks
from arena.proposals.panels import PROPOSAL_PANELS, ProposalPanel
from ideagene.demo import PARTS
from ideagene.jobs.running import TASKS


def register() -> None:
    TASKS.add(starting.TASK, tasks.judge_task)
    PROPOSAL_PANELS.add("pes", ProposalPanel("arena/pes/panel.html", dossier.panel))
    PARTS.add("pes", demo.add_scores)
