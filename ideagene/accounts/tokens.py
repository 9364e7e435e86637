from django.db.models import QuerySet

from ideagene.accounts.secrets import digest_of, new_secret
from ideagene.db.prepared import first, prepared
from ideagene.models import ApiToken, User


def issue_token(*, user: User, name: str) -> str:
    """Return the token. It cannot be shown again."""
    secret = new_secret()
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def holder_of(secret: str) -> User | None:
    return first(_holders(digest_of(secret)))


@prepared
def _holders(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)
