"""Running a command in this process."""

import io
import json

from django.core.management import call_command


def printed(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=io.StringIO())
    return out.getvalue()


def as_json(*arguments):
    return json.loads(printed(*arguments, "--json"))
