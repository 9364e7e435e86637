"""The literature services, the operator's settings for them, and a client that calls one politely.

Only the operator can set an address. A client sends one request at a time, and waits longer after each failure.
"""

import json
import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar, Self
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from filelock import FileLock, Timeout

from ideagene import __version__, network, variables
from ideagene.environment import make_folder
from ideagene.errors import Refusal
from ideagene.jobs.connections import connection_released
from ideagene.network import pause

SWITCH = "IDEAGENE_LOOKUPS"
SWITCHED_OFF = f"Look-ups are switched off on this server. Its operator can switch them on by unsetting {SWITCH}."

TRIES = 6
FIRST_WAIT_SECONDS = 2
LONGEST_WAIT_SECONDS = 120
TIMEOUT_SECONDS = 60
# However slowly a reply trickles in, it ends after this time.
MAX_REPLY_SECONDS = 600
MAX_REPLY_BYTES = 50_000_000
MAX_REDIRECTS = 3


class ServiceFailure(Refusal):
    """A service gave no usable answer, which says nothing about the papers that were asked for."""


def lookups_are_on() -> bool:
    """Any word but a clear yes is a no, so that a misspelt "off" sends nothing out."""
    return variables.read(SWITCH).lower() in ("", "on", "1", "true", "yes")


def require_lookups() -> None:
    if not lookups_are_on():
        raise Refusal(SWITCHED_OFF)


@dataclass(frozen=True)
class Service:
    code: str
    name: str
    # The prefix of its environment variables.
    prefix: str
    public_url: str
    # The pause from the end of one request to the start of the next.
    pace_seconds: float

    @property
    def url(self) -> str:
        url = variables.read(f"{self.prefix}_URL").rstrip("/") or self.public_url
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.query:
                return url
        raise ServiceFailure(f"{self.prefix}_URL must be a full address such as {self.public_url}.")

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def key(self) -> str:
        key = variables.read(self.key_variable)
        if not (key.isascii() and key.isprintable()):
            raise ServiceFailure(f"{self.key_variable} holds characters that no key has.")
        return key


SEMANTIC_SCHOLAR = Service(
    "semantic-scholar", "Semantic Scholar", "IDEAGENE_S2", "https://api.semanticscholar.org/graph/v1", 1.0
)
OPENALEX = Service("openalex", "OpenAlex", "IDEAGENE_OPENALEX", "https://api.openalex.org", 0.1)
ARXIV = Service("arxiv", "arXiv", "IDEAGENE_ARXIV", "https://export.arxiv.org/api", 3.0)
EUROPE_PMC = Service(
    "europe-pmc", "Europe PMC", "IDEAGENE_EUROPE_PMC", "https://www.ebi.ac.uk/europepmc/webservices/rest", 0.5
)
CITATION_SERVICES = {service.code: service for service in (SEMANTIC_SCHOLAR, OPENALEX)}


class TransientFailure(Exception):
    """A failure that another try may not meet. The message completes "The service …"."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class Reply(network.Reply):
    def json(self) -> Any:
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            raise TransientFailure("sent something that is not JSON") from None

    def says(self, words: str) -> bool:
        return words.lower().encode() in self.body.lower()


class Client:
    """`note` is told what is going on before each request and wait. It may raise to stop the work."""

    service: ClassVar[Service]

    def __init__(self, note: Callable[[str], None] = lambda _: None, *, tries: int = TRIES, timeout: float = 0) -> None:
        self.note, self.tries, self.timeout = note, tries, timeout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """No connection outlasts its request, so there is nothing to close."""

    def key_headers(self) -> dict[str, str]:
        return {}

    def check(self, reply: Reply) -> None:
        """Raise for a status that means the same on every route."""
        name, variable = self.service.name, self.service.key_variable
        if reply.status in (401, 403):
            if self.key_headers():
                raise ServiceFailure(f"{name} refused the key. The operator should check {variable}.")
            raise ServiceFailure(f"{name} refused this server (status {reply.status}).")
        if reply.status == 429:
            raise TransientFailure("is getting too many requests", _retry_after(reply))
        if reply.status == 408 or reply.status >= 500:
            raise TransientFailure(f"answered with status {reply.status}", _retry_after(reply))

    def unexpected(self, reply: Reply) -> ServiceFailure:
        # The body is left out: an error can repeat the request, with its key.
        return ServiceFailure(f"{self.service.name} did not accept the request (status {reply.status}).")

    def read_json(self, reply: Reply) -> Any:
        if reply.status != 200:
            raise self.unexpected(reply)
        return reply.json()

    @connection_released()
    def call(self, path: str, query: dict[str, Any], read: Callable[[Reply], Any], body: Any = None) -> Any:
        """Send a request and return what `read` makes of the reply. `read` raises TransientFailure to ask again."""
        name, tried = self.service.name, 0
        while True:
            self.note(f"Asking {name}")
            try:
                reply = self._follow(self.service.url + path, query, body)
                self.check(reply)
                return read(reply)
            except TransientFailure as failure:
                tried += 1
                if failure.wait > LONGEST_WAIT_SECONDS:
                    minutes = math.ceil(failure.wait / 60)
                    raise ServiceFailure(f"{name} {failure}, and asks for a pause of {minutes} minutes.") from None
                if tried == self.tries:
                    again = f" It was tried {tried} times; try again later." if tried > 1 else ""
                    raise ServiceFailure(f"{name} {failure}.{again}") from None
                wait = max(failure.wait, FIRST_WAIT_SECONDS * 2 ** (tried - 1) * random.uniform(1, 1.25))
                self.note(f"{name} {failure}. Trying again in {wait:.0f} s")
                pause(wait)

    def download(self, path: str) -> bytes | None:
        """A file, or None if the service does not have it."""

        def read(reply: Reply) -> bytes | None:
            if reply.status not in (200, 404):
                raise self.unexpected(reply)
            return reply.body if reply.status == 200 else None

        return self.call(path, {}, read)

    def _follow(self, url: str, query: dict[str, Any], body: Any) -> Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(url, query, body)
            if reply.status not in (301, 302, 307, 308):
                return reply
            url = urljoin(url, reply.headers.get("location", ""))
            if urlsplit(url)[:2] != urlsplit(self.service.url)[:2]:
                raise ServiceFailure(f"{self.service.name} pointed to another server, which is not followed.")
        raise ServiceFailure(f"{self.service.name} redirects in a circle.")

    def _send(self, url: str, query: dict[str, Any], body: Any) -> Reply:
        # Every request passes here, so no caller can forget this check.
        require_lookups()
        name, patience = self.service.name, self.timeout or TIMEOUT_SECONDS
        try:
            with self._paced():
                reply = network.exchange(
                    "POST" if body else "GET",
                    url,
                    params=query,
                    json=body,
                    headers={"User-Agent": f"IdeaGene/{__version__}", **self.key_headers()},
                    seconds=MAX_REPLY_SECONDS,
                    connect_seconds=patience,
                    silent_seconds=patience,
                    max_bytes=MAX_REPLY_BYTES,
                )
        except network.Misconfigured as reason:
            raise ServiceFailure(f"{name} cannot be reached: {reason}.") from None
        except network.Unreachable as reason:
            raise TransientFailure(f"cannot be reached: {reason}") from None
        except network.TooLarge:
            raise ServiceFailure(f"{name} sent more than {MAX_REPLY_BYTES:,} bytes.") from None
        except network.Overdue:
            raise ServiceFailure(f"{name} took more than {MAX_REPLY_SECONDS} s over a reply.") from None
        except network.TimedOut:
            raise TransientFailure("did not answer in time") from None
        except network.BrokenOff:
            raise TransientFailure("broke off its reply") from None
        return Reply(reply.status, reply.headers, reply.body)

    @contextmanager
    def _paced(self) -> Iterator[None]:
        """The pace holds across threads and processes: they share a lock, and a file that dates the last request."""
        last = make_folder(settings.DATA_DIR / "locks") / f"{self.service.code}.last"
        with _take(FileLock(last.with_suffix(".lock"))):
            if last.exists() and (wait := last.stat().st_mtime + self.service.pace_seconds - time.time()) > 0:
                pause(min(wait, self.service.pace_seconds))
            try:
                yield
            finally:
                last.touch()


def _take(lock: FileLock) -> AbstractContextManager[object]:
    """Wait in steps, so that a job can be cancelled while another's request hangs."""
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=network.PULSE_SECONDS)
        network.call_pulse()


def _retry_after(reply: Reply) -> float:
    value = reply.headers.get("retry-after", "")
    with suppress(ValueError):
        return float(value) if math.isfinite(float(value)) else 0
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0
