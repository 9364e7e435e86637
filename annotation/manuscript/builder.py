"""Making a manuscript's files from a release, and saving them."""

import logging
from contextlib import ExitStack
from pathlib import Path

from annotation import blinding
from annotation.manuscript.draft import MANUSCRIPT_PARTS, Manuscript
from annotation.manuscript.gold import add_counts
from annotation.manuscript.release_files import ReleaseFiles, open_release
from annotation.models import Release
from annotation.models.releases import derived_from, ids_in
from annotation.releases.draft import CANARY
from ideagene.charts import latex
from ideagene.errors import Refusal
from ideagene.files.archives import write_zip
from ideagene.language import in_english
from ideagene.models import Member

logger = logging.getLogger(__name__)

MAIN = "main.tex"
CHARACTERS_NAMED = 20
_TELLS_TEST_LABELS = (
    "These files draw on the private part. The distribution of dynamics, the agreement and the methods tell of the "
    "test labels, so choose what you publish."
)
_START = r"""% Compile with: pdflatex main.tex
\documentclass{article}
\usepackage[margin=2.5cm]{geometry}
\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
\IfFileExists{c70gbsn.fd}{\usepackage{CJKutf8}}{}
\input{preamble}
\setlength{\emergencystretch}{3em}
\renewcommand{\floatpagefraction}{0.9}
\renewcommand{\textfraction}{0}
\setcounter{totalnumber}{9}
"""


def build_manuscript(path: Path, private: Path | None = None) -> Manuscript:
    """`path` is a release's folder or zip file. With `private`, that of its private part, both parts are described."""
    manuscript = Manuscript()
    with ExitStack() as stack, in_english():
        parts = [stack.enter_context(open_release(each)) for each in (path, private) if each]
        if private:
            _add_both_parts(manuscript, *parts)
        else:
            _note_part(parts[0], manuscript)
            _add_sections(parts[0], manuscript)
        manuscript.warnings += _warn_of_characters(parts[0], manuscript)
        manuscript.files[MAIN] = _write_main(parts[0], manuscript).encode()
    manuscript.files[latex.PREAMBLE.name] = latex.PREAMBLE.read_text(encoding="utf-8").encode()
    return manuscript


def zip_manuscript(release: Release, member: Member, private: Release | None = None) -> bytes:
    """Its figures follow the labels and keys, so it counts as a download of the release, and of `private`."""
    parts = [part for part in (release, private) if part]
    for part in parts:
        blinding.archive_for(part, member)
    return _zipped(parts)


def prepare_downloads(release: Release) -> None:
    """Work out beforehand what the release's pages would take long over. A failure here is met again by the page."""
    try:
        for number, part in enumerate(release.parts, 1):
            ids_in(part)
            _zipped(release.parts[:number])
    except Exception:
        logger.exception("The downloads of release %s could not be prepared", release.number)


def _zipped(parts: list[Release]) -> bytes:
    def make() -> bytes:
        return write_zip(sorted(build_manuscript(*(part.archive for part in parts)).files.items()))

    return derived_from(parts, "manuscript", make)


def _add_sections(release: ReleaseFiles, manuscript: Manuscript) -> None:
    for heading in MANUSCRIPT_PARTS.names():
        with manuscript.section(heading):
            MANUSCRIPT_PARTS[heading](release, manuscript)
    manuscript.warnings += [f"{name} was changed after the release was made." for name in release.find_changed()]


def _add_both_parts(manuscript: Manuscript, public: ReleaseFiles, private: ReleaseFiles) -> None:
    """Counts are of the whole. Agreement and scores stay by part, where each can be checked against its files."""
    if public.manifest.get("private_test", {}).get("sha256") != private.checksum:
        raise Refusal(
            f"{private.source} is not the private part of {public.source}. Give a release's public part first, and "
            "after --private-test the private part that was made with it."
        )
    manuscript.scope = "The public and the private part are both counted."
    manuscript.warnings.append(_TELLS_TEST_LABELS)
    with manuscript.section("The whole benchmark"):
        add_counts([public, private], manuscript)
    for name, release in {"public": public, "private": private}.items():
        part = Manuscript(scope=f"Only the release's {name} part is counted.", prefix=f"{name}-")
        _add_sections(release, part)
        manuscript.files |= part.files
        manuscript.sections |= {f"The {name} part: {heading}": names for heading, names in part.sections.items()}
        manuscript.missing += [f"In the {name} part: {note}" for note in part.missing]
        manuscript.warnings += [f"In the {name} part: {note}" for note in part.warnings]


def save_manuscript(manuscript: Manuscript, folder: Path) -> None:
    """Overwrite nothing, since the folder may hold someone's paper."""
    for name, content in manuscript.files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise Refusal(f"{folder} already holds another {name}. Choose a new folder.")
    for name, content in manuscript.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _note_part(release: ReleaseFiles, manuscript: Manuscript) -> None:
    if "private_test" in release.manifest:
        manuscript.scope = "The private test split is not counted."
        manuscript.missing.append("Nothing on the test split: it is private. The admins' download has both parts.")
    elif CANARY in release.manifest:
        manuscript.scope = "Only the release's private part is counted."
        manuscript.missing.append("Nothing on the public part: give its folder, and this one after --private-test.")
        manuscript.warnings.append(_TELLS_TEST_LABELS)


def _warn_of_characters(release: ReleaseFiles, manuscript: Manuscript) -> list[str]:
    sources = [content.decode() for name, content in manuscript.files.items() if name.endswith(".tex")]
    if not (found := latex.characters_by_code("".join([latex.escape(release.title), *sources]))):
        return []
    named = " ".join(found[:CHARACTERS_NAMED]) + " …" * (len(found) > CHARACTERS_NAMED)
    return [
        f"LaTeX's own fonts lack these characters: {named}. Each is printed as its code point, except simplified "
        "Chinese where the package CJKutf8 is installed. The CSV and SVG files have them as they are."
    ]


def _write_main(release: ReleaseFiles, manuscript: Manuscript) -> str:
    lines = [
        rf"\extrafloats{{{len(manuscript.files)}}}",
        r"\begin{document}",
        rf"\section*{{{latex.escape(release.title)}: tables and figures}}",
        rf"The SHA-256 of the release's manifest is\\\texttt{{{release.checksum}}}.",
    ]
    for heading, notes in {"What the release lacks": manuscript.missing, "Warnings": manuscript.warnings}.items():
        if notes:
            items = (rf"\item {latex.escape(note)}" for note in notes)
            lines += [rf"\subsection*{{{heading}}}", r"\begin{itemize}", *items, r"\end{itemize}"]
    for heading, names in manuscript.sections.items():
        if names:
            inputs = (rf"\input{{{name.removesuffix('.tex')}}}" for name in names)
            lines += ["", rf"\section{{{latex.escape(heading)}}}", *inputs, r"\clearpage"]
    return _START + "\n".join([*lines, r"\end{document}"]) + "\n"
