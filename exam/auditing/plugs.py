from functools import partial

from annotation.auditing import running
from annotation.auditing.files import READERS
from exam.auditing import files
from exam.auditing.checks import CHECKS


def register() -> None:
    READERS.add("exam items", files.read)
    for name, check in CHECKS.items():
        find = partial(files.faults, name)
        running.CHECKS.add(name, running.Check(check.title, find, is_serious=check.severity == "error"))
