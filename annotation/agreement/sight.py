"""What an admin may see of a report. Sums give labels away: watch a share move as one answer arrives."""

from typing import Any

from django.db.models import Exists, OuterRef

from annotation.agreement import exhibits
from annotation.agreement.measuring import cell_key
from annotation.blinding import in_sight
from annotation.kinds import kind_of
from annotation.models import AgreementReport, Assignment, Campaign
from ideagene.charts.exhibits import Exhibit
from ideagene.errors import Forbidden
from ideagene.models import Member
from ideagene.text import count_of


def summary_of(campaign: Campaign, report: AgreementReport) -> Exhibit:
    """Every admin may see it."""
    return exhibits.summary({name: report.fields[name] for name in kind_of(campaign).agreement_fields})


def why_withheld(campaign: Campaign, admin: Member) -> str:
    """Empty when the admin may see everything. Superseded items count too, since a stored report may hold them."""
    answered = Exists(Assignment.objects.filter(item=OuterRef("pk"), state=Assignment.State.ANSWERED))
    hidden = campaign.items.filter(answered).exclude(in_sight(admin)).count()
    if not hidden:
        return ""
    return (
        f"You are blind to {count_of(hidden, 'answered item')} here, which you could still be given or could revise. "
        "Label shares, confusions, pairs, breakdowns and anchoring would give their labels away, so they are withheld "
        "from you until that ends, or the campaign closes. An admin who does not annotate sees them now."
    )


def details_for(campaign: Campaign, admin: Member) -> dict[str, Any]:
    """Empty before the first report. Raises Forbidden."""
    return _read(campaign, admin, "details") or {}


def cell_for(campaign: Campaign, admin: Member, field: str, row: int, column: int) -> list[int]:
    """The ids of the items behind a cell of the confusion matrix. Raises Forbidden."""
    return (_read(campaign, admin, "cells") or {}).get(cell_key(field, row, column), [])


def _read(campaign: Campaign, admin: Member, part: str) -> Any:
    # Read first: a report that is stored after the check could hold an answer that the check did not see.
    found = AgreementReport.objects.filter(campaign=campaign).values_list(part, flat=True).first()
    if reason := why_withheld(campaign, admin):
        raise Forbidden(reason)
    return found
