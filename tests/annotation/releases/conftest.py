import json

import pytest
from django.core.management import call_command


@pytest.fixture
def release(lab, tmp_path, capsys):
    """Run the command, and return what it printed with the rows of each file."""

    def run(*more):
        call_command("release", "Lab", "--out", str(tmp_path / "out"), "--json", *more)
        files = {path.stem: path.read_bytes().splitlines() for path in (tmp_path / "out").glob("*.jsonl")}
        return json.loads(capsys.readouterr().out), {name: list(map(json.loads, rows)) for name, rows in files.items()}

    return run


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
