"""Scoring a candidate, and saying why. A score orders what to read first; it is no evidence of descent."""

from dataclasses import dataclass, field

from genomes.building.outline import is_against_time
from genomes.literature.codes import Kinship
from ideagene.text import count_of

# Likeness adds 0 to 1, as a share of the seed's best match.
CITATION = 0.6
INFLUENTIAL = 0.3
PER_MENTION = 0.05
PER_NEIGHBOUR = 0.1
MOST_COUNTED = 3
AGAINST_TIME = -0.5
REJECTED_ELSEWHERE = -0.3


@dataclass
class Signs:
    """What speaks for and against one paper as a parent, or as a child, of a seed."""

    kinship: Kinship
    seed_year: int | None
    year: int | None
    # The files and services that tell of a citation in the fitting direction.
    cited_in: list[str] = field(default_factory=list)
    service: str = ""
    passages: list[str] = field(default_factory=list)
    is_influential: bool = False
    is_mutual: bool = False
    is_rejected_elsewhere: bool = False
    # The lineage's other papers that it cites or is cited by.
    neighbours: int = 0
    cosine: float = 0
    likeness: float = 0
    shared_terms: list[str] = field(default_factory=list)

    @property
    def is_against_time(self) -> bool:
        years = (self.year, self.seed_year) if self.kinship == Kinship.PARENT else (self.seed_year, self.year)
        return is_against_time(*years)

    @property
    def score(self) -> float:
        return (
            self.likeness
            + CITATION * bool(self.cited_in)
            + INFLUENTIAL * self.is_influential
            + PER_MENTION * min(len(self.passages), MOST_COUNTED)
            + PER_NEIGHBOUR * min(self.neighbours, MOST_COUNTED)
            + AGAINST_TIME * self.is_against_time
            + REJECTED_ELSEWHERE * self.is_rejected_elsewhere
        )

    def reasons(self, method: str) -> list[str]:
        reasons = []
        if self.cited_in:
            who = "The seed cites it" if self.kinship == Kinship.PARENT else "It cites the seed"
            where = f" in {count_of(len(self.passages), 'passage')}" if self.passages else ""
            reasons.append(f"{who}{where} ({', '.join(self.cited_in)})")
        if self.is_influential:
            reasons.append("Semantic Scholar rates the citation as influential")
        if self.cosine > 0:
            terms = f": {', '.join(self.shared_terms)}" if self.shared_terms else ""
            reasons.append(f"Similarity {self.cosine:.2f} by {method}{terms}")
        if self.neighbours:
            reasons.append(f"Citations tie it to {count_of(self.neighbours, 'other paper')} of this lineage")
        return reasons

    def cautions(self) -> list[str]:
        said = {
            f"Against time: it is {'newer' if self.kinship == Kinship.PARENT else 'older'} than the seed": (
                self.is_against_time
            ),
            "The two cite each other": self.is_mutual,
            "Rejected for another paper of this lineage": self.is_rejected_elsewhere,
        }
        return [caution for caution, holds in said.items() if holds]
