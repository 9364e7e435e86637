from django import forms

from ideagene.accounts import people
from ideagene.models import Role
from ideagene.projects import creation
from ideagene.web.forms import LineField


class ProjectForm(forms.Form):
    name = LineField(label="Project name", max_length=creation.MAX_NAME)


class InviteForm(forms.Form):
    name = LineField(max_length=people.MAX_NAME, help_text="They sign in with it.")
    roles = forms.MultipleChoiceField(
        choices=Role.choices,
        initial=[Role.ANNOTATOR],
        widget=forms.CheckboxSelectMultiple,
        help_text="Annotators label. Adjudicators settle conflicts on items that they did not label. "
        "Admins run the project.",
    )
