"""The record of a project's imports. Files that were imported together are one import."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from django.db.models import Model, Q, QuerySet

from genomes.models import Import
from ideagene.db.transactions import batches
from ideagene.errors import Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Event, Member, Project, Source
from ideagene.text import count_of

IMPORTS_NAMED = 30
# The versions of genomes that an import wrote. One that the operator wrote has the same source, but names no file.
IS_IMPORTED = Q(batch__isnull=False) | (Q(source=Source.IMPORT) & ~Q(source_detail=""))


# The files of a higher app's records, such as exam items. Those of release 0.1.0 list no contents, and held papers.
_HAS_OTHER_RECORDS = ~Q(contents={}) & ~Q(contents__has_key="genomes.Paper")


class ImportJson(TypedDict):
    id: int
    files: list[str]
    by: str | None
    created_at: str
    is_undone: bool
    correction: int | None


def all_imports() -> QuerySet[Import]:
    """The row of each import's first file."""
    return Import.objects.filter(is_published=True, first=None).defer("contents", "added", "changed")


def list_imports(project: Project) -> QuerySet[Import]:
    """The newest first."""
    return all_imports().filter(project=project).select_related("by__user").order_by("-pk")


def imports_of_other_records(project: Project) -> QuerySet[Import]:
    """The imports that brought more than papers and lineages. They are for admins."""
    files = project.imports.filter(_HAS_OTHER_RECORDS)
    return all_imports().filter(Q(pk__in=files.values("pk")) | Q(pk__in=files.exclude(first=None).values("first")))


def imports_for(member: Member) -> QuerySet[Import]:
    """The imports that an admin or a curator may undo, the newest first."""
    imports = list_imports(member.project)
    return imports if member.is_admin else imports.exclude(pk__in=imports_of_other_records(member.project).values("pk"))


def corrections_of_other_records(project: Project) -> set[int]:
    """The ids of the corrections that updated from such an import, or undid it."""
    updates = dict(imports_of_other_records(project).values_list("pk", "correction"))
    logged = project.events.filter(action="import.undone").values_list("detail", flat=True) if updates else ()
    return {*filter(None, updates.values()), *(each["correction"] for each in logged if each["batch"] in updates)}


def require_may_import(by: Member | None, *, has_other_records: bool) -> None:
    """The message goes after the file's name."""
    if has_other_records and by and not by.is_admin:
        raise Refusal("it holds more than papers and lineages, so it needs an admin.")


def describe_imports(imports: Iterable[Import]) -> list[ImportJson]:
    rows: list[ImportJson] = []
    for some in batches(imports):
        others = Import.objects.filter(first__in=some, is_published=True).order_by("pk")
        names = group_by_key(others.values_list("first", "file_name"))
        rows += [
            {
                "id": batch.pk,
                "files": [batch.file_name, *names[batch.pk]],
                "by": str(batch.by) if batch.by else None,
                "created_at": batch.created_at.isoformat(),
                "is_undone": batch.is_undone,
                "correction": batch.correction_id,
            }
            for batch in some
        ]
    return rows


def name_latest_imports(project: Project) -> list[tuple[int, str]]:
    """The id and name of the latest standing imports that added papers, for a choice among them."""
    added = project.papers.exclude(batch=None)
    has_papers = Q(pk__in=added.values("batch")) | Q(pk__in=added.exclude(batch__first=None).values("batch__first"))
    imports = list_imports(project).filter(has_papers, is_undone=False)[:IMPORTS_NAMED]
    return [(each["id"], name_files(each["files"])) for each in describe_imports(imports)]


def name_files(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{names[0]} and {count_of(len(names) - 1, 'more file')}"


def record_import(
    *,
    project: Project,
    name: str,
    by: Member | None,
    fingerprints: Iterable[str],
    contents: Iterable[Model],
    added: Iterable[Model],
    changed: Mapping[str, list[list[Any]]] | None = None,
) -> Import:
    """Record a file of a higher app's rows. The row stays unsaved if the file changed nothing and is known.

    A file is known by the `fingerprints` of its records, since corrections change which rows those stand for.
    """
    held, new = _ids_by_label(contents), _ids_by_label(added)
    digest = hashlib.sha256(repr(sorted(fingerprints)).encode()).hexdigest()
    batch = Import(project=project, by=by, file_name=name, digest=digest, contents=held, added=new)
    batch.changed, batch.is_published = changed or {}, True
    if new or any(batch.changed.values()) or not earlier_files(project, name, digest).exists():
        batch.save()
        Event.record(project.pk, by, "file.imported", file=name)
    return batch


def earlier_files(project: Project, name: str, digest: str) -> QuerySet[Import]:
    """The standing imports of this file. Release 0.1.0 stored no digest, so its files are known by their names."""
    standing = project.imports.filter(is_published=True, is_undone=False)
    return standing.filter(Q(digest=digest) | Q(digest="", file_name=name))


def find_same_import(files: Sequence[Import]) -> Import | None:
    """The standing import of just these files, whose rows are unsaved."""
    wanted = {file.digest for file in files}
    for earlier in earlier_files(files[0].project, files[0].file_name, files[0].digest).order_by("-pk"):
        first = earlier.first or earlier
        if {digest or files[0].digest for digest in first.files().values_list("digest", flat=True)} == wanted:
            return first
    return None


def _ids_by_label(rows: Iterable[Model]) -> dict[str, list[int]]:
    return dict(group_by_key(sorted({(row._meta.label, row.pk) for row in rows})))
