import sqlite3
from contextlib import closing

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from ideagene.db.planner import refresh_statistics
from ideagene.models import Project


@pytest.fixture(autouse=True)
def no_statistics_are_left(committing_db):
    yield
    if connection.vendor == "sqlite":
        connection.cursor().execute("DROP TABLE IF EXISTS sqlite_stat1")
        connection.close()


def add_projects(number):
    start = Project.objects.count()
    Project.objects.bulk_create(Project(name=n, slug=f"p{n}") for n in range(start, start + number))


def analyses_projects():
    with CaptureQueriesContext(connection) as queries:
        refresh_statistics()
    return any(query["sql"].startswith("ANALYZE") and "ideagene_project" in query["sql"] for query in queries)


def test_a_table_is_analysed_when_it_has_grown_much_and_not_before(new_project_table):
    add_projects(3)
    assert not analyses_projects()
    add_projects(1_200)
    with transaction.atomic():
        assert not analyses_projects()
    # The commit has done it.
    add_projects(100)
    assert not analyses_projects()
    add_projects(2_000)
    assert analyses_projects()


@pytest.mark.laptop_only
def test_a_connection_that_stays_open_plans_with_the_new_statistics():
    def plan():
        other.execute("SELECT 1 FROM ideagene_project").fetchall()
        query = "SELECT * FROM ideagene_project WHERE name = '7' AND is_archived = 0"
        return str(other.execute(f"EXPLAIN QUERY PLAN {query}").fetchall())

    add_projects(1_000)
    with closing(sqlite3.connect(connection.settings_dict["NAME"], cached_statements=0)) as other:
        other.executescript(
            "ANALYZE sqlite_master; CREATE INDEX by_name ON ideagene_project (name);"
            "CREATE INDEX by_state ON ideagene_project (is_archived)"
        )
        before = plan()
        refresh_statistics()
        after = plan()
        other.executescript("DROP INDEX by_name; DROP INDEX by_state")
    assert "by_state" in before and "by_name" in after
