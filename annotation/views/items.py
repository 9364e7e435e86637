"""An admin's view of single items."""

from django.contrib import messages
from django.db.models import Case, F, QuerySet, Value, When
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotation import access, adjudication, blinding, campaigns, flags, progress
from annotation.exporting import export_for
from annotation.history import history_of
from annotation.kinds import kind_of
from annotation.models import Campaign, Flag, Item
from ideagene.errors import Outdated
from ideagene.models import Member, Role
from ideagene.projects.access import load
from ideagene.web.requests import page_of

SELECTIONS = {
    **dict(Item.State.choices),
    "no-third-person": "No third person",
    "stranded": "Too few people left",
}
ALWAYS = {"open", "superseded", "stranded"}


@require_safe
def item_list(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    selection = request.GET.get("show", "")
    items = _selected(campaign, admin, selection).order_by("position", "pk").defer("gold")
    items = items.annotate(seen_state=Case(When(blinding.in_sight(admin), then=F("state")), default=Value("hidden")))
    context = {
        "campaign": campaign,
        "selections": _selections(campaign),
        "selection": selection,
        "page": page_of(request, items),
    }
    return render(request, "annotation/items.html", context)


@require_safe
def export(request: HttpRequest, campaign_id: int) -> FileResponse:
    return export_response(*access.campaign_for(request, campaign_id, Role.ADMIN))


def export_response(campaign: Campaign, admin: Member) -> FileResponse:
    name = f"campaign-{campaign.pk}.jsonl"
    return FileResponse(
        export_for(campaign, admin), as_attachment=True, filename=name, content_type="application/jsonl"
    )


def _selections(campaign: Campaign) -> dict[str, str]:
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


@require_safe
def item(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    context = {"item": item, "campaign": item.campaign}
    if not blinding.can_see(admin, item):
        can_give_up = not blinding.could_be_asked(admin, item)
        return render(request, "annotation/item_hidden.html", context | {"can_give_up": can_give_up})
    history = history_of(item, admin)
    kind = kind_of(item.campaign)
    rows = kind.describe(item, [entry.data for entry in history])
    counted = [column for column, entry in enumerate(history) if entry.counts]
    more = {
        "history": history,
        "table": [(name, values, len({values[column] for column in counted}) > 1) for name, values in rows],
        "subject_url": kind.subject_url(item),
        "flags": flags.show_flags(admin, item=item),
        "can_reopen": item.state in adjudication.REOPENABLE,
    }
    return render(request, "annotation/item.html", context | more)


@require_POST
def give_up_revising(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    blinding.give_up_revising(member=admin, item=item)
    return redirect(item)


@require_POST
def reopen(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    adjudication.reopen(item=item, reason=request.POST.get("reason", ""), by=admin)
    messages.success(request, "The item is back in the adjudication queue.")
    return redirect(item)


@require_POST
def requeue(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    made = campaigns.requeue(campaign=item.campaign, item_ids=[item.pk], by=admin)
    if not made:
        raise Outdated("This item has already been requeued.")
    messages.success(request, "This new item takes the old one's place. The old answers stay on record.")
    return redirect(made[0])


@require_POST
def resolve_flag(request: HttpRequest, flag_id: int) -> HttpResponse:
    flag, admin = load(request, Flag.objects.all(), flag_id, Role.ADMIN, via="item__campaign__project")
    flags.resolve_flag(flag=flag, by=admin)
    return redirect(flag.item.campaign)
