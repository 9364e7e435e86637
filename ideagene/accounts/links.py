"""Single-use links: the first admin, invitations and password resets."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from ideagene.accounts.addresses import has_trusted_address
from ideagene.accounts.users import create_account, digest_of, may_manage_account, new_secret, unlock
from ideagene.errors import Forbidden, Refusal
from ideagene.models import Event, Link, Member, Project, User

LIFETIMES = {
    Link.Purpose.SETUP: timedelta(days=2),
    Link.Purpose.INVITE: timedelta(days=14),
    Link.Purpose.RESET: timedelta(days=2),
}


class DeadLink(Refusal):
    status = 410

    def __init__(self) -> None:
        super().__init__(gettext("This link has been used, has expired or was replaced. Ask for a new one."))


def _usable_links() -> QuerySet[Link]:
    return Link.objects.filter(spent_at=None, expires_at__gt=timezone.now())


@transaction.atomic
def issue_link(
    purpose: Link.Purpose,
    *,
    user: User | None = None,
    member: Member | None = None,
    by: User | None = None,
    secret: str = "",
) -> str:
    """Return the link's secret. It replaces any earlier link for the same thing."""
    now = timezone.now()
    _usable_links().filter(purpose=purpose, user=user, member=member).update(spent_at=now)
    secret = secret or new_secret()
    Link.objects.create(
        purpose=purpose,
        digest=digest_of(secret),
        user=user,
        member=member,
        issued_by=by,
        expires_at=now + LIFETIMES[purpose],
    )
    return secret


def void_links(user: User, purposes: Collection[str] = tuple(Link.Purpose)) -> None:
    _usable_links().filter(user=user, purpose__in=purposes).update(spent_at=timezone.now())


def needs_first_admin() -> bool:
    admins = Q(is_owner=True) | Q(memberships__in=Member.objects.active().filter(is_admin=True))
    return not User.objects.filter(admins, is_active=True).exclude(password__startswith="!", identities=None).exists()


def issue_reset(*, user: User, by: User | None) -> str:
    if not user.is_active:
        raise Refusal(f"The account of {user} is deactivated. Invite them again to restore it.")
    if not may_manage_account(by, user):
        raise Forbidden(
            f"The account of {user} reaches beyond your projects. "
            "The server's operator can make a link with `ideagene reset`."
        )
    return issue_link(Link.Purpose.RESET, user=user, by=by)


def find_link(secret: str) -> Link:
    digest, links = digest_of(secret), _usable_links().select_related("user", "member__project", "issued_by")
    link = links.filter(Q(digest=digest) | Q(mailed_digest=digest)).first()
    if link is None or not _still_applies(link):
        raise DeadLink
    if digest == link.mailed_digest and link.user and not has_trusted_address(link.user):
        raise DeadLink
    return link


def link_of(secret: str) -> Link:
    """The link that was just issued."""
    return Link.objects.get(digest=digest_of(secret))


def usable_secrets(secrets: Collection[str]) -> set[str]:
    digests = set(_usable_links().filter(digest__in=list(map(digest_of, secrets))).values_list("digest", flat=True))
    return {secret for secret in secrets if digest_of(secret) in digests}


def add_link_for_mail(
    purpose: Link.Purpose,
    *,
    user: User,
    member: Member | None = None,
    by: User | None,
    lifetime: timedelta | None = None,
) -> Link:
    """A further link for the same thing, whose first secret nobody is shown. The earlier ones stay good."""
    expires_at, digest = timezone.now() + (lifetime or LIFETIMES[purpose]), digest_of(new_secret())
    return Link.objects.create(
        purpose=purpose, digest=digest, user=user, member=member, issued_by=by, expires_at=expires_at
    )


def secret_for_mail(link: Link) -> str | None:
    """Make the link's second secret, in place of any earlier one. None if the link has ended."""
    assert link.user is not None
    if not (_usable_links().filter(pk=link.pk).exists() and _still_applies(link)):
        return None
    secret = new_secret()
    with transaction.atomic():
        # The lock orders this with a change of address, which ends every secret that went to the old one.
        if User.objects.select_for_update(no_key=True).get(pk=link.user.pk).email != link.user.email:
            return None
        Link.objects.filter(pk=link.pk).update(mailed_digest=digest_of(secret))
    return secret


def _still_applies(link: Link) -> bool:
    if link.user is None:
        return needs_first_admin()
    if member := link.member:
        return link.user.is_active and member.status != Member.Status.REMOVED and not member.project.is_deleted
    return link.user.is_active and may_manage_account(link.issued_by, link.user)


def sets_password(link: Link) -> bool:
    """Whether the link sets a password. An invitation does so only for a new account that the inviter may manage."""
    if link.user is None or link.purpose == Link.Purpose.RESET:
        return True
    return not link.user.is_claimed and may_manage_account(link.issued_by, link.user)


def spend_link(link: Link) -> None:
    """End the link, and those that were mailed for the same thing."""
    alike = _usable_links().filter(purpose=link.purpose, user=link.user, member=link.member)
    if not alike.filter(Exists(_usable_links().filter(pk=link.pk))).update(spent_at=timezone.now()):
        raise DeadLink


@transaction.atomic
def create_first_admin(*, link: Link, name: str, password: str) -> User:
    spend_link(link)
    user = create_account(name, is_owner=True)
    _store_password(user, password)
    for project in Project.objects.filter(is_deleted=False):
        Member.objects.create(project=project, user=user, is_admin=True)
    return user


@transaction.atomic
def set_password(*, link: Link, password: str) -> User:
    """The password becomes the only way in, since the reason for a reset may be an identity in the wrong hands."""
    assert link.user is not None
    # The lock orders this with `identities.py`, which may have spent the link or claimed the account meanwhile.
    User.objects.select_for_update(no_key=True).get(pk=link.user.pk)
    if not sets_password(link):
        raise DeadLink
    spend_link(link)
    _store_password(link.user, password)
    link.user.identities.all().delete()
    void_links(link.user, [Link.Purpose.RESET])
    if link.member:
        _admit(link.member)
    for member in link.user.memberships.joined():
        Event.record(member.project_id, member, "password.set", link=link.pk)
    return link.user


@transaction.atomic
def accept_invitation(*, link: Link, user: User) -> None:
    if link.member is None or link.user != user:
        raise Forbidden(
            gettext("This invitation is for %(user)s. Sign in under that name to accept it.") % {"user": link.user}
        )
    spend_link(link)
    _admit(link.member)
    Event.record(link.member.project_id, link.member, "member.joined")


def _admit(member: Member) -> None:
    Member.objects.filter(pk=member.pk, status=Member.Status.ASKED).update(status=Member.Status.ACTIVE)


def _store_password(user: User, password: str) -> None:
    user.set_password(password)
    user.save()
    unlock(user)
