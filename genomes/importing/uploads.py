"""Files that arrive through the browser: kept in the data folder and imported by a job."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.urls import reverse

from genomes.importing import ingest
from genomes.importing.readers import check_size
from ideagene.environment import make_folder
from ideagene.errors import Refusal
from ideagene.jobs.queue import enqueue
from ideagene.jobs.running import Commit, Run
from ideagene.models import Job, Member
from ideagene.text import clean_line, count_of

TASK = "import"
MAX_WARNINGS_SHOWN = 500


def start_import(*, files: Sequence[UploadedFile], by: Member) -> Job:
    if not files:
        raise Refusal("Choose at least one file.")
    names = [clean_line(file.name or "") or "unnamed" for file in files]
    for name, file in zip(names, files, strict=True):
        try:
            check_size(file.size or 0)
        except Refusal as refusal:
            raise Refusal(f"{name}: {refusal}") from None
    kept = [{"name": name, "digest": _keep(file, by.project_id)} for name, file in zip(names, files, strict=True)]
    title = f"Import {names[0] if len(names) == 1 else count_of(len(names), 'file')}"
    return enqueue(project=by.project, task=TASK, title=title, by=by, files=kept)


def _folder(project_id: int) -> Path:
    return make_folder(settings.DATA_DIR / "uploads" / str(project_id))


def _keep(file: UploadedFile, project_id: int) -> str:
    """Store the file under its digest, so that its name never reaches the file system."""
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(dir=_folder(project_id), delete=False) as copy:
        for chunk in file.chunks():
            digest.update(chunk)
            copy.write(chunk)
        copy.flush()
        os.fsync(copy.fileno())
    Path(copy.name).replace(_folder(project_id) / digest.hexdigest())
    return digest.hexdigest()


def import_uploads(run: Run) -> Commit:
    project = run.job.project
    files = [ingest.File(_folder(project.pk) / file["digest"], file["name"]) for file in run.job.arguments["files"]]
    tally = ingest.ingest(
        files=files,
        project=lambda: project,
        by=run.job.started_by,
        report=lambda done, name: run.report(int(100 * done), 100 * len(files), name),
    )
    warnings = tally.warnings[:MAX_WARNINGS_SHOWN]
    if unshown := len(tally.warnings) - len(warnings):
        warnings.append(f"… and {unshown:,} more.")
    result: dict[str, Any] = {
        "summary": ingest.summary(tally, ingest.totals(project)),
        "warnings": warnings,
        "errors": [f"Not imported: {error}" for error in tally.errors],
        "url": reverse("lineages", args=[project.slug]),
        "url_label": "See the lineages",
    }
    return lambda: result
