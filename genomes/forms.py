"""The forms for a paper, a lineage, a look-up of papers and a run of drafts."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from genomes.choosing import list_scopes, require_choosable
from genomes.extraction.runs import Choice
from genomes.genes.editor import describe_doubts
from genomes.genes.json import evidence_json, name_evidence
from genomes.genes.versions import GeneRecord
from genomes.importing.choices import FIELDS, Choices
from genomes.importing.encodings import ENCODINGS
from genomes.lineages.edits import MAX_LENGTHS
from genomes.literature.lookup import MAX_IDS
from genomes.models import Gene, Genome, Lineage, Paper
from genomes.papers import edits
from genomes.papers.catalog import get_paper, get_papers
from ideagene.errors import Refusal
from ideagene.forms import (
    MOST_LISTED,
    Chooser,
    CorrectionForm,
    EditForm,
    IdsField,
    LineField,
    StartRunForm,
    TextField,
    refusals_shown_in,
)
from ideagene.models import Project
from ideagene.text import shorten, whole_number

EXAMPLE_IDS = "10.18653/v1/N18-3011\nhttps://arxiv.org/abs/1706.03762"


class PaperChooser(Chooser):
    def __init__(self, project: Project, instead_of: Iterable[str]) -> None:
        super().__init__(things="papers", hint="Title, author, identifier or gene", instead_of=instead_of)
        self.project = project

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        self.context |= {
            "url": reverse("paper-choices", args=[self.project.slug]),
            "scopes": list_scopes(self.project, MOST_LISTED),
        }
        return super().render(name, value, attrs, renderer)


class LineagesField(IdsField):
    def __init__(self, project: Project, **options: Any) -> None:
        url = reverse("lineage-choices", args=[project.slug])
        super().__init__(
            list(project.lineages.order_by("title", "pk").values_list("pk", "title")),
            Chooser(url=url, things="lineages", hint="Title, domain or key"),
            required=False,
            error_messages={"invalid_choice": "This project has no lineage with the id %(value)s."},
            **options,
        )


class PapersField(forms.Field):
    """The ids of some of a project's papers. While any is ticked, the page hides the fields named in `instead_of`."""

    def __init__(self, project: Project, *, instead_of: Iterable[str] = (), **options: Any) -> None:
        super().__init__(widget=PaperChooser(project, instead_of), required=False, **options)
        self.project = project

    def to_python(self, value: Any) -> list[int]:
        ids = sorted({whole_number(each) or 0 for each in value})
        try:
            require_choosable(self.project, ids)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return ids


class PaperForm(CorrectionForm, EditForm):
    title = LineField(max_length=edits.MAX_LENGTHS["title"])
    short_name = LineField(required=False, help_text="Such as YOLO. Items and graphs show it in place of the title.")
    year = forms.IntegerField(required=False)
    authors = TextField(required=False, widget=forms.Textarea(attrs={"rows": 3}), help_text="One on each line.")
    venue = LineField(required=False)
    doi = LineField(label="DOI", required=False)
    arxiv_id = LineField(label="arXiv id", required=False)
    abstract = TextField(required=False, widget=forms.Textarea(attrs={"rows": 8}))

    def clean_authors(self) -> list[str]:
        return self.cleaned_data["authors"].splitlines()


class ReferenceForm(PaperForm):
    """What was read of a reference, and its paper. `cited` is the one that it is now matched to."""

    short_name = abstract = None  # type: ignore[assignment]
    title = LineField(max_length=edits.MAX_LENGTHS["title"], required=False)
    is_wrong = forms.BooleanField(required=False)
    paper = LineField(
        label="It names this paper of the project",
        required=False,
        help_text="Its id, DOI, arXiv id or title. Leave this empty to have it matched by the details above.",
    )

    def __init__(self, data: Any, *, project: Project, cited: Paper | None, **options: Any) -> None:
        super().__init__(data, **options)
        self.project = project
        if cited:
            self.fields["is_wrong"].label = f"It is not {edits.name_of(cited)}, to which it is matched"
        else:
            del self.fields["is_wrong"]

    def clean_paper(self) -> Paper | None:
        name, project = self.cleaned_data["paper"], self.project
        try:
            return get_paper(project.papers.all(), project.pk, name, project.name) if name else None
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> None:
        if not (self.cleaned_data.pop("is_wrong", False) or self.cleaned_data.get("paper")):
            self.cleaned_data.pop("paper", None)


class ChosenPapersForm(CorrectionForm):
    """The papers that were ticked in a list. The field is hidden, so its faults are those of the whole form."""

    papers = forms.Field(widget=forms.MultipleHiddenInput, required=False)

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.project = project
        self.chosen: list[Paper] = []

    def clean(self) -> None:
        with refusals_shown_in(self):
            ids = [whole_number(each) or 0 for each in self.cleaned_data["papers"] or []]
            self.chosen = self.cleaned_data["papers"] = get_papers(self.project, ids)


class LineageForm(forms.Form):
    title = LineField(max_length=MAX_LENGTHS["title"])
    domain = LineField(max_length=MAX_LENGTHS["domain"], required=False, help_text="Optional. Lists are grouped by it.")
    question = TextField(
        label="Open question",
        max_length=MAX_LENGTHS["question"],
        required=False,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="Optional. What this line of work has not solved yet.",
    )


class EditLineageForm(LineageForm, EditForm):
    def __init__(self, data: Any, lineage: Lineage) -> None:
        super().__init__(data, initial={name: getattr(lineage, name) for name in MAX_LENGTHS})


class RewordReasonForm(CorrectionForm):
    new = LineField(label="New wording", help_text="The wording of another reason joins the two.")


class LookupForm(forms.Form):
    ids = TextField(
        label="DOIs or arXiv ids",
        widget=forms.Textarea(attrs={"rows": 10, "autofocus": True, "placeholder": EXAMPLE_IDS}),
        help_text=f"Up to {MAX_IDS:,}: bare, as links, or inside a list of references. "
        "Only the ids are sent, to OpenAlex, Semantic Scholar and arXiv.",
    )


class UpdateForm(CorrectionForm):
    """Takes a file's side."""

    wording_only = forms.BooleanField(
        label="The changed genes still say the same",
        required=False,
        help_text="Tick this if only their spelling or wording was mended. Nothing is then asked again about them.",
    )

    def __init__(self, data: Any, *, has_genes: bool) -> None:
        super().__init__(data)
        if not has_genes:
            del self.fields["wording_only"]


class ChoicesForm(forms.Form):
    """How one file of a preview is read: its encoding and, in a table, the column of each field."""

    def __init__(self, data: Any, *, number: int, found: Mapping[str, Any], chosen: Choices) -> None:
        """`found` is what the preview says of the file, which it read with `chosen`."""
        super().__init__(data, prefix=f"file-{number}")
        self.chosen = chosen
        self.headings = [column["heading"] for column in table["columns"]] if (table := found.get("table")) else []
        if encoding := found.get("encoding"):
            self._add("encoding", "Encoding", ENCODINGS.items(), encoding["code"])
        options = [("", "No column"), *zip(self.headings, self.headings, strict=True)]
        for name, label in FIELDS.items() if table else ():
            self._add(name, label, options, found["table"]["fields"].get(name, ""))

    def _add(self, name: str, label: str, options: Iterable[tuple[str, str]], initial: str) -> None:
        # The lists stand beside their file, outside the element of the page's one form.
        widget = forms.Select(attrs={"form": "preview"})
        self.fields[name] = forms.ChoiceField(
            label=label, choices=list(options), initial=initial, required=False, widget=widget
        )

    def other_choices(self) -> Choices | None:
        """The choices for the next reading, or None if the person changed nothing."""
        sent = [name for name in self.changed_data if self.add_prefix(name) in self.data] if self.is_valid() else []
        if not (changed := {name: self.cleaned_data[name] for name in sent}):
            return None
        encoding = changed.pop("encoding", "")
        columns = {name: each for name, each in self.chosen.get("columns", {}).items() if each in ("", *self.headings)}
        # In another encoding, a heading that is not ASCII has other letters.
        columns = {name: each for name, each in (columns | changed).items() if each.isascii() or not encoding}
        choices: Choices = {"columns": columns} if columns else {}
        if encoding := encoding or self.chosen.get("encoding"):
            choices["encoding"] = encoding
        return choices


class UseDraftForm(CorrectionForm):
    keep = forms.TypedMultipleChoiceField(
        label="The genome's genes", coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )
    add = forms.TypedMultipleChoiceField(
        label="The draft's genes", coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, *, genome: Genome, draft: Genome) -> None:
        super().__init__(data, initial={"keep": [gene.pk for gene in genome.genes.all()]})
        fields: dict[str, Any] = self.fields
        for name, genes in (("keep", genome.genes.all()), ("add", draft.genes.all())):
            fields[name].choices = [(gene.pk, _describe(gene)) for gene in genes]


def _describe(gene: Gene) -> str:
    named = [(shorten(name_evidence(evidence_json(each)), 200), each.is_span) for each in gene.evidence.all()]
    quotes = " ".join(f"“{name}”" if is_span else f"[{name}]" for name, is_span in named)
    evidence = f"Evidence: {quotes}" if quotes else "No quote"
    return " ".join([f"{gene.get_role_display()}: {gene.content} ({evidence})", *describe_doubts(gene)])


class StartDraftingForm(StartRunForm):
    without_genes = forms.TypedChoiceField(label="Papers", coerce=lambda code: code == "without_genes")
    limit = forms.IntegerField(
        label="At most", required=False, help_text="Leave it empty for all, or try a few first to see what each costs."
    )

    def __init__(self, data: Any, project: Project, kind: str, counts: dict[str, int]) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["lineages"] = LineagesField(project, help_text="Tick none to take the whole project.")
        if not fields["lineages"].ids:
            del fields["lineages"]
        if kind == "genomes":
            fields["without_genes"].choices = [
                ("without_genes", f"Those without genes ({counts['without_genes']:,})"),
                ("all", f"All that have a text ({counts['with_text']:,})"),
            ]
            fields["without_genes"].initial = "without_genes" if counts["without_genes"] else "all"
        else:
            del fields["without_genes"]
        label = "Single papers" if kind == "genomes" else "The steps into single papers"
        fields["papers"] = PapersField(project, label=label, instead_of=["without_genes", "lineages"])
        if versions := list(project.prompt_versions.filter(kind=kind).order_by("-number").only("number", "is_default")):
            fields["prompt_version"] = forms.TypedChoiceField(
                label="Prompts",
                required=False,
                coerce=int,
                empty_value=None,
                choices=[*((each.number, f"Version {each.number}") for each in versions), (0, "Built in")],
                initial=next((each.number for each in versions if each.is_default), 0),
            )
        self.order_fields(["without_genes", "lineages", "papers", "model", "prompt_version"])

    def choice(self) -> Choice:
        given = self.cleaned_data
        if given["papers"]:
            return Choice(papers=given["papers"], limit=given["limit"])
        return Choice(given.get("lineages", ()), without_genes=given.get("without_genes", False), limit=given["limit"])


class SaveGenomeForm(CorrectionForm):
    """What the genome editor posted, and which of its changes are of wording only."""

    cards = forms.CharField(widget=forms.HiddenInput)
    text = forms.CharField(widget=forms.HiddenInput, required=False)
    contribution_type = forms.CharField(widget=forms.HiddenInput, required=False)
    wording_only = forms.TypedMultipleChoiceField(
        label="Which of these changes are wording only?",
        required=False,
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick a gene that still says the same. Its labels then stay, and nobody is asked about it again.",
    )

    def __init__(self, data: Any, reworded: Mapping[Gene, GeneRecord]) -> None:
        super().__init__(data)
        fields: dict[str, Any] = self.fields
        fields["wording_only"].choices = [
            (gene.pk, _describe_change(gene, record)) for gene, record in reworded.items()
        ]
        if not reworded:
            del fields["wording_only"]


def _describe_change(gene: Gene, record: GeneRecord) -> str:
    old, new = _words(gene), _words(record)
    marked = _mark_words(old, unlike=new), _mark_words(new, unlike=old)
    return format_html('<span class="reworded">{}: “{}”<br>becomes “{}”</span>', gene.get_role_display(), *marked)


def _words(gene: Gene | GeneRecord) -> list[str]:
    return (f"{gene.content} ({gene.constraints})" if gene.constraints else gene.content).split()


def _mark_words(words: list[str], *, unlike: list[str]) -> str:
    runs = [
        (tag, " ".join(words[start:end])) for tag, start, end, *_ in SequenceMatcher(None, words, unlike).get_opcodes()
    ]
    marked = ([run if tag == "equal" else format_html("<mark>{}</mark>", run)] for tag, run in runs if run)
    return format_html_join(" ", "{}", marked)


class LineageChangeForm(CorrectionForm):
    """An edit from the lineage editor that touches a campaign, on its way to being confirmed."""

    action = forms.ChoiceField(
        choices=[(name, name) for name in ("link", "unlink", "reverse", "remove", "delete")], widget=forms.HiddenInput
    )
    sources = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    source = forms.CharField(required=False, widget=forms.HiddenInput)
    target = forms.CharField(required=False, widget=forms.HiddenInput)
    node = forms.CharField(required=False, widget=forms.HiddenInput)
