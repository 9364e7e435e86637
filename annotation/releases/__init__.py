"""Freezing a project's gold into a release. The same data gives the same bytes."""

from annotation.releases.archives import check_destination, unpack
from annotation.releases.cautions import warnings_about
from annotation.releases.making import TASK, build, record, release_job, start_release
from annotation.releases.selection import REASONS
from annotation.releases.sight import archive_for

__all__ = [
    "REASONS",
    "TASK",
    "archive_for",
    "build",
    "check_destination",
    "record",
    "release_job",
    "start_release",
    "unpack",
    "warnings_about",
]
