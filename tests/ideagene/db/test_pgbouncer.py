"""The real PgBouncer in transaction mode, where a client's next transaction runs in another session."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import psycopg
import pytest
from django.db import connection, transaction

from ideagene.accounts.users import find_token_holder
from ideagene.db.prepared import store
from ideagene.db.transactions import is_locked_by_another, named_lock, snapshot
from ideagene.models import Project
from tests.support import services
from tests.support.servers import pgbouncer
from tests.support.threads import at_once

pytestmark = pytest.mark.server_only

SESSIONS = 3


@pytest.fixture(autouse=True)
def pooled(committing_db):
    usual = dict(connection.settings_dict)
    direct = urlsplit(services.postgres_url())._replace(path=usual["NAME"]).geturl()
    with pgbouncer(direct, SESSIONS) as url:
        with ExitStack() as clients:
            for _ in range(SESSIONS):
                clients.enter_context(psycopg.connect(url)).execute("SELECT 1")
        connection.close()
        # The connections of other threads share these settings.
        connection.settings_dict.update(HOST="127.0.0.1", PORT=urlsplit(url).port)
        yield
        connection.close()
        connection.settings_dict.update(usual)


def ask(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchone()[0]


def locks():
    here = "(SELECT oid FROM pg_database WHERE datname = current_database())"
    return ask(f"SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database = {here}")


def others_see(name):
    return at_once([lambda: {is_locked_by_another(name) for _ in range(SESSIONS)}])[0]


def test_a_lock_holds_across_sessions_and_leaves_nothing_behind():
    with named_lock("import"):
        assert len({ask("SELECT pg_backend_pid()") for _ in range(SESSIONS)}) > 1
        with named_lock("import"), transaction.atomic(), named_lock("import"):
            assert not is_locked_by_another("import")
        assert (others_see("import"), others_see("another"), locks()) == ({True}, {False}, 1)
    assert (others_see("import"), locks()) == ({False}, 0)

    with pytest.raises(ZeroDivisionError), named_lock("import"):
        raise ZeroDivisionError
    assert locks() == 0


def test_a_lock_taken_in_a_transaction_lasts_until_that_ends():
    with transaction.atomic():
        with named_lock("import"):
            pass
        assert others_see("import") == {True}
    assert locks() == 0


def test_more_waiters_than_sessions_take_turns():
    Project.objects.create(name="0", slug="count")

    def count():
        with named_lock("count"):
            Project.objects.update(name=int(Project.objects.get().name) + 1)

    at_once([count] * 8)
    assert (Project.objects.get().name, locks()) == ("8", 0)


def test_prepared_queries_work_and_no_session_keeps_their_plans():
    for number in range(4 * SESSIONS):
        store(Project(name="Stored", slug=number))
        assert find_token_holder("unknown") is None

    assert Project.objects.count() == 4 * SESSIONS
    assert {ask("SELECT count(*) FROM pg_prepared_statements") for _ in range(SESSIONS)} == {0}


def test_rows_are_iterated_in_and_outside_a_snapshot_and_no_session_keeps_anything():
    Project.objects.bulk_create(Project(name=number, slug=number) for number in range(9))
    rows = Project.objects.order_by("slug").values_list("slug", flat=True)

    assert "".join(rows.iterator(2)) == "012345678"
    with snapshot():
        assert {ask("SELECT count(*) FROM pg_cursors WHERE name <> ''") for _ in rows.iterator(2)} == {1}
    for _ in range(4 * SESSIONS):
        assert ask("SELECT count(*) FROM pg_prepared_statements") == 0
        assert ask("SHOW transaction_read_only") == "off"


def test_every_session_starts_without_jit():
    setting = "SELECT setting || ' by ' || source FROM pg_settings WHERE name = 'jit'"
    assert {ask(setting) for _ in range(SESSIONS)} == {"off by database user"}
