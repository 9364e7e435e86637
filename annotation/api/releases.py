"""The REST routes that make, list, download and compare releases."""

from typing import Any

from django.http import FileResponse, HttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access, blinding
from annotation.models import Release
from annotation.releases import builder, comparison
from annotation.web import archive_response, manuscript_response, private_archive_response, private_manuscript_response
from ideagene.access import member_of
from ideagene.api.base import paged, read_body
from ideagene.api.jobs import JobSerializer, started
from ideagene.api.schema import Page, TypedField, operation
from ideagene.models import Role


class NewReleaseSerializer(serializers.Serializer):
    name = serializers.CharField(required=False, allow_blank=True)
    license = serializers.CharField(required=False, allow_blank=True)
    waive = serializers.CharField(required=False, help_text="The reason for releasing despite the audit's errors.")
    include_single = serializers.BooleanField(required=False)
    include_full_text = serializers.BooleanField(required=False)
    omit_pictures = serializers.BooleanField(required=False, help_text="Leave out the pictures of evidence.")
    split = serializers.CharField(required=False, help_text="Percentages for train, dev and test: 80/10/10.")
    seed = serializers.IntegerField(required=False)
    new_splits = serializers.BooleanField(required=False, help_text="Deal released papers afresh too.")
    private_test = serializers.BooleanField(required=False, help_text="Keep the test split in a second download.")
    atlas = serializers.BooleanField(required=False, help_text="Add the atlas of the public gold, as a static site.")


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    name = serializers.CharField(allow_null=True)
    gold = serializers.IntegerField(source="manifest.gold")
    download = serializers.SerializerMethodField()
    private_download = serializers.SerializerMethodField()

    class Meta:
        model = Release
        fields = ["id", "number", "name", "checksum", "gold", "download", "private_download"]

    def get_download(self, release: Release) -> str:
        return reverse("api-release-download", args=[release.pk])

    def get_private_download(self, release: Release) -> str | None:
        is_offered = "private_test" in release.manifest and self.context["member"].is_admin
        return reverse("api-release-private", args=[release.pk]) if is_offered else None


class ReleaseDetailSerializer(ReleaseSerializer):
    manifest = TypedField(dict[str, Any])

    class Meta(ReleaseSerializer.Meta):
        fields = [*ReleaseSerializer.Meta.fields, "manifest"]


class ComparisonReply(comparison.Comparison):
    old: int
    new: int


@operation("releases", Page("releases", ReleaseSerializer), method="GET")
@operation("make_release", {202: JobSerializer}, body=NewReleaseSerializer, method="POST")
@api_view(["GET", "POST"])
def release_list(request: Request, slug: str) -> Response:
    """List the releases, or start the job that makes one. The job's result has the id of the `release`."""
    admin = member_of(request, slug, Role.VIEWER)
    if request.method != "POST":
        releases, context = admin.project.releases.order_by("number"), {"member": admin}
        return paged(
            request, releases, "releases", lambda page: ReleaseSerializer(page, many=True, context=context).data
        )
    choices = read_body(request, NewReleaseSerializer, ignore_unknown=True)
    return started(builder.start_release(by=admin, **choices))


@operation("release", ReleaseDetailSerializer)
@api_view(["GET"])
def release_detail(request: Request, release_id: int) -> Response:
    """A release with its manifest. Its figures follow the labels, so it is refused to an admin who must stay blind."""
    release, admin = access.release_for(request, release_id)
    blinding.require_releases_visible(admin, release)
    return Response(ReleaseDetailSerializer(release, context={"member": admin}).data)


@operation("download_release", OpenApiTypes.BINARY)
@api_view(["GET"])
def download(request: Request, release_id: int) -> FileResponse:
    """The zip file. It is refused to an admin who could still be asked about something in it."""
    return archive_response(*access.release_for(request, release_id))


@operation("download_private_part", OpenApiTypes.BINARY)
@api_view(["GET"])
def download_private(request: Request, release_id: int) -> FileResponse:
    """The zip file of what a release withholds with its test split, or 404 if it withholds nothing."""
    return private_archive_response(*access.release_for(request, release_id, Role.ADMIN))


@operation("download_manuscript", OpenApiTypes.BINARY)
@api_view(["GET"])
def manuscript(request: Request, release_id: int) -> HttpResponse:
    """A zip file of tables, figures and methods for a paper. It is refused to whoever is refused the release."""
    return manuscript_response(*access.release_for(request, release_id))


@operation("download_private_manuscript", OpenApiTypes.BINARY)
@api_view(["GET"])
def private_manuscript(request: Request, release_id: int) -> HttpResponse:
    """The tables and figures of both parts, with the scores on the test split, or 404 if no part is private."""
    return private_manuscript_response(*access.release_for(request, release_id, Role.ADMIN))


@operation(
    "compare_releases",
    ComparisonReply,
    parameters=[
        OpenApiParameter("with", int, description="The other release's number; by default the one before."),
    ],
    gives_report=True,
)
@api_view(["GET"])
def compare(request: Request, release_id: int) -> Response:
    """What changed from the older of two releases to the newer."""
    release, admin = access.release_for(request, release_id)
    old, new = sorted([release, access.compared_with(request, release)], key=lambda each: each.number)
    changes = comparison.compare_releases(old, new, admin)
    return Response({"old": old.number, "new": new.number, **changes})
