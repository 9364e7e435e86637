"""A lead's own questions in a campaign."""

import re
from typing import Any

from django import forms

from annotation.campaigns.custom_questions import campaigns_to_copy_from
from annotation.custom_questions.definitions import MAX_CHOICES, MAX_CODE, MAX_WORDING, CustomQuestion, QuestionType
from annotation.models import Campaign
from ideagene.forms import CorrectionForm, EditForm, LineField, TextField


def _either(label: str, no: str, yes: str, help_text: str = "") -> forms.Field:
    return forms.TypedChoiceField(
        label=label,
        choices=[(False, no), (True, yes)],
        initial=False,
        coerce=lambda value: value == "True",
        help_text=help_text,
    )


class CustomQuestionForm(CorrectionForm, EditForm):
    """A new question, or a change to `question`."""

    wording = LineField(label="Question", max_length=MAX_WORDING, help_text="A short one leaves room for the genes.")
    type = forms.ChoiceField(choices=QuestionType.choices, initial=QuestionType.ONE.value)
    choices = TextField(
        widget=forms.Textarea({"rows": 5}),
        help_text=f"2 to {MAX_CHOICES}, one a line, and for a scale the lowest first. “Cannot tell” is always offered. "
        "Answers store the code in brackets, as in “[high] Very sure”, so keep it when you reword. "
        "A line without one gets one.",
    )
    is_optional = _either("An answer is", "Required", "Optional")
    must_match = _either("When answers differ", "Leave it unresolved", "Adjudicate if they differ")
    is_retired = _either("The question is", "Asked", "Retired", "A retired question keeps its answers.")
    code = LineField(required=False, max_length=MAX_CODE, help_text="Optional. Its name in answers and releases.")

    def __init__(self, data: Any, question: CustomQuestion | None = None) -> None:
        lines = [f"[{choice.code}] {choice.wording}" for choice in question.offered] if question else []
        super().__init__(data, initial=question.as_json() | {"choices": "\n".join(lines)} if question else None)
        for name in ("type", "code") if question else ("is_retired",):
            del self.fields[name]

    def clean_choices(self) -> list[dict[str, str]]:
        lines = filter(None, map(str.strip, self.cleaned_data["choices"].splitlines()))
        coded = ((line, re.fullmatch(r"\[(\w+)\]\s*(.*)", line)) for line in lines)
        return [{"code": found[1], "wording": found[2]} if found else {"wording": line} for line, found in coded]


class CopyQuestionsForm(CorrectionForm):
    def __init__(self, data: Any, campaign: Campaign) -> None:
        super().__init__(data)
        source = forms.ModelChoiceField(campaigns_to_copy_from(campaign), label="From", empty_label=None)
        self.fields = {"source": source} | self.fields
