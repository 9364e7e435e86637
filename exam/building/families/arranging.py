"""Order and group: putting shuffled papers back into their lineages."""

from collections.abc import Sequence

from exam.building.material import Chain, Work, works_of
from exam.building.question import Question, need


def numbered(q: Question, works: list[Work], roles: Sequence[str]) -> dict[Work, int]:
    """Show the papers shuffled, and return the number that each got."""
    numbers = {work: number for number, work in enumerate(q.deal(works[0], works[1:]), 1)}
    for work, number in numbers.items():
        q.genome(f"[{number}]", work, roles)
    return numbers


def order(q: Question, chain: Chain, *, roles: Sequence[str]) -> None:
    works = works_of(chain)
    q.rests_on_order(chain)
    q.say(
        f"These {len(works)} papers form a chain in which each builds on the one before. They are shuffled. "
        "List their numbers from the first paper of the chain to the last."
    )
    numbers = numbered(q, works, roles)
    q.ask_numbers("Order", [numbers[work] for work in works], "correct_order")


def group(q: Question, chain: Chain, *, fields: dict[str, tuple[str, ...]]) -> None:
    """`fields` gives each group's answer key and its path in the gold answer."""
    chains = [chain]
    for line in q.material.neighbours(chain[0].source.line):
        is_apart = all(line.papers.isdisjoint(each[0].source.line.papers) for each in chains)
        if len(chains) < len(fields) and is_apart and (found := line.chains(len(chain))):
            chains.append(q.chance.choice(found))
    need(len(chains) == len(fields))
    q.say(
        f"These papers come from {len(chains)} lineages, {len(chain) + 1} from each, and are shuffled. Separate the "
        "lineages, and list the numbers in each from its first paper to its last. The groups may come in any order."
    )
    numbers = numbered(q, [work for each in chains for work in works_of(each)], ["mechanism"])
    for (key, path), each in zip(fields.items(), chains, strict=True):
        q.rests_on_order(each)
        q.ask_numbers(key, [numbers[work] for work in works_of(each)], *path)
