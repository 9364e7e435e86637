"""Reading a PDF as one paper. A child process opens it, so that a hang or a crash in PDFium ends only the child."""

import json
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path, PurePath

import genomes
from genomes.importing.parsed_pdf import NoText, ParsedPdf
from genomes.importing.pdf import child, scans, tei
from genomes.importing.readers import Unreadable, title_of
from genomes.importing.records import FullText, PaperRecord, Reading
from genomes.papers.identifiers import find_arxiv_id, year_of_arxiv_id
from ideagene.errors import Refusal
from ideagene.files import grobid
from ideagene.files.ocr import NOT_INSTALLED
from ideagene.text import shorten

# These count processor time, so that a busy machine refuses no file that an idle one reads.
READING_SECONDS = 120
DRAWING_SECONDS = 20
# A child that hangs uses no processor time. It is stopped after so many times its limit on the clock.
PATIENCE = 10
MEMORY_BYTES = 2_000_000_000
# The child gets no other variable, since the server's hold passwords and keys.
_PASSED_ON = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "HOME")
logger = logging.getLogger(__name__)


def is_pdf(content: bytes) -> bool:
    # Viewers accept a few stray bytes before the mark, and so some downloads have them.
    mark = content.find(b"%PDF-", 0, 1024)
    return mark == 0 or (mark > 0 and b"endobj" in content)


def read(content: bytes, name: str) -> Reading | None:
    if not is_pdf(content):
        return None
    reading = Reading(format="PDF")
    parsed, pdf = _parse_or_recognise(content, reading.warnings)
    try:
        # GROBID is the operator's own server, so it is asked even when look-ups are off.
        if answer := grobid.read_pdf(pdf):
            tei.take_reading(answer, parsed)
    except Refusal as refusal:
        reading.warnings.append(f"GROBID could not be used, so the built-in reader found its references: {refusal}")
    scan_digest = "" if pdf is content else scans.digest_of(content)
    record = PaperRecord(**parsed["details"], full_text=FullText(**parsed["text"], pdf=pdf, scan_digest=scan_digest))
    reading.papers.append(record)
    stem = PurePath(name).stem
    if stem.startswith(arxiv_id := find_arxiv_id(stem)):
        record.arxiv_id = record.arxiv_id or arxiv_id
        record.year = record.year or year_of_arxiv_id(arxiv_id)
    try:
        record.title = title_of(record.title)
    except Unreadable:
        record.title = shorten(stem, 200) if any(map(str.isalnum, stem)) else "Untitled PDF"
        reading.warnings.append("no title was found on its first page, so the file's name stands in for it.")
    if empty := parsed["empty_pages"]:
        listed = shorten(", ".join(map(str, empty)), 80)
        reading.warnings.append(f"these pages have no text, and may be pictures or scans: {listed}.")
    return reading


def _parse_or_recognise(content: bytes, warnings: list[str]) -> tuple[ParsedPdf, bytes]:
    """The text, and the PDF to keep. A scan may have a cover sheet with text, so most pages count, and not all."""
    try:
        parsed: ParsedPdf | None = (found := parse_pdf(content))
        if 2 * len(found["empty_pages"]) <= (pages := len(found["text"]["pages"])):
            return found, content
    except NoText as counted:
        parsed, pages = None, int(str(counted))
    try:
        recognised = parse_pdf(pdf := scans.with_text_layer(content, pages))
        if not parsed or recognised["empty_pages"] != parsed["empty_pages"]:
            warnings.append("it is a scan. Its text was recognised (OCR), and may have wrong letters.")
            return recognised, pdf
    except Refusal as refusal:
        cause = "no text was recognised in it" if isinstance(refusal, NoText) else str(refusal).rstrip(".")
        advice = "Run text recognition (OCR) on it, then import it."
        advice += " The operator can have the server do that by installing the program." * (cause == NOT_INSTALLED)
        if not parsed:
            raise Refusal(f"it is a PDF without text, such as a scan, and {cause}. {advice}") from None
        warnings.append(f"most of its pages have no text, and {cause}. {advice}")
    return parsed, content


def parse_pdf(content: bytes) -> ParsedPdf:
    return json.loads(_run_child(content, READING_SECONDS))


def draw_page(content: bytes, page: int) -> bytes:
    return _run_child(content, DRAWING_SECONDS, str(page))


def draw_box(content: bytes, page: int, edges: tuple[float, ...], *, is_small: bool) -> bytes:
    return _run_child(content, DRAWING_SECONDS, str(page), ",".join(map(str, edges)), "small" if is_small else "")


def _run_child(content: bytes, seconds: int, *arguments: str) -> bytes:
    command = [sys.executable, "-P", "-m", child.__name__, str(seconds), str(MEMORY_BYTES), *arguments]
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    roots = [str(Path(genomes.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, roots)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        ended = subprocess.run(command, input=content, capture_output=True, timeout=seconds * PATIENCE, env=environment)
    except subprocess.TimeoutExpired:
        raise Refusal(f"it was still not read after {seconds * PATIENCE:,} seconds. Try again later.") from None
    if sys.platform != "win32" and ended.returncode == -signal.SIGXCPU:
        raise Refusal(f"it is a PDF that takes more than {seconds} seconds of processor time, which is the limit.")
    if ended.returncode == child.NO_TEXT:
        raise NoText(ended.stdout.decode())
    if ended.returncode == child.REFUSED:
        raise Refusal(ended.stdout.decode())
    if ended.returncode:
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        logger.warning("The PDF reader ended with status %s: %s", ended.returncode, last_words)
        raise Refusal(f"it is a broken PDF, or one that needs more than {MEMORY_BYTES / 1e9:g} GB of memory to read.")
    return ended.stdout
