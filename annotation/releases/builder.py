"""Making a release: pass the audit, freeze the items, write and pack the files, and store the row."""

import hashlib
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from annotation.auditing.findings import FindingJson
from annotation.auditing.project import audit_gold
from annotation.campaigns.gold import current_gold
from annotation.models import Item, Release
from annotation.releases import (
    agreement,
    archives,
    card,
    corrections,
    custom_questions,
    exports,
    private_test,
    records,
    schemas,
    selection,
    splits,
    spot_checks,
)
from annotation.releases.atlas import write_atlas
from annotation.releases.cases import write_cases
from annotation.releases.contributors import write_contributors
from annotation.releases.draft import SECTIONS, Draft, Options, as_json
from annotation.releases.paper_splits import assign_splits
from annotation.releases.prompt_versions import write_prompt_versions
from ideagene.db.transactions import snapshot
from ideagene.environment import make_folder
from ideagene.errors import Invalid, Refusal
from ideagene.jobs.queue import enqueue
from ideagene.models import Event, Job, Member, Project
from ideagene.text import count_of, name_key

TASK = "release"
MOST_FINDINGS_ON_CARD = 100


class Blocked(Refusal):
    """The audit found errors. The message only counts them: they can quote labels, and any admin reads it."""

    def __init__(self, errors: Sequence[FindingJson]) -> None:
        super().__init__(
            f"No release was made, because the audit found {count_of(len(errors), 'error')} in the gold. "
            "Mend them, or waive them with a reason, which the release will record."
        )
        self.errors = errors


def start_release(*, by: Member, **choices: Any) -> Job:
    """`choices` are the fields of `Options`."""
    options = Options(**choices)
    if options.name and selection.unreleased_items(by.project, options.include_single):
        _check_name(by.project, options.name)
    key = f"release-{by.project_id}-{_digest(asdict(options))[:16]}"
    return enqueue(project=by.project, task=TASK, title="Make a release", by=by, key=key, **asdict(options))


def build_release(*, project: Project, **choices: Any) -> Release:
    """Write the archive, and return the release for `store_release`. `choices` are the fields of `Options`."""
    options = Options(**choices)
    if unreleased := selection.unreleased_items(project, options.include_single):
        # Everything that can refuse the release runs before freezing, which ends people's right to revise.
        _check_name(project, options.name)
        if not options.waive:
            with snapshot():
                _require_no_errors(project, current_gold(project, options.include_single))
        selection.freeze_items(unreleased)
    with tempfile.TemporaryDirectory(dir=make_folder(settings.DATA_DIR / "releases")) as scratch:
        with snapshot():
            number = project.releases.count() + 1
            drafts = _write_drafts(project, options, Path(scratch))
            corrected = corrections.list_unreleased_corrections(project) or corrections.repeated_corrections(drafts)
        public, *private = drafts
        parts = [_finish(draft, corrected, private_test.canary_and_salt(draft)) for draft in private]
        release = _finish(public, corrected, private_test.refer_to(*parts) if parts else {})
        release.number = number
        _check_name(project, options.name, release.checksum)
        for draft, part in zip(drafts, [release, *parts], strict=True):
            archives.pack(draft.folder, [archives.MANIFEST, *draft.files], part.archive)
    return release


@transaction.atomic
def store_release(release: Release, *, by: Member | None) -> Release:
    """Save a built release. If the project has one with the same content, return that instead."""
    project = release.project.lock()
    if same := project.releases.filter(checksum=release.checksum).first():
        return same
    _check_name(project, release.name or "")
    if release.number != project.releases.count() + 1:
        raise Refusal("Another release was made while this one was built, and their splits could differ. Try again.")
    release.by = by
    release.save()
    Event.record(release.project_id, by, "release.made", release=release.pk)
    return release


def _write_drafts(project: Project, options: Options, scratch: Path) -> list[Draft]:
    """Write all but the files that describe the others, for the whole release or for its public and private parts."""
    whole = Draft(project, options, scratch / "whole")
    whole.splits = assign_splits(
        project, whole.gold, shares=options.shares, seed=options.seed, afresh=options.new_splits
    )
    if options.private_test and not options.waive:
        # Each part is audited alone, which would miss a fault between the two.
        _require_no_errors(project, whole.gold)
    drafts = private_test.divide(whole) if options.private_test else [whole]
    for draft in drafts:
        _write_sections(draft)
        if options.private_test:
            private_test.describe(draft)
        body = {"project": project.name, "license": options.license or None, "options": _stated_options(options)}
        head = {"format": archives.FORMAT, "format_version": archives.FORMAT_VERSION, "name": options.name or None}
        draft.manifest = head | body | draft.manifest
    write_contributors(*drafts)
    if options.atlas:
        write_atlas(drafts[0])
    return drafts


def _stated_options(options: Options) -> dict[str, Any]:
    # Newer options are stated only when they are on, so that a release without them keeps its bytes.
    unstated = ["name", "license", "waive", *(key for key in ("omit_pictures", "atlas") if not getattr(options, key))]
    return {key: value for key, value in asdict(options).items() if key not in unstated}


def _write_sections(draft: Draft) -> None:
    """Each section reads what the earlier ones wrote."""
    records.write_gold(draft)
    records.write_answers(draft)
    records.write_genomes(draft)
    custom_questions.write_custom_questions(draft)
    spot_checks.count_spot_checks(draft)
    agreement.write_agreement(draft)
    spot_checks.write_spot_checks(draft)
    corrections.write_withdrawals(draft)
    write_audit(draft)
    splits.write_splits(draft)
    write_cases(draft)
    write_prompt_versions(draft)
    exports.write_csv_tables(draft)
    exports.write_igbench(draft)
    schemas.write_schemas(draft)
    for section in SECTIONS:
        section(draft)


def _finish(draft: Draft, corrected: list[corrections.ListedCorrection], more: dict[str, Any]) -> Release:
    """Add the files that describe the others. `more` goes into the manifest alone."""
    corrections.write_corrections(draft, corrected)
    exports.write_croissant(draft)
    card.write_card(draft)
    draft.write(archives.CHECKSUMS, [f"{file['sha256']}  {path}\n".encode() for path, file in draft.files.items()])
    manifest = draft.manifest | more | {"files": draft.files}
    (draft.folder / archives.MANIFEST).write_bytes(as_json(manifest))
    return Release(project=draft.project, manifest=manifest, checksum=_digest(manifest), described=draft.described)


def _digest(value: Any) -> str:
    return hashlib.sha256(as_json(value)).hexdigest()


def _check_name(project: Project, name: str, checksum: str = "") -> None:
    for other in project.releases.exclude(checksum=checksum) if name else []:
        if name_key(other.name or "") == name_key(name):
            message = (
                f"Release {other.number} is already named “{other.name}”, and never changes. This one's files would "
                "differ, because the data, the options or the version of IdeaGene do. Choose a new name, or download "
                "that release from the Releases page."
            )
            raise Invalid({"name": [message]})


def _require_no_errors(project: Project, gold: QuerySet[Item]) -> None:
    pass_audit(project, gold, "", serious_only=True)


def pass_audit(project: Project, gold: QuerySet[Item], waiver: str, *, serious_only: bool = False) -> list[FindingJson]:
    """Return the findings in the gold, errors first. Raise Blocked if there are errors and no waiver."""
    findings = [finding.as_json() for finding in audit_gold(project, gold, serious_only=serious_only)]
    if not waiver and (errors := [finding for finding in findings if finding["severity"] == "error"]):
        raise Blocked(errors)
    return findings


def write_audit(draft: Draft) -> None:
    findings = pass_audit(draft.project, draft.gold, draft.options.waive)
    draft.write_rows("audit.jsonl", ({**finding, "simulated": draft.is_simulated} for finding in findings))
    draft.contents["audit.jsonl"] = "the audit's findings on the gold"
    errors = Counter(finding["severity"] for finding in findings)["error"]
    warnings = len(findings) - errors
    waiver = draft.options.waive if errors else None
    draft.manifest["audit"] = {"errors": errors, "warnings": warnings, "waiver": waiver}
    parts = [f"The audit of the gold found {count_of(errors, 'error')} and {count_of(warnings, 'warning')}."]
    if errors:
        parts.append(f"**An admin waived the errors**, with this reason: {card.escape(draft.options.waive)}")
    if findings:
        rows = (
            [f["severity"], f["check"], f"item {f['item']}" if f["item"] else f["id"], f["message"]]
            for f in findings[:MOST_FINDINGS_ON_CARD]
        )
        parts.append(card.format_table(["Severity", "Check", "Where", "Finding"], rows))
    if len(findings) > MOST_FINDINGS_ON_CARD:
        totals = Counter(finding["check"] for finding in findings)
        parts += ["`audit.jsonl` lists them all. By check:", card.format_table(["Check", "Findings"], totals.items())]
    draft.card["Audit"] = "\n\n".join(parts)
