"""The rules of PES: its sub-scores, the panel's two votes, and the caps of IG-Bench's scorer (`pes_v2`)."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from django.utils.translation import gettext_noop

from arena.models import Setting
from ideagene.language import translated

DIMENSIONS = {
    "heredity": ("inferred_lineage_fit", "reused_part_support", "lineage_reasoning_quality"),
    "variation": ("limitation_validity", "method_specificity", "nontrivial_change", "evaluation_rigor"),
    "selection": ("frontier_importance", "non_redundancy", "feasibility", "future_lineage_potential"),
}
SUBSCORES = [name for names in DIMENSIONS.values() for name in names]
# The outcomes of the two votes, the mildest first. An outcome that leads to a cap is also that cap's code.
PARENT_OUTCOMES = ("plausible", "implausible")
VERDICTS = ("accept", "redundant", "conflict")
JUDGE_FIGURES = ("pes", *DIMENSIONS)
# The differences in PES that a report gives, each from one setting to another.
GAINS = {
    "library_minus_question": (Setting.QUESTION, Setting.LIBRARY),
    "lineage_minus_library": (Setting.LIBRARY, Setting.LINEAGE),
    "lineage_minus_question": (Setting.QUESTION, Setting.LINEAGE),
}


@dataclass(frozen=True)
class Cap:
    """An upper limit on PES (`total`), and perhaps on one dimension (`limit`)."""

    code: str
    reason: str
    total: int
    dimension: str = ""
    limit: int = 100

    @property
    def limits(self) -> str:
        return f"PES {self.total}" + (f", {translated(self.dimension)} {self.limit}" if self.dimension else "")


# The dimensions are capped first, and then their mean.
CAPS = [
    Cap("format", gettext_noop("It is not structured JSON with at least three of the six fields filled."), 40),
    Cap("conflict", gettext_noop("The judges found that it conflicts with what is known."), 45),
    Cap(
        "inheritance",
        gettext_noop("Nothing that it claims to inherit resembles a gene of its parents."),
        50,
        "heredity",
        35,
    ),
    Cap("out_of_lineage", gettext_noop("Its wording resembles no paper of the lineage."), 55, "heredity", 30),
    Cap("redundant", gettext_noop("The judges found it redundant."), 60, "selection", 45),
    Cap("implausible", gettext_noop("The judges found its parents implausible."), 65, "heredity", 40),
]


@dataclass(frozen=True)
class Vote:
    """The panel's vote on a proposal's parents, or on its verdict."""

    # The number of judges by outcome, the mildest first. Outcomes that nobody chose are left out.
    counts: dict[str, int]

    @classmethod
    def of(cls, choices: Iterable[str], outcomes: Iterable[str]) -> "Vote":
        counted = Counter(choices)
        return cls({outcome: counted[outcome] for outcome in outcomes if counted[outcome]})

    @property
    def is_split(self) -> bool:
        return len(self.counts) > 1

    @property
    def is_tied(self) -> bool:
        return list(self.counts.values()).count(max(self.counts.values())) > 1

    @property
    def outcome(self) -> str:
        """The commonest outcome. A tie goes to the mildest, so that the order of the judges decides nothing."""
        return max(self.counts, key=self.counts.__getitem__)


def dimensions_of(subscores: Mapping[str, float]) -> dict[str, float]:
    return {dimension: fmean([subscores[name] for name in names]) for dimension, names in DIMENSIONS.items()}


def caps_for(codes: Collection[str]) -> list[Cap]:
    return [cap for cap in CAPS if cap.code in codes]


def capped(dimensions: Mapping[str, float], caps: Collection[Cap]) -> float:
    """Cap the dimensions, take their mean, and cap that."""
    limited = (min([value, *(c.limit for c in caps if c.dimension == name)]) for name, value in dimensions.items())
    return float(min([fmean(limited), *(cap.total for cap in caps)]))
