"""The demo's scores, which are drawn at random. Genes, parents and gates are really inferred."""

from random import Random
from statistics import fmean

from arena.models.pes import PesJudgment, PesPacket
from arena.models.proposals import Proposal
from arena.pes.packets import filled
from arena.pes.rubric import SUBSCORES
from ideagene.models import Project

# Each judge, with the points by which it is milder than the others.
JUDGES = {"Simulated judge A": 3, "Simulated judge B": 0, "Simulated judge C": -4}
BEST, WORST = 80, 32
REASON = "Simulated: drawn at random around an invented order of the systems. No model read this proposal."


def add_scores(project: Project) -> None:
    proposals = list(Proposal.objects.filter(question__project=project).order_by("pk"))
    # The invented order is that in which the systems were added.
    systems = sorted({proposal.system_id for proposal in proposals})
    random = Random(1)
    for proposal in proposals:
        packet = PesPacket.objects.create(proposal=proposal, panel=list(JUDGES))
        filled(packet)
        merit = random.gauss(BEST - (BEST - WORST) * systems.index(proposal.system_id) / max(len(systems) - 1, 1), 2)
        for judge, mildness in JUDGES.items():
            subscores = {name: min(100, max(0, round(random.gauss(merit + mildness, 9)))) for name in SUBSCORES}
            PesJudgment.objects.create(
                packet=packet,
                model_id=judge,
                subscores=subscores,
                is_parent_plausible=fmean(subscores.values()) > 35,
                verdict="accept" if subscores["non_redundancy"] > 45 else "redundant",
                reason=REASON,
                is_simulated=True,
            )
