"""The operator's settings, read from environment variables."""

import os
import secrets
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import platformdirs
from filelock import FileLock

from ideagene.errors import Refusal

DEMO_FLAG = "_IDEAGENE_DEMO"


def is_demo() -> bool:
    return os.environ.get(DEMO_FLAG) == "1"


def _server_setting(name: str) -> str:
    """The demo reads none of these, so that it can never reach real work."""
    return "" if is_demo() else os.environ.get(name, "").strip()


def data_dir() -> Path:
    chosen = os.environ.get("IDEAGENE_DATA_DIR") or platformdirs.user_data_dir("ideagene", appauthor=False)
    folder = Path(chosen).expanduser().absolute()
    return folder / "demo" if is_demo() else folder


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot use {folder} for data: {error.strerror}. Set IDEAGENE_DATA_DIR to a writable folder."
        ) from None
    return folder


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
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 20,
                "init_command": "PRAGMA synchronous=FULL",
            },
        }
    wrong = Refusal("DATABASE_URL must look like postgresql://user:password@host/name. Unset it to use SQLite.")
    if not url.startswith(("postgres://", "postgresql://")):
        raise wrong
    try:
        config = dict(dj_database_url.parse(url, conn_max_age=300, conn_health_checks=True))
    except ValueError:
        raise wrong from None
    if not config["NAME"]:
        raise wrong
    return config


def redis_url() -> str:
    url = _server_setting("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://")):
        raise Refusal("REDIS_URL must look like redis://host:6379/0. Unset it to run jobs inside `serve`.")
    return url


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
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise wrong from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise wrong
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    # Browsers leave a scheme's usual port out of the Origin header.
    suffix = "" if port in (None, {"http": 80, "https": 443}[parts.scheme]) else f":{port}"
    return Address(origin=f"{parts.scheme}://{host}{suffix}", host=host, prefix=parts.path.rstrip("/"))
