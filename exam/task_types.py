"""IG-Exam's 42 task types, and the fields that each one's `gold_answer` has."""

from dataclasses import dataclass, replace
from enum import Flag, StrEnum, auto

AXES = {
    "T1": "Genome abstraction",
    "T2": "Inheritance tracing",
    "T3": "Evolutionary reasoning",
    "T4": "Lineage verification",
}
# Reports count mistakes by these groups of fields.
FIELD_FAMILIES = {
    "dynamics": "Dynamics",
    "driver": "Driver",
    "fates": "Gene fates and mappings",
    "relation": "Relation or chosen option",
    "order": "Order and groups",
    "type": "Role or contribution type",
}

DYNAMICS = ("Mutation", "Adaptive Radiation", "Hybridization", "Speciation", "Niche Competition")
# A built item that may show unrelated papers offers the sixth dynamics too.
ALL_DYNAMICS = (*DYNAMICS, "Isolation")
FATES = ("INHERITED", "MUTATED", "LOST")
ROLES = ("mechanism", "niche", "observation", "limitation", "delta", "claim")
DRIVERS = ROLES[:4]
TYPES = ("method", "dataset", "analysis", "system", "theory")
ORIGINS = ("Predecessor", "External", "Novel")
RELATIONS = ("Lineage", "Foundation", "Convergent", "Non-homologous")
TRUTHS = ("T", "F")
LETTERS = tuple("ABCDEFGH")
PAPERS = ("P1", "P2")


class Shape(StrEnum):
    """The form of an answer field's value."""

    ONE = "one"
    # A value for each of several steps or statements. Values may repeat.
    SERIES = "series"
    ORDER = "order"
    # An order that may change places with the item's other groups.
    GROUP = "group"
    SET = "set"
    # `{"paper": …, "type": …}`, written `P1 / niche`.
    PAIR = "pair"


@dataclass(frozen=True)
class AnswerField:
    """One key of a task type's `gold_answer`."""

    key: str
    # The name of its answer line. With `{}`, the field is an object, and each of its keys has a line.
    line: str
    family: str
    # The usual values: an item may offer other letters or ids. Empty for positions, which count from 1.
    values: tuple[str, ...] = ()
    shape: Shape = Shape.ONE

    @property
    def is_keyed(self) -> bool:
        return "{}" in self.line


class Tells(Flag):
    """What a built prompt gives away about the steps that it shows."""

    NOTHING = 0
    # It states the fates of genes, or how many met each fate.
    FATES = auto()
    # It states no label, but its options or its premise rule some out.
    HINT = auto()
    # It says which paper is the earlier one.
    ORDER = auto()


@dataclass(frozen=True)
class TaskType:
    name: str
    title: str
    # The fields are in the order of their answer lines.
    fields: tuple[AnswerField, ...]
    tells: Tells = Tells.NOTHING
    # Whether a part of the key follows from knowing which paper builds on which.
    asks_order: bool = False

    @property
    def code(self) -> str:
        return self.name[:5]

    @property
    def axis(self) -> str:
        return self.name[:2]

    @property
    def heading(self) -> str:
        return f"{self.code} {self.title}"


def code_of(label: str) -> str:
    """The code under which a diff stores a label, such as `niche_competition`."""
    return label.lower().replace(" ", "_").replace("-", "_")


def _label(options: int, key: str = "label", line: str = "Label") -> AnswerField:
    return AnswerField(key, line, "relation", LETTERS[:options])


def _ids(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{number}" for number in range(1, count + 1))


_DYNAMICS = AnswerField("dynamics", "Dynamics", "dynamics", DYNAMICS)
_STEPS = replace(_DYNAMICS, key="correct_dynamics", shape=Shape.SERIES)
_DRIVER = AnswerField("driver", "Driver", "driver", DRIVERS)
_TYPE = AnswerField("contribution_type", "Type", "type", TYPES)
_ORDER = AnswerField("correct_order", "Order", "order", shape=Shape.ORDER)
_GROUPS = [AnswerField(f"ordered_group_{each.lower()}", f"Group{each}", "order", shape=Shape.GROUP) for each in "AB"]
_NUMBERED_GROUPS = AnswerField("ordered_groups", "Group{}", "order", shape=Shape.GROUP)
_MAPPING = AnswerField("mapping", "{}", "fates", _ids("D", 6))
_FATES = AnswerField("source_genome_status", "{}", "fates", FATES)
_CHANGE = [_FATES, _DRIVER, _DYNAMICS]
_GENES = [
    AnswerField(f"{each.lower()}_gene", f"{each}Gene", "driver", _ids("G", 4)) for each in ("Driver", "Passenger")
]
_STATUSES = [AnswerField(f"{gene}_status", f"{gene}Status", "fates", FATES) for gene in _ids("G", 2)]
_ASSIGNED = AnswerField("assignments_with_types", "{}", "fates", ROLES, Shape.PAIR)
_VERIFY = AnswerField("verify", "Verify", "relation", TRUTHS, Shape.SERIES)
_MEMBERS = AnswerField("lineage_members", "LineageMembers", "order", shape=Shape.SET)
_BRIDGE = _label(4, "bridge_paper", "BridgePaper")

_TABLE: list[tuple[str, str, list[AnswerField]]] = [
    ("T1-01_contribution_type", "Contribution types", [AnswerField("multi_contrib_types", "{}", "type", TYPES)]),
    ("T1-02_genome_field_type", "Role of a gene", [AnswerField("GenomeField1Type", "GenomeField1Type", "type", ROLES)]),
    ("T1-03_driver_vs_passenger", "Driver and passenger", _GENES),
    ("T1-04_lineage_position", "Place in a lineage", [_label(3), _TYPE]),
    ("T1-05_cross_lineage_bridge", "Subfields bridged", [_label(8)]),
    ("T2-01_ordering_5", "Order five genomes", [_ORDER]),
    ("T2-02_ordering_6", "Order six genomes", [_ORDER]),
    ("T2-03_ordering_7", "Order seven genomes", [_ORDER]),
    ("T2-04_grouping_8", "Two lineages of four", _GROUPS),
    ("T2-05_grouping_8_medium", "Two longer lineages", _GROUPS),
    ("T2-06_grouping_9_triple", "Three lineages", [_NUMBERED_GROUPS]),
    ("T2-07_lim_delta_match", "Limitations and deltas", [_MAPPING]),
    ("T2-08_lim_delta_mixed", "Limitations and deltas, mixed", [_MAPPING]),
    ("T2-09_lim_delta_chain", "Limitations and deltas in one lineage", [_MAPPING]),
    ("T2-10_genome_field_assign_2p", "Genes of two papers", [_ASSIGNED, _DYNAMICS]),
    ("T2-11_genome_field_assign_3p_9a", "Genes of three papers", [_DYNAMICS]),
    ("T2-12_gene_alignment", "Align genes", [AnswerField("assignments", "{}", "fates", LETTERS[:4])]),
    ("T3-01_single_dynamics", "A step from its genomes", [_DRIVER, _DYNAMICS]),
    ("T3-02_genome_field_change", "Fates from before and after", _CHANGE),
    ("T3-03_driver_dynamics", "A step from its changes", [_DRIVER, _DYNAMICS]),
    ("T3-04_genome_field_change_shown", "Fates with both genomes shown", _CHANGE),
    ("T3-05_driver_summary", "Fates from a summary", _CHANGE),
    ("T3-06_dynamics_mech", "Dynamics from mechanisms", [_DYNAMICS]),
    ("T3-07_blind_change", "Fates without hints", _CHANGE),
    ("T3-08_driver_unlabeled", "Fates from unlabelled changes", _CHANGE),
    ("T3-09_relation_classify", "Relation of two genomes", [_label(3), _DYNAMICS]),
    ("T3-10_genome_direction", "Which came first", [_label(2), _DRIVER, _DYNAMICS]),
    ("T3-11_evo_tempo", "The most radical step", [_label(3)]),
    ("T3-12_evo_pattern", "Pattern of a lineage", [_label(4), _STEPS]),
    ("T3-13_hidden_gene_fate", "Fates of two genes", [*_STATUSES, _DYNAMICS]),
    ("T3-14_hybrid_provenance", "Origins of a hybrid's genes", [AnswerField("gene_sources", "{}", "fates", ORIGINS)]),
    ("T3-15_gene_tracking", "Dynamics along a lineage", [_STEPS]),
    ("T3-16_dynamics_boundary", "Dynamics of two steps", [_STEPS]),
    ("T3-17_multi_citation", "Relation from citations", [AnswerField("relation", "Relation", "relation", RELATIONS)]),
    ("T4-01_consistency_check", "The foreign gene", [_label(6), _TYPE, _VERIFY]),
    ("T4-02_intruder_domain", "The intruder", [AnswerField("intruder", "Intruder", "relation"), _MEMBERS]),
    ("T4-03_wrong_step", "The wrong step", [_label(4), _ORDER, _STEPS]),
    ("T4-04_next_hop", "The successor", [_label(4), _DYNAMICS, _DRIVER]),
    ("T4-05_parent_genome", "The parent", [_label(4), _DRIVER]),
    ("T4-06_missing_link", "The missing link", [_BRIDGE, _DYNAMICS, _DRIVER]),
    ("T4-07_gene_bridge", "The bridge, from genes", [_label(4), _STEPS]),
    ("T4-08_citation_consistency", "The claim that fits", [_label(3, "claim_label"), _FATES]),
]
_TELLING = {
    Tells.FATES: "T3-03 T3-05 T3-08",
    Tells.HINT: "T1-03 T2-07 T2-08 T2-09 T2-12 T3-11 T3-12 T4-08",
    Tells.ORDER: "T1-03 T2-12 T3-01 T3-02 T3-03 T3-04 T3-05 T3-06 T3-07 T3-08 T3-11 T3-12 T3-13 T3-14 T3-15 T3-16 "
    "T4-06 T4-07 T4-08",
}
_ASKING_ORDER = "T1-04 T2-01 T2-02 T2-03 T2-04 T2-05 T2-06 T2-10 T3-10 T4-02 T4-03 T4-04 T4-05 T4-06 T4-07"


def _make_type(name: str, title: str, fields: list[AnswerField]) -> TaskType:
    task = TaskType(name, title, tuple(fields))
    tells = Tells(sum(what.value for what, codes in _TELLING.items() if task.code in codes))
    return replace(task, tells=tells, asks_order=task.code in _ASKING_ORDER)


TASK_TYPES = {row[0]: _make_type(*row) for row in _TABLE}
