"""Importing files into a project. Each file lands whole or not at all, whatever happens to the others."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from django.db import transaction
from django.dispatch import Signal

from genomes.importing.choices import Choices
from genomes.importing.differences import Comparison, Difference
from genomes.importing.earlier_readings import choices_in_effect, find_earlier_papers
from genomes.importing.encodings import EncodingReport
from genomes.importing.history import find_same_import, require_may_import
from genomes.importing.readers import (
    UnknownColumns,
    UnknownFormat,
    folder_reader_for,
    is_companion,
    list_formats,
    read_file,
)
from genomes.importing.records import Reading
from genomes.importing.storage import store_file
from genomes.importing.text_matches import Destination, TextMatch, describe_match, match_texts
from genomes.importing.updates import Update, take_files_side
from genomes.models import Import, Step
from genomes.papers.duplicates import find_duplicates
from ideagene.corrections.making import CorrectionReport, clean_reason
from ideagene.db.planner import refresh_statistics
from ideagene.errors import Refusal
from ideagene.files.archives import is_hidden
from ideagene.models import Member, Project
from ideagene.text import clean_line, count_of

# Sent with `project` once all the files are in, if they held more than papers. Each receiver returns its warnings.
import_finished = Signal()
# Sent with `batch` and `note` once all the files are in, if they held full texts. Each receiver returns its warnings.
texts_imported = Signal()
_CHOOSE_COLUMNS = " Say which is which on the Import page, or with `--column title=HEADING`."


@dataclass(frozen=True)
class File:
    path: Path
    name: str
    # Whether the user named the file. If it was only found in a folder, an unknown format is a warning and no error.
    is_named: bool = True
    destination: Destination = ""
    choices: Choices = field(default_factory=Choices)


@dataclass
class Tally:
    """What an import has read so far."""

    records: int = 0
    lineages: int = 0
    # The counts of `Reading.cargo`, such as {"exam item": 40}, and the URL name of the page that shows the last.
    cargo: Counter[str] = field(default_factory=Counter)
    cargo_route: str = ""
    warnings: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    texts: list[TextMatch] = field(default_factory=list)
    # By the name of a file whose encoding had to be guessed.
    guessed_encodings: dict[str, EncodingReport] = field(default_factory=dict)
    # The import, under which all its files are listed. A repeated import is the earlier one.
    batch: Import | None = None
    # What taking the files' side touched.
    update: CorrectionReport | None = None


def find_files(paths: Iterable[Path]) -> list[File]:
    files = []
    for path in paths:
        if not path.exists():
            raise Refusal(f"{path}: there is no such file or folder.")
        if not path.is_dir() or folder_reader_for(path):
            files.append(File(path, clean_line(path.name or path.resolve().name)))
            continue
        read_whole: set[Path] = set()
        for found in sorted(path.rglob("*")):
            inner = found.relative_to(path)
            if is_hidden(inner.as_posix()) or not read_whole.isdisjoint(found.parents):
                continue
            if found.is_dir() and folder_reader_for(found):
                read_whole.add(found)
            if (found.is_file() and not is_companion(found)) or found in read_whole:
                files.append(File(found, clean_line(inner.as_posix()), is_named=False))
    return files


def ingest(
    *,
    files: Sequence[File],
    project: Callable[[], Project],
    by: Member | None = None,
    report: Callable[[float, str], None] = lambda *_: None,
    update: bool = False,
    wording_only: bool = False,
    reason: str = "",
) -> Tally:
    """`project` is called only once there is something to store. `report` gets the files done, and a name.

    With `update`, the files' side is taken where they differ from the project, in one correction with that `reason`.
    `wording_only` says that the changed genes of lineages still say the same.
    """
    tally, reason = Tally(), clean_reason(reason)
    comparison = cache(lambda: Comparison(project(), update=update, by=by))
    repeated = []
    for number, file in enumerate(sorted(files, key=texts_last)):
        report(number, file.name)
        try:
            reading = _read(file, partial(report, number))
            require_may_import(by, has_other_records=bool(reading.cargo))
            tally.texts += match_texts(project(), reading, file.name, file.destination)
        except Refusal as refusal:
            is_stray = isinstance(refusal, UnknownFormat) and not file.is_named
            advice = _CHOOSE_COLUMNS if isinstance(refusal, UnknownColumns) else ""
            if is_stray:
                # A folder may hold hundreds of these.
                tally.warnings.append(f"{file.name}: {refusal}{advice}".removesuffix(list_formats()))
            else:
                tally.errors.append(f"{file.name}: {refusal}{advice}")
            continue
        if not reading.records:
            continue
        if reading.encoding and reading.encoding["is_guess"]:
            tally.guessed_encodings[file.name] = reading.encoding

        def progress(done: int, total: int, number: int = number, name: str = file.name) -> None:
            report(number + done / total, name)

        if reading.cargo:
            warnings = reading.cargo.store(project(), file.name, by)
            comparison().add_other_records(file.name, reading.cargo)
            # A reader that was written for release 0.1.0 records no import.
            batch = getattr(reading.cargo, "batch", None)
            tally.cargo += Counter(reading.cargo.counts())
            tally.cargo_route = reading.cargo.route
        else:
            batch = Import(project=project(), by=by, file_name=file.name, first=tally.batch)
            batch.file_digest, batch.choices = reading.file_digest, choices_in_effect(reading, file.choices)
            find_earlier_papers(project(), reading, file.path, file.choices)
            warnings = store_file(batch, reading, comparison(), progress).warnings
        if batch and batch.pk:
            Import.objects.filter(pk=batch.pk).update(first=tally.batch)
            tally.batch = tally.batch or batch
        elif batch:
            repeated.append(batch)
        tally.records += reading.records
        tally.lineages += len(reading.lineages)
        tally.warnings += [f"{file.name}: {warning}" for warning in reading.warnings + warnings]
    tally.warnings += [f"{match['file']}: {match['warning']}" for match in tally.texts if match["warning"]]
    if not tally.records:
        causes = [*(tally.errors or tally.warnings), *map(describe_match, tally.texts)]
        raise Refusal("\n".join(["Nothing was imported.", *(causes or ["No file was found."])]))
    refresh_statistics()
    tally.differences = comparison().differences()
    if update:
        tally.update = take_files_side(
            project(), tally.differences, comparison().replacing, Update(by, reason, wording_only)
        )
    _finish(tally, repeated)
    if tally.texts and tally.batch:
        for _, further_warnings in texts_imported.send(Import, batch=tally.batch, note=partial(report, len(files))):
            tally.warnings += further_warnings or []
    if tally.lineages or tally.cargo:
        for _, further_warnings in import_finished.send(Project, project=project()):
            tally.warnings += further_warnings or []
    return tally


def _read(file: File, report: Callable[[str], None]) -> Reading:
    reading = read_file(file.path, file.name, file.choices)
    return reading.look_up(lambda _: report(file.name)) if reading.look_up else reading


def texts_last(file: File) -> tuple[bool, bool]:
    """Texts are matched to the papers that are there. A PDF's abstract is the worst, and the first to arrive stays."""
    return file.name.lower().endswith(".pdf"), file.name.lower().endswith("xml")


@transaction.atomic
def _finish(tally: Tally, repeated: list[Import]) -> None:
    """Record the files that added nothing, unless the whole import only repeats an earlier one."""
    if repeated and not (tally.batch or tally.update) and (same := find_same_import(repeated)):
        tally.batch = same
        return
    for batch in repeated:
        batch.first, batch.is_published = tally.batch, True
        batch.save()
        tally.batch = tally.batch or batch
    if tally.batch and tally.update:
        Import.objects.filter(pk=tally.batch.pk).update(correction=tally.update["correction"])


def count_contents(project: Project) -> dict[str, int]:
    return {
        "papers": project.papers.count(),
        "lineages": project.lineages.count(),
        "steps": Step.objects.filter(lineage__in=project.lineages.all()).count(),
    }


def report_import(project: Project, tally: Tally) -> tuple[str, dict[str, int]]:
    """A sentence on what was read and what the project has, and the same in numbers."""
    counts, doubtful = count_contents(project), len(find_duplicates(project))
    return summarise(tally, counts, doubtful), {"records": tally.records, **counts, "doubtful_pairs": doubtful}


def summarise(tally: Tally, counts: dict[str, int], doubtful: int) -> str:
    if tally.cargo.total() == tally.records:
        return f"Read {' and '.join(count_of(number, noun) for noun, number in tally.cargo.items())}."
    held = ", ".join(count_of(number, name.removesuffix("s")) for name, number in counts.items())
    doubts = f" {count_of(doubtful, 'pair')} of papers may be duplicates; the Import page links to them."
    return f"Read {count_of(tally.records, 'record')}. The project now has {held}.{doubts if doubtful else ''}"


def report_update(tally: Tally) -> tuple[str, dict[str, int | None]]:
    """A sentence on the differences, if there are any, and the ids of the `import` and of the update's `correction`."""
    correction = tally.update["correction"] if tally.update else None
    ids = {"import": tally.batch.pk if tally.batch else None, "correction": correction}
    found, taken = len(tally.differences), sum(each.is_taken for each in tally.differences)
    outcome = f"The file's side was taken in {taken:,}, as correction {correction}." if taken else "None was taken."
    return f"Found {count_of(found, 'difference')} from the project. {outcome}" if found else "", ids
