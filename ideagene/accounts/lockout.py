from typing import Any

from django.http import HttpRequest

from ideagene.models import User
from ideagene.text import name_key

_STORED_LENGTH = 255


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Count failures under the account's key, so that changing the letter case buys no more tries."""
    return name_key((credentials or request.POST).get("username") or "")[:_STORED_LENGTH]


def unlock(user: User) -> None:
    from axes.utils import reset

    reset(username=user.key[:_STORED_LENGTH])
