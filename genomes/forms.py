from typing import Any

from django import forms

from genomes.genes import MAX_GENES
from genomes.importing.records import GeneRecord
from genomes.vocabulary import GeneRole
from ideagene.web.forms import LineField, TextField


class GeneForm(forms.Form):
    """One gene of a correction. A gene whose content is emptied is dropped."""

    role = forms.ChoiceField(choices=[("", "Role"), *GeneRole.choices], required=False)
    content = LineField(required=False, max_length=20_000, widget=forms.Textarea({"rows": 3}))
    constraints = LineField(label="Holds when", required=False, max_length=2_000)
    quotes = TextField(label="Evidence: one quote a line", required=False, widget=forms.Textarea({"rows": 2}))

    def __init__(self, *args: Any, text: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.text = text

    def clean_quotes(self) -> list[tuple[int, int]]:
        """A quote that was already evidence keeps its place, even if the same words also stand earlier."""
        known = {self.text[start:end]: (start, end) for start, end in self.initial.get("spans", [])}
        spans = []
        for quote in filter(None, map(str.strip, self.cleaned_data["quotes"].splitlines())):
            start = self.text.find(quote)
            if start < 0:
                raise forms.ValidationError(f"“{quote}” does not stand in the paper's text. Copy it exactly.")
            spans.append(known.get(quote, (start, start + len(quote))))
        return spans

    def clean(self) -> None:
        if self.cleaned_data.get("content") and not self.cleaned_data.get("role"):
            self.add_error("role", "Choose the gene's role.")

    def record(self) -> GeneRecord | None:
        data = self.cleaned_data
        if not data.get("content"):
            return None
        return GeneRecord(data["role"], data["content"], data["constraints"], data["quotes"])


GeneFormSet = forms.formset_factory(GeneForm, extra=2, max_num=MAX_GENES, absolute_max=MAX_GENES + 2)
