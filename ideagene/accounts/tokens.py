from ideagene.accounts.secrets import digest_of, new_secret
from ideagene.models import ApiToken, User


def issue_token(*, user: User, name: str) -> str:
    """Return the token. It cannot be shown again."""
    secret = new_secret()
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


def holder_of(secret: str) -> User | None:
    return User.objects.filter(tokens__digest=digest_of(secret), is_active=True).first()
