"""The process in which a PDF is opened. It takes the file on standard input, and answers on standard output."""

import json
import sys
from contextlib import suppress

from ideagene.errors import Refusal

REFUSED = 3


def main(seconds: str, memory: str, page: str = "") -> int:
    _limit(int(seconds), int(memory))
    try:
        sys.stdout.buffer.write(_answer(sys.stdin.buffer.read(), page))
    except Refusal as refusal:
        sys.stdout.buffer.write(str(refusal).encode())
        return REFUSED
    return 0


def _limit(seconds: int, memory: int) -> None:
    """The limit on processor time ends this process even when its parent is no longer there to do so."""
    if sys.platform != "win32":
        import resource

        for kind, most in ((resource.RLIMIT_AS, memory), (resource.RLIMIT_CPU, seconds + 1), (resource.RLIMIT_CORE, 0)):
            # macOS refuses some limits, and every system refuses to raise one that is already lower.
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (most, most))


def _answer(content: bytes, page: str) -> bytes:
    import pypdfium2

    from genomes.importing.pdf.pictures import picture_of
    from genomes.importing.pdf.text import read_document

    try:
        document = pypdfium2.PdfDocument(content)
        return picture_of(document, int(page)) if page else json.dumps(read_document(document)).encode()
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Refusal("it is an encrypted PDF that needs a password. Save a copy without one.") from None
        raise Refusal("it is a broken or incomplete PDF. Download it again.") from None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
