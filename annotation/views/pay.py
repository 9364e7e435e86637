"""The admin's pages for rates and payments, and each person's statements."""

from datetime import date
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotation import access
from annotation.forms.people import AdjustmentForm, EditRateForm, RateForm
from annotation.models import Adjustment, Payment, Rate
from annotation.pay import payments, rates
from annotation.pay.statements import read_month, statement_table, statements_of, sum_up_people
from ideagene.access import load_member, member_of, own_membership
from ideagene.errors import Refusal
from ideagene.forms import refusals_shown_in, status_of
from ideagene.grouping import group_by
from ideagene.models import Member, Project, Role
from ideagene.text import count_of
from ideagene.web.http import csv_download


def _this_month() -> date:
    return timezone.now().date().replace(day=1)


@require_safe
def pay(request: HttpRequest, slug: str) -> HttpResponse:
    project = member_of(request, slug, Role.ADMIN).project
    by_month = group_by(statements_of(project), lambda statement: statement.month)
    months = [(month, any(each.due for each in found)) for month, found in reversed(by_month.items())]
    # The page opens on the oldest month with something left to settle.
    first_open = next((month for month, is_open in months if is_open), months[-1][0] if months else _this_month())
    month = access.requested_month(request) or first_open
    context = {
        "months": months,
        "month": month,
        "is_running": month == _this_month(),
        "rows": by_month[month],
        "has_due": any(each.due for each in by_month[month]),
        "totals": list(sum_up_people(by_month[month])),
        "has_rates": project.rates.exists(),
    }
    return render(request, "annotation/pay/month.html", context)


@require_POST
def mark_paid(request: HttpRequest, slug: str) -> HttpResponse:
    admin = member_of(request, slug, Role.ADMIN)
    month = read_month(request.POST.get("month", ""))
    try:
        made = payments.pay_as_shown(project=admin.project, month=month, stamps=request.POST.getlist("paid"), by=admin)
        messages.success(request, f"Recorded {count_of(len(made), 'payment')}. A person's page can take one back.")
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(reverse("pay", args=[slug], query={"month": f"{month:%Y-%m}"}))


@require_safe
def download(request: HttpRequest, slug: str) -> HttpResponse:
    project, month = member_of(request, slug, Role.ADMIN).project, access.requested_month(request)
    by_line = request.GET.get("as") == "lines"
    name = f"{slug}-pay{'-lines' * by_line}" + (f"-{month:%Y-%m}" if month else "")
    return csv_download(name, *statement_table(statements_of(project, month=month), by_line=by_line))


@require_safe
def own_pay(request: HttpRequest, slug: str) -> HttpResponse:
    member = own_membership(request, slug)
    context = {"person": member, "statements": statements_of(member.project, member=member)}
    return render(request, "annotation/pay/own.html", context | {"rates": rates.rates_of(member)})


@require_http_methods(["GET", "POST"])
def person_pay(request: HttpRequest, member_id: int) -> HttpResponse:
    person, admin = load_member(request, member_id)
    statements = statements_of(admin.project, member=person)
    initial = {"month": f"{access.requested_month(request) or _this_month():%Y-%m}"}
    form = AdjustmentForm(request.POST or None, initial=initial | _usual_currency(admin.project))
    if form.is_valid():
        with refusals_shown_in(form):
            month = read_month(form.cleaned_data.pop("month"))
            payments.add_adjustment(member=person, month=month, by=admin, **form.cleaned_data)
            return redirect("pay-person", person.pk)
    context = {"person": person, "statements": statements, "form": form, "may_edit": True}
    return render(request, "annotation/pay/person.html", context, status=status_of(form))


@require_POST
def remove_adjustment(request: HttpRequest, adjustment_id: int) -> HttpResponse:
    return _remove(request, *access.amount_for(request, Adjustment, adjustment_id))


@require_POST
def remove_payment(request: HttpRequest, payment_id: int) -> HttpResponse:
    return _remove(request, *access.amount_for(request, Payment, payment_id))


def _remove(request: HttpRequest, entry: Adjustment | Payment, admin: Member) -> HttpResponse:
    payments.remove_amount(entry=entry, by=admin)
    messages.success(request, f"The {entry._meta.verbose_name} is taken back.")
    return redirect("pay-person", entry.member_id)


def _usual_currency(project: Project) -> dict[str, Any]:
    return dict(project.rates.order_by("-pk").values("currency").first() or {})


@require_http_methods(["GET", "POST"])
def rate_list(request: HttpRequest, slug: str) -> HttpResponse:
    admin = member_of(request, slug, Role.ADMIN)
    project = admin.project
    # A project's first rate is meant for all its work so far.
    start = timezone.now() if project.rates.exists() else project.created_at
    return _rate_page(request, admin, Rate(project=project), _usual_currency(project) | {"valid_from": start.date()})


@require_http_methods(["GET", "POST"])
def edit_rate(request: HttpRequest, rate_id: int) -> HttpResponse:
    rate, admin = access.rate_for(request, rate_id)
    if "remove" in request.POST:
        rates.remove_rate(rate=rate, by=admin)
        return _after_rate_change(request, admin.project)
    return _rate_page(request, admin, rate, {**rates.describe_rate(rate), "member": rate.member_id})


def _rate_page(request: HttpRequest, admin: Member, rate: Rate, initial: dict[str, Any]) -> HttpResponse:
    form = (EditRateForm if rate.pk else RateForm)(request.POST or None, admin.project, initial=initial)
    if form.is_valid():
        with refusals_shown_in(form):
            rates.save_rate(rate=rate, by=admin, **form.cleaned_data)
            return _after_rate_change(request, admin.project)
    context = {"form": form, "edited": rate.pk, "rates": rates.list_rates(admin.project)}
    return render(request, "annotation/pay/rates.html", context, status=status_of(form))


def _after_rate_change(request: HttpRequest, project: Project) -> HttpResponse:
    messages.success(request, "The rates are saved.")
    if warning := payments.warn_of_changed_months(project):
        messages.warning(request, warning)
    return redirect("pay-rates", project.slug)


def own_records_panel(member: Member) -> dict[str, Any]:
    """The links on the home page to a person's own pay and consent, where the project has any."""
    if not (member.is_annotator or member.is_adjudicator):
        return {}
    return {"has_pay": member.project.rates.exists(), "has_consent": bool(member.project.consent_version)}
