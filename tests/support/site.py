"""The product as real processes, with a data folder and a database of its own."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.support import services

COMMAND = [sys.executable, str(services.ROOT / "manage.py")]
# What a command that does bulk work begins with. Upgrading a database is such work.
PREPARE = """
from ideagene.db.setup import prepare
from ideagene.interpreter import raise_gc_threshold
raise_gc_threshold()
prepare()
"""


def eventually(condition, seconds=60):
    """The first true value that `condition` returns."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return value


class Site:
    def __init__(self, folder, **environment):
        self.folder = folder
        # The second is set by whichever browser test ran before.
        left_out = ("DATABASE_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")
        self.env = {name: value for name, value in os.environ.items() if name not in left_out}
        self.env |= {"IDEAGENE_DATA_DIR": str(folder / "data"), **environment}
        self.processes = []

    def run(self, *arguments):
        command = [*COMMAND, *map(str, arguments)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=600, check=False)

    def json(self, *arguments):
        done = self.run(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def python(self, code):
        """Run code in a process on the site's database, and return what it prints as JSON."""
        done = self.run("shell", "--no-imports", "--command", f"{PREPARE}\n{code}")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout or "null")

    def start(self, *arguments):
        """Start a command that runs until it is stopped. Return the process and what it announced."""
        with (self.folder / "log").open("a") as log:
            command = [*COMMAND, *map(str, arguments), "--json"]
            process = subprocess.Popen(command, env=self.env, stdout=subprocess.PIPE, stderr=log, text=True)
        self.processes.append(process)
        line = process.stdout.readline()
        assert line, self.log
        return process, json.loads(line)

    def serve(self, command="serve", port=0, worker=True):
        """Start the server, and a Celery worker where the site has Redis."""
        self.server, announced = self.start(command, "--port", port)
        self.url, self.setup_url = announced["url"].rstrip("/"), announced.get("setup_url")
        self.port = urlsplit(self.url).port
        if worker and command == "serve" and "REDIS_URL" in self.env:
            self.worker, _ = self.start("worker")
        return self

    def api(self, token):
        headers = {"Authorization": f"Token {token}"}
        return httpx.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=60, trust_env=False)

    @property
    def log(self):
        return (self.folder / "log").read_text() if (self.folder / "log").exists() else ""

    def stop(self):
        while self.processes:
            process = self.processes.pop()
            process.kill()
            process.communicate()


@contextmanager
def new_site(folder, *, on_server=services.IS_SERVER_SETUP, **environment):
    """`on_server` means PostgreSQL and Celery on Redis."""
    if not on_server:
        site = Site(folder, **environment)
        try:
            yield site
        finally:
            site.stop()
        return
    postgres, name = services.postgres_url(), f"site_{uuid.uuid4().hex}"
    # Each of pytest's workers has a Redis database to itself.
    redis = f"{services.redis_url()}/{os.environ.get('PYTEST_XDIST_WORKER', 'gw0').removeprefix('gw')}"
    site = Site(folder, DATABASE_URL=urlsplit(postgres)._replace(path=name).geturl(), REDIS_URL=redis, **environment)
    with closing(psycopg.connect(postgres, autocommit=True)) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield site
        finally:
            site.stop()
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
