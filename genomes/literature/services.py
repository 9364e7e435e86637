"""The literature services, and what the operator has set for them. Nobody else can set an address."""

import os
from dataclasses import dataclass
from urllib.parse import urlsplit

from ideagene.errors import Refusal

SWITCH = "IDEAGENE_LOOKUPS"
SWITCHED_OFF = f"Look-ups are switched off on this server. Its operator can switch them on by unsetting {SWITCH}."


class ServiceFailure(Refusal):
    """A service gave no usable answer, which says nothing about the papers that were asked for."""


def lookups_are_on() -> bool:
    """Any word but a clear yes is a no, so that a misspelt "off" sends nothing out."""
    return os.environ.get(SWITCH, "").strip().lower() in ("", "on", "1", "true", "yes")


def require_lookups() -> None:
    if not lookups_are_on():
        raise Refusal(SWITCHED_OFF)


@dataclass(frozen=True)
class Service:
    code: str
    name: str
    # The start of the names of its variables.
    prefix: str
    public_url: str
    # From the end of one request to the start of the next.
    pace_seconds: float

    @property
    def url(self) -> str:
        url = os.environ.get(f"{self.prefix}_URL", "").strip().rstrip("/") or self.public_url
        try:
            parts = urlsplit(url)
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.query:
                return url
        except ValueError:
            pass
        raise ServiceFailure(f"{self.prefix}_URL must be a full address such as {self.public_url}.")

    @property
    def key_variable(self) -> str:
        return f"{self.prefix}_API_KEY"

    @property
    def key(self) -> str:
        key = os.environ.get(self.key_variable, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ServiceFailure(f"{self.key_variable} holds characters that no key has.")
        return key


SEMANTIC_SCHOLAR = Service(
    "semantic-scholar", "Semantic Scholar", "IDEAGENE_S2", "https://api.semanticscholar.org/graph/v1", 1.0
)
OPENALEX = Service("openalex", "OpenAlex", "IDEAGENE_OPENALEX", "https://api.openalex.org", 0.1)
ARXIV = Service("arxiv", "arXiv", "IDEAGENE_ARXIV", "https://export.arxiv.org/api", 3.0)
CITATION_SERVICES = {service.code: service for service in (SEMANTIC_SCHOLAR, OPENALEX)}
