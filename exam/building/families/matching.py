"""Match and align: pairing genes with genes, papers or roles."""

from itertools import product

from exam.building.families.reading import CORE
from exam.building.material import Chain, Edge, Gene, Work
from exam.building.question import LETTERS, Question, need
from genomes.vocabulary import Fate

DELTAS = 6
OPTIONS = 4
ASSIGNED = ("mechanism", "niche", "observation")


def _repair(q: Question, edge: Edge) -> tuple[Gene, Gene]:
    """A limitation, and a delta that is recorded as addressing it."""
    pairs = product(edge.source.with_role("limitation"), edge.target.with_role("delta"))
    q.rests_on(edge, "repairs")
    return q.some([pair for pair in pairs if pair[1].id in edge.addressed_by.get(pair[0].id, [])], 1)[0]


def repairs(q: Question, chain: Chain, *, from_own: int) -> None:
    """`from_own` of the wrong deltas come from the same lineage, but from no paper that follows a limitation's own."""
    line = chain[0].source.line
    followers = [q.material.children[edge.source.paper] for edge in chain]
    need(all(sum(edge.target.paper in some for some in followers) == 1 for edge in chain))
    pairs = {edge: _repair(q, edge) for edge in q.shuffled(chain)}
    own = [work for work in line.works if not any(work.paper in some for some in followers)]
    near = [work for other in q.material.neighbours(line) for work in other.works]
    wrong = []
    for works, count in ((own, from_own), (near, DELTAS - len(chain) - from_own)):
        with_delta = {work.paper: work for work in works if work.with_role("delta")}
        wrong += [(work, q.chance.choice(work.with_role("delta"))) for work in q.some(with_delta.values(), count)]
    first, *rest = ((edge.target, delta) for edge, (_, delta) in pairs.items())
    deltas = q.deal(first, [*rest, *wrong])
    q.say("Each limitation below was addressed by the paper that came directly after. Find the change that did it.")
    q.listing("The limitations:", "L", [(edge.source, limitation) for edge, (limitation, _) in pairs.items()])
    q.listing("The changes:", "D", deltas)
    names = [f"D{number}" for number in range(1, DELTAS + 1)]
    for number, (edge, (_, delta)) in enumerate(pairs.items(), 1):
        q.ask(f"L{number}", names, names[deltas.index((edge.target, delta))], "mapping", f"L{number}")


def owners(q: Question, chain: Chain) -> None:
    [edge] = chain
    papers = {edge.source: "P1", edge.target: "P2"}
    first, *rest = ((work, q.some(work.with_role(role), 1)[0]) for work in papers for role in ASSIGNED)
    genes = q.deal(first, rest)
    q.say(
        "P1 is an earlier paper and P2 a later one. Three genes of each are mixed up below. Give the paper and the "
        "role of every gene, and the dynamics of the step from P1 to P2."
    )
    q.listing("The genes:", "A", genes)
    q.define("role")
    for number, (work, gene) in enumerate(genes, 1):
        q.rests_on_genome(work, "roles")
        value = {"paper": papers[work], "type": gene.role}
        q.ask_for(f"A{number}", f"[P1|P2] / [{'|'.join(ASSIGNED)}]", value, "assignments_with_types", f"A{number}")
    q.ask_dynamics(edge)


def driver_and_passenger(q: Question, chain: Chain) -> None:
    """Any other gene that was passed on could be called a passenger too, so the wrong options were not."""
    [edge] = chain
    source = edge.source
    drivers = [gene for gene in source.genes if edge.driver_gene in (gene.id, *edge.links.get(gene.id, []))]
    passengers = [gene for gene in source.genes if gene.id == edge.passenger_gene]
    need(len(drivers) == len(passengers) == 1 and drivers != passengers)
    lost = [gene for gene in source.genes if edge.fates.get(gene.id) == Fate.LOST and gene not in drivers + passengers]
    wrong: list[tuple[Work, Gene]] = [(source, gene) for gene in q.some(lost, 2, at_least=0)]
    wrong += [(work, q.chance.choice(work.genes)) for work in q.strangers(source.line, 2 - len(wrong))]
    genes = q.deal((source, drivers[0]), [(source, passengers[0]), *wrong])
    q.rests_on(edge, "driver and passenger genes")
    q.say(
        "Four genes of earlier work are shown, and then a later paper. One of the genes drives the step to that paper. "
        "One is a passenger: it is passed on, but has no part in bringing the step about. Find both."
    )
    q.listing("The genes:", "G", genes)
    q.genome("The later paper:", edge.target, CORE)
    names = [f"G{number}" for number in range(1, OPTIONS + 1)]
    q.ask("DriverGene", names, names[genes.index((source, drivers[0]))], "driver_gene")
    q.ask("PassengerGene", names, names[genes.index((source, passengers[0]))], "passenger_gene")


def align(q: Question, chain: Chain) -> None:
    """A gene that became several is offered one of them, and none of the others as a wrong option."""
    [edge] = chain
    settled = [gene for gene in edge.source.genes if edge.fates.get(gene.id) == Fate.LOST or gene.id in edge.links]
    genes = q.some([gene for gene in settled if gene.id in edge.fates], OPTIONS)
    targets = q.shuffled(edge.target.genes)
    q.rests_on(edge, "fates")
    q.define("fate")
    q.say("Decide what became of each gene of the earlier paper: which later gene continues it, if any, and how.")
    q.listing("Genes of the earlier paper:", "G", [(edge.source, gene) for gene in genes])
    q.listing("Genes of the later paper:", "T", [(edge.target, gene) for gene in targets])
    kept = {
        f"T{number} / {fate.upper()}": (target.id, fate)
        for number, target in enumerate(targets, 1)
        for fate in (Fate.INHERITED, Fate.MUTATED)
    }
    for number, gene in enumerate(genes, 1):
        became = {(pk, edge.fates[gene.id]) for pk in edge.links.get(gene.id, [])}
        true = [text for text, outcome in kept.items() if outcome in became]
        need(true or edge.fates[gene.id] == Fate.LOST)
        right, *wrong = [*true[:1], "LOST"]
        wrong += q.some([text for text in kept if text not in true], OPTIONS - 1 - len(wrong))
        options = q.deal(right, wrong)
        q.say(f"G{number} options:", *(f"  {letter}. {text}" for letter, text in zip(LETTERS, options, strict=False)))
        q.labels.append(("fate", edge.fates[gene.id]))
        q.ask(f"G{number}", LETTERS[:OPTIONS], LETTERS[options.index(right)], "assignments", f"G{number}")
