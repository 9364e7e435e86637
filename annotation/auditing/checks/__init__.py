from annotation.auditing.checks import genes, graphs, labels, papers, schema
from annotation.auditing.running import CHECKS, Check


def register() -> None:
    CHECKS.add("checksum", Check("Checksum", None, is_serious=True))
    CHECKS.add("schema", Check("Schema", schema.faults, is_serious=True))
    CHECKS.add("evidence_offsets", Check("Evidence offsets", genes.wrong_offsets, is_serious=True))
    CHECKS.add("dangling_link", Check("Dangling link", genes.dangling_links, is_serious=True))
    CHECKS.add("cycle", Check("Cycle", graphs.cycles, is_serious=True))
    CHECKS.add("fates_against_dynamics", Check("Fates against dynamics", labels.contradictions))
    CHECKS.add("single_parent_hybrid", Check("Hybrid with one parent", labels.single_parents))
    CHECKS.add("time_order", Check("Time order", graphs.steps_back_in_time))
    CHECKS.add("broken_lineage", Check("Broken lineage", graphs.broken_lineages))
    CHECKS.add("duplicate_step", Check("Duplicate step", graphs.duplicate_steps))
    CHECKS.add("conflicting_labels", Check("One pair, two labels", labels.conflicts))
    CHECKS.add("duplicate_paper", Check("Duplicate paper", papers.duplicates))
    CHECKS.add("identifier_clash", Check("Clashing identifiers", papers.clashes))
    CHECKS.add("label_imbalance", Check("Label imbalance", labels.imbalance, tells_shares=True))
