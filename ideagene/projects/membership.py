"""Who belongs to a project, in which roles. Nobody is ever deleted."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.dispatch import Signal

from ideagene.accounts.addresses import clean_address, is_same_address, set_address
from ideagene.accounts.links import add_link_for_mail, issue_link, issue_reset, link_of, void_links
from ideagene.accounts.users import create_account, find_account, may_manage_account
from ideagene.errors import Forbidden, Invalid, Outdated, Refusal
from ideagene.mail.outbox import is_mailed, queue_mail
from ideagene.models import Event, Link, Mail, Member, Project, Role, User

NEVER_SIGNED_IN = Q(user__password__startswith="!", user__last_login=None)
# Sent with `member`, in the transaction in which their roles change or they leave.
member_changed = Signal()


@dataclass(frozen=True)
class Invitation:
    member: Member
    secret: str
    mail: Mail | None = None


def get_member(project: Project, name: str) -> Member:
    if member := Member.objects.active().filter(project=project, user=find_account(name)).first():
        return member
    raise Refusal(f"{project} has no member named {name!r}.")


def get_past_or_present_member(project: Project, name: str) -> Member:
    if member := project.members.filter(user=find_account(name)).first():
        return member
    raise Refusal(f"{project} has no member named {name!r}.")


@dataclass(frozen=True)
class KnownAccount:
    """Who would get access if a name that already has an account were invited."""

    account: User
    person: Member | None
    # The account's projects, as far as the inviter runs them too.
    shared: list[str]
    is_at_once: bool


def find_known_account(*, name: str, roles: Collection[str], by: Member, email: str = "") -> KnownAccount | None:
    """None if inviting the name would give nobody else's account anything new."""
    if (account := find_account(name)) is None:
        return None
    check_account(project=by.project, account=account, email=email, by=by)
    keeps_address = not email or is_same_address(email, account.email)
    if account == by.user and keeps_address:
        return None
    person = by.project.members.filter(user=account).first()
    if person and person.status != Member.Status.REMOVED and set(roles) <= set(person.roles) and keeps_address:
        return None
    administered = Member.objects.active().filter(user=by.user, is_admin=True).values("project")
    shared = Member.objects.active().filter(user=account, project__in=administered).order_by("project")
    has_joined = person is not None and person.status != Member.Status.ASKED
    names = list(shared.values_list("project__name", flat=True))
    return KnownAccount(account, person, names, has_joined or may_manage_account(by.user, account))


def check_account(*, project: Project, account: User, email: str, by: Member | None) -> None:
    """Refuse to invite an existing account that is likely another person's."""
    if not (account.is_active or may_manage_account(by.user if by else None, account)):
        raise Forbidden(f"The name “{account}” belongs to a deactivated account. Choose another.")
    is_here = project.members.joined().filter(user=account).exists()
    if email and account.email and not is_same_address(email, account.email) and not is_here:
        message = (
            f"The name “{account}” belongs to an account with another address. For a different person, choose another "
            "name. For the same one, leave the address out."
        )
        raise Invalid({"email": [message]})


@transaction.atomic
def invite(
    *, project: Project, name: str, roles: Collection[str], email: str = "", by: Member | None = None, secret: str = ""
) -> Invitation:
    """Add a person, or add roles or an address to a member, and make their link. A newcomer is mailed it."""
    inviter, email = by.user if by else None, clean_address(email)
    if known := find_account(name):
        check_account(project=project, account=known, email=email, by=by)
    trusted = known is None or may_manage_account(inviter, known)
    user = known or create_account(name)
    if not user.is_active:
        user.is_active = True
        user.save()
    member, _ = Member.objects.get_or_create(project=project, user=user, defaults={"status": Member.Status.ASKED})
    member.user = user
    kept = member.roles if member.status == Member.Status.ACTIVE else []
    if trusted or member.status == Member.Status.REMOVED:
        member.status = Member.Status.ACTIVE
    _store_roles(member, {*kept, *roles})
    Event.record(project.pk, by, "member.invited", member=member.pk, roles=member.roles)
    # An account from elsewhere that is only asked keeps its address, or its lack of one.
    if email and (trusted or (member.status == Member.Status.ACTIVE and not is_same_address(email, user.email))):
        set_address(user=user, address=email, by=inviter)
    secret = issue_link(Link.Purpose.INVITE, user=user, member=member, by=inviter, secret=secret)
    if kept and user.is_claimed:
        return Invitation(member, secret)
    return Invitation(member, secret, queue_mail(member, Mail.Kind.INVITATION, link=link_of(secret)))


@transaction.atomic
def new_link(*, member: Member, by: Member) -> str:
    """Return the secret of a reset link for someone who has joined, or else of a fresh invitation. Mail it too."""
    if member.status != Member.Status.ACTIVE or not member.user.is_claimed:
        return invite(project=by.project, name=str(member), roles=member.roles, by=by).secret
    secret = issue_reset(user=member.user, by=by.user)
    Event.record(by.project_id, by, "password.reset_link", member=member.pk)
    queue_mail(member, Mail.Kind.RESET, link=link_of(secret))
    return secret


@transaction.atomic
def set_member_address(*, member: Member, email: str, by: Member | None) -> Mail | None:
    """Someone who has yet to join is mailed their invitation at the new address."""
    if member.status == Member.Status.ASKED:
        raise Invalid({"email": [f"{member} has not accepted the invitation, so only they can change the address."]})
    is_new = not is_same_address(clean_address(email), member.user.email)
    set_address(user=member.user, address=email, by=by.user if by else None)
    return mail_invitation_again(member=member, by=by) if is_new and member.has_yet_to_join else None


def mail_invitation_again(*, member: Member, by: Member | None) -> Mail | None:
    if not is_mailed(member.user, Mail.Kind.INVITATION):
        return None
    link = add_link_for_mail(Link.Purpose.INVITE, user=member.user, member=member, by=by.user if by else None)
    return queue_mail(member, Mail.Kind.INVITATION, link=link)


@transaction.atomic
def set_roles(*, member: Member, roles: Collection[str], by: Member | None) -> None:
    _lock_and_refresh(member)
    if Role.ADMIN not in roles:
        _require_another_admin(member)
    _store_roles(member, roles)
    _record_change(member, by, "member.roles")


@transaction.atomic
def remove(*, member: Member, by: Member | None) -> None:
    """Take a member out of the project. Their answers and rulings stay and still count."""
    _lock_and_refresh(member)
    _require_another_admin(member)
    if member.status == Member.Status.ASKED:
        # They never joined, so the project's admins must not gain control of their account.
        member.links.all().delete()
        Event.record(member.project_id, by, "member.uninvited", member=member.pk)
        member.delete()
        return
    member.status = Member.Status.REMOVED
    member.save(update_fields=["status"])
    _record_change(member, by, "member.removed")


@transaction.atomic
def deactivate(*, member: Member, by: Member | None) -> None:
    """Switch off the whole account: its sign-in, its tokens and its place in every project."""
    user = member.user
    if not may_manage_account(by.user if by else None, user):
        raise Forbidden(f"The account of {user} reaches beyond your projects. You can remove them from this one.")
    for membership in user.memberships.exclude(status=Member.Status.REMOVED).order_by("project"):
        remove(member=membership, by=by if membership.project_id == member.project_id else None)
    user.is_active = False
    # A later invitation must not bring the old password, identities, sessions or links back to life.
    user.set_unusable_password()
    user.save()
    void_links(user)
    user.tokens.all().delete()
    user.identities.all().delete()
    Event.record(member.project_id, by, "account.deactivated", member=member.pk)


def _store_roles(member: Member, roles: Collection[str]) -> None:
    if not roles or not set(roles) <= set(Role.values):
        raise Invalid({"roles": [f"Choose at least one of: {', '.join(Role.values)}."]})
    for role in Role.values:
        setattr(member, f"is_{role}", role in roles)
    member.save(update_fields=["status", *(f"is_{role}" for role in Role.values)])


def _lock_and_refresh(member: Member) -> None:
    # The lock keeps two admins from removing each other at the same moment.
    member.project.lock()
    current = Member.objects.filter(pk=member.pk).exclude(status=Member.Status.REMOVED)
    if not current.exists():
        raise Outdated(f"{member} is no longer in {member.project}. Invite them again to bring them back.")
    member.refresh_from_db(fields=["status", *(f"is_{role}" for role in Role.values)])


def _require_another_admin(member: Member) -> None:
    admins = Member.objects.active().filter(project=member.project_id, is_admin=True)
    # Someone who never opened their invitation may never come.
    if admins.filter(pk=member.pk).exists() and not admins.exclude(pk=member.pk).exclude(NEVER_SIGNED_IN).exists():
        raise Refusal(
            f"{member} is the only admin of {member.project}. Make someone else an admin, and let them sign in, first."
        )


def _record_change(member: Member, by: Member | None, action: str) -> None:
    member_changed.send(Member, member=member)
    Event.record(member.project_id, by, action, member=member.pk, roles=member.roles)
