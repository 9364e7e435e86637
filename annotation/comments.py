"""Comments, wherever they stand: writing, changing and retracting one, and showing a thread to a reader.

The caller checks that the member may take part in the thread."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import TypedDict

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.member_names import name_hider
from annotation.models import Comment, Flag, Item
from annotation.validation import clean_note
from ideagene.models import Member
from ideagene.projects.news import news_arrived


class ShownComment(TypedDict):
    """A retracted comment has no `text`, and one whose author is not named has no time."""

    id: int
    author: str
    text: str
    at: datetime | None
    is_own: bool
    is_edited: bool
    is_retracted: bool


def _clean(text: str) -> str:
    return clean_note(text, "text", required=_("Write your comment first."))


@transaction.atomic
def write_comment(*, on: Item | Flag, text: str, by: Member, tell: QuerySet[Member]) -> Comment:
    """Sending one's last comment again changes nothing. The members in `tell` hear of it at once."""
    text = _clean(text)
    (on.item if isinstance(on, Flag) else on).campaign.lock()
    last = on.comments.order_by("pk").last()
    if last and (last.author_id, last.text, last.is_retracted) == (by.pk, text, False):
        return last
    comment = on.comments.create(author=by, text=text)
    news_arrived.send(Comment, members=list(tell.exclude(pk=by.pk)))
    return comment


def edit_comment(*, comment: Comment, text: str) -> None:
    """This also puts a retracted comment back."""
    text = _clean(text)
    comment.edited_at = comment.edited_at if text == comment.text else timezone.now()
    comment.text, comment.is_retracted = text, False
    comment.save(update_fields=["text", "edited_at", "is_retracted"])


def retract_comment(*, comment: Comment) -> None:
    comment.is_retracted = True
    comment.save(update_fields=["is_retracted"])


def in_order(comments: QuerySet[Comment]) -> QuerySet[Comment]:
    return comments.select_related("author__user").order_by("pk")


def new_comments(member: Member, since: datetime) -> QuerySet[Comment]:
    return Comment.objects.filter(created_at__gte=since, is_retracted=False).exclude(author=member)


def show_comments(comments: Iterable[Comment], reader: Member, unnamed: Collection[int] = ()) -> list[ShownComment]:
    """The members in `unnamed` are numbered in the order in which they spoke, and no text then names a member."""
    comments = list(comments)
    hide: Callable[[str], str] = name_hider(reader.project) if unnamed and comments else str
    numbers: dict[int, int] = {}
    shown = []
    for comment in comments:
        is_own = comment.author_id == reader.pk
        name, at = str(comment.author or _("An admin")), comment.created_at
        is_unnamed = comment.author_id in unnamed and not is_own
        if is_unnamed:
            number = numbers.setdefault(comment.author_id or 0, len(numbers) + 1)
            name = _("Unnamed %(number)s") % {"number": number}
        text = "" if comment.is_retracted else comment.text if is_own else hide(comment.text)
        shown.append(
            ShownComment(
                id=comment.pk,
                author=name,
                text=text,
                at=None if is_unnamed else at,
                is_own=is_own,
                is_edited=comment.edited_at is not None,
                is_retracted=comment.is_retracted,
            )
        )
    return shown
