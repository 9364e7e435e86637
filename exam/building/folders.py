"""Writing a built exam as a `Questions` folder. It may replace an earlier build there, and nothing else."""

import json
from collections.abc import Iterable
from pathlib import Path

from exam.building.composing import GENERATOR
from exam.files import FILE_NAME, as_files
from exam.tasks import TASKS, Item
from ideagene.errors import Refusal


def check_destination(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file. Give a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path in _exam_files(folder):
        if not _is_built(path):
            raise Refusal(f"{folder} holds {path.relative_to(folder)}, which no build wrote. Choose another folder.")


def write_folder(folder: Path, items: Iterable[Item]) -> None:
    """Types that the earlier build had and this one lacks go, or the folder would mix two exams."""
    files = {folder / name: content for name, content in as_files(items).items()}
    for path, content in files.items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    for stale in set(_exam_files(folder)) - files.keys():
        stale.unlink()
        if not any(stale.parent.iterdir()):
            stale.parent.rmdir()


def _exam_files(folder: Path) -> list[Path]:
    return [path for name in TASKS if (path := folder / name / FILE_NAME).exists()]


def _is_built(path: Path) -> bool:
    try:
        return all(item["metadata"]["generator"] == GENERATOR for item in json.loads(path.read_bytes()))
    except (ValueError, TypeError, KeyError, RecursionError):
        return False
