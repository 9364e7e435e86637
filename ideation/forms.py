"""The forms for ideas, the entity store, rubrics and drafts of papers."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from genomes.forms import PaperForm, PapersField
from genomes.models import Paper
from genomes.similarity import digest_of
from ideagene.forms import EditForm, LineField, StartRunForm, TextField
from ideagene.models import Project
from ideagene.text import clean_line
from ideation.criteria import ALL_CRITERIA, CRITERIA_BY_KEY, criterion_by_key
from ideation.models import EntitySource, PaperDraft, Stage, Variant
from ideation.paper_drafts.files import MAX_PDF_BYTES
from ideation.writing.runs import DEFAULT_ROUNDS, MAX_ROUNDS, find_papers


def _yes_or_no(label: str, no: str, yes: str, **more: Any) -> forms.TypedChoiceField:
    choices = [("no", no), ("yes", yes)]
    return forms.TypedChoiceField(label=label, choices=choices, coerce=lambda code: code == "yes", **more)


class StartIdeasForm(StartRunForm):
    papers = TextField(
        label="More papers",
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="One on each line, by title, DOI, arXiv id or key.",
    )
    variants = forms.MultipleChoiceField(
        choices=Variant.choices,
        initial=[Variant.FULL],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one variant."},
        help_text="Full gives the writer the paper, its references and entities. Lineage adds the genes and open "
        "limitations of its ancestors. The others are for comparison.",
    )
    rounds = forms.IntegerField(
        label="Rounds for each stage, at most", initial=DEFAULT_ROUNDS, min_value=1, max_value=MAX_ROUNDS
    )
    pauses = _yes_or_no("After each stage", "Go straight on", "Wait for me")
    searches_services = _yes_or_no(
        "Look for references and near work",
        "In this project alone",
        "Also at the literature services",
        initial="yes",
        help_text="A service is sent the paper's identifier and five key words of each draft, never the draft.",
    )

    def __init__(self, data: Any, project: Project, offered: Iterable[Paper] = ()) -> None:
        """The `offered` papers start out ticked."""
        super().__init__(data)
        self.project = project
        self.fields["ticked"] = PapersField(project, label="Core papers", initial=[paper.pk for paper in offered])
        self.order_fields(["ticked", "papers", "variants", "model"])

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of `start_ideas`."""
        given = dict(self.cleaned_data)
        named = find_papers(self.project, [line for line in given["papers"].splitlines() if line.strip()])
        given["papers"] = [*self.project.papers.in_bulk(given.pop("ticked")).values(), *named]
        return given


class NoteForm(forms.Form):
    stage = forms.ChoiceField(choices=Stage.choices)
    note = TextField(label="Note to the writer", widget=forms.Textarea(attrs={"rows": 3}))


class EditStageForm(forms.Form):
    revises = forms.IntegerField(widget=forms.HiddenInput)
    text = TextField(label="Text, in Markdown", widget=forms.Textarea(attrs={"rows": 20}))


class ResumeForm(forms.Form):
    budget = forms.IntegerField(label="Budget for the whole run, in tokens", required=False)


class ArenaForm(forms.Form):
    variants = forms.MultipleChoiceField(
        choices=Variant.choices,
        initial=Variant.values,
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Tick at least one variant."},
    )
    weighed = forms.ChoiceField(
        label="Battles weigh",
        required=False,
        choices=[("", "The whole idea"), *((criterion.key, str(criterion)) for criterion in ALL_CRITERIA)],
        help_text="Each choice makes questions of its own, and has its own leaderboard.",
    )
    pes = _yes_or_no("PES", "Do not score now", "Score whole ideas whose paper has a lineage")

    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of `enter_arena`."""
        given = dict(self.cleaned_data)
        given["stage"], _, given["criterion"] = given.pop("weighed").partition(".")
        return given


class EntitySourceForm(EditForm):
    origin = forms.ChoiceField(label="Build it from", choices=EntitySource.Origin.choices)
    merges = TextField(
        label="Merge",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="A line for each entity: name = other spelling. Case, plurals and defined acronyms need none.",
    )
    ignored = TextField(
        label="Leave out", required=False, widget=forms.Textarea({"rows": 2}), help_text="A name a line."
    )

    def __init__(self, data: Any, source: EntitySource) -> None:
        merges = "\n".join(" = ".join(group) for group in source.merges)
        initial = {"origin": source.origin, "merges": merges, "ignored": "\n".join(source.ignored)}
        super().__init__(data, initial=initial)

    def changes(self) -> dict[str, Any]:
        """The keyword arguments of `start_building`."""
        given = self.cleaned_data
        merges = [line.split("=") for line in given["merges"].split("\n")]
        return {"origin": given["origin"], "merges": merges, "ignored": given["ignored"].split("\n")}


class KnowledgeFileForm(forms.Form):
    file = forms.FileField(label="knowledge.jsonl", help_text="Plain or gzipped. It takes the place of the last file.")


class InduceForm(StartRunForm):
    criteria = forms.TypedMultipleChoiceField(
        choices=[(key, str(each)) for key, each in CRITERIA_BY_KEY.items()],
        coerce=criterion_by_key,
        widget=forms.CheckboxSelectMultiple,
    )
    field_order = ["criteria"]


class EditRubricForm(forms.Form):
    text = TextField(label="Rubric", widget=forms.Textarea({"rows": 14}))


class PaperDraftForm(forms.Form):
    text = TextField(
        label=_("Text"),
        required=False,
        widget=forms.Textarea({"rows": 8}),
        help_text=_("An abstract, a proposal or a whole paper. Include its references, if it has any."),
    )
    file = forms.FileField(
        label=_("Or a file"),
        required=False,
        allow_empty_file=True,
        widget=forms.FileInput({"data-max-bytes": MAX_PDF_BYTES}),
        help_text=format_lazy(
            _("A PDF of up to {limit} MB, Markdown or text. Only its text is kept."), limit=MAX_PDF_BYTES // 10**6
        ),
    )
    title = LineField(label=_("Title"), required=False, help_text=_("If this is empty, it is read from the draft."))


class EditPaperDraftForm(PaperDraftForm):
    # A digest of the title and the text that the page was opened with.
    revises = forms.CharField(required=False, widget=forms.HiddenInput)
    field_order = ["title"]

    def __init__(self, data: Any, files: Any, *, draft: PaperDraft) -> None:
        self.draft, self.version = draft, digest_of(f"{draft.title}\n{draft.text}")
        super().__init__(data, files, initial={"title": draft.title, "text": draft.text, "revises": self.version})

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.pop("revises", "") not in ("", self.version):
            self.data = {name: self.data.get(name) for name in self.fields} | {"revises": self.version}
            raise forms.ValidationError(_("This draft was changed in another tab. Save again to replace that version."))
        # A title that was read from the old text goes with it. One that the author typed stays.
        was_read = self.draft.title.rstrip("…") in clean_line(self.draft.text)
        if values.get("file") and was_read and values.get("title") == self.draft.title:
            values["title"] = ""
        return values


class JoinLibraryForm(PaperForm):
    with_text = forms.BooleanField(label="Add the whole draft as its full text, with its references", required=False)
