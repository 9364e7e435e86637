"""A flag as its author meets it: sending, changing and retracting it, and hearing what became of it."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone
from django.utils.translation import gettext

from annotation.flags.validation import clean_flag, find_paper, read_id, shown_genomes
from annotation.models import Assignment, Comment, Conflict, Flag, Hearing, Item, SpotCheck
from annotation.models.spot_checks import spot_check_on
from ideagene.errors import Invalid, Outdated
from ideagene.models import Event, Member
from ideagene.text import words_key

# Chinese has no space before a bracket or after a comma, and an input method may type either in full width.
_ENDS_IN_A_YEAR = re.compile(r"(.*\w.*?)(?:[ ,\uff0c]+\(?|[(\uff08])((?:19|20)\d\d)(?: ?年)?[)\uff09]?[.。]?")
# Longer text is no title, and is not searched for a year.
_MAX_TITLE = 500


def flagged_item(item: Item) -> Item:
    """A fault in a trial is in the item that was copied, and an admin can correct it only there."""
    if check := spot_check_on(item):
        return check.item
    return item.assignments.get().trial.source if item.is_trial else item


def flags_by(member: Member, item: Item) -> QuerySet[Flag]:
    """The member's flags on the item that they have before them, and on those that it is a corrected version of."""
    faulty = flagged_item(item)
    return Flag.objects.filter(author=member, item__in=[faulty.pk, *faulty.earlier])


def flag_item(*, item: Item, note: str, by: Member) -> Flag:
    return send_flag(item=item, raw={"note": note}, by=by)


@transaction.atomic
def send_flag(*, item: Item, raw: Mapping[str, Any], by: Member) -> Flag:
    """`raw` is a `FlagBody`. Sending the same again changes nothing.

    A changed flag is a new row, so that an admin never accepts words other than those that they saw. The replies
    move to it.
    """
    values, item = clean_flag(item, raw), flagged_item(item)
    item.campaign.lock()
    own = flags_by(by, item)
    flag = own.filter(is_resolved=False, **values).first()
    earlier = None
    if raw.get("replaces") not in (None, ""):
        if (earlier := own.filter(pk=read_id(raw["replaces"])).first()) is None:
            raise Invalid({"replaces": ["`replaces` must be the id of one of your flags on this item."]})
        if earlier != flag:
            retract_flag(flag=earlier)
    if flag is None:
        flag = Flag.objects.create(item=item, author=by, **values)
        Event.record(by.project_id, by, "item.flagged", item=item.pk)
    if earlier:
        earlier.comments.update(flag=flag)
    return flag


def retract_flag(*, flag: Flag) -> None:
    own = Flag.objects.filter(pk=flag.pk)
    if not _retract(own) and not own.filter(outcome=Flag.Outcome.RETRACTED).exists():
        raise Outdated(
            gettext("An admin has settled that flag meanwhile, so it cannot be changed. You can send a new one.")
        )


def _retract(flags: QuerySet[Flag]) -> int:
    closed = {"is_resolved": True, "outcome": Flag.Outcome.RETRACTED, "resolved_at": timezone.now()}
    return flags.filter(is_resolved=False).update(**closed)


def flag_missing_parent(*, item: Item, data: Mapping[str, Any], earlier: Mapping[str, Any], by: Member) -> None:
    """Keep a flag in step with the `missing_parent` of an answer or a ruling. `earlier` is what that one revises."""
    if (named := data.get("missing_parent")) == earlier.get("missing_parent"):
        return
    own = flags_by(by, item)
    values = _read_parent(named, by.project_id) if named else None
    # An item that is asked again starts from the earlier answer, whose parent has been reported already.
    same = [flag.pk for flag in own if values and words_key(flag.title) == words_key(values["title"])]
    _retract(own.filter(is_from_answer=True).exclude(pk__in=same))
    if values is None or own.filter(pk__in=same).exclude(outcome=Flag.Outcome.RETRACTED).exists():
        return
    if values["parent"] not in [genome.paper for genome in shown_genomes(item)]:
        about = {"kind": Flag.Kind.MISSING_PARENT, "is_from_answer": True}
        Flag.objects.create(item=flagged_item(item), author=by, **about, **values)


def _read_parent(named: str, project_id: int) -> dict[str, Any]:
    dated = len(named) <= _MAX_TITLE and _ENDS_IN_A_YEAR.fullmatch(named)
    title, year = (dated[1].rstrip(" ,\uff0c"), int(dated[2])) if dated else (named, None)
    # An answer is never refused for this. The admin is told what is unclear, and can amend it.
    with suppress(Invalid):
        if paper := find_paper(project_id, named, None) or find_paper(project_id, title, year):
            return {"parent": paper, "title": paper.title, "year": paper.year}
    return {"parent": None, "title": title, "year": year}


def own_flags(member: Member) -> QuerySet[Flag]:
    """The member's flags, those with the latest news first.

    Each has the `assignment` or `conflict`, and the `campaign`, in which the member met its item. The item's own
    id and campaign are never shown to them, since those would reveal a hidden check.
    """
    # The items are listed first, or the database reads all of the member's work for each flag.
    item, topic = OuterRef(OuterRef("item")), OuterRef(OuterRef("item__topic"))
    items = Item.with_trials.filter(Q(pk=item) | Q(is_trial=True), topic=topic)
    assignments = Assignment.objects.filter(item__in=items, member=member).order_by("-pk")
    copies = SpotCheck.objects.filter(item=OuterRef(item)).values("copy")
    conflicts = Conflict.objects.filter(Q(item=item) | Q(item__in=copies))
    hearings = Hearing.objects.filter(conflict__in=conflicts, member=member).order_by("-pk")
    flags = Flag.objects.filter(author=member).select_related("item", "genome__paper")
    replies = Comment.objects.filter(flag=OuterRef("pk")).order_by("-pk").values("created_at")[:1]
    changed_at = Coalesce("resolved_at", "created_at")
    return flags.annotate(
        assignment=Subquery(assignments.values("pk")[:1]),
        conflict=Subquery(hearings.values("conflict")[:1]),
        campaign=Coalesce(
            Subquery(assignments.values("campaign")[:1]), "item__campaign", output_field=BigIntegerField()
        ),
    ).order_by(Greatest(changed_at, Coalesce(Subquery(replies), "created_at")).desc(), "-pk")


def standing_flags(member: Member, **which: object) -> QuerySet[Flag]:
    """Those of `own_flags` that the member has not retracted."""
    return own_flags(member).filter(**which).exclude(outcome=Flag.Outcome.RETRACTED)
