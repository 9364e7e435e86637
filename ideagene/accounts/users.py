"""Accounts: creating them, who may manage them, their API tokens, and the lockout after failed sign-ins."""

import hashlib
import secrets

from axes.utils import reset
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext

from ideagene.db.prepared import prepared
from ideagene.errors import Invalid
from ideagene.models import ApiToken, Member, User
from ideagene.models.corrections import deletions_by
from ideagene.text import clean_line, name_key

MAX_NAME = 80

# django-axes stores only this much of a name.
_STORED_LENGTH = 255


def find_account(name: str) -> User | None:
    return User.objects.filter(key=name_key(name)).first()


def create_account(name: str, *, is_owner: bool = False, is_simulated: bool = False) -> User:
    """Create an account without a password. Its holder sets one through a link."""
    name = clean_line(name)
    if not 0 < len(name) <= MAX_NAME:
        raise Invalid({"name": [gettext("A name needs 1 to %(max_name)s characters.") % {"max_name": MAX_NAME}]})
    user = User(username=name, is_owner=is_owner, is_simulated=is_simulated)
    user.set_unusable_password()
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Invalid({"name": [gettext("The name “%(name)s” is taken.") % {"name": name}]}) from None
    return user


def may_manage_account(admin: User | None, user: User) -> bool:
    """Whether `admin` may set this account's password or switch it off. None is the server's operator.

    Whoever sets a password can enter all of the account's projects, so they must already run each of them.
    """
    if admin is None or admin == user:
        return True
    administered = Q(project__in=Member.objects.active().filter(user=admin, is_admin=True).values("project"))
    # Someone who deletes a project and starts afresh must be able to invite its people again.
    administered |= Q(project__in=deletions_by(admin).values("project"))
    joined = user.memberships.joined()
    return not user.is_owner and joined.exists() and not joined.exclude(administered).exists()


def lockout_key(name: str) -> str:
    """The name under which failed sign-ins are counted, so that changing the letter case gains no more tries."""
    return name_key(name)[:_STORED_LENGTH]


def unlock(user: User) -> None:
    reset(username=lockout_key(user.username))


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    """The secrets of tokens and links are so long that an unsalted digest is safe to store."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(*, user: User, name: str) -> str:
    """Return the token. It cannot be shown again."""
    secret = new_secret()
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def find_token_holder(secret: str) -> User | None:
    return _holders(digest_of(secret)).first()


@prepared
def _holders(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)
