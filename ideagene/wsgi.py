"""The WSGI application, for `serve` and for servers such as gunicorn."""

import os
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

from ideagene.db.setup import prepare
from ideagene.interpreter import with_large_stack

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ideagene.settings")
_django = get_wsgi_application()
prepare()
# A server that forks after loading this module must not hand one connection to all its workers.
connection.close()


@with_large_stack
def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """Take scheme and sub-path from IDEAGENE_URL, so that a proxy need not add headers or rewrite paths."""
    if address := settings.PUBLIC_ADDRESS:
        if address.is_secure:
            environ["wsgi.url_scheme"] = "https"
        if address.prefix and f"{environ['PATH_INFO']}/".startswith(f"{address.prefix}/"):
            environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(address.prefix) or "/"
    return _django(environ, start_response)
