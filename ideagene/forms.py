"""The fields and helpers that every app's forms share, and the forms of accounts, projects and model runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from html import escape
from typing import Any, cast
from urllib.parse import parse_qsl, urlencode
from zlib import crc32

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm
from django.forms.utils import flatatt
from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from ideagene.accounts import addresses, profiles, users
from ideagene.accounts.time_zones import zones_to_offer
from ideagene.corrections.making import MAX_REASON
from ideagene.errors import Invalid, Refusal, refusals_about
from ideagene.llm import config
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.models import Role, User
from ideagene.models.accounts import CareerStage, Digest, Language, ResearchField
from ideagene.projects import creation, roster_files
from ideagene.text import clean_line, clean_text

# A form lists no more choices than this. Among more, people search.
MOST_LISTED = 100


class LineField(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        return super().to_python(clean_line(value or ""))


class TextField(forms.CharField):
    widget = forms.Textarea

    def to_python(self, value: Any) -> str | None:
        return super().to_python(clean_text(value or ""))


class AddressField(LineField):
    widget = forms.EmailInput

    def __init__(self, help_text: Any = "") -> None:
        super().__init__(label=_("E-mail address"), required=False, help_text=help_text)

    def to_python(self, value: Any) -> str | None:
        try:
            return addresses.clean_address(super().to_python(value) or "")
        except Invalid as invalid:
            raise forms.ValidationError(str(invalid)) from None


@contextmanager
def refusals_shown_in(form: forms.BaseForm) -> Iterator[None]:
    """Show a Refusal that the block raises beside the field that caused it, so that nothing typed is lost."""
    try:
        yield
    except Invalid as invalid:
        for field, messages in invalid.errors.items():
            form.add_error(field if field in form.fields else None, forms.ValidationError(messages))
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def status_of(form: forms.BaseForm) -> int:
    return 400 if form.errors else 200


class EditForm(forms.Form):
    """Edits stored values, its `initial`, without undoing what someone saved while the page was open.

    A field that the person left alone, or that their page lacked, takes the newer value. One that both changed is
    refused once. A checksum gives a short value away, so the form must have no field that its reader may not see.
    """

    def shown_input(self) -> SafeString:
        """A checksum of each stored value, for the browser to send back. `parts/fields.html` renders it."""
        checksums = urlencode({field.name: _checksum(field, field.initial) for field in self})
        return format_html('<input type="hidden" name="shown" value="{}">', checksums)

    def full_clean(self) -> None:
        shown = dict(parse_qsl(self.data.get("shown", "")))
        newer = [each for each in self if shown and shown.get(each.name) != _checksum(each, each.initial)]
        outdated = []
        for field in newer:
            if shown.get(field.name) in (None, _checksum(field, field.data)):
                data = self.data = copy(cast(QueryDict, self.data))
                data.setlist(field.html_name, _texts(field, field.initial))
            elif _texts(field, field.data) != _texts(field, field.initial):
                outdated.append(field.name)
        super().full_clean()
        for name in outdated:
            message = gettext("Someone changed this meanwhile. Send it again to replace theirs.")
            self.add_error(name, forms.ValidationError(message, code="outdated"))


def _texts(field: forms.BoundField, value: Any) -> list[str]:
    """A stored or a sent value, in one spelling that a browser could send."""
    value = field.field.prepare_value(value)
    values = value if isinstance(value, list | tuple) else [value]
    texts = (str(each).replace("\r\n", "\n").strip() for each in values if each is not None)
    return sorted(filter(None, texts))


def _checksum(field: forms.BoundField, value: Any) -> str:
    return str(crc32(ascii(_texts(field, value)).encode()))


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _("The name or the password is wrong."),
    }

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["username"].label = _("Name")


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        max_length=500,
        help_text=_("At least 10 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("Password again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )
    email = AddressField(_("If you forget your password, a link goes to this address."))

    def __init__(self, data: Any, user: User | None) -> None:
        super().__init__(data, initial={"email": user.email if user else ""})
        self.user = user
        if not settings.MAIL_SERVER or (data and "email" not in data):
            del self.fields["email"]

    def clean_password(self) -> str:
        user = self.user or User(username=self.cleaned_data.get("name", ""))
        password_validation.validate_password(self.cleaned_data["password"], user)
        return self.cleaned_data["password"]

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError(gettext("The two passwords differ."))
        return self.cleaned_data["again"]


class FirstAdminForm(NewPasswordForm):
    name = LineField(label=_("Your name"), max_length=users.MAX_NAME, help_text=_("You sign in with it."))
    field_order = ["name"]


class ForgottenPasswordForm(forms.Form):
    who = LineField(label=_("Your name or e-mail address"), max_length=addresses.MAX_ADDRESS)


class OwnMailForm(EditForm):
    email = AddressField()
    password = forms.CharField(
        label=_("Your password"),
        help_text=_("Needed only to change the address."),
        required=False,
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
    digest = forms.ChoiceField(label=_("Mail me a digest of waiting work"), choices=Digest.choices)
    wants_news = forms.BooleanField(label=_("Mail me about replies and announcements"), required=False)

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, initial={"email": user.email, "digest": user.digest, "wants_news": user.wants_news})
        self.user = user
        if not user.has_usable_password():
            del self.fields["password"]

    def clean_password(self) -> str:
        password, email = self.cleaned_data["password"], self.cleaned_data.get("email", self.user.email)
        if not addresses.is_same_address(email, self.user.email) and not self.user.check_password(password):
            raise forms.ValidationError(gettext("Enter your present password to change the address."))
        return password


class TokenForm(forms.Form):
    name = LineField(label=_("What the token is for"), max_length=80)


class ProfileForm(EditForm):
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("As in my browser")), *Language.choices]
    )
    time_zone = forms.ChoiceField(label=_("Time zone"), required=False)
    field = forms.ChoiceField(
        label=_("Field of research"), required=False, choices=[("", _("Not stated")), *ResearchField.choices]
    )
    career_stage = forms.ChoiceField(
        label=_("Career stage"), required=False, choices=[("", _("Not stated")), *CareerStage.choices]
    )
    credit_name = LineField(
        label=_("Name to be thanked by"), required=False, max_length=User._meta.get_field("credit_name").max_length
    )
    credited_in = forms.MultipleChoiceField(
        label=_("Thank me by name in the releases of"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=_(
            "Nobody is named unless they ask. The list of names does not say who gave which answer. "
            "A release that has been made cannot be changed."
        ),
    )

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data, initial=profiles.profile_of(user))
        offered = zones_to_offer()
        zones = offered if user.time_zone in ("", *offered) else [user.time_zone, *offered]
        fields: dict[str, Any] = self.fields
        fields["time_zone"].choices = [("", _("As in my browser")), *((z, z.replace("_", " ")) for z in zones)]
        fields["credited_in"].choices = [(m.project.slug, m.project.name) for m in profiles.own_memberships(user)]


class ProjectForm(forms.Form):
    name = LineField(label=_("Project name"), max_length=creation.MAX_NAME)


class InviteForm(forms.Form):
    name = LineField(max_length=users.MAX_NAME, help_text="They sign in with it.")
    email = AddressField("Optional.")
    roles = forms.MultipleChoiceField(
        choices=Role.choices,
        initial=[Role.ANNOTATOR],
        widget=forms.CheckboxSelectMultiple,
        help_text="Annotators label. Adjudicators settle conflicts on items that they did not label. "
        "Curators keep the papers and lineages. Viewers read progress and results. Admins run the project.",
    )


class RolesForm(EditForm):
    roles = forms.MultipleChoiceField(choices=Role.choices, required=False)


class AddressForm(forms.Form):
    email = AddressField()


class RosterForm(forms.Form):
    file = forms.FileField(label="A CSV or XLSX file", required=False)
    table = forms.CharField(
        label="Or paste the table",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "name, email, role\nAna Ruiz, ana@lab.example, annotator"}),
    )
    role = forms.ChoiceField(label="Role where a row gives none", required=False, choices=[("", "–"), *Role.choices])

    def roster(self) -> roster_files.Roster:
        file, text = self.cleaned_data["file"], self.cleaned_data["table"]
        if not (file or text.strip()):
            raise Invalid({"file": ["Choose a file, or paste a table."]})
        content = file.read(roster_files.MAX_BYTES + 1) if file else text.encode(errors="replace")
        with refusals_about(file.name if file else "The pasted table"):
            return roster_files.read_roster(content, default_role=self.cleaned_data["role"])


class CorrectionForm(forms.Form):
    """A subclass adds the fields of its correction, which come before `reason`."""

    reason = LineField(
        required=False,
        max_length=MAX_REASON,
        help_text="Admins read it, and so do the readers of the next release. Name no label and no person.",
    )

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.fields["reason"] = self.fields.pop("reason")


class RenameProjectForm(CorrectionForm, ProjectForm): ...


class BudgetField(forms.IntegerField):
    def __init__(self, label: str = "Budget, in tokens") -> None:
        advice = "The run stops before it would spend more. You can then raise the budget and go on."
        super().__init__(label=label, initial=DEFAULT_BUDGET, help_text=advice)


def model_choices(models: Iterable[config.Model]) -> list[tuple[str, str]]:
    return [(model.name, str(model)) for model in models]


class StartRunForm(forms.Form):
    """A subclass adds the fields of its kind of run, which come between `model` and `budget`.

    `problem` says why there is no model to choose. `fault` is set too if the cause is an error in the settings.
    """

    model = forms.ChoiceField()
    budget = BudgetField()

    def __init__(self, data: Any, **options: Any) -> None:
        super().__init__(data, **options)
        try:
            models, self.fault = config.models(), ""
        except Refusal as refusal:
            models, self.fault = [], str(refusal)
        self.problem = "" if models else self.fault or config.NONE_SET
        fields: dict[str, Any] = self.fields
        fields["model"].choices = model_choices(models)
        fields["budget"] = fields.pop("budget")


class RetryForm(forms.Form):
    budget = forms.IntegerField(label="Budget for the whole run, in tokens")


class LongSelect(forms.Select):
    """A select of thousands of choices, without groups. Django would render a template for each."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value) or []
        options = "".join(
            f'<option value="{escape(str(key))}"{" selected" * (str(key) in chosen)}>{escape(str(label))}</option>'
            for key, label in self.choices
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, SafeString(options))


class Chooser(forms.Widget):
    """Chooses rows by searching and ticking. The ids travel in one field, so that thousands stay light.

    The `url` in its context is that of a view which returns `web.choosers.chooser_response`.
    """

    template_name = "parts/chooser.html"
    use_fieldset = True

    def __init__(self, **context: Any) -> None:
        super().__init__()
        self.context = context

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[str]:
        return " ".join(map(str, data.getlist(name))).split()

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return {"widget": {"name": name, "value": " ".join(map(str, value or []))}, **self.context}

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        return render_to_string(self.template_name, self.get_context(name, value, attrs))


class IdsField(forms.TypedMultipleChoiceField):
    """The ids of some of the choices. A few have a box each, and among many people search and tick in the chooser."""

    def __init__(
        self,
        choices: Sequence[tuple[int, str]],
        chooser: Chooser | None,
        *,
        describe: Callable[[int, str], str] = lambda pk, title: title,
        **options: Any,
    ) -> None:
        """`describe` makes the label of a box from a choice."""
        if chooser and len(choices) > MOST_LISTED:
            super().__init__(widget=chooser, coerce=int, **options)
        else:
            boxes = [(pk, describe(pk, title)) for pk, title in choices]
            super().__init__(choices=boxes, widget=forms.CheckboxSelectMultiple, coerce=int, **options)
        self.ids = {str(pk) for pk, _ in choices}

    def valid_value(self, value: Any) -> bool:
        """Django would go through all the choices for each ticked one."""
        return value in self.ids
