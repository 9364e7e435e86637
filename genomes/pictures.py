"""Pictures of a PDF's pages, and of the boxes on them. They are drawn on demand and kept in a cache of bounded size."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext

from genomes.genes.boxes import Box, clean_box_on_any_pdf
from genomes.importing import storage
from genomes.importing.pdf import reader
from genomes.models import Evidence, Paper
from ideagene.environment import write_atomically
from ideagene.errors import Refusal, refusals_about

CACHE_BYTES = 500_000_000
# Each picture is drawn by a process of its own, so a person who leafs quickly must not start many.
_drawing = threading.BoundedSemaphore(2)


def page_picture(pdf: Path, page: int) -> bytes:
    return _cached(storage.picture_path(pdf.name, page), lambda: reader.draw_page(pdf.read_bytes(), page))


def box_picture(project_id: int, box: Box, *, is_small: bool = False) -> bytes | None:
    """A PNG file. Without the PDF it is the one that came with an imported release, or else None."""
    pdf = storage.pdf_path(project_id, box.pdf)
    if not pdf.exists():
        imported = storage.imported_picture_path(project_id, box)
        return imported.read_bytes() if imported.exists() else None
    path = settings.DATA_DIR / "cache" / "pages" / f"{'small-' if is_small else ''}{box.file_name}"
    return _cached(path, lambda: reader.draw_box(pdf.read_bytes(), box.page, box.edges, is_small=is_small))


def requested_picture(paper: Paper, query: Mapping[str, str]) -> bytes | None:
    """The picture that `pdf`, `page`, `box` and an optional `size` name, or None if the paper has none such.

    Any box on the paper's own PDFs is drawn, so the reply does not tell whether a gene cites it. A box on another PDF
    must be one that was imported with the paper's genes, and only who was shown it knows its edges.
    """
    try:
        edges = [float(edge) for edge in query["box"].split(",")]
        box = clean_box_on_any_pdf({"pdf": query["pdf"], "page": int(query["page"]), "box": edges})
    except (KeyError, ValueError, Refusal):
        raise Refusal("A picture needs a `pdf`, a `page` and a `box`, such as box=0.1,0.2,0.9,0.5.") from None
    pages = paper.texts.filter(file=box.pdf).values_list("pages", flat=True).first()
    cited = Evidence.objects.filter(gene__genome__paper=paper, pdf=box.pdf, page=box.page)
    if box.page > len(pages or []) and list(box.edges) not in cited.values_list("box", flat=True):
        return None
    with refusals_about(gettext("This picture cannot be shown")):
        return box_picture(paper.project_id, box, is_small=query.get("size") == "small")


def _cached(path: Path, draw: Callable[[], bytes]) -> bytes:
    with suppress(FileNotFoundError):
        os.utime(path)
        return path.read_bytes()
    with _drawing:
        picture = draw()
    write_atomically(path, [picture])
    _trim(path.parent)
    return picture


def _trim(folder: Path) -> None:
    """Delete the pictures that were used least recently, until the rest fit. Another process may be doing the same."""
    files = []
    for path in folder.glob("*.png"):
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(files, reverse=True):
        total += size
        if total > CACHE_BYTES:
            path.unlink(missing_ok=True)
