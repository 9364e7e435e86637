"""The tables of papers, genomes, lineages and diffs."""

from genomes.models.blinding import Sighting, TopicChange
from genomes.models.diffs import Diff, GeneFate, GeneLink, GeneOrigin
from genomes.models.genes import Evidence, Gene, Genome, GenomeWords, GoldGenome
from genomes.models.lineages import Candidate, CitationList, Lineage, Node, Step
from genomes.models.papers import Alias, Citation, Distinction, Import, Merge, Paper, PaperText
from genomes.models.prompts import PromptVersion
from genomes.models.references import Reference, ReferenceMatch
from genomes.models.screening import Screening
