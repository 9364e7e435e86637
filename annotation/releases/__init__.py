"""Freezing a project's gold into a release. The same data gives the same bytes."""

from annotation.releases.making import (
    REASONS,
    TASK,
    archive_for,
    build,
    check_destination,
    record,
    release_job,
    start_release,
    unpack,
)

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
]
