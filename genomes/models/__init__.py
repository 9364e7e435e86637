from genomes.models.genes import Evidence, Gene, Genome
from genomes.models.imports import Import
from genomes.models.lineages import Diff, Lineage, Node, Step
from genomes.models.papers import Citation, Paper, PaperText
from genomes.models.sightings import Sighting

__all__ = [
    "Citation",
    "Diff",
    "Evidence",
    "Gene",
    "Genome",
    "Import",
    "Lineage",
    "Node",
    "Paper",
    "PaperText",
    "Sighting",
    "Step",
]
