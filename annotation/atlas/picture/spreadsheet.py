"""The facts of a picture as rows for a spreadsheet, with codes in place of words."""

from collections.abc import Iterator

from annotation.atlas.picture.drawing import Picture
from annotation.atlas.picture.facts import Fact, facts_of
from annotation.atlas.records import Atlas, AtlasStep

Row = dict[str, object]

_END = "paper", "year", "gene", "role", "content", "constraints", "evidence", "source"
_STEP = "lineage", "step", "dynamics", "driver", "driver_gene", "ecology", "resolution", "simulated", "rationale"
HEADER = (
    *(f"from_{name}" for name in _END),
    *("fact", "unlisted", "quote", "donor"),
    *(f"to_{name}" for name in _END),
    *_STEP,
)


def spreadsheet_rows(picture: Picture) -> list[list[object]]:
    """A row for each link, loss and origin, and one for each step and each gene that has none."""
    return [[row.get(name) for name in HEADER] for row in _rows(picture)]


def _rows(picture: Picture) -> Iterator[Row]:
    atlas, nodes, told = picture.atlas, picture.lineage.nodes, set[int | None]()
    for step in picture.lineage.steps:
        common = _step(atlas, step) | _paper(atlas, "to", nodes[step.target].paper)
        facts = list(facts_of(step))
        told.update(gene for fact in facts for gene in (fact.source, fact.target))
        yield from (common | _fact(atlas, fact) for fact in facts)
        if not facts:
            yield from (common | _paper(atlas, "from", nodes[source].paper) for source in step.sources)
    genes = dict.fromkeys(gene for node in nodes for gene in node.genes)
    yield from (_gene(atlas, "from", gene) for gene in genes if gene not in told)


def _step(atlas: Atlas, step: AtlasStep) -> Row:
    named = {"lineage": atlas.lineages[step.lineage].title, "step": step.id, "simulated": step.is_simulated}
    return {name: getattr(step, name, None) for name in _STEP} | named


def _fact(atlas: Atlas, fact: Fact) -> Row:
    row: Row = {"fact": fact.kind, "unlisted": fact.is_unlisted}
    if fact.source is None:
        row["donor"] = fact.step.donors.get(fact.target or 0)
    elif fact.is_unlisted:
        row["quote"] = fact.step.fates[fact.source].quote
    return row | _gene(atlas, "from", fact.source) | _gene(atlas, "to", fact.target)


def _paper(atlas: Atlas, end: str, paper: int) -> Row:
    return {f"{end}_paper": atlas.papers[paper].title, f"{end}_year": atlas.papers[paper].year}


def _gene(atlas: Atlas, end: str, pk: int | None) -> Row:
    if pk is None:
        return {}
    gene = atlas.genes[pk]
    evidence = "\n".join(piece.quote or piece.label for piece in gene.evidence)
    values = {"gene": pk, "role": gene.role, "content": gene.content, "constraints": gene.constraints}
    values |= {"evidence": evidence, "source": gene.source}
    return _paper(atlas, end, gene.paper) | {f"{end}_{name}": value for name, value in values.items()}
