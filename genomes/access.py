"""Loading what a curator's request names, for pages and routes alike."""

from django.http import HttpRequest

from genomes.blinding import require_genome
from genomes.candidates.piles import Pile, get_pile
from genomes.importing.history import all_imports, imports_for
from genomes.models import Genome, Import, Lineage, Reference
from ideagene.access import load, member_of, require_curated
from ideagene.models import Member, Role
from ideagene.text import clean_line, whole_number


def load_genome(request: HttpRequest, genome_id: int) -> tuple[Genome, Member]:
    """The genome with its genes, unless the curator is blind to them. Seeing them is recorded."""
    _, curator = load(request, Genome.objects.all(), genome_id, Role.CURATOR, via="paper__project")
    return require_genome(curator, genome_id), curator


def load_lineage(request: HttpRequest, lineage_id: int) -> tuple[Lineage, Member]:
    return load(request, Lineage.objects.all(), lineage_id, Role.CURATOR)


def load_reference(request: HttpRequest, reference_id: int) -> tuple[Reference, Member]:
    return load(request, Reference.current(), reference_id, Role.CURATOR, via="citing__project")


def load_import(request: HttpRequest, import_id: int) -> tuple[Import, Member]:
    batch, member = load(request, all_imports(), import_id, Role.CURATOR)
    require_curated(batch, imports_for(member))
    return batch, member


def load_pile(request: HttpRequest, slug: str) -> tuple[Pile, Member]:
    """The library, or what `?lineage=` or `?import=` names."""
    curator = member_of(request, slug, Role.CURATOR)
    ids = [whole_number(given) or 0 if (given := request.GET.get(name)) else None for name in ("lineage", "import")]
    return get_pile(curator.project, *ids), curator


def filters_of(request: HttpRequest) -> dict[str, str]:
    """The keyword arguments of `select_entries`."""
    names = {"decision": "decision", "reason": "reason", "query": "q"}
    return {name: clean_line(request.GET.get(key, ""))[:300] for name, key in names.items()}
