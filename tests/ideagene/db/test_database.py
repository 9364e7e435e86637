from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import pytest
from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal, emit_pre_migrate_signal
from django.db import DatabaseError, IntegrityError, connection, models, transaction
from django.db.migrations import Migration

from annotation.models import Item
from ideagene.db import guards
from ideagene.db.setup import prepare
from ideagene.db.sqlite import base as sqlite
from ideagene.db.transactions import named_lock, snapshot
from ideagene.models import Event, Project
from tests.support.lab import answer, item_of
from tests.support.threads import at_once


def add(slug):
    return Project.objects.create(name="0", slug=slug)


def add_elsewhere(slug):
    at_once([partial(add, slug)])


@pytest.fixture(autouse=True)
def short_wait(monkeypatch):
    monkeypatch.setattr(sqlite, "_WAIT_SECONDS", 10)


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


def test_set_up_brings_back_a_guard_that_a_cut_short_start_left_out(committing_db):
    on_table = "" if connection.vendor == "sqlite" else " ON ideagene_event"
    connection.cursor().execute(f"DROP TRIGGER ideagene_event_never_changes{on_table}")
    assert not guards.are_installed("default")
    prepare.__wrapped__()
    assert guards.are_installed("default")


def test_a_later_migration_can_rebuild_a_table_that_guards_name(committing_db, lab):
    stored = answer(lab.campaign(), lab.ann)
    plan = [(Migration("later", "annotation"), False)]
    column = models.IntegerField(default=7)
    column.set_attributes_from_name("later")

    emit_pre_migrate_signal(0, False, "default", plan=plan)
    with connection.schema_editor() as editor:
        editor.add_field(Item, column)
    with connection.schema_editor() as editor:
        editor.remove_field(Item, column)
    emit_post_migrate_signal(0, False, "default", plan=plan)

    assert item_of(stored).state == "open"
    assert guards.are_installed("default")


@pytest.mark.parametrize("guard", [transaction.atomic, partial(named_lock, "count")], ids=["transaction", "lock"])
def test_threads_that_read_and_then_write_lose_nothing(committing_db, guard):
    add("count")

    def count():
        for _ in range(5):
            with guard():
                rows = Project.objects.select_for_update() if connection.in_atomic_block else Project.objects
                Project.objects.update(name=int(rows.get().name) + 1)

    at_once([count] * 6)
    assert Project.objects.get().name == "30"


def test_a_failed_or_abandoned_write_holds_nobody_up(committing_db):
    add("taken")
    with pytest.raises(IntegrityError):
        add("taken")
    add_elsewhere("after-statement")
    with pytest.raises(IntegrityError), transaction.atomic():
        add("taken")
    add_elsewhere("after-transaction")
    with suppress(DatabaseError), transaction.atomic():
        add("abandoned")
        connection.close()
    add_elsewhere("after-close")
    assert Project.objects.count() == 4


def test_an_insert_has_committed_by_the_time_its_turn_to_write_ends(committing_db):
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO ideagene_project (name, slug, is_demo, is_archived, is_deleted, consent_version, created_at) "
            "VALUES ('0', 'unread', false, false, false, 0, '2020-01-01') RETURNING slug"
        )
        assert at_once([Project.objects.count]) == [1]
        assert cursor.fetchone() == ("unread",)


def test_a_snapshot_stands_still_and_blocks_no_writer(committing_db):
    with snapshot():
        with transaction.atomic():
            assert Project.objects.count() == 0
        add_elsewhere("meanwhile")
        assert Project.objects.count() == 0
    assert Project.objects.count() == 1


def test_a_snapshot_refuses_writes_and_only_while_it_lasts(committing_db):
    with pytest.raises(DatabaseError, match=r"read-?only"), snapshot():
        add("inside")
    add("after")
    assert Project.objects.get().slug == "after"


@pytest.mark.parametrize("microsecond", [0, 1, 120_000, 999_999])
def test_a_time_is_read_back_exactly_and_in_utc(lab, microsecond):
    moment = datetime(2030, 3, 31, 23, 59, 59, microsecond, UTC)
    (event,) = Event.objects.bulk_create([Event(project=lab.project, action="one")])

    assert repr(Event.objects.annotate(then=models.Value(moment)).get(pk=event.pk).then) == repr(moment)
    assert repr(Event.objects.get(pk=event.pk).at) == repr(event.at)
