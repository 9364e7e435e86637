"""The files of the site, made from an atlas alone. They do not depend on the clock or the reader's language."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from annotation.atlas.overview import (
    MOST_PAPERS_IN_LEAD,
    QUESTIONS,
    Rows,
    answer_questions,
    lineages_by_title,
    richest_lineage,
)
from annotation.atlas.picture.addresses import Addresses
from annotation.atlas.picture.drawing import Picture, draw_lineage, draw_thread
from annotation.atlas.records import Atlas, AtlasGene, AtlasLineage, AtlasPaper, Resolution
from annotation.atlas.site.addresses import SiteAddresses, lineage_file, thread_file
from annotation.atlas.threads import Threads
from ideagene.db.transactions import batches
from ideagene.grouping import group_by
from ideagene.language import in_english

File = tuple[str, bytes]

STYLES = ["css/tokens.css", "css/base.css", "css/components.css", "css/atlas.css", "css/atlas-site.css"]
OTHER_ASSETS = ["icon.svg", "js/atlas.js", "js/atlas-search.js"]
# These keep the first page small, whatever the atlas holds.
MOST_GENES_IN_LEAD, ROWS_FIRST = 100, 5
ROWS_A_PAGE = 200
ROWS_A_SEARCH_FILE = 2_000
OTHER_LINEAGES_NAMED = 10
ANSWERS, LINEAGES = "annotation/atlas/parts/answers.html", "annotation/atlas/parts/lineages.html"


@dataclass(frozen=True)
class Imprint:
    """What the site says of itself."""

    title: str
    # In Markdown: the licence, how to cite the site, and whom it thanks.
    terms: str
    # Who made the imported labels and genes.
    credit: str = ""
    # By lineage: the files that its imported labels came from.
    imported_from: Mapping[int, Sequence[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Listing:
    """A list that runs over numbered pages. Its first rows are on the first page."""

    name: str
    heading: str
    things: Sequence[Any]
    # Makes a thing's row for the template part.
    row: Callable[[Any], object]
    part: str
    if_empty: str

    def file(self, number: int = 1) -> str:
        return f"{self.name}.html" if number == 1 else f"{self.name}-{number}.html"

    def first_rows(self) -> list[object]:
        return list(map(self.row, self.things[:ROWS_FIRST]))


class Site:
    def __init__(self, atlas: Atlas, imprint: Imprint) -> None:
        self.atlas, self.imprint, self.threads = atlas, imprint, Threads(atlas)
        self.addresses = SiteAddresses(self.threads)
        self.rows = Rows(self.threads, Addresses(lineage_file, self.addresses.gene))
        steps = [step for lineage in atlas.lineages.values() for step in lineage.steps]
        self.counts = {
            "lineages": len(atlas.lineages),
            "threads": len(self.threads.starts()),
            "papers": len(atlas.papers),
            "genes": len(atlas.genes),
            "steps": len(steps),
            "imported_steps": sum(step.resolution == Resolution.IMPORTED for step in steps),
            "simulated_steps": sum(step.is_simulated for step in steps),
        }
        self.resolutions = Counter(step.resolution for step in steps)
        self._checksum = hashlib.sha256(repr((imprint.terms, imprint.credit)).encode())

    @property
    def version(self) -> str:
        """What a reader cites, to tell this site from a later one. It is known once `files` has ended."""
        return self._checksum.hexdigest()[:12]

    def files(self) -> Iterator[File]:
        with in_english():
            for name in [*STYLES, *OTHER_ASSETS]:
                yield f"assets/{Path(name).name}", Path(str(finders.find(name))).read_bytes().replace(b"\r\n", b"\n")
            for name, content in self._contents():
                self._checksum.update(content)
                yield name, content
            sources = Counter(gene.source for gene in self.atlas.genes.values())
            yield self._page("about.html", "about", sources=sources, resolutions=self.resolutions, version=self.version)

    def _contents(self) -> Iterator[File]:
        yield from self._lineage_pages()
        yield from self._thread_pages()
        yield from self._search_files()
        listings = self._listings()
        for listing in listings:
            yield from self._list_pages(listing, listings)
        *answers, lineages = listings
        yield self._page("index.html", "index", answers=answers, lineages=lineages, **self._first_picture())

    def _page(self, file: str, template: str, **context: Any) -> File:
        styles = [Path(name).name for name in STYLES]
        shared = {"imprint": self.imprint, "counts": self.counts, "root": "../" * file.count("/"), "styles": styles}
        return file, render_to_string(f"annotation/atlas/site/{template}.html", shared | context).encode()

    def _with_svg(self, file: str, template: str, picture: Picture, **context: Any) -> Iterator[File]:
        svg = Path(file).with_suffix(".svg")
        yield self._page(file, template, picture=picture, svg=svg.name, **context)
        yield svg.as_posix(), picture.file()

    def _lineage_pages(self) -> Iterator[File]:
        links = self.addresses.for_pictures()
        for pk, lineage in self.atlas.lineages.items():
            papers = [self._paper(paper, pk) for paper in dict.fromkeys(node.paper for node in lineage.nodes)]
            picture = draw_lineage(self.atlas, pk, links, self.threads)
            row, files = self.rows.lineage(lineage), self.imprint.imported_from.get(pk)
            yield from self._with_svg(lineage_file(pk), "lineage", picture, row=row, papers=papers, imported_from=files)

    def _thread_pages(self) -> Iterator[File]:
        links = replace(self.addresses.for_pictures(), paper=lambda pk: f"../{self.addresses.paper(pk)}")
        for gene in self.addresses.thread_pages:
            picture = draw_thread(self.atlas, gene, links, self.threads)
            yield from self._with_svg(thread_file(gene), "thread", picture, row=self.rows.origin(gene))

    def _search_files(self) -> Iterator[File]:
        """The rows are in scripts, since a page that is opened from disk may load nothing else."""
        parts = list(batches(self._search_rows(), ROWS_A_SEARCH_FILE))
        for number, rows in enumerate(parts):
            lines = ",\n".join(json.dumps(row).replace("<", r"\u003c") for row in rows)
            yield f"search/{number}.js", f"atlasRows[{number}] = [\n{lines}\n];\n".encode()
        yield self._page("search.html", "search", parts=len(parts))

    def _search_rows(self) -> Iterator[dict[str, str]]:
        """Each paper, and then its genes. `content` and `names` are searched, and `content` and `note` shown."""
        genes = group_by(self.atlas.genes.values(), lambda gene: gene.paper)
        for paper in self.atlas.papers.values():
            yield self._paper_row(paper)
            yield from (self._gene_row(gene, paper) for gene in genes[paper.id])

    def _paper_row(self, paper: AtlasPaper) -> dict[str, str]:
        names = " ".join([paper.short_name, *paper.authors, paper.doi, paper.arxiv_id]).strip()
        note = ", ".join(map(str, filter(None, [paper.short_name, *paper.authors[:1], paper.year])))
        href = self.addresses.paper(paper.id)
        return {"href": href, "role": "paper", "content": paper.title, "names": names, "note": note}

    def _gene_row(self, gene: AtlasGene, paper: AtlasPaper) -> dict[str, str]:
        content = f"{gene.content} ({gene.constraints})" if gene.constraints else gene.content
        note = f"{paper.title}, {paper.year}" if paper.year else paper.title
        href = self.addresses.gene(gene.id)
        return {"href": href, "role": gene.role, "content": content, "source": gene.source, "note": note}

    def _listings(self) -> list[Listing]:
        """The answers to each question, and then the lineages."""
        found = answer_questions(self.threads)
        answers = [
            Listing(name, each.title, found[name], partial(each.row, self.rows), ANSWERS, each.if_empty)
            for name, each in QUESTIONS.items()
        ]
        lineages = lineages_by_title(self.atlas)
        return [*answers, Listing("lineages", "Lineages", lineages, self.rows.lineage, LINEAGES, "There is none.")]

    def _list_pages(self, listing: Listing, listings: Sequence[Listing]) -> Iterator[File]:
        pages = list(batches(listing.things, ROWS_A_PAGE)) or [[]]
        for number, things in enumerate(pages, 1):
            yield self._page(
                listing.file(number),
                "list",
                listing=listing,
                listings=listings,
                rows=list(map(listing.row, things)),
                number=number,
                pages=len(pages),
                before=number > 1 and listing.file(number - 1),
                after=number < len(pages) and listing.file(number + 1),
            )

    def _first_picture(self) -> dict[str, Any]:
        """It needs no table or script, since its links lead to the lineage's own page."""
        if not (whole := richest_lineage(self.atlas)):
            return {}
        start = _start_of(whole)
        atlas = replace(self.atlas, lineages={whole.id: start})
        picture = draw_lineage(atlas, whole.id, self.addresses.for_pictures())
        # People's text cannot match this, since it is escaped.
        drawing = mark_safe(picture.inline.replace('<a href="#', f'<a href="{lineage_file(whole.id)}#'))
        return {"first": self.rows.lineage(whole), "picture": picture, "drawing": drawing, "is_cut": start != whole}

    def _paper(self, pk: int, lineage: int) -> dict[str, Any]:
        others = [each for each in self.addresses.lineages_of_paper[pk] if each != lineage]
        named = [(self.atlas.lineages[each].title, lineage_file(each)) for each in others[:OTHER_LINEAGES_NAMED]]
        return {"paper": self.atlas.papers[pk], "others": named, "more": len(others) - len(named)}


def _start_of(lineage: AtlasLineage) -> AtlasLineage:
    """As much of the lineage as the first page has room for."""
    nodes = list(lineage.nodes[:MOST_PAPERS_IN_LEAD])
    while sum(len(node.genes) for node in nodes) > MOST_GENES_IN_LEAD and len(nodes) > 1:
        nodes.pop()
    if len(nodes) == len(lineage.nodes):
        return lineage
    steps = [step for step in lineage.steps if max(step.target, *step.sources) < len(nodes)]
    return replace(lineage, nodes=nodes, steps=steps)
