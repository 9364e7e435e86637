"""Classify: what one genome says of itself."""

from itertools import combinations

from exam.building.material import Work
from exam.building.question import Question, need
from genomes.vocabulary import GeneRole

CORE = ("mechanism", "niche", "observation", "limitation")
BRIEF = ("mechanism", "niche", "limitation")
PAIRS = 8
# The fewest fields that make eight pairs.
FIELDS = 5
POSITIONS = [
    "Root: it starts the lineage, and later papers build on it.",
    "Middle: it builds on an earlier paper, and a later one builds on it.",
    "Leaf: it builds on an earlier paper, and none builds on it yet.",
]
# How far to either side of a paper its companions are looked for.
REACH = 20


def contribution_types(q: Question, work: Work) -> None:
    lines = [work.line, *q.material.neighbours(work.line)]
    near = [other for other in work.line.works if abs(other.place - work.place) <= REACH]
    near += [other for line in lines[1:] for other in line.works[:REACH]]
    typed = {other.paper: other for other in near if other.contribution and other.basis and other.paper != work.paper}
    chosen, pool = [work], q.some(typed.values(), REACH, at_least=3)
    for _ in range(3):
        # Some of the time a type comes twice, or the last could be found by elimination.
        rare = min(pool, key=lambda other: sum(other.contribution == each.contribution for each in chosen))
        chosen.append(q.chance.choice([rare, rare, pool[0]]))
        pool.remove(chosen[-1])
    q.say("Four papers are described below. Decide the type of each. A type may occur more than once.")
    for number, each in enumerate(q.shuffled(chosen), 1):
        roles = [role for role in ("claim", "delta", "observation", "mechanism") if each.with_role(role)]
        q.genome(f"[Genome G{number}]", each, need(roles[:3]))
        q.ask_contribution(each, f"G{number}", "multi_contrib_types", f"G{number}")


def role_of_a_gene(q: Question, work: Work) -> None:
    genes = q.some(work.genes, 4, at_least=3)
    q.rests_on_genome(work, "roles")
    q.say("These genes come from one paper. Decide the role of the first. The others are there as context.")
    q.say(*(f"GenomeField{number}: {q.text(work, gene)}" for number, gene in enumerate(genes, 1)))
    q.ask_label("role", "GenomeField1Type", GeneRole.values, genes[0].role, "GenomeField1Type")


def position(q: Question, work: Work) -> None:
    """A root has no step leading to it anywhere in the project, and a leaf none leading away."""
    edges = [edge for edge in work.line.edges if edge.is_descent]
    before = [edge for edge in edges if edge.target.paper == work.paper][:1]
    after = [edge for edge in edges if edge.source.paper == work.paper][:1]
    need(before or after)
    need(before or work.paper not in q.material.parents)
    need(after or work.paper not in q.material.children)
    q.rests_on_order((*before, *after))
    place = 1 if before and after else 2 if before else 0
    q.say("Decide where this paper stands in its lineage, and what type of paper it is.")
    q.genome("The paper:", work, (*CORE, "delta"))
    q.options("Its position:", POSITIONS)
    q.labels.append(("position", POSITIONS[place]))
    q.ask_letter(place, len(POSITIONS))
    q.ask_contribution(work, "Type", "contribution_type")


def bridge(q: Question, work: Work) -> None:
    """The wrong pairs are drawn among the same few fields, so that no field stands out by how often it is named."""
    homes = q.material.lines_of.get(work.paper, [])
    need(len(homes) == 2)
    for home in homes:
        edges = [edge for edge in home.edges if work.paper in (edge.source.paper, edge.target.paper)]
        q.rests_on(need([edge for edge in edges if edge.is_descent])[0], "order")
    lines = [*homes, *(line for home in homes for line in q.material.neighbours(home))]
    fields = list(dict.fromkeys(q.material.masker.mask(line.title, is_heading=True) for line in lines))[:FIELDS]
    need(len(fields) == FIELDS and fields[1] == q.material.masker.mask(homes[1].title, is_heading=True))
    right, *wrong = (" ↔ ".join(q.shuffled(pair)) for pair in combinations(fields, 2))
    pairs = q.deal(right, q.some(wrong, PAIRS - 1))
    q.say("This paper belongs to two lines of research at once. Decide which two.")
    q.genome("The paper:", work, ["mechanism"])
    q.options("The pairs:", pairs)
    q.ask_letter(pairs.index(right), PAIRS)
