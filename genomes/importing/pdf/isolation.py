"""Opening PDFs in a child process, so that one which hangs or crashes the parser stops nothing else."""

import json
import logging
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import genomes
from genomes.importing.pdf import child
from ideagene.errors import Refusal

READING_SECONDS = 120
DRAWING_SECONDS = 20
MEMORY_BYTES = 2_000_000_000
# The child gets no other variable, since the server's hold passwords and keys.
_PASSED_ON = ("PATH", "PYTHONHOME", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "HOME")

logger = logging.getLogger(__name__)


def parse(content: bytes) -> dict[str, Any]:
    return dict(json.loads(_run(content, READING_SECONDS)))


def draw(content: bytes, page: int) -> bytes:
    return _run(content, DRAWING_SECONDS, str(page))


def _run(content: bytes, seconds: int, *arguments: str) -> bytes:
    command = [sys.executable, "-P", "-m", child.__name__, str(seconds), str(MEMORY_BYTES), *arguments]
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    roots = [str(Path(genomes.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, roots)), "OPENBLAS_NUM_THREADS": "1"}
    try:
        ended = subprocess.run(command, input=content, capture_output=True, timeout=seconds, env=environment)
    except subprocess.TimeoutExpired:
        raise Refusal(f"it is a PDF that takes more than {seconds} seconds to read, which is the limit.") from None
    if ended.returncode == child.REFUSED:
        raise Refusal(ended.stdout.decode())
    if ended.returncode:
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        logger.warning("The PDF reader ended with status %s: %s", ended.returncode, last_words)
        raise Refusal(f"it is a broken PDF, or one that needs more than {MEMORY_BYTES / 1e9:g} GB of memory to read.")
    return ended.stdout
