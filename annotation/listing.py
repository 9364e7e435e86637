"""A campaign's items as an admin may list them."""

from django.db.models import Case, F, QuerySet, Value, When

from annotation import adjudication, blinding, progress
from annotation.kinds import kind_of
from annotation.models import Campaign, Item
from ideagene.models import Member

SELECTIONS = {
    **dict(Item.State.choices),
    "no-third-person": "No third person",
    "stranded": "Too few people left",
}
ALWAYS = {"open", "superseded", "stranded"}


def listed(campaign: Campaign, admin: Member, selection: str) -> QuerySet[Item]:
    """Each has a `seen_state`, which is "hidden" where the admin is blind."""
    items = _selected(campaign, admin, selection).order_by("position", "pk").defer("gold")
    return items.annotate(seen_state=Case(When(blinding.in_sight(admin), then=F("state")), default=Value("hidden")))


def selections_for(campaign: Campaign) -> dict[str, str]:
    is_opinion = kind_of(campaign).is_opinion
    return {code: name for code, name in SELECTIONS.items() if code in ALWAYS or (code == "collected") == is_opinion}


def _selected(campaign: Campaign, admin: Member, selection: str) -> QuerySet[Item]:
    """Being in a selection tells an item's state, so selections hold only what the admin may see."""
    if selection not in SELECTIONS:
        return campaign.items.exclude(state=Item.State.SUPERSEDED)
    if selection == "no-third-person":
        items = adjudication.without_third_person(campaign)
    elif selection == "stranded":
        items = campaign.items.filter(pk__in=progress.stranded(campaign))
    else:
        items = campaign.items.filter(state=selection)
    return items.filter(blinding.in_sight(admin))
