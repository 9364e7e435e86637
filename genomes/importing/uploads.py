"""Uploaded files. They are kept in the data folder, previewed by one job and imported by another."""

import hashlib
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, NotRequired, TypedDict

from django.core.files.uploadedfile import UploadedFile

from genomes.importing import storage
from genomes.importing.choices import Choices
from genomes.importing.differences import Comparison, Difference
from genomes.importing.earlier_readings import find_earlier_papers
from genomes.importing.history import require_may_import
from genomes.importing.import_plan import ImportPlan
from genomes.importing.ingest import File, texts_last
from genomes.importing.merge import Merger
from genomes.importing.readers import UnknownColumns, check_size, encoding_of, read_file
from genomes.importing.records import Reading
from genomes.importing.text_matches import Destination, match_texts
from genomes.models import Paper
from ideagene.environment import write_atomically
from ideagene.errors import Outdated, Refusal, refusals_about
from ideagene.jobs.queue import enqueue
from ideagene.models import Job, Member, Project
from ideagene.text import clean_line, count_of, shorten

IMPORT_TASK = "import"
PREVIEW_TASK = "import-preview"
PREVIEW_PAPERS = 8
PREVIEW_WARNINGS = 50
MAX_WARNINGS_SHOWN = 500
MAX_DIFFERENCES_SHOWN = 500
# Time enough to confirm a preview or to retry a job. An imported PDF has a copy that stays.
KEPT_FOR = timedelta(days=14)


class Upload(TypedDict):
    """A file in a job's arguments."""

    name: str
    digest: str
    destination: NotRequired[Destination]
    choices: NotRequired[Choices]


def save_uploads(
    files: Sequence[UploadedFile], project_id: int, destination: Destination = "", choices: Choices | None = None
) -> list[Upload]:
    if not files:
        raise Refusal("Choose at least one file.")
    names = [clean_line(file.name or "") or "unnamed" for file in files]
    for name, file in zip(names, files, strict=True):
        with refusals_about(name):
            check_size(file.size or 0)
    _remove_old(project_id)
    kept: list[Upload] = []
    for name, file in zip(names, files, strict=True):
        digest = hashlib.sha256()
        for chunk in file.chunks():
            digest.update(chunk)
        write_atomically(storage.uploads_folder(project_id) / digest.hexdigest(), file.chunks())
        kept.append({"name": name, "digest": digest.hexdigest()})
        if destination:
            kept[-1]["destination"] = destination
        if choices:
            kept[-1]["choices"] = choices
    return kept


def _remove_old(project_id: int) -> None:
    for path in storage.uploads_folder(project_id).glob("*"):
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < time.time() - KEPT_FOR.total_seconds():
                path.unlink()


def name_uploads(files: Sequence[Upload]) -> str:
    return files[0]["name"] if len(files) == 1 else count_of(len(files), "file")


def start_import(*, files: Sequence[Upload], by: Member, key: str = "", **options: Any) -> Job:
    """`options` are `update`, `wording_only` and `reason`, as `ingest` takes them."""
    title = f"Import {name_uploads(files)}"
    return enqueue(project=by.project, task=IMPORT_TASK, title=title, by=by, key=key, files=files, options=options)


def start_attaching(*, files: Sequence[UploadedFile], paper: Paper, by: Member) -> Job:
    if len(files) != 1:
        raise Refusal("Choose one file: a PDF, or an article in JATS XML.")
    saved = save_uploads(files, by.project_id, paper.pk)
    key = f"attach-{paper.pk}-{saved[0]['digest']}"
    return enqueue(
        project=by.project, task=IMPORT_TASK, title=f"Attach {saved[0]['name']}", by=by, key=key, files=saved
    )


def uploaded_files(job: Job) -> list[File]:
    folder = storage.uploads_folder(job.project_id)
    files = [
        File(
            folder / file["digest"],
            file["name"],
            destination=file.get("destination", ""),
            choices=file.get("choices", {}),
        )
        for file in job.arguments["files"]
    ]
    for file in files:
        if not file.path.exists():
            raise Outdated(f"{file.name}: uploads are kept for {KEPT_FOR.days} days. Upload it again.")
    return files


def limit_warnings(warnings: list[str], most: int = MAX_WARNINGS_SHOWN) -> list[str]:
    return warnings[:most] + ([f"… and {len(warnings) - most:,} more."] if len(warnings) > most else [])


def limit_differences(differences: Sequence[Difference]) -> dict[str, Any]:
    shown = [each.as_json() for each in differences[:MAX_DIFFERENCES_SHOWN]]
    return {"differences": shown, "difference_count": len(differences)}


def start_preview(*, files: Sequence[Upload], by: Member) -> Job:
    return enqueue(project=by.project, task=PREVIEW_TASK, title=f"Preview {name_uploads(files)}", by=by, files=files)


def preview_again(
    *, preview: Job, by: Member, choices: Mapping[int, Choices], destinations: Mapping[int, Destination]
) -> Job:
    """Read the same files with other `choices`. Both mappings go by a file's place in the preview."""
    files = preview.arguments["files"]
    for key, chosen in (("choices", choices), ("destination", destinations)):
        for number, value in chosen.items():
            files[number][key] = value
    return start_preview(files=files, by=by)


def confirm_preview(
    *,
    preview: Job,
    by: Member,
    update: bool = False,
    destinations: Mapping[int, Destination] | None = None,
    **options: Any,
) -> Job:
    """Import the files that could be read. Asking twice for the same gives one job.

    `destinations` has, by a file's place in the preview, where the person has sent its text.
    """
    if preview.result is None:
        raise Outdated("The files have not been read yet.")
    for number, destination in (destinations or {}).items():
        preview.arguments["files"][number]["destination"] = destination
    shown = zip(preview.arguments["files"], preview.result["files"], strict=True)
    readable = [file for file, found in shown if "error" not in found]
    if not readable:
        raise Refusal("None of these files can be imported.")
    key = f"import-preview-{preview.pk}{'-update' * update}"
    return start_import(files=readable, by=by, key=key, update=update, **options)


def preview_files(
    project: Project,
    files: Sequence[File],
    report: Callable[[int, int, str], None],
    comparison: Comparison | None = None,
) -> list[dict[str, Any]]:
    """What each file holds, or the `error` that keeps it from being imported. Nothing is stored.

    The files' differences from the project are added to `comparison`.
    """
    comparison = comparison or Comparison(project)
    found: list[dict[str, Any]] = [{"name": file.name} for file in files]
    unsaved: list[Paper] = []
    in_order = sorted(zip(files, found, strict=True), key=lambda pair: texts_last(pair[0]))
    for number, (file, described) in enumerate(in_order):
        report(number, len(files), file.name)
        try:
            reading = read_file(file.path, file.name, file.choices)
            require_may_import(comparison.by, has_other_records=bool(reading.cargo))
            described |= _preview_file(project, file, reading, comparison, unsaved)
            described |= {"encoding": reading.encoding, "table": reading.table}
        except Refusal as refusal:
            table = refusal.table if isinstance(refusal, UnknownColumns) else None
            described |= {"error": str(refusal), "encoding": encoding_of(file.path, file.choices), "table": table}
    return found


def _preview_file(
    project: Project, file: File, reading: Reading, comparison: Comparison, unsaved: list[Paper]
) -> dict[str, Any]:
    """`unsaved` has the papers that the earlier files would add, and gains those of this one."""
    texts = match_texts(project, reading, file.name, file.destination, unsaved)
    if reading.cargo:
        comparison.add_other_records(file.name, reading.cargo)
    if reading.cargo or reading.identifiers:
        counts = reading.cargo.counts() if reading.cargo else {"identifier": reading.identifiers}
        return {
            "format": reading.format,
            "records": reading.records,
            "cargo": [count_of(number, noun) for noun, number in counts.items() if number],
            "warnings": limit_warnings(reading.warnings, PREVIEW_WARNINGS),
        }
    records = reading.all_papers()
    find_earlier_papers(project, reading, file.path, file.choices)
    ImportPlan(project, reading, file.name, comparison)
    merger = Merger(project, records)
    papers = [merger.paper_for(record) for record in records]
    joined = {text["title"] for text in texts if text["paper"] and not text["paper"]["id"]}
    unsaved += (new := [paper for paper in merger.new if paper.title not in joined])
    return {
        "format": reading.format,
        "records": len(records),
        "new": len(new),
        "texts": texts,
        "known": sum(paper.pk is not None for paper in papers),
        "abstracts": sum(bool(record.abstract) for record in records),
        "references": sum(len(record.references) + len(record.reference_list) for record in records),
        "pages": sum(len(record.full_text.pages) for record in records if record.full_text),
        "lineages": len(reading.lineages),
        "steps": sum(len(lineage.steps) for lineage in reading.lineages),
        "papers": [
            {
                "title": record.title,
                "authors": record.authors[:3],
                "year": record.year,
                "venue": shorten(record.venue, 100),
                "identifier": record.doi or record.arxiv_id,
                "is_known": paper.pk is not None,
            }
            for record, paper in zip(records[:PREVIEW_PAPERS], papers, strict=False)
        ],
        "warnings": limit_warnings(reading.warnings + merger.warnings, PREVIEW_WARNINGS),
    }
