"""The settings of Python itself change only in the commands that need them."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from ideagene.interpreter import short_switch_interval, with_large_stack

pytestmark = pytest.mark.laptop_only

SOMEONE_ELSES_PROGRAM = """
import gc, sys

def read_settings():
    return gc.get_threshold(), sys.getswitchinterval()

seen = [read_settings()]

import ideagene.wsgi
from ideagene.jobs.queue import enqueue
from ideagene.jobs.worker import TASKS, run_due
from ideagene.projects.creation import create_project

seen.append(read_settings())
TASKS.add("look", lambda run: seen.append(read_settings()) or dict)
enqueue(project=create_project(name="Lab"), task="look", title="Look")
run_due()
seen.append(read_settings())
print(len(seen), len(set(seen)))
"""
THE_COMMAND = """
import gc, sys
from ideagene.cli import main

sys.argv = ["ideagene", "{command}", "--help"]
usual = gc.get_threshold()[0]
try:
    main()
except SystemExit:
    print("usual" if gc.get_threshold()[0] == usual else gc.get_threshold()[0])
"""


def last_line_of(program, data_dir):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "ideagene.settings", "IDEAGENE_DATA_DIR": str(data_dir)}
    root = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, cwd=root, text=True)
    return output.splitlines()[-1]


def test_loading_the_apps_and_running_a_job_change_neither_setting(tmp_path):
    assert last_line_of(SOMEONE_ELSES_PROGRAM, tmp_path) == "4 1"


@pytest.mark.parametrize(("command", "threshold"), [("serve", "30000"), ("invite", "usual")])
def test_only_a_command_that_does_bulk_work_collects_garbage_seldom(tmp_path, command, threshold):
    assert last_line_of(THE_COMMAND.format(command=command), tmp_path) == threshold


def test_the_switch_interval_is_short_until_the_last_job_has_ended():
    usual = sys.getswitchinterval()

    with short_switch_interval():
        with short_switch_interval():
            pass
        during = sys.getswitchinterval()

    assert during < usual == sys.getswitchinterval()


def test_deep_calls_on_a_large_stack_do_not_keep_asking_the_system_for_memory():
    def descend(depth):
        return depth and descend(depth - 1)

    @with_large_stack
    def count_page_faults(times):
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        for _ in range(times):
            descend(500)
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    assert count_page_faults(times=1000) < 1000
