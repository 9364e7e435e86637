"""Exam items in IG-Bench's format: a `Questions` folder, a zip of one, or a single `instances.json`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, cast

from pydantic_core import to_json

from exam.answer_fields import slots_of
from exam.models import ExamItem
from exam.task_types import TASK_TYPES
from ideagene.errors import Refusal
from ideagene.files.archives import ZIP_START, DamagedArchive, is_hidden, open_archive, write_zip
from ideagene.files.json import read_json
from ideagene.grouping import group_by
from ideagene.text import clean_line, name_key, shorten

FILE_NAME = "instances.json"
PROMPTS_FILE = "prompts.jsonl"
ONLY_PROMPTS = "it holds an exam's prompts without their keys. Those of a private test split are in the private part."
MAX_BYTES = 200_000_000
MAX_ID = 200
# It packs items in half the time of the usual level, into a slightly larger file.
_ZIP_LEVEL = 4
_TYPE_NAMES = {name_key(spelling): task.name for task in TASK_TYPES.values() for spelling in (task.name, task.code)}


@dataclass
class Questions:
    items: list[ExamItem] = field(default_factory=list)
    # Each names the file, the place and the cause of something that was left out.
    warnings: list[str] = field(default_factory=list)


def read_questions(path: Path) -> Questions:
    """Read the items that can be scored. Raises Refusal if there are none."""
    if (path / PROMPTS_FILE).is_file() and not any(path.rglob(FILE_NAME)):
        raise Refusal(f"{path}: {ONLY_PROMPTS}")
    return parse_questions(read_files_at(path), str(path))


def parse_questions(files: Iterable[tuple[str, bytes]], source: str) -> Questions:
    found = Questions()
    by_id: dict[str, ExamItem] = {}
    for name, content in files:
        try:
            file = read_json(content)
        except Refusal as refusal:
            found.warnings.append(f"{name}: {refusal}")
            continue
        found.warnings += [f"{name}: {fault}" for fault in file.faults]
        for place, entry in file.entries():
            try:
                item = clean_item(entry, PurePosixPath(name).parent.name)
                if by_id.setdefault(item["instance_id"], item) != item:
                    raise Refusal(f"another item already has the instance_id {item['instance_id']}.")
            except Refusal as refusal:
                found.warnings.append(f"{', '.join(filter(None, [name, place]))}: {refusal}")
    if not by_id:
        raise Refusal("\n".join([f"{source} holds no exam items.", *found.warnings[:5]]))
    found.items = list(by_id.values())
    return found


def clean_item(entry: Any, folder: str = "") -> ExamItem:
    """Give the item its id as text and its type's exact name. Raises Refusal if it cannot be scored."""
    if not isinstance(entry, dict):
        raise Refusal("it is not an object.")
    key = entry.get("instance_id")
    if not isinstance(key, str | int) or not 0 < len(key := clean_line(str(key))) <= MAX_ID:
        raise Refusal(f"it needs an instance_id of up to {MAX_ID} characters.")
    task_type = str(entry.get("task_type") or folder)
    if not is_task_type(task_type):
        raise Refusal(f"its task_type {shorten(task_type, 60)!r} is none of the {len(TASK_TYPES)} known ones.")
    if not isinstance(entry.get("prompt"), str) or not entry["prompt"].strip():
        raise Refusal("it has no prompt.")
    if not isinstance(entry.get("gold_answer"), dict):
        raise Refusal("it has no gold_answer object.")
    item = cast(ExamItem, entry | {"instance_id": key, "task_type": _TYPE_NAMES[name_key(task_type)]})
    slots_of(item)  # It refuses a malformed key.
    return item


def read_files_at(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of items."""
    if not path.exists():
        raise Refusal(f"{path}: there is no such file or folder.")
    try:
        if path.is_dir():
            yield from _read_archive(str(path), path)
        else:
            check_size(str(path), path.stat().st_size)
            yield from unpack(Path(path.resolve().parent.name, path.name).as_posix(), path.read_bytes())
    except OSError as error:
        raise Refusal(f"{error.filename} cannot be opened: {error.strerror}.") from None


def unpack(name: str, content: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the file itself, or its files of items if it is a zip archive."""
    return _read_archive(name, content) if content.startswith(ZIP_START) else iter([(name, content)])


def _read_archive(name: str, source: Path | bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with open_archive(source) as whole:
            archive = whole.filter(is_item_file)
            check_size(name, archive.size)
            for inner in archive.entries:
                yield clean_line(inner), archive.read(inner)
    except DamagedArchive:
        raise Refusal(f"{name}: the zip archive is damaged, or needs a password.") from None


def group_by_type(items: Iterable[ExamItem]) -> dict[str, list[ExamItem]]:
    return group_by(items, lambda item: item["task_type"])


def as_files(items: Iterable[ExamItem]) -> dict[str, bytes]:
    """The content of a `Questions` folder, by path."""
    by_type = group_by_type(items)
    return {f"{name}/{FILE_NAME}": to_json(by_type[name], indent=2) + b"\n" for name in sorted(by_type)}


def as_zip(items: Iterable[ExamItem], others: Mapping[str, bytes] | None = None) -> bytes:
    files = {**as_files(items), **(others or {})}
    return write_zip(((f"Questions/{name}", content) for name, content in files.items()), level=_ZIP_LEVEL)


def is_task_type(name: str) -> bool:
    return name_key(name) in _TYPE_NAMES


def is_item_file(name: str) -> bool:
    return PurePosixPath(name).name.lower() == FILE_NAME and not is_hidden(name)


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{name} holds more than the limit of {MAX_BYTES // 10**6} MB of items.")
