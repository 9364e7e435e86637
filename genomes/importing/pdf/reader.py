"""A PDF as the record of one paper."""

from pathlib import PurePath

from genomes.identifiers import find_arxiv_id
from genomes.importing.pdf import isolation
from genomes.importing.records import FullText, PaperRecord, Reading
from genomes.importing.values import Unreadable, title_of
from ideagene.text import shorten


def is_pdf(content: bytes) -> bool:
    # Viewers accept a few stray bytes before the mark, and so some downloads have them.
    mark = content.find(b"%PDF-", 0, 1024)
    return mark == 0 or (mark > 0 and b"endobj" in content)


def read(content: bytes, name: str) -> Reading | None:
    if not is_pdf(content):
        return None
    parsed = isolation.parse(content)
    record = PaperRecord(**parsed["details"], full_text=FullText(**parsed["text"], pdf=content))
    reading = Reading(papers=[record], format="PDF")
    stem = PurePath(name).stem
    if stem.startswith(arxiv_id := find_arxiv_id(stem)):
        record.arxiv_id = record.arxiv_id or arxiv_id
    try:
        record.title = title_of(record.title)
    except Unreadable:
        record.title = shorten(stem, 200) if any(map(str.isalnum, stem)) else "Untitled PDF"
        reading.warnings.append("no title was found on its first page, so the file's name stands in for it.")
    if empty := parsed["empty_pages"]:
        listed = shorten(", ".join(map(str, empty)), 80)
        reading.warnings.append(f"these pages have no text, and may be pictures or scans: {listed}.")
    return reading
