"""Find the odd one, or the one that fits: a right candidate among papers or genes of neighbouring lineages."""

from collections.abc import Callable, Sequence

from exam.building.families.arranging import numbered
from exam.building.families.reading import BRIEF
from exam.building.material import Chain, Edge, Work, works_of
from exam.building.question import LETTERS, Question, need
from genomes.vocabulary import GeneRole

CANDIDATES = 4
OWN_GENES = 5
STATEMENTS = 4


def _lettered(q: Question, works: list[Work], *, is_labelled: bool = True) -> None:
    for letter, work in zip(LETTERS, works, strict=False):
        q.genome(f"{letter}.", work, BRIEF, is_labelled=is_labelled)
        q.choices[letter] = f"Paper {letter}"


def foreign_gene(q: Question, work: Work) -> None:
    """The stranger has a role that the shown genes lack, if it can: a role that came twice would point to it."""
    own = q.some(work.genes, OWN_GENES)
    lines = q.material.neighbours(work.line) if work.line.is_listed else []
    audited = [other for line in lines for other in line.works if other.basis]
    foreign = q.shuffled((other, gene) for other in q.some(audited, CANDIDATES, at_least=1) for gene in other.genes)
    odd = min(foreign, key=lambda pair: pair[1].role in {gene.role for gene in own})
    genes = q.deal(odd, [(work, gene) for gene in own])
    q.rests_on_genome(odd[0], "roles")
    q.rests_on_genome(work, "roles")
    q.say(
        "Five of these genes come from one paper, and one from another. Find the stranger, give the type of the paper "
        "that the five describe, and mark each statement T (true) or F (false)."
    )
    q.options("The genes:", [q.text(*pair) for pair in genes])
    q.ask_letter(genes.index(odd), len(genes))
    q.ask_contribution(work, "Type", "contribution_type")
    q.define("role")
    q.say("The statements:")
    verdicts = []
    for number, place in enumerate(q.some(range(len(genes)), STATEMENTS), 1):
        role = genes[place][1].role
        wrong = q.chance.choice([other for other in GeneRole.values if other != role])
        verdicts.append("TF"[q.place(2)])
        q.add(f"S{number}. The role of gene {LETTERS[place]} is {role if verdicts[-1] == 'T' else wrong}.")
    q.ask_for("Verify", f"[{', '.join(['T|F'] * STATEMENTS)}]", verdicts, "verify")


def intruder(q: Question, chain: Chain) -> None:
    members = works_of(chain)
    [odd] = q.strangers(members[0].line, 1)
    q.rests_on_order(chain)
    q.say(
        f"{len(members)} of these papers belong to one lineage, and one does not. Give the number of the intruder, "
        "and the numbers of the others from lowest to highest."
    )
    numbers = numbered(q, [odd, *members], BRIEF)
    q.ask("Intruder", range(1, len(numbers) + 1), numbers[odd], "intruder")
    q.ask_numbers("LineageMembers", sorted(numbers[work] for work in members), "lineage_members")


def misfit(q: Question, chain: Chain) -> None:
    members = works_of(chain)
    [odd] = q.strangers(members[0].line, 1)
    works = q.deal(odd, members)
    q.rests_on_order(chain)
    q.say(
        "Three of these papers form a chain in which each builds on the one before, and one does not belong. Give the "
        "letter of the misfit, the chain from first to last (write 1 for A, 2 for B, 3 for C, 4 for D), and the "
        "dynamics of its two steps."
    )
    _lettered(q, works)
    q.ask_letter(works.index(odd), len(works))
    q.ask_numbers("Order", [works.index(work) + 1 for work in members], "correct_order")
    q.ask_each_dynamics(chain)


def missing(
    q: Question,
    chain: Chain,
    *,
    task: str,
    hidden: int,
    asks: Sequence[Callable[[Question, Edge], None]] = (),
    answer: tuple[str, str] = ("Label", "label"),
    is_labelled: bool = True,
) -> None:
    """The paper at `hidden` is to be found. `asks` are about the last step; without any, each step's dynamics is."""
    works = works_of(chain)
    need(all(edge.is_descent for edge in chain))
    q.rests_on_order(chain)
    q.say(task)
    for place, work in enumerate(works):
        if place != hidden:
            q.genome(f"The {'earlier' if place < hidden else 'later'} paper:", work, BRIEF, is_labelled=is_labelled)
    candidates = q.deal(works[hidden], q.strangers(works[0].line, CANDIDATES - 1))
    q.say("The candidates:")
    _lettered(q, candidates, is_labelled=is_labelled)
    q.ask_letter(candidates.index(works[hidden]), CANDIDATES, *answer)
    for ask in asks:
        ask(q, chain[-1])
    if not asks:
        q.ask_each_dynamics(chain)
