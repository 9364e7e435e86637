"""The built-in web server, and the addresses that commands print."""

import errno
import signal
import socket
import sys
from collections.abc import Callable

from django.conf import settings
from django.db import connection
from django.urls import reverse

from ideagene.errors import Refusal
from ideagene.interpreter import short_switch_interval
from ideagene.jobs.runners import start_runners
from ideagene.jobs.worker import start_chores

LOOPBACK = "127.0.0.1"
DEFAULT_PORT = 8000
THREADS = 4
MAX_REQUEST_BYTES = 1_000_000_000
_LAST_ADDRESS = "last_address"


def site_origin() -> str:
    """IDEAGENE_URL's origin, or else the place where `serve` last listened."""
    if settings.PUBLIC_ADDRESS:
        return settings.PUBLIC_ADDRESS.origin
    try:
        return (settings.DATA_DIR / _LAST_ADDRESS).read_text()
    except OSError:
        return f"http://{LOOPBACK}:{DEFAULT_PORT}"


def link_url(secret: str) -> str:
    return site_origin() + reverse("link", args=[secret])


def serve(*, host: str, port: int, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted. Without Redis, jobs run in this process."""
    from waitress.server import create_server

    from ideagene.wsgi import application

    listener = _listen(host, port)
    server = create_server(
        application,
        sockets=[listener],
        threads=THREADS,
        # Calls to models can hold more files open than `select` can number.
        asyncore_use_poll=True,
        ident="IdeaGene",
        max_request_body_size=MAX_REQUEST_BYTES,
        # Nothing trusts proxy headers, and the demo must see them to turn proxied visitors away.
        clear_untrusted_proxy_headers=False,
    )
    local = "[::1]" if listener.family == socket.AF_INET6 else LOOPBACK
    (settings.DATA_DIR / _LAST_ADDRESS).write_text(f"http://{local}:{listener.getsockname()[1]}")
    if not settings.REDIS_URL:
        start_runners(around=short_switch_interval)
        start_chores()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    on_ready()
    connection.close()
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise Refusal(f"Port {port} is in use, perhaps by IdeaGene itself. Choose another with --port.") from None
        raise Refusal(f"Cannot listen on {host} port {port}: {error}.") from None
