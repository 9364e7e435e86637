"""The pictures of a release's boxes. A picture is an excerpt of a paper, as a quote is."""

from collections.abc import Iterable, Iterator

from annotation.kinds import Data
from annotation.releases.draft import Draft
from genomes.genes.boxes import Box
from genomes.pictures import box_picture
from ideagene.errors import Refusal

FOLDER = "pictures/"


def add_pictures(draft: Draft, genes: Iterable[Data]) -> None:
    """Write the picture of each box in the genes' evidence, and name its file in the box."""
    for piece in boxes_in(genes):
        piece["picture"] = _write_picture(draft, Box.of(piece))
        draft.has_boxes = True


def boxes_in(genes: Iterable[Data]) -> Iterator[Data]:
    return (piece for gene in genes for piece in gene["evidence"] if piece.get("box"))


def path_of(box: Box) -> str:
    return FOLDER + box.file_name


def _write_picture(draft: Draft, box: Box) -> str | None:
    """A PDF that is missing or cannot be drawn does not hold up the release. The admin gets a warning instead."""
    if (path := path_of(box)) in draft.files:
        return path
    try:
        picture = None if draft.options.omit_pictures else box_picture(draft.project.pk, box)
    except Refusal:
        return None
    if picture is None:
        return None
    draft.write(path, [picture])
    draft.contents[FOLDER] = "the figures, tables and equations that are evidence. They remain their authors'"
    return path
