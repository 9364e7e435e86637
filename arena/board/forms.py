from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING

from django import forms

from arena.battles.votes import DIMENSIONS
from arena.board.ballots import Ballot
from arena.board.choosing import DOUBTS, FILTERS, MODELS, PEOPLE, Choice, values_of
from arena.board.files import read_ballots
from ideagene.errors import Invalid
from ideagene.text import shorten

if TYPE_CHECKING:
    from arena.board.boards import Board

# An upload is worked on within its request. The command takes larger files.
UPLOAD_BYTES, UPLOAD_ROWS, UPLOAD_SYSTEMS = 20_000_000, 50_000, 200
_ALL = {"setting": "All", "domain": "All", "criterion": "The whole proposal", "judge": "All"}


class ChoiceForm(forms.Form):
    """A filter takes any text. `select` says when no vote has it."""

    judges = forms.ChoiceField(
        label="Judged by", choices=[("", "Whoever voted"), (PEOPLE, "People"), (MODELS, "Models")], required=False
    )
    judge = forms.CharField(required=False, strip=False)
    setting = forms.CharField(required=False)
    domain = forms.CharField(required=False, strip=False)
    criterion = forms.CharField(required=False, strip=False)
    dimension = forms.ChoiceField(
        choices=[("", "Overall"), *((name, name.capitalize()) for name in DIMENSIONS)], required=False
    )
    without = forms.MultipleChoiceField(
        label="Leave out votes", choices=list(DOUBTS.items()), widget=forms.CheckboxSelectMultiple, required=False
    )
    bootstrap = forms.BooleanField(label="Check the intervals by bootstrap", required=False)

    def choice(self) -> Choice:
        if not self.is_valid():
            raise Invalid({field: list(map(str, errors)) for field, errors in self.errors.items()})
        return Choice(**{field.name: self.cleaned_data[field.name] for field in fields(Choice)})


class FileForm(ChoiceForm):
    file = forms.FileField(
        label="A table of battles",
        help_text="CSV or XLSX with the columns left, right and winner, and maybe prompt and judge. It is not kept.",
    )
    field_order = ["file"]

    def board(self) -> tuple["Board", list[str]]:
        """With warnings about the file."""
        from arena.board.boards import board_of

        choice, file, bootstrap = self.choice(), self.cleaned_data["file"], self.cleaned_data["bootstrap"]
        ballots, warnings = read_ballots(file, file.name, max_bytes=UPLOAD_BYTES, max_rows=UPLOAD_ROWS)
        return board_of(ballots, choice, with_bootstrap=bootstrap, most_systems=UPLOAD_SYSTEMS), warnings


def filters_for(ballots: Sequence[Ballot], choice: Choice, *, bootstrap: bool) -> ChoiceForm:
    """The form as the page shows it: with the values that votes have, and without the filters that change nothing."""
    form = ChoiceForm(initial=vars(choice) | {"bootstrap": bootstrap})
    # The page has links for the two boards.
    form.fields["judges"].widget = forms.HiddenInput()
    on_board = [ballot for ballot in ballots if ballot.is_model == (choice.judges == MODELS)]
    for field in FILTERS:
        values = values_of(on_board if field == "judge" else ballots, field)
        if len(values) < (1 if field == "criterion" else 2) and not getattr(choice, field):
            del form.fields[field]
        else:
            form.fields[field].widget = forms.Select(
                choices=[("", _ALL[field]), *((v, shorten(v, 60)) for v in values)]
            )
    doubts = [(name, text) for name, text in DOUBTS.items() if any(getattr(ballot, name) for ballot in ballots)]
    if doubts:
        form.fields["without"].widget = forms.CheckboxSelectMultiple(choices=doubts)
    else:
        del form.fields["without"]
    return form
