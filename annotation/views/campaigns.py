"""An admin's pages for campaigns: opening and changing one, its dashboard, and its items."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Q
from django.forms import Form
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import access, blinding
from annotation.agreement import reports
from annotation.agreement.tables import campaign_summary_table
from annotation.campaigns import items, lifecycle, pilots, progress, spot_checks
from annotation.campaigns.spot_check_table import spot_checks_table
from annotation.diffs.controls import add_controls, describe_controls
from annotation.diffs.corrections import changed_steps
from annotation.discussion.items import discussable_items
from annotation.flags.review import show_flags
from annotation.forms.campaigns import CampaignForm, ControlsForm, EditSettingsForm, ExtendForm
from annotation.kinds import KINDS, Kind, get_kind, must_match_names, values_differ
from annotation.models import Campaign, Item
from annotation.reports import next_steps, overview
from annotation.views.flags import for_review
from annotation.web import export_response
from annotation.work import adjudication
from ideagene.access import member_of
from ideagene.errors import Refusal
from ideagene.forms import refusals_shown_in, status_of
from ideagene.models import Member, Role, Source
from ideagene.text import count_of
from ideagene.web.choosers import titles_response
from ideagene.web.context_processors import help_url
from ideagene.web.http import paginate

MAX_FLAGS = 50
BAR_ORDER = [Item.State.AGREED, Item.State.ADJUDICATED, Item.State.EXCLUDED, Item.State.CONFLICT, Item.State.OPEN]
OPINION_BAR_ORDER = [Item.State.COLLECTED, Item.State.OPEN]


def _redirect_with_warnings(request: HttpRequest, campaign: Campaign, form: Form) -> HttpResponse:
    left_out = lifecycle.warn_about_left_out(campaign, form.cleaned_data.get("papers", ()))
    for warning in left_out + lifecycle.item_warnings(campaign):
        messages.warning(request, warning)
    return redirect(campaign)


def _change_page(request: HttpRequest, campaign: Campaign, form: Form, **texts: str) -> HttpResponse:
    context = {"campaign": campaign, "form": form, **texts}
    return render(request, "annotation/campaigns/change.html", context, status=status_of(form))


@require_safe
def campaign_list(request: HttpRequest, slug: str) -> HttpResponse:
    admin = member_of(request, slug, Role.VIEWER)
    page = paginate(request, progress.with_totals(admin.project.campaigns.order_by("-pk"), admin))
    return render(request, "annotation/campaigns/list.html", {"page": page, "kinds": list(KINDS)})


@require_http_methods(["GET", "POST"])
def new_campaign(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    admin = member_of(request, slug, Role.ADMIN)
    form = CampaignForm(request.POST or None, admin.project, access.get_kind_or_404(kind))
    if form.is_valid():
        with refusals_shown_in(form):
            campaign = lifecycle.open_campaign(project=admin.project, kind=kind, by=admin, **form.options())
            for forecast in pilots.describe_expected_conflicts(campaign):
                messages.info(request, forecast)
            return _redirect_with_warnings(request, campaign, form)
    pilot = pilots.latest_pilot(admin.project_id, kind)
    context = {
        "form": form,
        "kind": KINDS[kind],
        "why_no_items": KINDS[kind].why_no_items(admin.project),
        "pilot": pilot,
        "forecasts": pilot and pilots.forecasts(pilot),
    }
    return render(request, "annotation/campaigns/new.html", context, status=status_of(form))


@require_http_methods(["GET", "POST"])
def new_campaign_groups(request: HttpRequest, slug: str, kind: str) -> HttpResponse:
    admin = member_of(request, slug, Role.ADMIN)
    return titles_response(request, dict(lifecycle.groups_to_open(admin.project, access.get_kind_or_404(kind))))


@require_http_methods(["GET", "POST"])
def extension_groups(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, _ = access.campaign_for(request, campaign_id, Role.ADMIN)
    return titles_response(request, dict(lifecycle.groups_to_extend(campaign)))


@require_http_methods(["GET", "POST"])
def settings(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    chosen = campaign.annotators.active().filter(is_annotator=True)
    initial = {"name": campaign.name, "lease_minutes": campaign.lease_minutes, "annotators": chosen}
    initial |= {"shows_rulings": campaign.shows_rulings, "spot_check_share": campaign.spot_check_share}
    form = EditSettingsForm(request.POST or None, admin.project, initial=initial)
    if campaign.is_pilot or get_kind(campaign).is_opinion:
        del form.fields["shows_rulings"], form.fields["spot_check_share"]
    if form.is_valid():
        # Someone who is deactivated has no box, and stays chosen while the boxes are left alone.
        if chosen and "annotators" not in form.changed_data:
            del form.cleaned_data["annotators"]
        with refusals_shown_in(form):
            lifecycle.change_settings(campaign=campaign, by=admin, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect(campaign)
    return _change_page(request, campaign, form, title="Settings", button="Save")


@require_http_methods(["GET", "POST"])
def extend(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    form = ExtendForm(request.POST if request.method == "POST" else None, campaign, get_kind(campaign))
    if form.is_valid():
        with refusals_shown_in(form):
            added = lifecycle.extend(campaign=campaign, by=admin, **form.cleaned_data)
            messages.success(request, f"Added {count_of(added, 'item')}.")
            return _redirect_with_warnings(request, campaign, form)
    return _change_page(request, campaign, form, title="Extend", button="Add their items")


@require_http_methods(["GET", "POST"])
def controls(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    form = ControlsForm(request.POST or None)
    if form.is_valid():
        with refusals_shown_in(form):
            added = add_controls(campaign=campaign, by=admin, **form.cleaned_data)
            messages.success(request, " ".join(describe_controls(form.cleaned_data, added)))
            return redirect(campaign)
    lead = (
        "Steps in a lineage rarely turn out to be niche competition or isolation. Pairs that no lineage joins let "
        "those labels occur. They are mixed in unmarked, and their labels are whatever people decide."
    )
    return _change_page(request, campaign, form, title="Control pairs", lead=lead, button="Add the pairs")


@require_POST
def set_status(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    if (status := request.POST.get("status")) not in Campaign.Status.values:
        raise Refusal(f"A campaign's status is one of: {', '.join(Campaign.Status.values)}.")
    lifecycle.set_status(campaign=campaign, status=Campaign.Status(status), by=admin)
    return redirect(campaign)


@require_POST
def requeue_outdated(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    made = lifecycle.requeue_outdated(campaign=campaign, by=admin)
    messages.success(request, f"Requeued {count_of(len(made), 'item')}. The old answers stay on record.")
    return redirect(campaign)


@require_safe
def dashboard(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.VIEWER)
    reports.refresh_report(campaign)
    totals: Any = progress.campaign_with_progress(admin, campaign.pk)[0]
    counts = progress.seen_item_counts(campaign, admin)
    kind = get_kind(campaign)
    states = [
        *(OPINION_BAR_ORDER if kind.is_opinion else BAR_ORDER),
        *([progress.HIDDEN] if counts[progress.HIDDEN] else []),
    ]
    open_flags = blinding.countable_flags(admin).filter(item__campaign=campaign, is_resolved=False)
    flags = show_flags(admin, MAX_FLAGS, item__campaign=campaign, is_resolved=False) if admin.is_admin else []
    answers = progress.counted_assignments(campaign)
    can_ask_again = kind.has_fates and not (campaign.is_pilot and campaign.is_closed)
    context = {
        "results_url": admin.may_act_as(kind.results_role) and kind.results_url(campaign),
        "totals": totals,
        "step": admin.is_admin and next_steps.dashboard_step(totals, admin),
        "help_url": help_url(admin, "pilot" if campaign.is_pilot else "campaign"),
        "schedule": overview.schedule_of(campaign),
        "bar": _progress_bar({state: counts[state] for state in states}, totals.size),
        "must_match": must_match_names(campaign),
        "people": progress.counts_by_person(campaign),
        "warnings": progress.campaign_warnings(campaign),
        "flags": for_review(flags, admin),
        "other_flags": open_flags.count() - len(flags),
        "no_third_person": items.list_items(campaign, admin, "no-third-person").count(),
        "stranded": 0 if campaign.is_closed else len(progress.stranded_items(campaign)),
        "can_ask_again": can_ask_again,
        "outdated": len(lifecycle.outdated_items(campaign)) if can_ask_again or not campaign.is_closed else 0,
        "changed_steps": changed_steps(campaign).count() if can_ask_again and _has_superseded(campaign) else 0,
        "revised_late": items.list_items(campaign, admin, "revised-late").count(),
        "withdrawn": progress.withdrawn_assignments(campaign).count(),
        **answers.aggregate(
            simulated=Count("pk", filter=Q(answer__source=Source.SIMULATION)),
            saw_earlier_label=Count("pk", filter=Q(answer__saw_earlier_label=True)),
        ),
        **_spot_check_context(campaign, admin),
    }
    return render(request, "annotation/campaigns/dashboard.html", context | _agreement_context(campaign, admin))


@require_safe
def agreement_table(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, reader = access.campaign_for(request, campaign_id, Role.VIEWER)
    return render(request, "annotation/campaigns/dashboard.html#agreement", _agreement_context(campaign, reader))


def _agreement_context(campaign: Campaign, reader: Member) -> dict[str, Any]:
    # The job is read first. If it ends before the report is read, the page polls again and keeps no old report.
    job = reports.last_job(campaign)
    report = reports.stored_report(campaign)
    # Check blinding last, or the report could hold an answer that arrived after the check.
    if not blinding.may_see_totals(campaign, reader):
        return {"campaign": campaign, "kind": get_kind(campaign), "is_withheld": True}
    summary = report and campaign_summary_table(campaign, report)
    return {"campaign": campaign, "kind": get_kind(campaign), "job": job, "report": report, "summary": summary}


def _spot_check_context(campaign: Campaign, reader: Member) -> dict[str, Any]:
    if (report := spot_checks.report_for(campaign, reader)) is None:
        return {}
    table = spot_checks_table(report, is_open=not campaign.is_closed)
    return {"spot_checks": report, "spot_check_table": table, "no_error_rate": spot_checks.NO_ERROR_RATE}


def _has_superseded(campaign: Campaign) -> bool:
    return campaign.items.filter(state=Item.State.SUPERSEDED).exists()


def _progress_bar(counts: dict[str, int], size: int) -> list[dict[str, Any]]:
    parts, start = [], 0.0
    for state in counts:
        width = 100 * counts[state] / max(size, 1)
        parts.append({"state": state, "count": counts[state], "x": f"{start:.2f}%", "width": f"{width:.2f}%"})
        start += width
    return parts


@require_safe
def item_list(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign, admin = access.campaign_for(request, campaign_id, Role.VIEWER)
    selection = request.GET.get("show", "")
    selections = items.selections_for(campaign)
    if selection != progress.HIDDEN and not admin.is_annotator:
        del selections[progress.HIDDEN]
    context = {
        "campaign": campaign,
        "selections": selections,
        "selection": selection,
        "page": paginate(request, items.list_items(campaign, admin, selection)),
    }
    return render(request, "annotation/items/list.html", context)


@require_safe
def export(request: HttpRequest, campaign_id: int) -> FileResponse:
    return export_response(*access.campaign_for(request, campaign_id, Role.ADMIN))


@require_safe
def item_detail(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    context = {"item": item, "campaign": item.campaign}
    if not blinding.may_see(admin, item):
        can_give_up = not blinding.could_be_asked(admin, item)
        return render(request, "annotation/items/hidden.html", context | {"can_give_up": can_give_up})
    history = items.item_history(item, admin)
    kind = get_kind(item.campaign)
    rows = kind.describe_in_full(item, [entry.data for entry in history])
    counted = [column for column, entry in enumerate(history) if entry.counts]
    more = {
        "history": history,
        "table": [(name, values, values_differ(values[column] for column in counted)) for name, values in rows],
        "subject_url": kind.subject_url(item),
        "flags": for_review(show_flags(admin, item=item), admin),
        "legend": kind.legend(item) if isinstance(kind, Kind) and not history else [],
        "pictures": kind.pictures(item, [entry.data for entry in history]) if history else [],
        "withdrawn": item.assignments.exclude(withdrawn_answer=None).count(),
        "reopenings": item.conflicts.exclude(reopened_because="").order_by("pk"),
        "has_discussion": discussable_items(admin).filter(pk=item.pk).exists(),
        "can_reopen": item.state in adjudication.REOPENABLE,
    }
    return render(request, "annotation/items/detail.html", context | more)


@require_POST
def give_up_revising(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    blinding.give_up_revising(member=admin, item=item)
    return redirect(item)


@require_POST
def reopen_item(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    adjudication.reopen(item=item, reason=request.POST.get("reason", ""), by=admin)
    item.refresh_from_db()
    queue = "annotators' queue, since it lacks an answer" if item.state == Item.State.OPEN else "adjudication queue"
    messages.success(request, f"The item is back in the {queue}.")
    return redirect(item)


@require_POST
def requeue_item(request: HttpRequest, item_id: int) -> HttpResponse:
    item, admin = access.item_for(request, item_id)
    made = lifecycle.requeue_item(item=item, by=admin)
    messages.success(request, "This new item takes the old one's place. The old answers stay on record.")
    return redirect(made)
