"""Outside identities. One joins an account through an invitation or its signed-in holder, and in no other way."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from ideagene.accounts import links
from ideagene.environment import Provider
from ideagene.errors import Forbidden, Outdated, Refusal
from ideagene.models import Event, Identity, Link, User


def find_holder(provider: Provider, subject: str) -> User:
    known = {"identities__issuer": provider.issuer, "identities__subject": subject}
    if user := User.objects.filter(**known, is_active=True).first():
        return user
    message = gettext(
        "No account here is connected to that %(provider)s identity. If you are invited, open your invitation. "
        "If you have a password, sign in with it and connect %(provider)s on your account page."
    )
    raise Forbidden(message % {"provider": provider})


def takes_identity(link: Link) -> bool:
    """Whether the link's holder may choose a provider in place of a password."""
    return link.purpose == Link.Purpose.INVITE and links.sets_password(link)


@transaction.atomic
def join_with_identity(*, link: Link, provider: Provider, subject: str) -> User:
    assert link.user is not None
    _lock(link.user)
    if not takes_identity(link):
        raise Outdated(gettext("This account is already in use. Sign in to it, and then open the invitation."))
    links.spend_link(link)
    connect_identity(user=link.user, provider=provider, subject=subject)
    links.void_links(link.user, [Link.Purpose.RESET])
    return link.user


@transaction.atomic
def connect_identity(*, user: User, provider: Provider, subject: str) -> None:
    _lock(user)
    try:
        _, is_new = Identity.objects.get_or_create(user=user, issuer=provider.issuer, subject=subject)
    except IntegrityError:
        if user.identities.filter(issuer=provider.issuer).exists():
            message = gettext("Your account has another %(provider)s identity. Disconnect that one first.")
        else:
            message = gettext(
                "That %(provider)s identity is connected to another account here. Use a different one, or sign in to "
                "that account and disconnect it."
            )
        raise Outdated(message % {"provider": provider}) from None
    if is_new:
        _record(user, "identity.connected", provider.issuer)


@transaction.atomic
def disconnect_identity(*, identity: Identity) -> None:
    user = identity.user
    _lock(user)
    if not may_disconnect(identity):
        raise Refusal(gettext("This is your only way to sign in. Set a password first."))
    user.identities.filter(pk=identity.pk).delete()
    _record(user, "identity.disconnected", identity.issuer)


def may_disconnect(identity: Identity) -> bool:
    user = identity.user
    return user.has_usable_password() or user.identities.offered().exclude(pk=identity.pk).exists()


def stranded_users() -> QuerySet[User]:
    """People who have no password, and whose providers the operator has all taken out of the settings."""
    connected = User.objects.filter(is_active=True, password__startswith="!", pk__in=Identity.objects.values("user"))
    return connected.exclude(pk__in=Identity.objects.offered().values("user"))


def _lock(user: User) -> None:
    """Order changes to the ways into an account. A reset or a deactivation that came first has changed the password."""
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, password=user.password, is_active=True):
        raise Outdated(gettext("This account has just been changed. Sign in again."))


def _record(user: User, action: str, issuer: str) -> None:
    for member in user.memberships.joined():
        Event.record(member.project_id, member, action, issuer=issuer)
