import pytest
from django.db import connection


@pytest.fixture
def new_project_table(committing_db):
    """PostgreSQL plans by a table's file and statistics, which earlier tests and autovacuum would otherwise decide."""
    if connection.vendor != "postgresql":
        yield
        return
    connection.cursor().execute("TRUNCATE ideagene_project CASCADE")
    connection.cursor().execute("ALTER TABLE ideagene_project SET (autovacuum_enabled = off)")
    yield
    connection.cursor().execute("ALTER TABLE ideagene_project RESET (autovacuum_enabled)")
