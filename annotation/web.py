"""The download responses that both a page and an API route send."""

from collections.abc import Iterable

from django.http import FileResponse, Http404, HttpResponse
from django.utils.text import slugify

from annotation import blinding
from annotation.campaigns.export import export_for
from annotation.manuscript.builder import zip_manuscript
from annotation.models import Campaign, Release
from annotation.reports.effort import HOURS_HEADER, hours_rows
from ideagene.models import Member
from ideagene.web.http import csv_download, download


def export_response(campaign: Campaign, admin: Member) -> FileResponse:
    file, name = export_for(campaign, admin), f"campaign-{campaign.pk}.jsonl"
    return FileResponse(file, as_attachment=True, filename=name, content_type="application/jsonl")


def hours_download(name: str, campaigns: Iterable[Campaign]) -> HttpResponse:
    rows = hours_rows(*campaigns)
    return csv_download(f"{slugify(name, allow_unicode=True) or 'campaign'}-hours", HOURS_HEADER, rows)


def _private_part(release: Release) -> Release:
    if release.private_part is None:
        raise Http404
    return release.private_part


def private_archive_response(release: Release, admin: Member) -> FileResponse:
    private = _private_part(release)
    # Its corrections can be about any item of the release.
    blinding.require_releases_visible(admin, release)
    return archive_response(private, admin, "-private")


def archive_response(release: Release, admin: Member, suffix: str = "") -> FileResponse:
    name = f"{admin.project.slug}-release-{release.number}{suffix}.zip"
    return FileResponse(blinding.archive_for(release, admin).open("rb"), as_attachment=True, filename=name)


def private_manuscript_response(release: Release, admin: Member) -> HttpResponse:
    return manuscript_response(release, admin, _private_part(release))


def manuscript_response(release: Release, member: Member, private: Release | None = None) -> HttpResponse:
    name = f"{member.project.slug}-release-{release.number}{'-private' if private else ''}-manuscript.zip"
    return download(name, zip_manuscript(release, member, private), "application/zip")
