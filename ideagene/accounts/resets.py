"""The password reset that a person asks for themselves. Whoever asks is told nothing of any account."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from ideagene.accounts.links import add_link_for_mail
from ideagene.mail.outbox import is_mailed, queue_mail
from ideagene.models import Link, Mail, User
from ideagene.text import clean_line, name_key

LIFETIME = timedelta(hours=1)
# No more are mailed while an account has this many that have not run out.
MAX_LINKS = 3


def ask_for_reset(who: str) -> None:
    """Mail a link to each account with this name or address. Earlier links stay, since anybody can ask."""
    if who := clean_line(who):
        for pk in User.objects.filter(Q(key=name_key(who)) | Q(email__iexact=who)).values_list("pk", flat=True):
            _mail_reset(pk)


@transaction.atomic
def _mail_reset(user_id: int) -> None:
    user = User.objects.select_for_update(no_key=True).get(pk=user_id)
    asked = user.links.filter(purpose=Link.Purpose.RESET, issued_by=user, expires_at__gt=timezone.now())
    # A job belongs to a project, whose admins see it if it fails.
    member = user.memberships.joined().order_by("status", "pk").first()
    if member and asked.count() < MAX_LINKS and is_mailed(user, Mail.Kind.RESET):
        link = add_link_for_mail(Link.Purpose.RESET, user=user, by=user, lifetime=LIFETIME)
        queue_mail(member, Mail.Kind.RESET, link=link)
