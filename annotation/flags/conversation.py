"""The replies between a flag's author and the admins, and the news of them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from django.db.models import F, Max, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation import comments
from annotation.blinding import require_flag_visible, visible_flags
from annotation.models import Comment, Flag
from genomes.models import Sighting
from ideagene.db.prepared import prepared_for_each
from ideagene.errors import Forbidden
from ideagene.grouping import group_by
from ideagene.models import Member
from ideagene.projects.news import News
from ideagene.text import shorten


def with_threads(flags: Iterable[Flag], reader: Member) -> list[Flag]:
    """Give each flag its `thread`. The caller checks that the reader may see the flags.

    An admin may know the label, and any reply can hint at it. So reading one is recorded as seeing a label, which
    marks every answer and revision that the reader gives on the topic afterwards.
    """
    flags = list(flags)
    threads = group_by(comments.in_order(Comment.objects.filter(flag__in=flags)), lambda comment: comment.flag_id)
    for flag in flags:
        flag.thread = comments.show_comments(threads[flag.pk], reader, [flag.author_id] if flag.is_unnamed else [])
        said = [comment for comment in threads[flag.pk] if not comment.is_retracted]
        flag.is_authors_turn = bool(said) and said[-1].author_id != flag.author_id
    told = [flag.item.topic for flag in flags if any(each["text"] and not each["is_own"] for each in flag.thread)]
    Sighting.record(reader, told, Sighting.Of.LABEL)
    return flags


def reply_to_flag(*, flag: Flag, text: str, by: Member) -> Comment:
    """The flag keeps its outcome, or stays open."""
    members = Member.objects.active().filter(project=by.project_id)
    if flag.author_id == by.pk:
        return comments.write_comment(on=flag, text=text, by=by, tell=members.filter(is_admin=True))
    if not by.is_admin:
        raise Forbidden(_("Only a flag's author and the admins can reply to it."))
    require_flag_visible(by, flag)
    return comments.write_comment(on=flag, text=text, by=by, tell=members.filter(pk=flag.author_id))


def news_of_flags(member: Member, since: datetime) -> Iterator[News]:
    own, new = Flag.objects.filter(author=member), comments.new_comments(member, since)
    settled = own.filter(resolved_at__gte=since).exclude(outcome=Flag.Outcome.RETRACTED)
    outcomes = {pk: (title, at) for pk, title, at in settled.values_list("pk", "item__title", "resolved_at") if at}
    replies = new.filter(flag__in=own).values_list("flag", "flag__item__title").annotate(Max("created_at"))
    for pk, title, at in replies:
        if outcome := outcomes.pop(pk, None):
            yield _news(
                _("An admin has settled your flag on “%(title)s”, and replied."), pk, title, max(at, outcome[1])
            )
        else:
            yield _news(_("An admin has replied to your flag on “%(title)s”."), pk, title, at)
    for pk, (title, at) in outcomes.items():
        yield _news(_("An admin has settled your flag on “%(title)s”."), pk, title, at)
    if member.is_admin:
        for pk, title, at in _replies_of_authors(member, since):
            yield _news(_("The author of a flag on “%(title)s” has replied."), pk, title, at)


@prepared_for_each
def _replies_of_authors(admin: Member, since: datetime) -> QuerySet[Comment, Any]:
    new = comments.new_comments(admin, since)
    answered = new.filter(flag__in=visible_flags(admin).values("pk"), author=F("flag__author"))
    return answered.values_list("flag", "flag__item__title").annotate(Max("created_at"))


def _news(sentence: str, flag_id: int, title: str, at: datetime) -> News:
    return News(sentence % {"title": shorten(title, 80)}, reverse("flag-page", args=[flag_id]), at)
