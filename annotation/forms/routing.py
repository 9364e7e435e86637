"""A campaign's quotas, deadlines and routing by domain."""

from hashlib import sha256
from typing import Any

from django import forms

from annotation.models import Campaign
from annotation.participants import annotators_of
from annotation.routing import MAX_QUOTA, campaign_domains, plan_of
from ideagene.forms import EditForm
from ideagene.text import name_key


def _quota(**options: Any) -> forms.Field:
    return forms.IntegerField(required=False, min_value=0, max_value=MAX_QUOTA, **options)


def _day(**options: Any) -> forms.Field:
    return forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"), **options)


def plan_fields() -> dict[str, forms.Field]:
    """The fields for the parts of a plan that apply to the whole campaign."""
    return {
        "routes_by_domain": forms.TypedChoiceField(
            label="Work goes to",
            choices=[(False, "Anyone"), (True, "People of their domain")],
            coerce=lambda value: value == "True",
            empty_value=None,
            required=False,
            help_text="People without domains, and items without one, match everything.",
        ),
        "quota": _quota(help_text="The most items for one annotator. Leave it empty for no limit."),
        "deadline": _day(help_text="Optional. The backlog is measured against it; nothing stops on that day."),
    }


class PlanForm(EditForm):
    def __init__(self, data: Any, campaign: Campaign) -> None:
        self.plan = plan = plan_of(campaign)
        super().__init__(data, initial={name: getattr(plan, name) for name in plan_fields()})
        self.fields.update(plan_fields())
        people = annotators_of(campaign).select_related("user").order_by("user__key")
        self.members = {f"quota-{member.pk}": member for member in people}
        # A field is named after its domain, since the order of the domains may change before the form is sent.
        self.domains = {
            f"deadline-{sha256(domain.key.encode()).hexdigest()[:12]}": domain.name
            for domain in campaign_domains(campaign)
            if domain.key
        }
        days = {name_key(name): day for name, day in plan.deadlines.items()}
        for name, member in self.members.items():
            self.fields[name] = _quota(label=str(member), initial=plan.quotas.get(member))
        for name, domain in self.domains.items():
            self.fields[name] = _day(label=domain, initial=days.get(name_key(domain)))
        self.is_closed = campaign.is_closed
        if self.is_closed:
            self.fields, self.members, self.domains = {"routes_by_domain": self.fields["routes_by_domain"]}, {}, {}

    def sections(self) -> list[tuple[str, list[forms.BoundField]]]:
        parts: dict[str, dict[str, Any]] = {
            "": plan_fields(),
            "A quota of their own": self.members,
            "A deadline of its own": self.domains,
        }
        return [
            (title, [self[name] for name in names if name in self.fields]) for title, names in parts.items() if names
        ]

    def has_exceptions(self) -> bool:
        return any(self[name].value() not in (None, "") for name in (*self.members, *self.domains))

    def changes(self) -> dict[str, Any]:
        """The arguments for `change_plan`. People who are not in the campaign at present keep their quotas."""
        given = self.cleaned_data
        if self.is_closed:
            return given
        quotas = {**self.plan.quotas, **{member: given[name] for name, member in self.members.items()}}
        return {name: given[name] for name in plan_fields()} | {
            "quotas": {member: quota for member, quota in quotas.items() if quota is not None},
            "deadlines": {domain: given[name] for name, domain in self.domains.items() if given[name]},
        }
