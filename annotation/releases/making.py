"""Freezing a project's gold into a release. The same gold gives the same bytes."""

import hashlib
import json
import os
import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse

from annotation.blinding import blind_items
from annotation.kinds import KINDS, Data
from annotation.models import Answer, Assignment, Item, Release
from annotation.models.campaigns import WITH_GOLD
from genomes.models import Sighting
from ideagene.db.batches import batches
from ideagene.db.locks import snapshot
from ideagene.environment import make_folder
from ideagene.errors import Forbidden, Refusal
from ideagene.jobs.queue import enqueue
from ideagene.jobs.running import Commit, Run
from ideagene.models import Event, Job, Member, Project
from ideagene.text import count_of

TASK = "release"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
REASONS = {
    "open": "items that still need answers",
    "conflict": "items whose answers differ and that have no ruling yet",
    "excluded": "items that an adjudicator excluded as ambiguous",
    "superseded": "items that were replaced by a requeued one",
    "single": "items with one answer, which are released only on request",
    "newer_gold": "items whose subject has gold in a later campaign",
    "just_settled": "items that were settled while this release was being built",
    "drafts": "drafts that were never submitted",
    "late_answers": "answers that arrived after their place had gone",
}


def start_release(*, by: Member, include_single: bool) -> Job:
    key = f"release-{by.project_id}-{include_single}"
    return enqueue(project=by.project, task=TASK, title="Make a release", by=by, key=key, single=include_single)


def release_job(run: Run) -> Commit:
    built = build(project=run.job.project, include_single=run.job.arguments["single"])

    def commit() -> dict[str, Any]:
        release = record(built, by=run.job.started_by)
        is_new = "is ready" if release is built else "already holds exactly this gold"
        return {
            "summary": f"Release {release.number} {is_new}: {count_of(release.manifest['gold'], 'gold item')}.",
            "url": reverse("releases", args=[run.job.project.slug]),
            "url_label": "Go to the download",
        }

    return commit


def build(*, project: Project, include_single: bool = False) -> Release:
    """Write the archive, and return the release for `record` to store."""
    _freeze(project, include_single)
    with tempfile.TemporaryDirectory(dir=make_folder(settings.DATA_DIR / "releases")) as scratch:
        folder = Path(scratch)
        with snapshot():
            manifest = _write_files(project, include_single, folder)
        content = (json.dumps(manifest, indent=2, ensure_ascii=False) + "\n").encode()
        (folder / MANIFEST).write_bytes(content)
        release = Release(project=project, manifest=manifest, checksum=hashlib.sha256(content).hexdigest())
        _pack(folder, [MANIFEST, *manifest["files"]], release.archive)
    return release


@transaction.atomic
def record(release: Release, *, by: Member | None) -> Release:
    releases = Project.objects.select_for_update(no_key=True).get(pk=release.project_id).releases
    if same := releases.filter(checksum=release.checksum).first():
        return same
    release.number, release.by = releases.count() + 1, by
    release.save()
    Event.record(release.project_id, by, "release.made", release=release.pk)
    return release


def _candidates(project: Project, include_single: bool) -> QuerySet[Item]:
    """The gold to release: for each subject, that of the latest campaign."""
    gold = Item.objects.filter(campaign__project=project, campaign__is_pilot=False, state__in=WITH_GOLD)
    if not include_single:
        gold = gold.exclude(state=Item.State.AGREED, overlap=1)
    newer = gold.filter(
        topic=OuterRef("topic"),
        subject=OuterRef("subject"),
        campaign__kind=OuterRef("campaign__kind"),
        campaign__gt=OuterRef("campaign"),
    )
    return gold.filter(~Exists(newer))


def _freeze(project: Project, include_single: bool) -> None:
    """End revisions before reading, so that released gold never differs from the answers behind it."""
    for campaign in project.campaigns.all():
        unfrozen = _candidates(project, include_single).filter(campaign=campaign, is_released=False)
        for ids in batches(list(unfrozen.values_list("pk", flat=True))):
            with transaction.atomic():
                campaign.lock()
                Item.objects.filter(pk__in=ids, state__in=WITH_GOLD).update(is_frozen=True, is_released=True)


def _write_files(project: Project, include_single: bool, folder: Path) -> Data:
    candidates = _candidates(project, include_single)
    released = candidates.filter(is_released=True)
    tally: Counter[str] = Counter()

    def tallied(items: QuerySet[Item]) -> Iterator[Item]:
        for item in items.order_by("campaign_id", "position", "pk").iterator():
            assert item.gold is not None
            tally.update(["gold", item.gold["resolution"], item.gold["source"]])
            tally.update({name: bool(item.gold[name]) for name in ("unresolved", "saw_earlier_label")})
            yield item

    files = {
        name: _write_rows(folder / name, rows)
        for kind in KINDS
        for name, rows in kind.export(tallied(released.filter(campaign__kind=kind.code)))
    }
    left_out = _left_out(project, include_single, tally["gold"], candidates.count())
    return {
        "format": "ideagene-release",
        "format_version": FORMAT_VERSION,
        "project": project.name,
        "gold": tally["gold"],
        "resolutions": {name: tally[name] for name in ("agreed", "adjudicated", "single")},
        "simulated": tally["simulation"],
        "with_unresolved_fields": tally["unresolved"],
        "saw_earlier_label": tally["saw_earlier_label"],
        "left_out": left_out,
        "left_out_reasons": REASONS,
        "campaigns": list(
            project.campaigns.filter(is_pilot=False)
            .order_by("pk")
            .values("id", "name", "kind", "overlap", "must_match")
        ),
        "files": files,
    }


def _left_out(project: Project, include_single: bool, released: int, candidates: int) -> dict[str, int]:
    items = Item.objects.filter(campaign__project=project, campaign__is_pilot=False)
    single = 0 if include_single else items.filter(state=Item.State.AGREED, overlap=1).count()
    uncounted = Assignment.objects.filter(
        campaign__project=project, campaign__is_pilot=False, item__is_trial=False, answer=None
    )
    has_answers = Exists(Answer.objects.filter(assignment=OuterRef("pk")))
    return {
        **{state: items.filter(state=state).count() for state in ("open", "conflict", "excluded", "superseded")},
        "single": single,
        "newer_gold": items.filter(state__in=WITH_GOLD).count() - single - candidates,
        "just_settled": candidates - released,
        "drafts": uncounted.filter(~has_answers).exclude(draft={}).count(),
        "late_answers": uncounted.filter(has_answers).count(),
    }


def _write_rows(path: Path, rows: Iterable[Data]) -> Data:
    digest, lines = hashlib.sha256(), 0
    with path.open("wb") as file:
        for row in rows:
            # Sorted keys, because PostgreSQL does not keep the order in which they were stored.
            line = (json.dumps(row, ensure_ascii=False, sort_keys=True) + "\n").encode()
            file.write(line)
            digest.update(line)
            lines += 1
    return {"lines": lines, "sha256": digest.hexdigest()}


def _pack(folder: Path, names: list[str], archive: Path) -> None:
    packed = folder / "packed.zip"
    with packed.open("wb") as file:
        with zipfile.ZipFile(file, "w") as bundle:
            for name in names:
                # A bare ZipInfo has a fixed date.
                entry = zipfile.ZipInfo(name)
                entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
                entry.file_size = (folder / name).stat().st_size
                with (folder / name).open("rb") as source, bundle.open(entry, "w") as target:
                    shutil.copyfileobj(source, target)
        file.flush()
        os.fsync(file.fileno())
    make_folder(archive.parent)
    packed.replace(archive)


def unpack(release: Release, folder: Path) -> None:
    with zipfile.ZipFile(release.archive) as bundle:
        bundle.extractall(folder)


def check_destination(folder: Path) -> None:
    """A release may replace an earlier one in its folder, and nothing else."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        is_release = json.loads((folder / MANIFEST).read_bytes())["format"] == "ideagene-release"
    except (OSError, ValueError, KeyError, TypeError):
        is_release = False
    if not is_release and (theirs := [*folder.glob("*.jsonl"), *folder.glob(MANIFEST)]):
        raise Refusal(f"{folder} holds {theirs[0].name}, which is not from a release. Choose another folder.")


def archive_for(release: Release, member: Member) -> Path:
    """The file to download, unless it would show the member gold that they must be blind to."""
    released = Item.objects.filter(campaign__project=release.project_id, is_released=True)
    if clashes := blind_items(member).filter(topic__in=released.values("topic")).count():
        raise Forbidden(
            f"Releases hold gold for {count_of(clashes, 'item')} that you could still answer or revise. "
            "Finish them and make your answers final, leave that campaign, or ask another admin."
        )
    if not release.archive.is_file():
        raise Refusal(f"The archive of release {release.number} is missing from the data folder.")
    Sighting.record(member, list(released.values_list("topic", flat=True)), Sighting.Of.LABEL)
    return release.archive
