"""What an admin tells everyone in a project, and who has read it."""

from collections.abc import Iterator
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Announcement, AnnouncementLook
from annotation.validation import clean_note
from ideagene.models import Event, Member, Project
from ideagene.projects.news import News, news_arrived
from ideagene.text import clean_line, shorten

WARNING = "Everyone reads it, also on the labelling screen, so it must give no item's label."


def _clean(text: str) -> str:
    return clean_note(text, "text", required="Write the announcement first.")


def _tell_everyone(announcement: Announcement, by: Member) -> None:
    others = Member.objects.active().filter(project=by.project_id).exclude(pk=by.pk)
    news_arrived.send(Announcement, members=list(others))
    Event.record(by.project_id, by, "announcement.made", announcement=announcement.pk)


@transaction.atomic
def announce(*, text: str, by: Member) -> Announcement:
    """Sending the latest announcement again changes nothing."""
    text = _clean(text)
    project = by.project.lock()
    last = project.announcements.order_by("announced_at").last()
    if last and (last.text, last.is_withdrawn) == (text, False) and last.announced_at.date() == timezone.now().date():
        return last
    announcement = project.announcements.create(author=by, text=text, announced_at=timezone.now())
    _tell_everyone(announcement, by)
    return announcement


@transaction.atomic
def edit_announcement(*, announcement: Announcement, text: str, announce_again: bool = False, by: Member) -> None:
    """This also puts a withdrawn announcement back. With `announce_again` it is unread for everyone."""
    text, now = _clean(text), timezone.now()
    announcement.edited_at = announcement.edited_at if text == announcement.text else now
    announcement.text, announcement.is_withdrawn = text, False
    if announce_again:
        announcement.announced_at, announcement.author = now, by
    announcement.save()
    Event.record(by.project_id, by, "announcement.edited", announcement=announcement.pk)
    if announce_again:
        _tell_everyone(announcement, by)


@transaction.atomic
def withdraw_announcement(*, announcement: Announcement, by: Member) -> None:
    if Announcement.objects.filter(pk=announcement.pk, is_withdrawn=False).update(is_withdrawn=True):
        Event.record(by.project_id, by, "announcement.withdrawn", announcement=announcement.pk)


def announcements_for(member: Member) -> QuerySet[Announcement]:
    """The newest comes first. Only admins see the withdrawn ones."""
    found = member.project.announcements.select_related("author__user").order_by("-announced_at")
    return found if member.is_admin else found.filter(is_withdrawn=False)


def _by_others(member: Member) -> QuerySet[Announcement]:
    return announcements_for(member).filter(is_withdrawn=False).exclude(author=member)


def unread_announcements(member: Member) -> QuerySet[Announcement]:
    read = AnnouncementLook.objects.filter(member=member, read_up_to__gte=OuterRef("announced_at"))
    return _by_others(member).filter(~Exists(read))


def mark_read(*, member: Member, up_to: datetime) -> None:
    """`up_to` is the time of the newest announcement that was shown, so that a later one stays unread."""
    up_to = min(up_to, timezone.now())
    look, is_new = AnnouncementLook.objects.get_or_create(member=member, defaults={"read_up_to": up_to})
    if not is_new:
        AnnouncementLook.objects.filter(pk=look.pk, read_up_to__lt=up_to).update(read_up_to=up_to)


def read_times(project: Project) -> dict[Member, datetime | None]:
    """Up to when each present member has read the announcements."""
    times = dict(AnnouncementLook.objects.filter(member__project=project).values_list("member", "read_up_to"))
    members = project.members.active().select_related("user").order_by("user__key")
    return {member: times.get(member.pk) for member in members}


def yet_to_read(announcement: Announcement, times: dict[Member, datetime | None]) -> list[Member]:
    behind = (member for member, at in times.items() if at is None or at < announcement.announced_at)
    return [member for member in behind if member.pk != announcement.author_id]


def news_of_announcements(member: Member, since: datetime) -> Iterator[News]:
    for each in _by_others(member).filter(announced_at__gte=since):
        text = _("Announcement: %(text)s") % {"text": shorten(clean_line(each.text), 300)}
        yield News(text, each.get_absolute_url(), each.announced_at, mail_text=_("There is a new announcement."))
