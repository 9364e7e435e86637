"""People's e-mail addresses. Whoever reads an address can reset its password, so it matters who entered it."""

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext

from ideagene.accounts.users import may_manage_account
from ideagene.errors import Invalid, Refusal
from ideagene.models import Event, Job, Mail, User
from ideagene.text import clean_line, shorten

MAX_ADDRESS = 254


def clean_address(text: str) -> str:
    """The address with its domain in lower case. An empty text stands for no address."""
    if not (text := clean_line(text)):
        return ""
    local, _, domain = text.rpartition("@")
    try:
        validate_email(text)
        domain.encode("idna")
    except (ValidationError, UnicodeError):
        is_valid = False
    else:
        # A mail's header would be read as another address than the one that the pages show.
        is_valid = len(text) <= MAX_ADDRESS and '"' not in text and "=?" not in text and "[" not in text
    if not is_valid:
        message = gettext("“%(text)s” is not one e-mail address, such as ana@lab.example.")
        raise Invalid({"email": [message % {"text": shorten(text, 80)}]})
    return f"{local}@{domain.lower()}"


def is_same_address(one: str, other: str) -> bool:
    return one.lower() == other.lower()


def has_own_address(user: User) -> bool:
    """Whether the account's holder entered or confirmed its address."""
    return user.email_set_by_id == user.pk


def has_trusted_address(user: User) -> bool:
    """Whether mail may go to the address. For one that an admin entered, that ends with a project beyond theirs."""
    return may_manage_account(user.email_set_by, user)


def require_trusted_address(user: User) -> None:
    if not has_trusted_address(user):
        raise Refusal(
            f"The address of {user} was entered by someone who does not run all their projects, so no mail goes to it. "
            "They can confirm it on their account page."
        )


@transaction.atomic
def set_address(*, user: User, address: str, by: User | None) -> None:
    """Change or remove an address, or vouch for it anew. `by` is None for the server's operator."""
    address = clean_address(address)
    is_same = is_same_address(address, user.email)
    if not may_manage_account(by, user):
        message = f"The account of {user} reaches beyond your projects, so only they can change its address."
        raise Invalid({"email": [message]})
    if not (is_same and has_own_address(user)):
        user.email_set_by = by
    user.email = address
    user.save(update_fields=["email", "email_set_by"])
    # What failed before need no longer be shown to an admin.
    Mail.objects.filter(member__user=user, job__state=Job.State.FAILED).delete()
    if is_same:
        return
    user.links.update(mailed_digest="")
    for member in user.memberships.joined():
        actor = member.project.members.filter(user=by).first() if by else None
        Event.record(member.project_id, actor, "member.address", member=member.pk)


@transaction.atomic
def choose_mail(*, user: User, email: str, digest: str, wants_news: bool) -> None:
    """Store a person's own choices, which confirms their address. The caller asks for the password if it changes."""
    set_address(user=user, address=email, by=user)
    User.objects.filter(pk=user.pk).update(digest=digest, wants_news=wants_news)
