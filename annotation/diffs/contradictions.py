"""Where an answer goes against the definition of its own dynamics."""

from annotation.kinds import Data
from genomes.sheets import Sheet
from genomes.vocabulary import Dynamics, Ecology, Fate, GeneRole, Origin

KEEPS_MECHANISM = (Dynamics.MUTATION, Dynamics.ADAPTIVE_RADIATION)
INHERITS_NOTHING = (Dynamics.NICHE_COMPETITION, Dynamics.ISOLATION)
RULED_OUT_ECOLOGY = {
    Dynamics.MUTATION: (Ecology.DIFFERENT, "stays in the same or an adjacent niche"),
    Dynamics.SPECIATION: (Ecology.DIFFERENT, "stays in the same or an adjacent niche"),
    Dynamics.NICHE_COMPETITION: (Ecology.DIFFERENT, "means a shared niche"),
    Dynamics.ADAPTIVE_RADIATION: (Ecology.SAME, "moves to a new task or domain"),
    Dynamics.ISOLATION: (Ecology.SAME, "means that the niche is not shared"),
}


def find(sheet: Sheet, values: Data) -> list[str]:
    """A draft is judged on what it has so far."""
    return [*_against_dynamics(sheet, values), *_against_driver(sheet, values)]


def _against_dynamics(sheet: Sheet, values: Data) -> list[str]:
    if values.get("dynamics") not in Dynamics.values:
        return []
    dynamics = Dynamics(values["dynamics"])
    name = dynamics.label
    mechanisms = {
        line: values.get("fates", {}).get(line.key, {}).get("fate")
        for line in sheet.source_lines
        if line.gene.role == GeneRole.MECHANISM
    }
    fates = set(mechanisms.values())
    found = []
    if dynamics in KEEPS_MECHANISM and fates == {Fate.LOST}:
        found.append(f"{name} keeps the driving mechanism, but every mechanism is marked lost.")
    if dynamics in INHERITS_NOTHING:
        kept = [(line, fate) for line, fate in mechanisms.items() if fate in (Fate.INHERITED, Fate.MUTATED)]
        found += [f"{name} takes over nothing that drives, but {line} is marked {fate}." for line, fate in kept]
    if dynamics == Dynamics.SPECIATION and fates == {Fate.INHERITED}:
        found.append(f"{name} replaces the driving mechanism, but every mechanism is marked inherited.")
    if dynamics == Dynamics.HYBRIDIZATION and not _has_second_line(sheet, values):
        found.append(f"{name} joins two lines, but there is one source, no external gene and no missing parent.")
    if dynamics in RULED_OUT_ECOLOGY and values.get("ecology") == RULED_OUT_ECOLOGY[dynamics][0]:
        found.append(f"{name} {RULED_OUT_ECOLOGY[dynamics][1]}, but the ecology is “{values['ecology']}”.")
    return found


def _has_second_line(sheet: Sheet, values: Data) -> bool:
    is_external = Origin.EXTERNAL in values.get("origins", {}).values()
    return len(sheet.sources) > 1 or is_external or bool(values.get("missing_parent"))


def _against_driver(sheet: Sheet, values: Data) -> list[str]:
    line = sheet.lines.get(values.get("driver_gene", 0))
    if line and values.get("driver") and line.gene.role != values["driver"]:
        return [f"The driver is the {values['driver']}, but {line} is marked as the driving gene."]
    return []
