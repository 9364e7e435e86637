"""Random secrets for links and API tokens. They are long enough that a plain digest protects them."""

import hashlib
import secrets


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
