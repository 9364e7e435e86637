"""Evidence as a box round a figure, table or equation on a page of a PDF.

Its picture is for people and releases. Models and exams get a gene's words, and never a picture or its label.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext

from genomes.models import Evidence, Gene, PaperText
from genomes.vocabulary import EvidenceKind
from ideagene.errors import Refusal
from ideagene.grouping import group_by_key
from ideagene.text import clean_line, shorten

BOX_KINDS = [EvidenceKind.FIGURE.value, EvidenceKind.TABLE.value, EvidenceKind.EQUATION.value]
MAX_CAPTION = 600
MAX_PAGE = 100_000
# As a fraction of the page. It is about a point, and anything less would give an empty picture.
SHORTEST_SIDE = 0.002
_DIGITS = 4


@dataclass(frozen=True, order=True)
class Box:
    """A part of a page. It names its PDF by digest, so it stays true when its genome moves to another text."""

    pdf: str
    page: int
    # Left, top, right and bottom, in fractions of the page as it is shown, from its top left.
    edges: tuple[float, ...]

    @classmethod
    def of(cls, piece: Evidence | Mapping[str, Any]) -> "Box":
        """The box of a stored piece of evidence, or of its valid JSON."""
        values = vars(piece) if isinstance(piece, Evidence) else piece
        return cls(values["pdf"], values["page"], tuple(map(float, values["box"])))

    def as_json(self) -> dict[str, Any]:
        return {"page": self.page, "box": list(self.edges), "pdf": self.pdf}

    @property
    def file_name(self) -> str:
        edges = "-".join(str(round(edge * 10**_DIGITS)) for edge in self.edges)
        return f"{self.pdf}-{self.page}-{edges}.png"

    @property
    def area(self) -> float:
        left, top, right, bottom = self.edges
        return (right - left) * (bottom - top)

    def overlap(self, other: "Box") -> float:
        """The area that both cover, as a share of the area that either covers."""
        if (self.pdf, self.page) != (other.pdf, other.page):
            return 0
        left, top = map(max, self.edges[:2], other.edges[:2])
        right, bottom = map(min, self.edges[2:], other.edges[2:])
        shared = max(0, right - left) * max(0, bottom - top)
        return shared / (self.area + other.area - shared)


@dataclass(frozen=True)
class Pdfs:
    """The PDFs that a gene's boxes may lie on."""

    # The digest of the PDF that is being read. A box that names none lies on it.
    shown: str = ""
    last_pages: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(cls, text: PaperText | None, genes: Iterable[Gene]) -> "Pdfs":
        """The text's PDF, and those that the stored genes have boxes on."""
        pages = dict(sorted((each.pdf, each.page or 0) for gene in genes for each in gene.evidence.all() if each.box))
        return cls(text.file, pages | {text.file: len(text.pages)}) if text and text.file else cls("", pages)

    @classmethod
    def named_in(cls, pieces: Iterable[Mapping[str, Any]]) -> "Pdfs":
        """The PDFs that evidence from elsewhere names, which the project may lack."""
        return cls("", {piece["pdf"]: MAX_PAGE for piece in pieces if _is_digest(piece.get("pdf"))})


NO_PDFS = Pdfs()


def clean_box(piece: Mapping[str, Any], pdfs: Pdfs) -> Box:
    """Validate the `page`, `box` and optional `pdf` of a piece of evidence. A message goes after the gene's name."""
    pdf, page, edges = piece.get("pdf") or pdfs.shown, piece.get("page"), piece.get("box")
    if not pdf:
        raise Refusal(
            gettext("has a box, but this text has no PDF. Give the figure, table or equation by its label alone.")
        )
    if not isinstance(pdf, str) or pdf not in pdfs.last_pages:
        raise Refusal("has a box whose `pdf` is not the SHA-256 of the paper's PDF.")
    if type(page) is not int or not 1 <= page <= pdfs.last_pages[pdf]:
        raise Refusal(f"has a box whose `page` is not from 1 to {pdfs.last_pages[pdf]:,}.")
    if not (isinstance(edges, list) and len(edges) == 4 and all(map(_is_fraction, edges))):
        raise Refusal("needs its `box` as [left, top, right, bottom], in fractions of the page from 0 to 1.")
    left, top, right, bottom = (abs(round(float(edge), _DIGITS)) for edge in edges)
    if min(right - left, bottom - top) < SHORTEST_SIDE:
        raise Refusal(gettext("has a box that is empty or too thin. Its edges are [left, top, right, bottom]."))
    return Box(pdf, page, (left, top, right, bottom))


def clean_box_on_any_pdf(piece: Mapping[str, Any]) -> Box:
    """Validate a box whose PDF is not at hand."""
    return clean_box(piece, Pdfs.named_in([piece]))


def _is_digest(value: Any) -> bool:
    return isinstance(value, str) and len(value) == 64 and not value.strip("0123456789abcdef")


def _is_fraction(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def captions_by_label(text: PaperText | None) -> dict[str, str]:
    """The text's captions under keys such as "figure 2". A label that two captions have is left out."""
    if text is None:
        return {}
    found = group_by_key((each["label"].lower(), text.content[each["start"] : each["end"]]) for each in text.captions)
    return {label: shorten(clean_line(first), MAX_CAPTION) for label, (first, *more) in found.items() if not more}
