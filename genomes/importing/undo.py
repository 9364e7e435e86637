"""Undoing an import. What others have built on stays, and so does what another import also brought."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from django.db.models import Max, Model, Q, QuerySet

from genomes.importing.history import IS_IMPORTED, name_files
from genomes.importing.hooks import ALSO_BROUGHT, EDITED, IMPORT_HOOKS, Hold, PendingUndo, UndoResult
from genomes.models import (
    Alias,
    Candidate,
    Citation,
    CitationList,
    Diff,
    Distinction,
    Gene,
    Genome,
    GenomeWords,
    Import,
    Lineage,
    Node,
    Paper,
    PaperText,
    Reference,
    ReferenceMatch,
    Step,
)
from genomes.papers.hooks import PAPER_HOOKS, refresh_papers
from genomes.papers.import_lock import require_no_import
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting, take_back
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Outdated, Refusal
from ideagene.grouping import group_by
from ideagene.models import Correction, Member, Source
from ideagene.models.jobs import UNFINISHED
from ideagene.text import shorten

_RECORDS: tuple[type[Model], ...] = (Lineage, Paper, Genome)
_PAPER_PARTS = (PaperText, Alias, Citation, CitationList, Candidate, Distinction, Genome, Reference, ReferenceMatch)


def undo_import(*, batch: Import, by: Member | None, reason: str = "", result: UndoResult | None = None) -> UndoResult:
    """Undo all the files of an import. An import that is undone again loses what nothing holds any more.

    `result` is filled in, so that the caller of a preview can list what would be removed and what would stay.
    """
    result, files = result or UndoResult(), batch.files().filter(is_published=True)
    summary = f"Undo import {batch.pk} ({shorten(name_files([file.file_name for file in files]), 200)})"
    with correcting(batch.project, by, "import.undone", summary, reason=reason, batch=batch.pk) as correction:
        require_no_import(batch.project_id)
        if job := batch.project.jobs.filter(state__in=UNFINISHED, unit__isnull=False).first():
            raise Outdated(f"Undo it once the job “{job.title}” has ended. It may be working on what was imported.")
        newest = Paper._base_manager.aggregate(pk=Max("pk"))["pk"] or 0
        correction.on_take_back("imports.restored", batch=batch.pk, newest=newest)
        is_new = rows.update(correction, files, is_undone=True)
        if is_new and batch.correction:
            _take_back_update(correction, batch.correction, result)
        pending = PendingUndo(correction, files.all(), result)
        for hooks in reversed(list(IMPORT_HOOKS)):
            hooks.undo(pending)
        _remove_records(pending, is_new=bool(is_new))
        if not (is_new or result.removed):
            raise Outdated(f"This import has been undone already. {_advise(result) or 'Nothing of it is left.'}")
        if advice := _advise(result):
            correction.note(advice)
    return result


def _advise(result: UndoResult) -> str:
    kinds = {each["kind"] for each in result.kept}
    if "lineage" in kinds:
        return (
            "A lineage that stays is still annotated and released. If it does not belong, delete it in its editor, "
            "and then archive its papers."
        )
    if "paper" in kinds:
        return "The papers that stay are still held. To put them away, tick and archive them in the list of papers."
    return "What stays is still held by other work." if kinds else ""


def _take_back_update(correction: PendingCorrection, update: Correction, result: UndoResult) -> None:
    latest, stands = update, True
    while latest.is_taken_back:
        latest, stands = latest.taken_back_by, not stands
    try:
        if stands:
            with correction.attempt():
                take_back(correction=latest, by=correction.by)
            correction.note(f"Its update, correction {update.pk}, is taken back.")
    except Refusal:
        reason = "what it changed has been changed again, or work rests on it"
        result.kept.append({"kind": "correction", "id": update.pk, "title": update.summary, "reason": reason})
        correction.note(f"Its update, correction {update.pk}, stays: {reason}.")


def _remove_records(pending: PendingUndo, *, is_new: bool) -> None:
    lineages, papers, first_versions = _own_records(pending)
    versions = dict(_among(Genome._base_manager.all(), "first", first_versions, "pk", "first"))
    edited = pending.edited("paper", "paper.edited")

    pending.hold(list(_holds_on_series(pending, {pk: pk for pk in first_versions} | versions)))
    pending.hold(list(_holds_on_lineages(pending, lineages)))
    parts: list[type[Model]] = [
        Node,
        Step,
        Candidate,
        *(model for hooks in IMPORT_HOOKS for model in hooks.lineage_parts),
    ]
    pending.remove(Lineage, lineages, parts=parts, columns=["title"])

    free = pending.unheld(Genome, first_versions)
    free += [pk for pk, first in versions.items() if not pending.reason_for(Genome, first)]
    in_use = {pk for (pk,) in _among(Node.objects.all(), "genome", free, "genome")}
    pending.hold((Genome, pk, "a lineage has it") for pk in _series_of(in_use))
    later = [pk for pk, first in versions.items() if not pending.reason_for(Genome, first)]
    pending.remove(Genome, later, parts=[Gene, GenomeWords, Paper], describe=None)
    pending.remove(Genome, first_versions, parts=[Gene, GenomeWords, Paper], describe=None)

    for hooks in PAPER_HOOKS:
        holders = hooks.holders(pending.project.pk, papers)
        pending.hold((Paper, pk, f"{name} asks about it") for pk, name in holders)
    pending.hold(_holds_on_papers(pending.unheld(Paper, papers)))
    pending.hold((Paper, pk, EDITED) for pk in edited)
    pending.remove(Paper, papers, parts=_PAPER_PARTS, describe=lambda paper: (paper.pk, paper.title), columns=["title"])
    if is_new:
        _restore_older_papers(pending, papers, edited)


def _own_records(pending: PendingUndo) -> tuple[set[int], set[int], set[int]]:
    """The lineages, papers and genomes that the import wrote, and those of theirs that an undone one left behind."""
    undone = pending.project.imports.filter(is_undone=True).exclude(pk__in=pending.files.values("pk"))
    (lineages, papers, genomes), (left_lineages, left_papers, left_genomes) = (
        [set(model._base_manager.filter(batch__in=files).values_list("pk", flat=True)) for model in _RECORDS]
        for files in (pending.files, undone)
    )
    if left_lineages or left_papers or left_genomes:
        lineages |= left_lineages & pending.contents(Lineage)
        nodes = list(_among(Node.objects.all(), "lineage", lineages, "paper", "genome"))
        papers |= left_papers & (pending.contents(Paper) | {paper for paper, _ in nodes})
        of_papers = {pk for (pk,) in _among(Genome._base_manager.all(), "paper", papers, "pk")}
        genomes |= left_genomes & (of_papers | _series_of({genome for _, genome in nodes}))
    return lineages, papers, genomes


def _among(found: QuerySet[Any], key: str, ids: Collection[int], *columns: str) -> Iterator[Any]:
    for some in batches(ids, 20_000):
        yield from found.filter(**{f"{key}__in": written_out(some)}).values_list(*columns)


def _series_of(genomes: Collection[int]) -> set[int]:
    return {first or pk for pk, first in _among(Genome._base_manager.all(), "pk", genomes, "pk", "first")}


def _holds_on_series(pending: PendingUndo, series: dict[int, int]) -> Iterator[Hold]:
    """A campaign's hold comes first, since whether it has made a gold version tells whether people agreed."""
    yield from ((Genome, first, reason) for pk, first in series.items() if (reason := pending.reason_for(Genome, pk)))
    # Version 0 is the empty genome that a paper starts with.
    written = Genome._base_manager.exclude(IS_IMPORTED).exclude(version=0)
    yield from ((Genome, series[pk], "its genes have been edited") for (pk,) in _among(written, "pk", series, "pk"))


def _holds_on_lineages(pending: PendingUndo, lineages: Collection[int]) -> Iterator[Hold]:
    for lineage, step in _among(Step.objects.all(), "lineage", lineages, "lineage", "pk"):
        if reason := pending.reason_for(Step, step):
            yield Lineage, lineage, reason
    for lineage, genome, first in _among(Node.objects.all(), "lineage", lineages, "lineage", "genome", "genome__first"):
        if reason := pending.reason_for(Genome, first or genome):
            yield Lineage, lineage, reason
    yield from ((Lineage, pk, EDITED) for pk in pending.edited("lineage", "lineage."))
    drafts = Diff.objects.filter(source=Source.MODEL).exclude(source_detail__in=pending.files.values("file_name"))
    for (lineage,) in _among(drafts, "step__lineage", lineages, "step__lineage"):
        yield Lineage, lineage, "a model has drafted its diffs"
    decided = Candidate.objects.exclude(state=Candidate.State.PROPOSED)
    yield from ((Lineage, pk, EDITED) for (pk,) in _among(decided, "lineage", lineages, "lineage"))


def _holds_on_papers(papers: Collection[int]) -> Iterator[Hold]:
    # This finds what an import of release 0.1.0 brought, as far as it added anything to the paper.
    keys: dict[type[Model], str] = {PaperText: "paper", Alias: "paper", Genome: "paper", Citation: "citing"}
    for model, key in keys.items():
        of_others = model._base_manager.filter(batch__is_undone=False, batch__is_published=True)
        yield from ((Paper, pk, ALSO_BROUGHT) for (pk,) in _among(of_others, key, papers, key))
    yield from ((Paper, pk, "a lineage has it") for (pk,) in _among(Node.objects.all(), "paper", papers, "paper"))
    with_genes = Genome._base_manager.filter(genes__isnull=False).distinct()
    yield from ((Paper, pk, "it has a genome") for (pk,) in _among(with_genes, "paper", papers, "paper"))


def _restore_older_papers(pending: PendingUndo, own: Collection[int], edited: Collection[int]) -> None:
    """Take from papers that were there before what the import gave them. Its own papers that stay keep everything."""
    correction = pending.correction

    def given(model: Any, key: str, files: QuerySet[Import], **more: Any) -> list[int]:
        found = model._base_manager.filter(batch__in=files, **more).values_list("pk", key)
        return [pk for pk, paper in found if paper not in own]

    offered = given(PaperText, "paper", pending.files)
    texts = pending.remove(PaperText, offered, parts=[Reference], describe=None)
    correction.count("texts_removed", len(texts), "text leaves an older paper", "texts leave older papers")
    correction.count("texts_kept", len(offered) - len(texts), "text that is in use stays", "texts that are in use stay")
    pending.remove(Citation, given(Citation, "citing", pending.files, passages=[]), describe=None)
    listed = given(Reference, "citing", pending.files, text=None)
    listed += given(Reference, "citing", pending.project.imports.filter(is_undone=True), text=None)
    pending.remove(Reference, listed, parts=[ReferenceMatch], describe=None)
    # Release 0.1.0 did not note the gaps that it filled. They stay filled, and the paper's old keys have to stay too.
    pending.remove(Alias, given(Alias, "paper", pending.files.exclude(digest="")), describe=None)
    changes = group_by(pending.changed(Paper), lambda change: change[0])
    # A PDF's guesses come back together, and never over what someone has written.
    guessed = {pk for pk, some in changes.items() if any(column == "is_guessed" for _, column, *_ in some)}
    for ids in batches(guessed):
        for pk, paper in Paper.objects.in_bulk(ids).items():
            if pk in edited or any(getattr(paper, column) != after for _, column, _, after in changes[pk]):
                del changes[pk]
    if emptied := pending.put_back(Paper, (change for pk, some in changes.items() if pk not in own for change in some)):
        one, many = "older paper loses the details that it filled in", "older papers lose the details that it filled in"
        correction.count("papers_restored", len(emptied), one, many)
        refresh_papers(correction, emptied)


def check_restored(correction: PendingCorrection, batch: int, newest: int) -> None:
    """The last step of taking an undo back. It is refused if the papers have been imported again since."""
    require_no_import(correction.project.pk)
    correction.on_take_back("imports.removed", batch=batch, newest=newest)
    papers = correction.project.papers
    later = set(papers.filter(pk__gt=newest).values_list("title_key", "year"))
    own = papers.filter(Q(batch=batch) | Q(batch__first=batch))
    for title, *key in own.values_list("title", "title_key", "year") if later else ():
        if tuple(key) in later:
            raise Outdated(f"This cannot be taken back, because “{shorten(title, 100)}” has been added again since.")


def check_removed(correction: PendingCorrection, batch: int, newest: int) -> None:
    """The first step of taking that back in turn. Work that names a row by no foreign key must not lose it."""
    require_no_import(correction.project.pk)
    correction.on_take_back("imports.restored", batch=batch, newest=newest)
    holds = [hold for hooks in IMPORT_HOOKS for hold in hooks.holds(correction.project.pk)]
    correction.final_checks.append(partial(_require_present, list(_present(holds))))


def _present(holds: list[Hold]) -> Iterator[Hold]:
    for model, some in group_by(holds, lambda hold: hold[0]).items():
        found = {pk for (pk,) in _among(model._base_manager.all(), "pk", {pk for _, pk, _ in some}, "pk")}
        yield from (hold for hold in some if hold[1] in found)


def _require_present(holds: list[Hold]) -> None:
    for _, _, reason in sorted(set(holds) - set(_present(holds)), key=lambda hold: hold[2]):
        raise Outdated(f"This cannot be taken back, because it would remove something that has to stay: {reason}.")
