"""Showing evidence in its text."""

from dataclasses import dataclass
from itertools import pairwise

from genomes.models import Gene, Genome, PaperText

CONTEXT_CHARACTERS = 140


@dataclass(frozen=True)
class Passage:
    """A quote with the words around it in its paragraph."""

    before: str
    quote: str
    after: str


def passages(gene: Gene) -> list[Passage]:
    text = gene.genome.text.content if gene.genome.text else ""
    found = []
    for span in gene.evidence.all():
        if not span.is_span:
            found.append(Passage("See ", f"{span.get_kind_display()} {span.label}", "."))
            continue
        before = text[text.rfind("\n", 0, span.start) + 1 : span.start]
        after = text[span.end : span.end + 2 * CONTEXT_CHARACTERS].partition("\n")[0]
        if len(before) > CONTEXT_CHARACTERS:
            before = "… " + before[-CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        if len(after) > CONTEXT_CHARACTERS:
            after = after[:CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
        found.append(Passage(before, text[span.start : span.end], after))
    return found


def marked_text(genome: Genome) -> list[tuple[str, bool]]:
    """The genome's text in pieces, each with whether it is evidence for some gene."""
    text = genome.text.content if genome.text else ""
    spans = [(span.start, span.end) for gene in genome.genes.all() for span in gene.evidence.all() if span.is_span]
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    return [(text[start:end], any(low <= start < high for low, high in spans)) for start, end in pairwise(cuts)]


def laid_out(text: PaperText) -> list[dict[str, object]]:
    """The text in pieces that add up to exactly its content, each with its style and any page that starts there."""
    styled = [(caption["start"], caption["end"], "caption") for caption in text.captions]
    for section in text.sections:
        if section["title"] and text.content.startswith(section["title"], section["start"]):
            styled.append((section["start"], section["start"] + len(section["title"]), "title"))
    pages = {start: number for number, start in enumerate(text.pages, 1)}
    cuts = sorted({0, len(text.content), *pages, *(offset for start, end, _ in styled for offset in (start, end))})
    return [
        {
            "text": text.content[start:end],
            "style": next((style for low, high, style in styled if low <= start < high), ""),
            "page": pages.get(start),
        }
        for start, end in pairwise(cuts)
    ]
