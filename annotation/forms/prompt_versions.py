"""The forms for making a version of the drafting prompts, and for seeing a question that it gives."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from annotation.prompt_versions.reports import OfferedExample, VersionReport
from annotation.prompt_versions.versions import MAX_EXAMPLES
from genomes.extraction import runs
from ideagene.forms import Chooser, IdsField, StartRunForm, TextField
from ideagene.models import Project

MOST_OFFERED = 200


class PromptVersionForm(forms.Form):
    """It begins as a copy of `base`. An example whose gold has been corrected is ticked as it now stands."""

    instructions = TextField(
        required=False,
        widget=forms.Textarea({"rows": 6}),
        help_text="Sent as you write them, after the built-in rules. Releases publish them, so name no test label.",
    )
    is_default = forms.BooleanField(label="Make it the default for new runs", required=False)

    def __init__(self, data: Any, project: Project, base: VersionReport, offered: list[OfferedExample]) -> None:
        places = {example["subject"]: place for place, example in enumerate(base["examples"])}
        offered = sorted(offered, key=lambda each: places.get(each.subject, len(places)))
        ticked = [each.item for each in offered if each.subject in places]
        super().__init__(data, initial={"instructions": base["instructions"], "examples": ticked})
        url = reverse("prompt-version-examples", args=[project.slug, base["kind"]])
        self.fields["examples"] = IdsField(
            [(each.item, each.title) for each in offered],
            Chooser(url=url, things="examples", hint="Title"),
            describe=_linked,
            label="Gold examples",
            required=False,
            help_text=f"At most {MAX_EXAMPLES}. Once a model has been sent this version, their lineages stay out of "
            "the test split for good. Gold that is in the test split, or that you are blind to, is not listed.",
            error_messages={"invalid_choice": "Item %(value)s can no longer be an example."},
        )
        self.order_fields(["instructions", "examples"])


def _linked(item: int, title: str) -> str:
    return format_html('<span>{} (<a href="{}">item {}</a>)</span>', title, reverse("item", args=[item]), item)


class QuestionForm(StartRunForm):
    """The list offers the first papers or steps, and takes the id of any other."""

    subject = forms.IntegerField(widget=forms.Select)

    def __init__(self, data: Any, project: Project, kind: str) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        del fields["budget"]
        fields["subject"].label = "Paper" if kind == "genomes" else "Step"
        fields["subject"].widget.choices = runs.list_subjects(project, kind, MOST_OFFERED)
