"""Genes as JSON: the one shape that the editor, the API, answers and releases share."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, NotRequired, TypedDict, cast

from django.utils.translation import gettext

from genomes.genes.boxes import BOX_KINDS, NO_PDFS, Box, Pdfs, clean_box
from genomes.genes.versions import MAX_GENES, GeneRecord
from genomes.models import Evidence, Gene, Genome
from genomes.vocabulary import ContributionType, EvidenceKind, GeneRole
from ideagene.errors import Invalid, Refusal
from ideagene.language import translated, translated_list
from ideagene.text import clean_line, whole_number, words_key

MAX_CONTENT = 20_000
MAX_LABEL = 200
MAX_EVIDENCE = 30
MAX_QUOTE = 5_000
GENE_KEYS = ("role", "content", "constraints", "evidence")
LABEL_KINDS = [kind for kind in EvidenceKind.values if kind != EvidenceKind.SPAN]


class EvidenceJson(TypedDict, total=False):
    """A span has `start`, `end` and `quote`. Evidence of any other `kind` has a `label`, a box, or both.

    A `box` is [left, top, right, bottom] in fractions of the `page`, from its top left. `pdf` is the SHA-256 of the
    file that has the page, by default the text's own.
    """

    kind: EvidenceKind
    start: int
    end: int
    quote: str
    label: str
    page: int
    box: list[float]
    pdf: str


class GeneJson(TypedDict):
    id: NotRequired[int]
    role: GeneRole
    content: str
    constraints: NotRequired[str | None]
    evidence: NotRequired[list[EvidenceJson]]


class GenomeJson(TypedDict):
    id: int
    paper: int
    version: int
    source: str
    is_gold: bool
    contribution_type: ContributionType | None
    genes: list[GeneJson]


# A gene, or a piece of its evidence, inside a larger answer or file. GeneJson and EvidenceJson give the keys.
Data = dict[str, Any]


def span_json(start: int, end: int, quote: str) -> Data:
    return {"kind": EvidenceKind.SPAN.value, "start": start, "end": end, "quote": quote}


def evidence_json(piece: Evidence) -> Data:
    if piece.is_span:
        return span_json(piece.start, piece.end, piece.quote)
    return {"kind": piece.kind, "label": piece.label} | (Box.of(piece).as_json() if piece.box else {})


def name_evidence(piece: Data) -> str:
    """A span's quote, or words such as "table 2" and "figure 1, page 3"."""
    name = piece.get("quote") or f"{translated(piece['kind'])} {piece['label']}".strip()
    return gettext("%(name)s, page %(page)s") % {"name": name, "page": piece["page"]} if piece.get("box") else name


def gene_json(gene: Gene) -> Data:
    return gene_values_json(gene.role, gene.content, gene.constraints, list(map(evidence_json, gene.evidence.all())))


def gene_values_json(role: str, content: str, constraints: str, evidence: list[Data]) -> Data:
    return {"role": role, "content": content, "constraints": constraints or None, "evidence": evidence}


def genome_json(genome: Genome) -> GenomeJson:
    return {
        "id": genome.pk,
        "paper": genome.paper_id,
        "version": genome.version,
        "source": genome.source,
        "is_gold": hasattr(genome, "gold"),
        "contribution_type": ContributionType(genome.contribution_type) if genome.contribution_type else None,
        "genes": [cast(GeneJson, {"id": gene.pk, **gene_json(gene)}) for gene in genome.genes.all()],
    }


def gene_record(gene: Data) -> GeneRecord:
    return GeneRecord(
        gene["role"],
        gene["content"],
        gene["constraints"] or "",
        spans=[(each["start"], each["end"]) for each in gene["evidence"] if "start" in each],
        labels=[(each["kind"], each["label"]) for each in gene["evidence"] if "label" in each and "box" not in each],
        boxes=[(each["kind"], each["label"], Box.of(each)) for each in gene["evidence"] if "box" in each],
    )


def clean_gene(raw: Any, text: str, pdfs: Pdfs = NO_PDFS) -> Data:
    """Validate a gene, and sort and quote its evidence. A Refusal's message goes after the gene's name."""
    if not isinstance(raw, dict):
        raise Refusal("must be an object.")
    role = words_key(raw["role"]) if isinstance(raw.get("role"), str) else ""
    if role not in GeneRole.values:
        raise Refusal(gettext("needs a role: %(values)s.") % {"values": translated_list(GeneRole.values)})
    content = _clean_line(raw.get("content"), "content")
    constraints = _clean_line(raw.get("constraints"), "constraints")
    if not content:
        raise Refusal(gettext("needs its content."))
    pieces = raw.get("evidence") or []
    if not isinstance(pieces, list) or len(pieces) > MAX_EVIDENCE:
        raise Refusal(f"needs its evidence as a list of at most {MAX_EVIDENCE} pieces.")
    evidence = unite_evidence([[_clean_evidence(piece, text, pdfs) for piece in pieces]])
    return {"role": role, "content": content, "constraints": constraints or None, "evidence": evidence}


def clean_boxes(pieces: Any, pdfs: Pdfs) -> list[Data]:
    """Validate evidence that has only boxes, and room for a quote. A Refusal's message goes after the gene's name."""
    is_list = isinstance(pieces, list) and len(pieces) < MAX_EVIDENCE
    if not is_list or not all(isinstance(piece, dict) and piece.get("box") is not None for piece in pieces):
        raise Refusal(f"needs its boxes as a list of fewer than {MAX_EVIDENCE}, each with `kind`, `page` and `box`.")
    return unite_evidence([[_clean_evidence(piece, "", pdfs) for piece in pieces]])


def unite_evidence(evidence: list[list[Data]]) -> list[Data]:
    """Join lists of evidence without repeats: spans in the text's order, then labels, then boxes by page."""
    pieces = {_place_of(piece): piece for listed in evidence for piece in listed}
    return [pieces[key] for key in sorted(pieces)]


def _place_of(piece: Data) -> tuple[Any, ...]:
    if "box" in piece:
        return 1, Box.of(piece)
    return 0, piece.get("label", ""), piece["kind"], piece.get("start"), piece.get("end")


def _clean_line(value: Any, name: str, limit: int = MAX_CONTENT) -> str:
    if not isinstance(value, str | None) or len(value or "") > limit:
        raise Refusal(
            gettext("needs its %(name)s as text of at most %(limit)s characters.")
            % {"name": translated(name), "limit": f"{limit:,}"}
        )
    return clean_line(value or "")


def _clean_evidence(piece: Any, text: str, pdfs: Pdfs) -> Data:
    if not isinstance(piece, dict):
        raise Refusal("has evidence that is not an object.")
    if piece.get("box") is not None:
        if piece.get("kind") not in BOX_KINDS:
            raise Refusal(
                gettext("has a box, which needs its kind: %(box_kinds)s.") % {"box_kinds": ", ".join(BOX_KINDS)}
            )
        label = _clean_line(piece.get("label"), "label", MAX_LABEL)
        return {"kind": piece["kind"], "label": label, **clean_box(piece, pdfs).as_json()}
    if "label" in piece:
        if piece.get("kind") not in LABEL_KINDS or not (label := _clean_line(piece["label"], "label", MAX_LABEL)):
            raise Refusal(
                gettext("has evidence by label, which needs the label and its kind: %(label_kinds)s.")
                % {"label_kinds": ", ".join(LABEL_KINDS)}
            )
        return {"kind": piece["kind"], "label": label}
    start, end, quote = piece.get("start"), piece.get("end"), piece.get("quote")
    if start is None and end is None and isinstance(quote, str) and quote:
        if text.count(quote) != 1:
            raise Refusal(f"has a quote that stands {text.count(quote)} times in the text. Give `start` and `end`.")
        start, end = text.index(quote), text.index(quote) + len(quote)
    if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
        raise Refusal(
            gettext("has evidence outside the text, which has %(number)s code points.") % {"number": f"{len(text):,}"}
        )
    if end - start > MAX_QUOTE:
        raise Refusal(
            gettext("has evidence of %(end)s characters, and the limit is %(max_quote)s a piece.")
            % {"end": f"{end - start:,}", "max_quote": f"{MAX_QUOTE:,}"}
        )
    if quote not in (None, text[start:end]):
        raise Refusal(f"has a quote that does not stand at {start}–{end}. Offsets count code points.")
    return {"kind": "span", "start": start, "end": end, "quote": text[start:end]}


def clean_contribution_type(value: Any) -> str:
    if value not in (None, "", *ContributionType.values):
        raise Invalid({"contribution_type": [f"A contribution type is one of: {', '.join(ContributionType.values)}."]})
    return value or ""


def clean_genes(listed: Any, text: str, pdfs: Pdfs = NO_PDFS) -> list[GeneRecord]:
    """Validate a whole genome's genes. Errors are reported under each gene's `key`, or else its index."""
    if not isinstance(listed, list) or len(listed) > MAX_GENES:
        raise Invalid({"genes": [f"`genes` must be a list of at most {MAX_GENES} genes."]})
    records, errors = [], {}
    for index, raw in enumerate(listed):
        try:
            records.append(replace(gene_record(clean_gene(raw, text, pdfs)), continues=_stored_id(raw)))
        except Refusal as refusal:
            errors[f"genes.{card_key(raw) or index}"] = [f"Gene {index + 1} {refusal}"]
    if errors:
        raise Invalid(errors)
    return records


def _stored_id(gene: Data) -> int | None:
    """The id of the gene that was edited. The editor uses it as the card's key."""
    return gene["id"] if type(gene.get("id")) is int else whole_number(card_key(gene))


def card_key(card: Any) -> str:
    """The key that the editor knows a gene's card by, or "" if it has no valid one."""
    key = card.get("key") if isinstance(card, dict) else None
    return key if isinstance(key, str) and key.isascii() and key.isalnum() and len(key) <= 20 else ""


def read_cards(posted: str, text: str, pdfs: Pdfs = NO_PDFS) -> list[Data]:
    """Read the genes that the editor posted, finished or not. Invalid parts are dropped."""
    try:
        cards = json.loads(posted)
    except (ValueError, RecursionError):
        cards = []
    listed = cards[: 4 * MAX_GENES] if isinstance(cards, list) else []
    return [_clean_card(card, text, pdfs) for card in listed if card_key(card)]


def _clean_card(card: Data, text: str, pdfs: Pdfs) -> Data:
    evidence = []
    for piece in card["evidence"] if isinstance(card.get("evidence"), list) else []:
        with suppress(Refusal):
            evidence.append(_clean_evidence(piece, text, pdfs))
    words = {
        name: clean_line(card[name]) if isinstance(card.get(name), str) else "" for name in ("content", "constraints")
    }
    return {
        "key": card["key"],
        "verdict": card["verdict"] if card.get("verdict") in ("keep", "reject") else "",
        "role": card["role"] if card.get("role") in GeneRole.values else "",
        "evidence": evidence,
        **words,
    }
