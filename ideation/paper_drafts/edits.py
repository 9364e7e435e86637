"""Adding and changing one's own drafts. None of this is logged or made as a correction, since admins read those."""

from collections.abc import Collection, Sequence

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from genomes.lineages.edits import MAX_SOURCES
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.jobs.reports import REPORTS
from ideagene.models import Member
from ideagene.text import clean_line, clean_text
from ideation.models import PaperDraft
from ideation.paper_drafts.files import MAX_PDF_BYTES, MAX_TITLE, DraftText, read_draft
from ideation.paper_drafts.placement import text_of

RANKING_REPORT, READING_REPORT = "draft's parents", "draft's reading"


def add_draft(
    *, author: Member, title: str = "", text: str = "", file: UploadedFile | None = None
) -> tuple[PaperDraft, list[str]]:
    """Return the draft, and the warnings about its file. Without a title, it gets the one that was read."""
    title, read = _clean_title(title), _read(text, file)
    draft = PaperDraft.objects.create(
        project=author.project, author=author, title=title or read.title, **_columns(read)
    )
    return draft, read.warnings


def edit_draft(
    *,
    draft: PaperDraft,
    title: str | None = None,
    text: str | None = None,
    file: UploadedFile | None = None,
    parents: Sequence[int] | None = None,
) -> list[str]:
    """Change what is given, and return the warnings about the file. An empty title is read from the draft again."""
    columns: dict[str, object] = {} if parents is None else {"parent_ids": _clean_parents(draft, parents)}
    # A text that comes back unchanged is not read again, which would lose what only a PDF's layout told.
    if text is not None and clean_text(text) == clean_text(draft.text):
        text = None
    earlier = text_of(draft)
    read = None if text is None and file is None else _read(text or "", file, earlier)
    if read:
        columns |= _columns(read)
    if title is not None:
        columns["title"] = _clean_title(title) or (read or _read(draft.text, None, earlier)).title
    # Only these columns are written, since a model's run may be writing others.
    if not PaperDraft.objects.filter(pk=draft.pk).update(**columns, updated_at=timezone.now()):
        raise _deleted()
    if read or title is not None:
        forget_results(draft)
    draft.refresh_from_db()
    return read.warnings if read else []


@transaction.atomic
def change_parents(*, draft: PaperDraft, add: Collection[int] = (), remove: Collection[int] = ()) -> None:
    """Change some of the chosen parents, so that a page which has fallen behind undoes no other choice."""
    draft = lock_draft(draft)
    kept = [paper.pk for paper in draft.chosen_papers() if paper.pk not in remove]
    edit_draft(draft=draft, parents=[*kept, *add])


def forget_results(instance: PaperDraft, **_signal: object) -> None:
    """Delete the stored reports that could quote the draft. It is also called as a draft is deleted."""
    for name in RANKING_REPORT, READING_REPORT:
        REPORTS[name].forget(instance.author_id)


def lock_draft(draft: PaperDraft) -> PaperDraft:
    """The draft as it now stands. It is locked until the transaction ends."""
    if (current := PaperDraft.objects.select_for_update().filter(pk=draft.pk).first()) is None:
        raise _deleted()
    return current


def _deleted() -> Outdated:
    return Outdated(gettext("This draft has been deleted meanwhile."))


def _clean_parents(draft: PaperDraft, ids: Sequence[int]) -> list[int]:
    """A paper that has been archived since it was chosen may stay."""
    if len(ids := list(dict.fromkeys(ids))) > MAX_SOURCES:
        raise Invalid({"parents": [gettext("A draft can have at most %(most)s parents.") % {"most": MAX_SOURCES}]})
    in_use = draft.project.papers.filter(pk__in=ids, is_archived=False)
    if gone := set(ids) - {paper.pk for paper in [*in_use, *draft.chosen_papers()]}:
        message = gettext("The library has no paper with the id %(id)s, or it has been archived, merged or deleted.")
        raise Invalid({"parents": [message % {"id": min(gone)}]})
    if (itself := draft.paper()) and itself.pk in ids:
        raise Invalid({"parents": [gettext("A draft cannot be its own parent.")]})
    return ids


def _clean_title(title: str) -> str:
    if len(title := clean_line(title)) > MAX_TITLE:
        raise Invalid({"title": [gettext("A title can have at most %(most)s characters.") % {"most": MAX_TITLE}]})
    return title


def _read(text: str, file: UploadedFile | None, edit_of: DraftText | None = None) -> DraftText:
    if file is None and not text.strip():
        raise Invalid({"text": [gettext("Paste a text, or choose a file.")]})
    if file is not None and text.strip():
        raise Invalid({"file": [gettext("Give either a new text or a file, and not both.")]})
    try:
        if file is None:
            return read_draft(text, edit_of=edit_of)
        return read_draft(file.read(MAX_PDF_BYTES + 1), file.name or "")
    except Refusal as refusal:
        raise Invalid({"text" if file is None else "file": [str(refusal)]}) from None


def _columns(read: DraftText) -> dict[str, object]:
    return {"text": read.text, "references": read.references, "sections": read.sections}
