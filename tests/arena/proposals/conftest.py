import io
import json

import pytest
from django.core.management import call_command


@pytest.fixture
def command(lab):
    """Runs a command on the lab's project, and gives its JSON."""

    def run(name, *arguments):
        out = io.StringIO()
        call_command(name, lab.project.slug, *map(str, arguments), "--json", stdout=out, stderr=io.StringIO())
        return json.loads(out.getvalue())

    return run
