"""The server's settings, checked as they are read. `variables.py` declares them."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from email.utils import formataddr, getaddresses
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
import platformdirs
from filelock import FileLock

from ideagene import variables
from ideagene.errors import Refusal

DEMO_FLAG = "_IDEAGENE_DEMO"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_demo() -> bool:
    return os.environ.get(DEMO_FLAG) == "1"


def _server_setting(name: str) -> str:
    """The demo reads none of these, so that it can never reach real work."""
    return "" if is_demo() else variables.read(name)


def data_dir() -> Path:
    chosen = os.environ.get("IDEAGENE_DATA_DIR") or platformdirs.user_data_dir("ideagene", appauthor=False)
    try:
        folder = Path(chosen).expanduser().absolute()
    except RuntimeError:
        raise Refusal(f"IDEAGENE_DATA_DIR starts with a home folder that does not exist: {chosen}") from None
    return folder / "demo" if is_demo() else folder


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot use {folder} for data: {error.strerror}. Set IDEAGENE_DATA_DIR to a writable folder."
        ) from None
    return folder


def write_atomically(path: Path, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    with tempfile.NamedTemporaryFile(dir=make_folder(path.parent), delete=False) as copy:
        copy.writelines(chunks)
        copy.flush()
        os.fsync(copy.fileno())
    Path(copy.name).replace(path)


@cache
def secret_key(folder: Path) -> str:
    path = make_folder(folder) / "secret_key"
    with FileLock(folder / "secret_key.lock"):
        if not path.exists() or not path.read_text().strip():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    url = _server_setting("DATABASE_URL")
    if not url:
        return {
            "ENGINE": "ideagene.db.sqlite",
            "NAME": folder / "ideagene.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 20, "init_command": "PRAGMA synchronous=FULL"},
        }
    wrong = Refusal(
        "DATABASE_URL must look like postgresql://user:password@host/name, with any / ? # or @ in the password "
        "percent-encoded. Unset it to use SQLite."
    )
    if not url.startswith(("postgres://", "postgresql://")):
        raise wrong
    try:
        config: dict[str, Any] = dict(dj_database_url.parse(url, conn_max_age=300, conn_health_checks=True))
    except ValueError:
        raise wrong from None
    if not config["NAME"]:
        raise wrong
    config["ENGINE"] = "ideagene.db.postgresql"
    config["OPTIONS"] = {"connect_timeout": 10, **config.get("OPTIONS", {})}
    return config


def redis_url() -> str:
    url = _server_setting("REDIS_URL")
    if not url:
        return ""
    parts = split_url(url, ("redis", "rediss"))
    if parts is None or not re.fullmatch("/?[0-9]*", parts.path):
        raise Refusal("REDIS_URL must look like redis://host:6379/0. Unset it to run jobs inside `serve`.")
    return url


def grobid_url() -> str:
    url = _server_setting("IDEAGENE_GROBID_URL")
    parts = split_url(url, ("http", "https"))
    if url and (parts is None or parts.query or parts.fragment):
        raise Refusal("IDEAGENE_GROBID_URL must be a full address such as http://localhost:8070.")
    return url.rstrip("/").removesuffix("/api")


def split_url(url: str, schemes: tuple[str, ...]) -> SplitResult | None:
    """Return None unless the address has one of the schemes, a host, and no port or a usable one."""
    try:
        parts = urlsplit(url)
        return parts if parts.scheme in schemes and parts.hostname and parts.port != 0 else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Address:
    origin: str
    host: str
    prefix: str

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https://")


def public_address() -> Address | None:
    url = _server_setting("IDEAGENE_URL")
    if not url:
        return None
    wrong = Refusal(f"IDEAGENE_URL must be a full address such as https://lab.example/ideagene, not {url!r}.")
    parts = split_url(url, ("http", "https"))
    if parts is None or parts.query or parts.fragment or "@" in parts.netloc:
        raise wrong
    try:
        # Browsers send a name with accents in its ASCII form.
        host = str(parts.hostname).encode("idna").decode()
    except UnicodeError:
        raise wrong from None
    if not re.fullmatch("[a-z0-9.:-]+", host) or not re.fullmatch("(/[A-Za-z0-9._~-]+)*/*", parts.path):
        raise wrong
    host = f"[{host}]" if ":" in host else host
    # Browsers leave a scheme's usual port out of the Origin header.
    suffix = "" if parts.port in (None, {"http": 80, "https": 443}[parts.scheme]) else f":{parts.port}"
    return Address(origin=f"{parts.scheme}://{host}{suffix}", host=host, prefix=parts.path.rstrip("/"))


@dataclass(frozen=True)
class MailServer:
    host: str
    port: int
    user: str
    password: str = field(repr=False)
    uses_starttls: bool
    uses_ssl: bool
    sender: str

    def __str__(self) -> str:
        return f"{self.host} port {self.port}"


_MAIL_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465, "smtp+ssl": 465}


def mail_server() -> MailServer | None:
    url = _server_setting("EMAIL_URL")
    if not url:
        return None
    parts = split_url(url, tuple(_MAIL_PORTS))
    wrong = Refusal(
        "EMAIL_URL must look like smtp://host:25, smtp+tls://user:password@host:587 or smtps://user:password@host:465, "
        "with any / ? # or @ in the password percent-encoded. Unset it to hand on links yourself."
    )
    if parts is None or parts.path.strip("/") or parts.query or parts.fragment:
        raise wrong
    try:
        host = str(parts.hostname).encode("idna").decode()
    except UnicodeError:
        raise wrong from None
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if bool(user) != bool(password) or not (user + password).isascii():
        raise Refusal("EMAIL_URL must have both a name and a password, in ASCII, or neither.")
    # A password never crosses a network unencrypted.
    needs_tls = bool(password) and host not in _LOOPBACK
    uses_ssl = parts.scheme in ("smtps", "smtp+ssl")
    uses_starttls = not uses_ssl and (parts.scheme == "smtp+tls" or needs_tls)
    port = parts.port or _MAIL_PORTS[parts.scheme]
    return MailServer(host, port, user, password, uses_starttls, uses_ssl, _mail_sender())


def _mail_sender() -> str:
    if not (text := _server_setting("IDEAGENE_MAIL_FROM")):
        site = public_address()
        return f"IdeaGene <ideagene@{site.host if site else 'localhost'}>"
    senders = getaddresses([text])
    if len(senders) != 1 or not text.isprintable() or not re.fullmatch(r"[\w.+'-]+@[\w.-]+", senders[0][1], re.ASCII):
        raise Refusal(f"IDEAGENE_MAIL_FROM must be one address, as in Lab <study@lab.example>, not {text!r}.")
    return formataddr(senders[0])


@dataclass(frozen=True)
class Provider:
    """A provider of OpenID Connect. `code` names it in addresses."""

    code: str
    label: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    # Empty to go by what the provider publishes.
    auth_method: str = ""

    def __str__(self) -> str:
        return self.label


_PROVIDER_KEYS = "|".join(variables.endings_of("IDEAGENE_OIDC_<NAME>_"))
_PROVIDER_SETTING = re.compile(f"IDEAGENE_OIDC_([A-Z0-9][A-Z0-9_]*)_({_PROVIDER_KEYS})")
# These follow orcid-web/ORCID_AUTH_WITH_OPENID_CONNECT.md in the repository ORCID/ORCID-Source.
_KNOWN_PROVIDERS = {
    "ORCID": {"LABEL": "ORCID", "ISSUER": "https://orcid.org", "AUTH_METHOD": "client_secret_post"},
    "ORCID_SANDBOX": {
        "LABEL": "ORCID sandbox",
        "ISSUER": "https://sandbox.orcid.org",
        "AUTH_METHOD": "client_secret_post",
    },
}


def sign_in_providers() -> dict[str, Provider]:
    given: dict[str, dict[str, str]] = {}
    for variable in [] if is_demo() else sorted(os.environ):
        if variable.startswith("IDEAGENE_OIDC_") and (value := os.environ[variable].strip()):
            if not (match := _PROVIDER_SETTING.fullmatch(variable)):
                raise Refusal(
                    f"{variable} is not a setting. After IDEAGENE_OIDC_ come a provider's name in capitals, and "
                    "_CLIENT_ID, _CLIENT_SECRET, _ISSUER, _LABEL or _AUTH_METHOD."
                )
            given.setdefault(match[1], {})[match[2]] = value
    providers = [_provider(name, _KNOWN_PROVIDERS.get(name, {}) | values) for name, values in given.items()]
    for one, other in combinations(providers, 2):
        if one.issuer == other.issuer:
            raise Refusal(f"The providers {one.code} and {other.code} have the same issuer, {one.issuer}. Keep one.")
    return {provider.code: provider for provider in providers}


def _provider(name: str, values: dict[str, str]) -> Provider:
    prefix = f"IDEAGENE_OIDC_{name}_"
    if missing := [prefix + key for key in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET") if key not in values]:
        raise Refusal(f"To offer sign-in with {name}, also set {' and '.join(missing)}.")
    issuer = values["ISSUER"].removesuffix("/.well-known/openid-configuration").rstrip("/")
    if not is_protected_url(issuer) or re.search(r"[?#@\s]", issuer):
        raise Refusal(f"{prefix}ISSUER must be an https address such as https://login.lab.example/realms/staff.")
    if (method := values.get("AUTH_METHOD", "")) not in ("", "client_secret_basic", "client_secret_post"):
        raise Refusal(f"{prefix}AUTH_METHOD must be client_secret_basic or client_secret_post.")
    label = values.get("LABEL", name.replace("_", " ").title())
    return Provider(name.lower().replace("_", "-"), label, issuer, values["CLIENT_ID"], values["CLIENT_SECRET"], method)


def is_protected_url(url: str) -> bool:
    """Whether what is sent to the address is encrypted, or stays on this machine."""
    parts = split_url(url, ("http", "https"))
    return parts is not None and url.isprintable() and (parts.scheme == "https" or parts.hostname in _LOOPBACK)
