"""SQLite nests an expression at most 1,000 deep, and limits a query's parameters. A project's size must not matter."""

import sqlite3

import pytest
from django.db import OperationalError, connection
from django.test import RequestFactory

from genomes.models import Import, Node, Paper
from ideagene.views.site import server_error
from tests.support import samples
from tests.support.commands import as_json
from tests.support.lab import signed_in

pytestmark = pytest.mark.laptop_only


@pytest.fixture
def few_parameters(db):
    """The lowest limit that Django supports, so that a small project passes it."""
    usual = connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 999)
    yield
    connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, usual)


def test_a_diff_campaign_opens_on_more_than_a_thousand_steps(lab, request):
    lab.ingest(*(samples.lineage(f"chain {number}", steps=20) for number in range(55)))
    request.getfixturevalue("few_parameters")

    assert as_json("campaign", lab.project.slug, "--kind", "diff")["items"] == 1100


def test_an_import_of_more_than_a_thousand_files_is_undone(lab, few_parameters):
    first = Import.objects.create(project=lab.project, file_name="first.pdf", is_published=True)
    Import.objects.bulk_create(
        Import(project=lab.project, file_name=f"{number}.pdf", first=first, is_published=True) for number in range(1010)
    )

    assert as_json("imports", lab.project.slug, "--undo", first.pk)["imports"][0]["is_undone"]


def test_more_than_a_thousand_papers_are_archived(lab, few_parameters):
    Paper.objects.bulk_create(Paper(project=lab.project, title=f"Paper {number}") for number in range(1010))

    archived = as_json("papers", lab.project.slug, "--archive", *Paper.objects.values_list("pk", flat=True))

    assert archived["counts"]["papers_archived"] == 1010


def test_a_system_with_more_than_a_thousand_proposals_is_renamed(lab, tmp_path, request):
    rows = [{"question_id": f"q{number}", "system": "north", "text": "I am Zorblax."} for number in range(1010)]
    as_json("ingest", lab.project.slug, samples.write_json(tmp_path / "proposals.json", rows))
    request.getfixturevalue("few_parameters")

    renamed = as_json("proposals", lab.project.slug, "--rename-system", "north", "Zorblax")

    assert renamed["counts"]["proposals_flagged"] == 1010


def test_a_lineage_of_more_than_a_thousand_papers_is_shown_and_any_foreign_key_is_prefetched(lab):
    lab.ingest(samples.lineage(steps=1050))
    lineage = lab.project.lineages.get()

    # A long lineage is drawn in parts, and a number past the end gives the last.
    for page in ("?page=1051", "outline/?page=1051"):
        response = signed_in(lab.lead).get(f"/lineages/{lineage.pk}/{page}")
        assert response.status_code == 200
        assert "alpha paper 1050" in response.text
    assert len({node.paper.title for node in Node.objects.prefetch_related("paper")}) == 1051


def test_a_faulty_query_is_not_reported_as_a_full_disk(db):
    with pytest.raises(OperationalError, match="Expression tree is too large") as raised:
        connection.cursor().execute("SELECT " + " OR ".join(["1"] * 1001))
    try:
        raise raised.value
    except OperationalError:
        response = server_error(RequestFactory().get("/"))

    assert response.status_code == 500
    assert "disk" not in response.text
