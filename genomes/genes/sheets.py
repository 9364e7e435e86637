"""Genomes as pages show them: evidence marked in its text, source genes numbered and target genes lettered."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from string import ascii_lowercase
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext

from genomes.genes.boxes import captions_by_label
from genomes.genes.json import Data, evidence_json, name_evidence
from genomes.models import Gene, Genome, PaperText
from genomes.models.genes import load_genes, load_genomes
from ideagene.language import translated

CONTEXT_CHARACTERS = 140
_AFTER_FORMULA = re.compile(r"(?: \([^()\n]*\))?$", re.MULTILINE)


@dataclass(frozen=True)
class Passage:
    """A quote with the words around it in its paragraph."""

    before: str
    quote: str
    after: str
    # For a box: the address of its picture, and its caption if the text has one. `quote` then names the box.
    picture: str = ""
    caption: str = ""
    # Where the reader finds it, as the part of an address after "#".
    place: str = field(default="", compare=False)


def box_passage(piece: Data, paper_id: int, text: PaperText | None) -> Passage:
    edges = ",".join(map(str, piece["box"]))
    query = urlencode({"pdf": piece["pdf"], "page": piece["page"], "box": edges}, safe=",")
    picture = f"{reverse('paper-picture', args=[paper_id])}?{query}"
    captions, label = captions_by_label(text), piece["label"].lower()
    caption = captions.get(f"{piece['kind']} {label}") or captions.get(label, "")
    address = urlencode({"box": f"{piece['page']},{edges},{piece['kind']} {piece['label']}"}, safe=",")
    # A box from an earlier text of the paper lies on another PDF.
    place = address if text and text.file == piece["pdf"] else ""
    return Passage("", capfirst(name_evidence(piece)), "", picture, caption, place)


def evidence_passages(gene: Gene) -> list[Passage]:
    text = gene.genome.text.content if gene.genome.text else ""
    found = []
    for span in gene.evidence.all():
        if span.box:
            found.append(box_passage(evidence_json(span), gene.genome.paper_id, gene.genome.text))
            continue
        if not span.is_span:
            place = urlencode({"label": f"{span.kind} {span.label}"})
            found.append(
                Passage(
                    gettext("See "), f"{translated(span.get_kind_display())} {span.label}", gettext("."), place=place
                )
            )
            continue
        before = text[text.rfind("\n", 0, span.start) + 1 : span.start]
        after = text[span.end : span.end + 2 * CONTEXT_CHARACTERS].partition("\n")[0]
        if len(before) > CONTEXT_CHARACTERS:
            before = "… " + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        if len(after) > CONTEXT_CHARACTERS:
            after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
        found.append(Passage(before, text[span.start : span.end], after, place=f"at={span.start}-{span.end}"))
    return found


def mark_evidence(genome: Genome) -> list[tuple[str, bool]]:
    """The genome's text in pieces, each with whether it is evidence for some gene."""
    text = genome.text.content if genome.text else ""
    spans = [(span.start, span.end) for gene in genome.genes.all() for span in gene.evidence.all() if span.is_span]
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    return [(text[start:end], any(low <= start < high for low, high in spans)) for start, end in pairwise(cuts)]


def lay_out_text(text: PaperText) -> list[dict[str, object]]:
    """The text in pieces that add up to exactly its content, each with its style and any page that starts there."""
    styled = [(caption["start"], caption["end"], "caption") for caption in text.captions]
    for section in text.sections:
        if section["title"] and text.content.startswith(section["title"], section["start"]):
            styled.append((section["start"], section["start"] + len(section["title"]), "title"))
    for start, end in text.formulas:
        # A formula that is set apart has a line of its own, which it may share with its number.
        if text.content[start - 1 : start] == "\n" and (rest := _AFTER_FORMULA.match(text.content, end)):
            styled.append((start, rest.end(), "formula"))
    pages = {start: number for number, start in enumerate(text.pages, 1)}
    paragraphs = (gap.end() for gap in re.finditer("\n\n+", text.content))
    cuts = sorted(
        {0, len(text.content), *pages, *paragraphs, *(offset for start, end, _ in styled for offset in (start, end))}
    )
    return [
        {
            "start": start,
            "text": text.content[start:end],
            "style": next((style for low, high, style in styled if low <= start < high), ""),
            "page": pages.get(start),
        }
        for start, end in pairwise(cuts)
    ]


@dataclass(frozen=True)
class GeneLine:
    """A gene with the number or letter that marks it on the page."""

    gene: Gene
    mark: str

    def __str__(self) -> str:
        return gettext("gene %(mark)s (%(role)s)") % {"mark": self.mark, "role": translated(self.gene.role)}

    @property
    def key(self) -> str:
        """The gene's id as an answer's JSON holds it."""
        return str(self.gene.pk)

    @property
    def passages(self) -> list[Passage]:
        return evidence_passages(self.gene)

    @property
    def pictures(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.picture]


@dataclass(frozen=True)
class Column:
    """One genome's genes."""

    genome: Genome
    lines: list[GeneLine]

    @classmethod
    def numbered(cls, genome: Genome, first: int = 1) -> "Column":
        return cls(genome, [GeneLine(gene, str(number)) for number, gene in enumerate(genome.genes.all(), first)])

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        return mark_evidence(self.genome)


class Sheet:
    """The genomes of a step, side by side."""

    def __init__(self, genomes: Sequence[Genome]) -> None:
        """The sources come first, and the target last."""
        *sources, target = genomes
        self.sources: list[Column] = []
        self.source_lines: list[GeneLine] = []
        for genome in sources:
            self.sources.append(Column.numbered(genome, first=len(self.source_lines) + 1))
            self.source_lines += self.sources[-1].lines
        self.target = Column(target, [GeneLine(gene, _letter(n)) for n, gene in enumerate(target.genes.all())])

    @classmethod
    def load(cls, genome_ids: Sequence[int]) -> "Sheet":
        genomes = load_genomes(genome_ids)
        return cls([genomes[pk] for pk in genome_ids])

    @classmethod
    def load_genes(cls, genome_ids: Sequence[int]) -> "Sheet":
        """In one query. Whatever else is read of the genomes costs a query each time."""
        return cls(load_genes(genome_ids))

    @property
    def columns(self) -> list[Column]:
        return [*self.sources, self.target]

    @cached_property
    def lines(self) -> dict[int, GeneLine]:
        return {line.gene.pk: line for column in self.columns for line in column.lines}

    def marks(self, gene_ids: Sequence[int] | None) -> str:
        return ", ".join(self.lines[pk].mark for pk in gene_ids or [])

    def outcomes(self, label: dict[str, Any]) -> list[tuple[Column, list[dict[str, Any]]]]:
        """What a label says of each gene, for reading. A gold label has None where nobody ruled."""
        fates, origins = label.get("fates", {}), label.get("origins", {})
        linked = {str(pk) for fate in fates.values() for pk in fate.get("targets") or []}

        def outcome(line: GeneLine) -> dict[str, Any]:
            fate = fates.get(line.key, {})
            code = fate.get("fate") or origins.get(line.key)
            return {
                "line": line,
                "code": code or ("unresolved" if line.key in fates or line.key in origins else ""),
                "is_asked": line.gene.role in label.get("fate_roles", [line.gene.role]) or line.key in linked,
                "targets": self.marks(fate.get("targets")),
                "is_unlisted": fate.get("unlisted"),
                "quote": fate.get("quote"),
                "addressed_by": self.marks(fate.get("addressed_by")),
                "donor": label.get("donors", {}).get(line.key),
                "drives": label.get("driver_gene") == line.gene.pk,
                "rides": label.get("passenger_gene") == line.gene.pk,
            }

        return [(column, [outcome(line) for line in column.lines]) for column in self.columns]


def _letter(number: int) -> str:
    return ascii_lowercase[number % 26] * (number // 26 + 1)
