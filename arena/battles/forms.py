from typing import Any

from django import forms

from arena.battles.runs import DEFAULT_LIMIT
from ideagene.llm.config import Model
from ideagene.llm.runs import DEFAULT_BUDGET


class JudgeForm(forms.Form):
    model = forms.ChoiceField()
    only_judged = forms.TypedChoiceField(
        label="Pairs",
        choices=[("all", "People's first, then any"), ("judged", "Only people's")],
        help_text="Pairs that people have judged show whether the model can be believed.",
        coerce=lambda code: code == "judged",
    )
    limit = forms.IntegerField(
        label="At most", initial=DEFAULT_LIMIT, help_text="Each battle takes two calls, one in each order."
    )
    budget = forms.IntegerField(label="Budget, in tokens", initial=DEFAULT_BUDGET)

    def __init__(self, data: Any, models: list[Model]) -> None:
        super().__init__(data)
        field: Any = self.fields["model"]
        field.choices = [(model.name, str(model)) for model in models]
