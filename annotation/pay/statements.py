"""Each person's monthly statement, worked out from the recorded work whenever it is read.

A statement counts work that was done, whatever became of it. Hidden checks count as the campaign's other items do,
and no line names an item, so it reveals neither a check nor whether others agreed. A revision adds no item, and an
item that is asked again after a correction counts again."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TypedDict

from django.utils.translation import gettext as _

from annotation.models import Adjustment, Assignment, Campaign, Hearing, Payment, Rate
from annotation.pay.money import round_money, write_amount
from annotation.pay.rates import rate_for
from annotation.reports.effort import ANNOTATION, WorkDay, work_days
from ideagene.errors import Invalid
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Member, Project

ADJUSTMENT = "adjustment"
# Hours are rounded before they are multiplied, so that a reader can check each line by hand.
HOURS = Decimal("0.001")


class Line(TypedDict):
    """One sort of work in one campaign at one rate, or an adjustment. Numbers with decimals are text, to stay exact.

    `about` is the campaign's name or the adjustment's note. Work for which no rate is set has no `amount`.
    """

    work: str
    about: str
    items: int
    items_without_time: int
    hours: str
    rate: str | None
    unit: str | None
    amount: str | None
    currency: str | None


class Untimed(TypedDict):
    day: str
    campaign: str
    work: str
    items: int
    # Whether it has an hourly rate, and so earns less than it should.
    is_hourly: bool


class Total(TypedDict):
    """The lines and payments in one currency. Work for which no rate is set has a total without a currency."""

    items: int
    items_without_time: int
    hours: str
    currency: str | None
    earned: str | None
    paid: str | None
    due: str | None


@dataclass
class Statement:
    member: Member
    month: date
    work_lines: list[Line] = field(default_factory=list)
    untimed: list[Untimed] = field(default_factory=list)
    adjustments: list[Adjustment] = field(default_factory=list)
    payments: list[Payment] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        return [*self.work_lines, *map(_adjustment_line, self.adjustments)]

    @cached_property
    def totals(self) -> list[Total]:
        return sum_up([self])

    @property
    def due(self) -> dict[str, Decimal]:
        """By currency, where something is left to pay. It is negative if too much was paid."""
        found = {total["currency"] or "": Decimal(total["due"] or 0) for total in self.totals}
        return {currency: amount for currency, amount in found.items() if amount}

    @property
    def has_changed_since_paid(self) -> bool:
        return bool(self.payments and self.due)

    @property
    def is_owed(self) -> bool:
        """Whether something is due, and none of it is a refund."""
        return min(self.due.values(), default=0) > 0

    @property
    def unpaid_for_lack_of_time(self) -> int:
        return sum(each["items"] for each in self.untimed if each["is_hourly"])

    @property
    def stamp(self) -> str:
        """Stands for the person and what is due to them, so that a payment is recorded only as it was shown."""
        return " ".join([str(self.member.pk), *(f"{amount}{currency}" for currency, amount in self.due.items())])


def read_month(text: str) -> date:
    if not (match := re.fullmatch(r"(2[0-9]{3})-(0?[1-9]|1[0-2])", text.strip())):
        raise Invalid({"month": [_("Give the month as in 2030-03.")]})
    return date(int(match[1]), int(match[2]), 1)


def statements_of(project: Project, *, member: Member | None = None, month: date | None = None) -> list[Statement]:
    """The latest month comes first, and within it people go by name. Days and months are those of UTC."""
    people = project.members.filter(pk=member.pk) if member else project.members.all()
    members = people.select_related("user").in_bulk()
    rates = group_by(project.rates.all(), lambda rate: rate.member_id)
    found: dict[tuple[int, date], Statement] = {}

    def statement(member_id: int, day: date) -> Statement:
        key = member_id, day.replace(day=1)
        return found.get(key) or found.setdefault(key, Statement(members[member_id], key[1]))

    def line_of(done: WorkDay) -> tuple[int, date, int, str, Rate | None]:
        kind = campaigns[done.campaign].kind
        work = kind if done.work == ANNOTATION else done.work
        rate = rate_for(rates[done.member] + rates[None], done.member, work, kind, done.day)
        return done.member, done.day.replace(day=1), done.campaign, work, rate

    own = {"member__in": list(members)}
    days = work_days(Assignment.objects.filter(**own), Hearing.objects.filter(**own))
    campaigns = project.campaigns.in_bulk()
    for (member_id, first_day, campaign, work, rate), done in group_by(days, line_of).items():
        line = _work_line(campaigns[campaign], work, rate, done)
        if line["items"] or Decimal(line["hours"]):
            statement(member_id, first_day).work_lines.append(line)
            statement(member_id, first_day).untimed += _untimed(line, done)
    for adjustment in Adjustment.objects.filter(**own).order_by("pk"):
        statement(adjustment.member_id, adjustment.month).adjustments.append(adjustment)
    for payment in Payment.objects.filter(**own).order_by("pk"):
        statement(payment.member_id, payment.month).payments.append(payment)
    wanted = [each for each in found.values() if month in (None, each.month)]
    return sorted(wanted, key=lambda each: (-each.month.toordinal(), each.member.user.key))


def _work_line(campaign: Campaign, work: str, rate: Rate | None, days: list[WorkDay]) -> Line:
    items = sum(day.items for day in days)
    hours = (Decimal(sum(day.seconds or 0 for day in days)) / 3600).quantize(HOURS)
    amount = rate and round_money(rate.amount * (hours if rate.unit == Rate.Unit.HOUR else items), rate.currency)
    return Line(
        work=work,
        about=campaign.name,
        items=items,
        items_without_time=sum(day.untimed for day in days),
        hours=str(hours),
        rate=write_amount(rate.amount, rate.currency) if rate else None,
        unit=rate.unit if rate else None,
        amount=str(amount) if rate else None,
        currency=rate.currency if rate else None,
    )


def _untimed(line: Line, days: list[WorkDay]) -> list[Untimed]:
    is_hourly = line["unit"] == Rate.Unit.HOUR
    return [
        Untimed(day=d.day.isoformat(), campaign=line["about"], work=line["work"], items=d.untimed, is_hourly=is_hourly)
        for d in days
        if d.untimed
    ]


def _adjustment_line(adjustment: Adjustment) -> Line:
    return Line(
        work=ADJUSTMENT,
        about=adjustment.note,
        items=0,
        items_without_time=0,
        hours=str(0 * HOURS),
        rate=None,
        unit=None,
        amount=write_amount(adjustment.amount, adjustment.currency),
        currency=adjustment.currency,
    )


def _total(currency: str, lines: list[Line], payments: list[Decimal]) -> Total:
    earned, paid = sum((Decimal(line["amount"] or 0) for line in lines), Decimal()), sum(payments, Decimal())
    return Total(
        items=sum(line["items"] for line in lines),
        items_without_time=sum(line["items_without_time"] for line in lines),
        hours=str(sum((Decimal(line["hours"]) for line in lines), 0 * HOURS)),
        currency=currency or None,
        earned=write_amount(earned, currency) if currency else None,
        paid=write_amount(paid, currency) if currency else None,
        due=write_amount(earned - paid, currency) if currency else None,
    )


def sum_up(statements: Collection[Statement]) -> list[Total]:
    lines = group_by((line for each in statements for line in each.lines), lambda line: line["currency"] or "")
    paid = group_by_key((payment.currency, payment.amount) for each in statements for payment in each.payments)
    return [_total(currency, lines[currency], paid[currency]) for currency in sorted({*lines, *paid})]


def sum_up_people(statements: Collection[Statement]) -> Iterator[dict[str, object]]:
    """Totals in which what some were paid in excess stands apart, since it lessens nobody else's due."""
    for total in sum_up(statements):
        dues = [each.due.get(total["currency"] or "", 0) for each in statements]
        yield {**total, "due": sum(due for due in dues if due > 0), "excess": -sum(due for due in dues if due < 0)}


def statement_table(statements: Iterable[Statement], *, by_line: bool) -> tuple[list[str], Iterator[list[object]]]:
    """The header and the rows for CSV: one for each person, month and currency, or else one for each line."""
    header = ["person", "month", *(Line if by_line else Total).__annotations__, "simulated"]
    rows: Iterator[list[object]] = (
        [str(each.member), f"{each.month:%Y-%m}", *row.values(), each.member.user.is_simulated]
        for each in statements
        for row in (each.lines if by_line else each.totals)
    )
    return header, rows


class AdjustmentRow(TypedDict):
    id: int
    amount: str
    currency: str
    note: str


class PaymentRow(TypedDict):
    """`basis` has the statement's lines as they were when it was paid."""

    id: int
    amount: str
    currency: str
    recorded_at: str
    basis: list[Line]


class StatementRow(TypedDict):
    person: str
    month: str
    simulated: bool
    totals: list[Total]
    lines: list[Line]
    untimed: list[Untimed]
    adjustments: list[AdjustmentRow]
    payments: list[PaymentRow]


def describe_statement(statement: Statement) -> StatementRow:
    return StatementRow(
        person=str(statement.member),
        month=f"{statement.month:%Y-%m}",
        simulated=statement.member.user.is_simulated,
        totals=statement.totals,
        lines=statement.lines,
        untimed=statement.untimed,
        adjustments=[
            AdjustmentRow(id=a.pk, amount=write_amount(a.amount, a.currency), currency=a.currency, note=a.note)
            for a in statement.adjustments
        ],
        payments=[
            PaymentRow(
                id=p.pk,
                amount=write_amount(p.amount, p.currency),
                currency=p.currency,
                recorded_at=p.created_at.isoformat(),
                basis=p.basis,
            )
            for p in statement.payments
        ],
    )
