"""A paper whose PDF has a figure, and evidence that is a box round it."""

import hashlib
import io
import re
import struct
import zlib
from functools import cache
from html import unescape

import pypdfium2
from pypdfium2 import raw

from genomes.genes.editor import save_genome
from genomes.genes.json import genome_json
from genomes.genes.versions import genome_for_lineage
from genomes.importing.storage import pdf_path
from genomes.models import Node, PaperText
from ideagene.environment import write_atomically
from tests.support import samples
from tests.support.genomes import TEXT, span

CAPTION = "Figure 1: Passes <b>by</b> number of tapes."
RED = (255, 0, 0)
# It lies within the red figure of `figure_pdf()`.
FIGURE = {"kind": "figure", "label": "1", "page": 2, "box": [0.26, 0.13, 0.49, 0.24]}


@cache
def figure_pdf(rotation=0, crop=None):
    """Two pages of 400 by 800 points. The second is red from 100 to 200 points across, and 100 to 200 from the top."""
    document, saved = pypdfium2.PdfDocument.new(), io.BytesIO()
    document.new_page(400, 800)
    page, figure = document.new_page(400, 800), raw.FPDFPageObj_CreateNewRect(100, 600, 100, 100)
    raw.FPDFPageObj_SetFillColor(figure, *RED, 255)
    raw.FPDFPath_SetDrawMode(figure, raw.FPDF_FILLMODE_WINDING, False)
    raw.FPDFPage_InsertObject(page, figure)
    page.gen_content()
    page.set_rotation(rotation)
    if crop:
        page.set_cropbox(*crop)
    document.save(saved)
    return saved.getvalue()


def add_pdf(paper, pdf=None):
    pdf = pdf or figure_pdf()
    content, digest = f"{TEXT}\n{CAPTION}", hashlib.sha256(pdf).hexdigest()
    write_atomically(pdf_path(paper.project_id, digest), [pdf])
    parts = {"pages": [0, len(TEXT) + 1], "captions": [span(CAPTION, content) | {"label": "Figure 1"}]}
    return PaperText.objects.create(paper=paper, kind="full", source="import", content=content, file=digest, **parts)


def boxed(content="Passes fall", **changes):
    return {"role": "claim", "content": content, "evidence": [FIGURE | changes]}


def write_genes(paper, *genes, genome=None):
    return save_genome(genome=genome or genome_for_lineage(paper), raw={"genes": list(genes)}, by=None)


def step_with_box(lab, pdf=None):
    """The target of a step. Its first gene cites a figure."""
    lab.ingest(samples.lineage(steps=1))
    node = Node.objects.latest("position")
    add_pdf(node.paper, pdf)
    first, *others = genome_json(node.genome)["genes"]
    node.genome = write_genes(node.paper, first | {"evidence": boxed()["evidence"]}, *others, genome=node.genome)
    return node


def read_png(content):
    """The width, the height and the set of colours of a picture that the product drew."""
    width, height = struct.unpack(">II", content[16:24])
    rows, length = zlib.decompress(content[41:-16]), 3 * width + 1
    starts = (row + column for row in range(0, len(rows), length) for column in range(1, length, 3))
    return width, height, {tuple(rows[start : start + 3]) for start in starts}


def evidence_of(genome):
    return [piece for each in genome_json(genome)["genes"] for piece in each["evidence"]]


def pictures_on(page):
    return [unescape(address) for address in re.findall(r'class="picture" href="([^"]+)"', page.text)]
