"""The arena's forms: for questions and proposals, for starting runs, and for filtering a leaderboard."""

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, cast

from django import forms
from django.forms import model_to_dict
from django.utils.translation import gettext_lazy, gettext_noop

from arena.battles.runs import DEFAULT_LIMIT
from arena.battles.votes import DIMENSIONS
from arena.blinding import visible_systems
from arena.leaderboard.ballots import Ballot
from arena.leaderboard.selection import DOUBTS, FILTERS, MODELS, PEOPLE, VoteFilter, distinct_values
from arena.leaderboard.vote_files import read_ballots
from arena.models import Proposal, Question, Setting, System
from arena.proposals import generation, imports, questions, submissions
from genomes.importing.readers import MAX_TITLE
from ideagene.errors import Invalid, Refusal, refusals_about
from ideagene.forms import (
    BudgetField,
    CorrectionForm,
    EditForm,
    LineField,
    LongSelect,
    StartRunForm,
    TextField,
    model_choices,
)
from ideagene.language import translated
from ideagene.llm.config import Model
from ideagene.models import Member, Project
from ideagene.text import clean_line, shorten

if TYPE_CHECKING:
    from arena.leaderboard.boards import Board

SETTING_CHOICES = [
    (Setting.QUESTION.value, "Question: nothing more"),
    (Setting.LIBRARY.value, "Library: shuffled summaries"),
    (Setting.LINEAGE.value, "Lineage: genes and diffs"),
]
# These limits are low because an upload is ranked within its request. The command takes larger files.
UPLOAD_BYTES, UPLOAD_ROWS, UPLOAD_SYSTEMS = 20_000_000, 50_000, 200
_BLANK_LABELS = {
    "setting": gettext_noop("All"),
    "domain": gettext_noop("All"),
    "criterion": gettext_noop("The whole proposal"),
    "judge": gettext_noop("All"),
}


class WordingForm(forms.Form):
    title = LineField(max_length=MAX_TITLE, help_text="Its field, in a few words. Writers see it too.")
    text = TextField(label="Question", max_length=questions.MAX_LENGTH, help_text="In Markdown.")
    domain = LineField(max_length=MAX_TITLE, required=False, help_text="Reports and the leaderboard group by it.")


class EditQuestionForm(WordingForm, CorrectionForm, EditForm):
    asks_the_same = forms.BooleanField(
        label="The new text asks the same",
        required=False,
        help_text="Tick this to mend a text that proposals have answered. They stay, with their votes and scores.",
    )

    def __init__(self, data: Any, question: Question) -> None:
        super().__init__(data, initial=model_to_dict(question))
        if not (question.text and question.proposals.exists()):
            del self.fields["asks_the_same"]


class QuestionField(forms.ModelChoiceField):
    """Two questions can have one title, so each is shown with its key."""

    def label_from_instance(self, question: Any) -> str:
        return f"{shorten(question.title, 70)} ({shorten(question.key, 40)})"


class MergeQuestionForm(CorrectionForm):
    into = QuestionField(
        None, label="The question that stays", help_text="If a system answered both, its proposal for this one stays."
    )

    def __init__(self, data: Any, question: Question) -> None:
        super().__init__(data)
        others = questions.questions_of(question.project).exclude(pk=question.pk)
        cast(forms.ModelChoiceField, self.fields["into"]).queryset = others.order_by("title", "pk")


class QuestionForm(WordingForm):
    lineage: forms.Field = forms.ModelChoiceField(
        None,
        required=False,
        widget=LongSelect,
        help_text="The library and lineage settings need one.",
    )
    key = LineField(
        max_length=questions.MAX_KEY, required=False, help_text="What files call it. By default, made from the title."
    )

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        lineages = project.lineages.order_by("title", "pk").only("project", "title")
        cast(forms.ModelChoiceField, self.fields["lineage"]).queryset = lineages
        self.fields["lineage"].widget.choices = [("", "None: it stands alone"), *lineages.values_list("pk", "title")]


class PromptsForm(forms.Form):
    """The questions and settings to write for."""

    settings = forms.MultipleChoiceField(
        choices=SETTING_CHOICES,
        initial=Setting.values,
        widget=forms.CheckboxSelectMultiple,
        help_text="A question that stands alone has only the first.",
    )
    questions = forms.TypedMultipleChoiceField(
        required=False, coerce=int, widget=forms.CheckboxSelectMultiple, help_text="Tick none to take them all."
    )
    seed = forms.IntegerField(initial=generation.DEFAULT_SEED, help_text="It decides the library's order.")

    def __init__(self, data: Any, project: Project) -> None:
        super().__init__(data)
        self.worded = list(questions.questions_of(project).exclude(text=""))
        cast(forms.ChoiceField, self.fields["questions"]).choices = [(each.pk, each.title) for each in self.worded]

    def chosen(self) -> list[Question]:
        ticked = set(self.cleaned_data["questions"])
        return [question for question in self.worded if not ticked or question.pk in ticked]


class GenerateForm(PromptsForm, StartRunForm):
    system = LineField(
        label="Name on the leaderboard",
        max_length=submissions.MAX_NAME,
        required=False,
        help_text="By default, the model's.",
    )
    field_order = ["model", "system"]


class UploadProposalForm(forms.Form):
    question: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    system = LineField(
        label="System or person", max_length=submissions.MAX_NAME, help_text="A member named here never judges it."
    )
    setting = forms.ChoiceField(label="What the writer saw", choices=SETTING_CHOICES)
    file = forms.FileField(label="A Markdown or JSON file", required=False)
    content = TextField(label="Or its text", required=False)

    def __init__(self, data: Any, files: Any, project: Project, question: str | None) -> None:
        super().__init__(data, files, initial={"question": question})
        cast(forms.ModelChoiceField, self.fields["question"]).queryset = questions.questions_of(project).only("title")

    def content_and_origin(self) -> tuple[str, str]:
        file, typed = self.cleaned_data["file"], self.cleaned_data["content"]
        if bool(file) == bool(typed):
            raise Refusal("Give a file or a text: one of the two.")
        if typed:
            return typed, "typed in"
        name = clean_line(file.name)
        with refusals_about(name):
            return imports.read_content(file.read(imports.MAX_PROPOSAL_BYTES + 1), name), name


class ProposalTextForm(forms.Form):
    content = TextField(label="Text", widget=forms.Textarea({"rows": 28}))


class EditProposalForm(ProposalTextForm, CorrectionForm):
    pass


class MoveProposalForm(CorrectionForm, EditForm):
    question = QuestionField(None, empty_label=None)
    setting = forms.ChoiceField(label="What the writer saw", choices=SETTING_CHOICES)

    def __init__(self, data: Any, proposal: Proposal) -> None:
        super().__init__(data, initial={"question": proposal.question_id, "setting": proposal.setting})
        asked = questions.questions_of(proposal.question.project)
        cast(forms.ModelChoiceField, self.fields["question"]).queryset = asked.order_by("title", "pk")


class RenameSystemForm(CorrectionForm):
    name = LineField(max_length=submissions.MAX_NAME)
    keeps_old_names = forms.BooleanField(
        label="Its earlier names still mean this system",
        required=False,
        initial=True,
        help_text="In files and exam sittings. Untick this if a name belongs to another system.",
    )


class MergeSystemForm(CorrectionForm):
    into: forms.Field = forms.ModelChoiceField(
        None,
        label="The system that stays",
        help_text="Where both answered one question in one setting, its proposal stays. Votes between the two are "
        "set aside.",
    )

    def __init__(self, data: Any, system: System, admin: Member) -> None:
        super().__init__(data)
        others = visible_systems(admin).exclude(pk=system.pk)
        cast(forms.ModelChoiceField, self.fields["into"]).queryset = others.order_by("name")


class AuthorsForm(EditForm):
    authors: forms.Field = forms.ModelMultipleChoiceField(
        None,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Those who wrote or built it. They are given no battle that it is in.",
    )

    def __init__(self, data: Any, project_id: int, authors: list[Member]) -> None:
        super().__init__(data, initial={"authors": authors})
        members = Member.objects.filter(project=project_id).select_related("user")
        cast(forms.ModelChoiceField, self.fields["authors"]).queryset = members.order_by("user__username")


class PanelForm(forms.Form):
    models = forms.MultipleChoiceField(
        label="Judges", widget=forms.CheckboxSelectMultiple, error_messages={"required": "Tick at least one judge."}
    )
    setting = forms.ChoiceField(required=False, choices=[("", "All"), *Setting.choices])
    afresh = forms.TypedChoiceField(
        label="Proposals",
        required=False,
        coerce=bool,
        empty_value=False,  # type: ignore[arg-type]
        choices=[("", "Those that lack one of these judges"), ("yes", "All afresh, in place of their scores")],
        help_text="Score afresh after a lineage has changed, or a judge's context was raised. "
        "A score counts until its new one is there.",
    )
    limit = forms.IntegerField(label="At most", required=False, help_text="Try a few first to see what each costs.")
    budget = BudgetField("Budget for each judge, in tokens")

    def __init__(self, data: Any, judges: list[Model], panel: list[Model]) -> None:
        super().__init__(data, initial={"models": [model.name for model in panel]})
        cast(forms.ChoiceField, self.fields["models"]).choices = model_choices(judges)


class JudgeForm(StartRunForm):
    only_judged = forms.TypedChoiceField(
        label="Pairs",
        choices=[("all", "People's first, then any"), ("judged", "Only people's")],
        help_text="Pairs that people have judged show whether the model can be believed.",
        coerce=lambda code: code == "judged",
    )
    limit = forms.IntegerField(
        label="At most", initial=DEFAULT_LIMIT, help_text="Each battle takes two calls, one in each order."
    )


_DOUBTS = [(name, gettext_lazy(text)) for name, text in DOUBTS.items()]


class VoteFilterForm(forms.Form):
    """A filter takes any text. `select_ballots` refuses a value that no vote has."""

    judges = forms.ChoiceField(
        label=gettext_lazy("Judged by"),
        choices=[
            ("", gettext_lazy("Whoever voted")),
            (PEOPLE, gettext_lazy("People")),
            (MODELS, gettext_lazy("Models")),
        ],
        required=False,
    )
    judge = forms.CharField(label=gettext_lazy("Judge"), required=False, strip=False)
    setting = forms.CharField(label=gettext_lazy("Setting"), required=False)
    domain = forms.CharField(label=gettext_lazy("Domain"), required=False, strip=False)
    criterion = forms.CharField(label=gettext_lazy("Criterion"), required=False, strip=False)
    dimension = forms.ChoiceField(
        label=gettext_lazy("Dimension"),
        choices=[("", gettext_lazy("Overall")), *((name, gettext_lazy(name.capitalize())) for name in DIMENSIONS)],
        required=False,
    )
    without = forms.MultipleChoiceField(
        label=gettext_lazy("Leave out votes"), choices=_DOUBTS, widget=forms.CheckboxSelectMultiple, required=False
    )
    bootstrap = forms.BooleanField(label=gettext_lazy("Check the intervals by bootstrap"), required=False)

    def choice(self) -> VoteFilter:
        if not self.is_valid():
            raise Invalid({field: list(map(str, errors)) for field, errors in self.errors.items()})
        return VoteFilter(**{field.name: self.cleaned_data[field.name] for field in fields(VoteFilter)})


class VoteFileForm(VoteFilterForm):
    file = forms.FileField(
        label=gettext_lazy("A table of battles"),
        help_text=gettext_lazy(
            "CSV, XLSX or JSON with left, right and winner, and maybe prompt and judge. It is not kept."
        ),
    )
    field_order = ["file"]

    def board(self) -> tuple["Board", list[str]]:
        """The file's board, and warnings about the file."""
        from arena.leaderboard.boards import build_board

        choice, file, bootstrap = self.choice(), self.cleaned_data["file"], self.cleaned_data["bootstrap"]
        ballots, warnings = read_ballots(file, file.name, max_bytes=UPLOAD_BYTES, max_rows=UPLOAD_ROWS)
        return build_board(ballots, choice, with_bootstrap=bootstrap, most_systems=UPLOAD_SYSTEMS), warnings


def make_filter_form(ballots: Sequence[Ballot], choice: VoteFilter, *, bootstrap: bool) -> VoteFilterForm:
    """The form as the page shows it: with the values that votes have, and without the filters that change nothing."""
    form = VoteFilterForm(initial=vars(choice) | {"bootstrap": bootstrap})
    # The page has links for the two boards.
    form.fields["judges"].widget = forms.HiddenInput()
    on_board = [ballot for ballot in ballots if ballot.is_model == (choice.judges == MODELS)]
    for field in FILTERS:
        values = distinct_values(on_board if field == "judge" else ballots, field)
        if len(values) < (1 if field == "criterion" else 2) and not getattr(choice, field):
            del form.fields[field]
        else:
            choices = [
                ("", translated(_BLANK_LABELS[field])),
                *((value, translated(value) if field == "setting" else shorten(value, 60)) for value in values),
            ]
            form.fields[field].widget = forms.Select(choices=choices)
    doubts = [(name, text) for name, text in _DOUBTS if any(getattr(ballot, name) for ballot in ballots)]
    if doubts:
        form.fields["without"].widget = forms.CheckboxSelectMultiple(choices=doubts)
    else:
        del form.fields["without"]
    return form
