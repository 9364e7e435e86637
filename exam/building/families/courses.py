"""Classify: several steps at once."""

from collections.abc import Sequence

from exam.building import wording
from exam.building.families.reading import BRIEF
from exam.building.material import Chain, works_of
from exam.building.question import Question, need

PATTERNS = {
    "mutation": "Gradual refinement: no step goes beyond a mutation or a hybridization.",
    "speciation": "Paradigm shift: its most radical step is a speciation.",
    "adaptive_radiation": "Radiation: its most radical step is an adaptive radiation.",
    "niche_competition": "Displacement: its most radical step is a niche competition.",
}


def _in_order(q: Question, chain: Chain, task: str, roles: Sequence[str] = ("mechanism", "niche")) -> None:
    q.rests_on_order(chain)
    q.say(f"These {len(chain) + 1} papers follow one another. Step 1 leads from paper 1 to paper 2, and so on. {task}")
    for number, work in enumerate(works_of(chain), 1):
        q.genome(f"Paper {number}:", work, roles)


def _ranks(q: Question, chain: Chain) -> list[int]:
    q.define("dynamics", "radical")
    for edge in chain:
        need(edge.dynamics in wording.RADICAL)
        q.rests_on(edge, "dynamics")
    return [wording.RADICAL.index(edge.dynamics) for edge in chain]


def tempo(q: Question, chain: Chain) -> None:
    ranks = _ranks(q, chain)
    need(ranks.count(max(ranks)) == 1)
    _in_order(q, chain, "Decide which step is the most radical.")
    q.options("The steps:", [f"Step {number}" for number in range(1, len(chain) + 1)])
    q.labels.append(("place", str(ranks.index(max(ranks)))))
    q.ask_letter(ranks.index(max(ranks)), len(chain))


def pattern(q: Question, chain: Chain) -> None:
    peak = wording.RADICAL[max(_ranks(q, chain))]
    peak = peak if peak in PATTERNS else "mutation"
    _in_order(q, chain, "Decide the pattern of the whole run, and the dynamics of each step.")
    q.options("The patterns:", list(PATTERNS.values()))
    q.labels.append(("pattern", peak))
    q.ask_letter(list(PATTERNS).index(peak), len(PATTERNS))
    q.ask_each_dynamics(chain)


def tracking(q: Question, chain: Chain) -> None:
    _in_order(q, chain, "Follow the central method through them, and decide the dynamics of each step.", BRIEF)
    q.ask_each_dynamics(chain)


def two_cases(q: Question, chain: Chain) -> None:
    [edge] = chain
    lines = [*q.material.neighbours(edge.source.line), edge.source.line]
    ends = {edge.source.paper, edge.target.paper}
    for line in lines:
        labelled = [other for other in line.edges if other.dynamics in wording.DYNAMICS]
        if others := [other for other in labelled if ends.isdisjoint([other.source.paper, other.target.paper])]:
            break
    edges = q.shuffled([edge, *q.some(others, 1)])
    q.say("Two separate steps are shown. Decide the dynamics of each.")
    for number, each in enumerate(edges, 1):
        q.genome(f"Step {number}, the earlier paper:", each.source, ("mechanism", "niche"))
        q.genome(f"Step {number}, the later paper:", each.target, ("mechanism", "niche"))
    q.ask_each_dynamics(edges)


def last_step(q: Question, chain: Chain) -> None:
    q.rests_on_order(chain)
    genes = [(work, q.some(work.with_role(role), 1)[0]) for work in works_of(chain) for role in BRIEF]
    q.say(
        "Three papers follow one another in a lineage. The mechanism, niche and limitation of each are mixed up below. "
        "Work out the papers and their order, then decide the dynamics of the step from the second to the third."
    )
    q.listing("The genes:", "A", q.shuffled(genes))
    q.ask_dynamics(chain[-1])
