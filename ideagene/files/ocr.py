"""Giving a scanned PDF a text layer with the program `ocrmypdf`, where the operator has installed it."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from ideagene import variables
from ideagene.errors import Refusal

LANGUAGES_VARIABLE = "IDEAGENE_OCR_LANGUAGES"
NOT_INSTALLED = "`ocrmypdf` is not installed on this server"
MAX_SECONDS = 1_800
# Each further language slows recognition down.
MAX_DEFAULT_LANGUAGES = 4
# The programs get no other variable, since the server's hold passwords and keys.
_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT", "WINDIR", "HOME", "LANG", "PROGRAMFILES", "TESSDATA_PREFIX")
logger = logging.getLogger(__name__)


def is_installed() -> bool:
    return bool(shutil.which("ocrmypdf") and shutil.which("tesseract"))


def languages() -> list[str]:
    """Tesseract's codes for the languages that the operator named, or else for those that are installed."""
    listed = _run(["tesseract", "--list-langs"], seconds=30).stdout.splitlines()[1:]
    installed = sorted(set(listed) - {"osd", "equ", "snum"}, key=lambda code: (code != "eng", code))
    named = variables.read(LANGUAGES_VARIABLE).replace("+", " ").replace(",", " ").split()
    if missing := [code for code in named if code not in installed]:
        raise Refusal(f"{LANGUAGES_VARIABLE} names {', '.join(missing)}, for which Tesseract has no data")
    if not installed:
        raise Refusal("Tesseract has no data for any language")
    return named or (installed if len(installed) <= MAX_DEFAULT_LANGUAGES else installed[:1])


def add_text_layer(pdf: bytes) -> bytes:
    """A Refusal's message is a clause that names the cause."""
    if not is_installed():
        raise Refusal(NOT_INSTALLED)
    with tempfile.TemporaryDirectory() as folder:
        scan, result = Path(folder, "scan.pdf"), Path(folder, "result.pdf")
        scan.write_bytes(pdf)
        # Unlike `--skip-text`, `--redo-ocr` also reads a page that has a library's stamp as text.
        options = ["--redo-ocr", "--output-type=pdf", "--optimize=0", "--jobs=2", f"--language={'+'.join(languages())}"]
        ended = _run(["ocrmypdf", *options, str(scan), str(result)], seconds=MAX_SECONDS, TMPDIR=folder)
        if ended.returncode:
            logger.warning("ocrmypdf ended with status %s: %s", ended.returncode, ended.stderr[-1_000:])
            raise Refusal(f"`ocrmypdf` could not read it (status {ended.returncode}; the server's log has more)")
        return result.read_bytes()


def _run(command: list[str], *, seconds: float, **more: str) -> subprocess.CompletedProcess[str]:
    environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | more
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdout=pipe, stderr=pipe, env=environment, text=True, errors="replace", start_new_session=True
    ) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise Refusal(f"recognising it takes more than {seconds:g} seconds, which is the limit") from None
        finally:
            if process.poll() is None:
                _end(process)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def _end(process: subprocess.Popen[str]) -> None:
    """End the program with the workers that it has started."""
    if sys.platform == "win32":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGKILL)
