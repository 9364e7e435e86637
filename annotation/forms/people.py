"""The consent text, rates and adjustments of pay."""

from typing import Any

from django import forms

from annotation.models import Rate
from annotation.pay.rates import sorts_of_work
from ideagene.forms import EditForm, LineField, TextField
from ideagene.models import Member, Project


class ConsentTextForm(forms.Form):
    text = TextField(
        label="Text, in Markdown",
        widget=forms.Textarea({"rows": 20}),
        help_text="Say what is recorded (answers, and the time spent on them), what is published, what people are "
        "paid, what becomes of their answers if they withdraw, and whom to ask.",
    )
    note = TextField(label="What changed", required=False, widget=forms.Textarea({"rows": 2}), help_text="Optional.")
    after_version = forms.IntegerField(widget=forms.HiddenInput)


def _amount_field(**options: Any) -> forms.DecimalField:
    return forms.DecimalField(widget=forms.NumberInput({"step": "any"}), **options)


class RateForm(forms.Form):
    amount = _amount_field()
    currency = LineField(help_text="Such as EUR, USD or CNY.")
    unit = forms.ChoiceField(label="Paid", choices=Rate.Unit.choices)
    work = forms.ChoiceField(required=False, choices=lambda: list(sorts_of_work().items()))
    member = forms.ModelChoiceField(Member.objects.none(), label="For", required=False, empty_label="Everyone")
    valid_from = forms.DateField(label="From", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))

    def __init__(self, data: Any, project: Project, **options: Any) -> None:
        super().__init__(data, **options)
        fields: dict[str, Any] = self.fields
        fields["member"].queryset = project.members.select_related("user").order_by("user__key")


class EditRateForm(RateForm, EditForm): ...


class AdjustmentForm(forms.Form):
    amount = _amount_field(help_text="For a meeting, or for work without a time. It may be negative.")
    currency = LineField()
    month = LineField(help_text="As in 2030-03.")
    note = LineField(label="What it is for", help_text="The person reads this. Name no item and no label.")
