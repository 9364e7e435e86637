"""The casebook: rulings that adjudicators have chosen to teach with, and who may read which."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils.translation import gettext as _

from annotation.blinding import may_read_ruling
from annotation.discussion.rulings import original_id, record_looks, record_reading, show_listed, standing_rulings
from annotation.kinds import KINDS, Data, get_kind, values_differ
from annotation.models import Case, Item, Ruling
from annotation.models.campaigns import WITH_GOLD
from annotation.validation import clean_note
from annotation.work.settling import counted_answers
from ideagene.db.conditions import written_out
from ideagene.errors import Forbidden, Outdated
from ideagene.grouping import group_by
from ideagene.language import translated
from ideagene.models import Event, Member
from ideagene.projects.pages import Notice
from ideagene.text import count_of, words_key


@dataclass(frozen=True)
class CheckedCase:
    """A case with the ruling that stands on its item now. One with a `doubt` is shown to its editors alone."""

    case: Case
    ruling: Ruling | None
    doubt: str

    @property
    def reason(self) -> str:
        return (self.ruling.data.get("exclude") or self.ruling.data["rationale"]) if self.ruling else ""

    def disputed_labels(self) -> list[tuple[str, str]]:
        """In words, the ruling's labels that some answer did not share."""
        if self.ruling is None or self.ruling.excludes:
            return []
        item = self.case.item
        rows = get_kind(item.campaign).describe(item, [self.ruling.data, *(a.data for a in counted_answers(item))])
        return [(name, values[0]) for name, values in rows if values_differ(values)]


def may_edit_cases(member: Member) -> bool:
    return member.is_adjudicator or member.is_admin


def check_cases(cases: QuerySet[Case]) -> list[CheckedCase]:
    """Find out which of the cases still hold, the newest first. Nothing here is blinded."""
    if not (found := list(cases.select_related("item__campaign", "ruling__conflict").order_by("-pk"))):
        return []
    rulings = standing_rulings(case.item_id for case in found)
    topics = Item.objects.filter(pk__in=written_out(case.item_id for case in found)).values("topic")
    later = Item.objects.filter(topic__in=topics, campaign__gt=min(case.item.campaign_id for case in found))
    settled = later.filter(state__in=[*WITH_GOLD, Item.State.EXCLUDED])
    by_topic = group_by(settled.only("topic", "campaign", "gold"), lambda item: item.topic)
    return [
        CheckedCase(case, rulings.get(case.item_id), _doubt(case, rulings.get(case.item_id), by_topic[case.item.topic]))
        for case in found
    ]


def _doubt(case: Case, standing: Ruling | None, on_same_topic: Iterable[Item]) -> str:
    item, written_for = case.item, case.ruling.conflict.item_id
    kind = get_kind(item.campaign)
    if standing is None:
        return _("Its ruling no longer stands.")
    if original_id(standing) != original_id(case.ruling):
        return _("The item has been ruled on again.")
    if written_for != item.pk and kind.list_changes(case.ruling.conflict.item, item):
        return _("The item has been corrected.")
    if item.is_archived:
        return _("One of its papers is archived.")
    later = (other for other in on_same_topic if other.campaign_id > item.campaign_id)
    if any(_contradicts(item.gold, other.gold, kind.agreement_fields) for other in later):
        return _("A later campaign has settled it differently.")
    return ""


def _contradicts(gold: Data | None, other: Data | None, fields: Iterable[str]) -> bool:
    """An excluded item has no gold. Genes are not compared, since the two may be about different versions."""
    if gold is None or other is None:
        return gold != other
    return any(gold.get(field) and other.get(field) and gold[field] != other[field] for field in fields)


def _readable_cases(member: Member, kind: str = "") -> QuerySet[Case]:
    items = Item.objects.filter(may_read_ruling(member), pk=OuterRef("item"))
    cases = Case.objects.filter(Exists(items), item__campaign__project=member.project_id)
    for each in KINDS:
        # A case about a step tells of its papers' genes, which the member may still have to write unaided.
        if not each.is_opinion and kind in ("", each.code):
            spoilers = Item.objects.filter(each.spoilers(member), campaign__kind=each.code, pk=OuterRef("item"))
            cases = cases.filter(~Exists(spoilers))
    return cases.filter(item__campaign__kind=kind) if kind else cases


def cases_for(member: Member, kind: str = "") -> list[CheckedCase]:
    """The cases that the member may read, for `search_cases` and `cases_to_review`."""
    return check_cases(_readable_cases(member, kind).filter(is_removed=False))


def search_cases(cases: Iterable[CheckedCase], words: str = "") -> list[CheckedCase]:
    """Those of the cases that hold and have all the words. They go through `show_lessons` or `show_cases`."""
    wanted = words_key(words).split()
    return [each for each in cases if not each.doubt and all(word in _searched_text(each) for word in wanted)]


def _searched_text(found: CheckedCase) -> str:
    assert found.ruling
    kind = get_kind(found.case.item.campaign)
    labels = [str(found.ruling.data.get(field) or "") for field in kind.agreement_fields]
    return words_key(
        " ".join([found.case.lesson, found.case.item.title, found.reason, *labels, *map(translated, labels)])
    )


def cases_to_review(cases: Iterable[CheckedCase], member: Member) -> Sequence[CheckedCase]:
    """The cases that are withheld from the casebook until someone confirms or removes them."""
    if not may_edit_cases(member):
        return []
    return show_lessons((each for each in cases if each.doubt), member)


def notices_about_cases(admin: Member) -> Iterator[Notice]:
    """A case that only waits for a new ruling is left out, since nobody can confirm it yet."""
    cases = Case.objects.filter(item__campaign__project=admin.project_id, is_removed=False)
    doubted = [each.case.pk for each in check_cases(cases) if each.doubt and each.ruling]
    if doubted and (number := _readable_cases(admin).filter(pk__in=doubted).count()):
        text = f"The casebook withholds {count_of(number, 'case')} from annotators."
        yield Notice(text, reverse("casebook", args=[admin.project.slug]), "Confirm or remove")


def show_lessons(cases: Iterable[CheckedCase], member: Member) -> Sequence[CheckedCase]:
    """Record that the member reads these cases' lessons, without their items and rulings.

    A lesson can hint at a label, so a later answer is marked. It bars nobody, or an item that needs another answer
    would have no one left once everyone has looked through the casebook.
    """
    cases = list(cases)
    items = show_listed((each.case.item for each in cases), member)
    # The ruling on an answer of one's own stays unread until it is opened.
    own = set(member.assignments.filter(item__in=items).values_list("item", flat=True))
    record_looks(member, [each.case.ruling for each in cases if each.case.item_id not in own])
    return cases


def show_cases(cases: Iterable[CheckedCase], member: Member) -> Sequence[CheckedCase]:
    """Record that the member reads these cases. They are never given their items afterwards."""
    cases = list(cases)
    record_reading(member, [each.case.item for each in cases], [each.ruling for each in cases if each.ruling])
    return cases


def open_case(case_id: int, member: Member) -> CheckedCase | None:
    """One case, if the member may read it. Its editors also get one that is in doubt or removed."""
    found = check_cases(_readable_cases(member).filter(pk=case_id))
    shown = [each for each in found if may_edit_cases(member) or not (each.doubt or each.case.is_removed)]
    return next(iter(show_cases(shown, member)), None)


def case_on(item: Item) -> Case | None:
    return item.cases.order_by("is_removed", "-pk").first()


def require_editor(item: Item, member: Member) -> None:
    if not may_edit_cases(member):
        raise Forbidden(_("Only adjudicators and admins change the casebook."))
    if not Item.objects.filter(may_read_ruling(member), pk=item.pk).exists():
        raise Forbidden(_("This item has no ruling that is open to you now."))


@transaction.atomic
def save_case(*, item: Item, lesson: str, ruling_id: int | None = None, by: Member) -> Case:
    """Add the item's ruling to the casebook, or change its case, which then teaches the ruling that stands now.

    `ruling_id` is the ruling that the editor has read.
    """
    item.campaign.lock()
    require_editor(item, by)
    lesson = clean_note(lesson, "lesson", required=_("Say what this ruling teaches."))
    if (ruling := standing_rulings([item.pk]).get(item.pk)) is None:
        raise Outdated(_("No ruling stands on this item now."))
    if ruling_id not in (None, ruling.pk):
        raise Outdated(_("The item has been ruled on again meanwhile. Read the new ruling, and save again."))
    case = Case.objects.filter(ruling=ruling).first() or case_on(item) or Case(item=item, author=by)
    case.ruling, case.lesson, case.is_removed = ruling, lesson, False
    case.save()
    Event.record(by.project_id, by, "case.saved", item=item.pk)
    return case


@transaction.atomic
def remove_case(*, case: Case, by: Member) -> None:
    require_editor(case.item, by)
    if Case.objects.filter(pk=case.pk, is_removed=False).update(is_removed=True):
        Event.record(by.project_id, by, "case.removed", item=case.item_id)
