import gc
import os
import random
from unittest import mock

import pytest
from django.contrib.contenttypes.management import create_contenttypes
from django.db import connection
from django.db.models.signals import post_migrate
from hypothesis import settings as hypothesis_settings

from ideagene import interpreter
from ideagene.db import guards
from ideagene.db.setup import prepare
from ideagene.jobs.pickling import from_bytes, to_bytes
from ideagene.jobs.reports import SlowReport
from tests.support.lab import Lab
from tests.support.literature import staged_services
from tests.support.mail import postbox  # noqa: F401
from tests.support.model_server import model_server  # noqa: F401
from tests.support.openid import identity_server, running_identity_server  # noqa: F401
from tests.support.site import new_site
from tests.support.socks import no_proxies, socks  # noqa: F401

pytest_plugins = ["tests.support.setups"]

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")
# The suite makes as many objects as the commands that it tests.
interpreter.raise_gc_threshold()
pytest.Function.setup = interpreter.with_large_stack(pytest.Function.setup)
pytest.Function.runtest = interpreter.with_large_stack(pytest.Function.runtest)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Each worker starts with some of the longest tests, so that none is left alone with one at the end."""

    def is_long(item):
        return item.get_closest_marker("slow") or {"site", "browser"} & set(item.fixturenames)

    long = sorted(filter(is_long, items), key=lambda item: not item.get_closest_marker("slow"))
    short = [item for item in items if not is_long(item)]
    # xdist cuts the list into equal runs, one for each worker.
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    ordered = []
    for worker in range(workers):
        size = (len(items) - len(ordered)) // (workers - worker)
        own = long[worker::workers]
        number = max(0, size - len(own))
        ordered, short = ordered + own + short[:number], short[number:]
    items[:] = ordered + short


def pytest_collection_finish():
    """The suite collects garbage as seldom as the `ideagene` command does, and never among what it has imported."""
    gc.freeze()
    interpreter.raise_gc_threshold()
    # `.ci/run` gives the workers another allocator. The programs that they start get the usual one.
    for name in ("LD_PRELOAD", "PYTHONMALLOC", "MALLOC_CONF"):
        os.environ.pop(name, None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"No test may skip in CI. This one did: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_modify_db_settings, django_db_blocker):
    """Make the test database as the product makes a new one: from the models, which is far quicker than migrating."""
    usual_name = connection.settings_dict["NAME"]
    with django_db_blocker.unblock():
        connection.settings_dict["NAME"] = connection.creation._create_test_db(verbosity=0, autoclobber=True)
        connection.close()
        prepare()
    # A new database has no permissions or content types. Django would add them each time that it empties this one.
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
    post_migrate.disconnect(create_contenttypes)
    yield
    with django_db_blocker.unblock():
        if connection.vendor == "postgresql":
            # PostgreSQL drops no database to which a test's thread or process is still connected.
            connection.cursor().execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        connection.creation.destroy_test_db(usual_name, verbosity=0)


@pytest.fixture(autouse=True)
def own_environment():
    """No variable outlives its test, in whatever order the other fixtures end. One could switch look-ups on."""
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture(autouse=True)
def own_seed(request):
    """What the product draws with `random` is the same in each run of a test, so that a failure can be repeated."""
    random.seed(request.node.nodeid)


@pytest.fixture(autouse=True)
def own_data_dir(settings, tmp_path_factory):
    settings.DATA_DIR = tmp_path_factory.mktemp("data")


@pytest.fixture(autouse=True)
def storable_reports():
    """A test's project is so small that its reports are never stored. Each is checked for whether it could be."""
    compute = SlowReport._compute_here

    def compute_and_check(*arguments):
        from_bytes(to_bytes(data := compute(*arguments)))
        return data

    with mock.patch.object(SlowReport, "_compute_here", compute_and_check):
        yield


@pytest.fixture
def committing_db(transactional_db):
    """A database whose transactions really commit, for tests with threads."""
    yield
    # Django empties SQLite with DELETE, which the guards refuse. It installs them again afterwards.
    if connection.vendor == "sqlite":
        for guard in guards.declared_guards():
            connection.cursor().execute(f"DROP TRIGGER {guard.name}")


@pytest.fixture
def lab(db):
    return Lab()


@pytest.fixture
def site(tmp_path):
    """Real processes, on the set-up that the suite is running for."""
    with new_site(tmp_path) as site:
        yield site


@pytest.fixture
def stage(monkeypatch):
    """A local server that plays the literature services."""
    with staged_services(monkeypatch) as stage:
        yield stage
