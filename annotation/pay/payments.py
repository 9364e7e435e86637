"""Recording that a statement was paid, adding an amount to one, and taking either back."""

from collections.abc import Collection, Iterator
from datetime import date, datetime
from decimal import Decimal

from django.db import transaction
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from annotation.models import Adjustment, Payment
from annotation.pay.money import check_amount, clean_currency, decimals_of, write_amount
from annotation.pay.statements import Statement, statements_of
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.models import Event, Member, Project
from ideagene.projects.news import News
from ideagene.text import clean_line, count_of

MAX_NOTE = 200


def pay_month(*, project: Project, month: date, people: Collection[Member] | None, by: Member | None) -> list[Payment]:
    """Record what is due now as paid. A refund is recorded only for someone who is named in `people`."""
    every = statements_of(project, month=month)
    chosen = [each for each in every if (each.is_owed if people is None else each.member in people)]
    return record_payments(project=project, statements=chosen, by=by)


def pay_as_shown(*, project: Project, month: date, stamps: Collection[str], by: Member) -> list[Payment]:
    """Record the amounts that a page showed, or none if one of them has changed since."""
    if not stamps:
        raise Refusal("Tick the people who were paid first.")
    chosen = [each for each in statements_of(project, month=month) if each.stamp in stamps]
    if len(chosen) != len(set(stamps)):
        raise Outdated("Nothing was recorded, because an amount has changed or was marked as paid meanwhile.")
    return record_payments(project=project, statements=chosen, by=by)


@transaction.atomic
def record_payments(*, project: Project, statements: Collection[Statement], by: Member | None) -> list[Payment]:
    """The statements are worked out before the lock is taken, so that annotators do not wait for that."""
    project.lock()
    made = []
    for each in statements:
        if list(each.member.payments.filter(month=each.month).order_by("pk")) != each.payments:
            raise Outdated(f"Nothing was recorded, because a payment to {each.member} was recorded meanwhile.")
        for currency, amount in each.due.items():
            basis = [line for line in each.lines if line["currency"] == currency]
            made.append(each.member.payments.create(month=each.month, amount=amount, currency=currency, basis=basis))
            _log(made[-1], by, "payment.recorded")
    return made


@transaction.atomic
def add_adjustment(
    *, member: Member, month: date, amount: Decimal, currency: str, note: str, by: Member | None
) -> Adjustment:
    currency, note = clean_currency(currency), clean_line(note)
    check_amount(amount, decimals_of(currency))
    if not amount:
        raise Invalid({"amount": ["An amount of 0 would change nothing."]})
    if not 0 < len(note) <= MAX_NOTE:
        raise Invalid({"note": [f"Say what the amount is for, in {MAX_NOTE} characters at most."]})
    if member.status == Member.Status.ASKED:
        raise Refusal(f"{member} has not joined the project yet.")
    adjustment = member.adjustments.create(month=month, amount=amount, currency=currency, note=note)
    _log(adjustment, by, "adjustment.added")
    return adjustment


@transaction.atomic
def remove_amount(*, entry: Adjustment | Payment, by: Member | None) -> None:
    """Take back an adjustment, or the record of a payment. The log keeps what it was."""
    _log(entry, by, f"{entry._meta.model_name}.removed")
    entry.delete()


def _log(entry: Adjustment | Payment, by: Member | None, action: str) -> None:
    about = {"month": f"{entry.month:%Y-%m}", "amount": write_amount(entry.amount, entry.currency)}
    Event.record(entry.member.project_id, by, action, member=entry.member_id, currency=entry.currency, **about)


def warn_of_changed_months(project: Project) -> str:
    """What an admin is told after a change of a rate, or "" if every paid statement still comes out the same."""
    if not Payment.objects.filter(member__project=project).exists():
        return ""
    changed = [each for each in statements_of(project) if each.has_changed_since_paid]
    months = ", ".join(sorted({f"{each.month:%Y-%m}" for each in changed}))
    text = f"The total of {count_of(len(changed), 'statement')} now differs from what was paid, in {months}."
    return f"{text} The payments stand, and the difference shows as due." if changed else ""


def news_about_pay(member: Member, since: datetime) -> Iterator[News]:
    recent = member.payments.filter(created_at__gte=since, amount__gt=0).order_by("pk")
    for month, at in dict(recent.values_list("month", "created_at")).items():
        text = _("Your work in %(month)s is marked as paid.") % {"month": date_format(month, "YEAR_MONTH_FORMAT")}
        yield News(text, reverse("own-pay", args=[member.project.slug]), at)
