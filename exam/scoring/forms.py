from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from exam.scoring import replies
from ideagene.errors import Invalid
from ideagene.llm.config import Model
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.text import clean_line
from ideagene.web.forms import LineField


class _Files(forms.FileInput):
    allow_multiple_selected = True


class ImportForm(forms.Form):
    uploads = forms.Field(
        label="Files",
        widget=_Files,
        help_text="A zip of a Questions folder, or instances.json files. Together they make one exam.",
    )
    name = LineField(required=False, max_length=100, help_text="By default, the file's.")


class RunForm(forms.Form):
    prefix = "run"

    model = forms.ChoiceField()
    system = LineField(label="Name in reports", required=False, help_text="By default, the model's.")
    budget = forms.IntegerField(label="Budget, in tokens", initial=DEFAULT_BUDGET)

    def __init__(self, data: Any, models: list[Model]) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["model"].choices = [(model.name, str(model)) for model in models]


class RepliesForm(forms.Form):
    system = LineField(label="System", help_text="Use its name in the arena, if it has one.")
    file = forms.FileField(label="Replies", help_text="JSON Lines or a table, with instance_id and reply.")


def replies_in(upload: UploadedFile | None) -> replies.Replies:
    if upload is None:
        raise Invalid({"file": ["Choose a file of replies."]})
    name = clean_line(upload.name or "The file")
    replies.check_size(name, upload.size or 0)
    return replies.read_replies(upload.read(), name)
