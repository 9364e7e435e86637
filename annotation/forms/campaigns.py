"""Opening, setting up and extending a campaign or a pilot."""

from typing import Any

from django import forms
from django.urls import reverse

from annotation import guidelines
from annotation.campaigns import lifecycle, pilots, spot_checks
from annotation.forms.routing import plan_fields
from annotation.kinds import AnyKind
from annotation.models import Campaign
from annotation.routing import Plan
from genomes.forms import PapersField
from genomes.vocabulary import GeneRole
from ideagene.forms import Chooser, EditForm, IdsField, LineField, TextField
from ideagene.models import Member, Project


class SettingsForm(forms.Form):
    name = LineField(max_length=lifecycle.MAX_NAME)
    annotators = forms.ModelMultipleChoiceField(
        Member.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Tick nobody to include all annotators, also those who join later.",
    )
    lease_minutes = forms.IntegerField(
        label="Lease, in minutes",
        initial=lifecycle.DEFAULT_LEASE_MINUTES,
        help_text="After this long without activity an item goes to someone else. The draft is kept.",
    )
    shows_rulings = forms.BooleanField(
        label="Show rulings while it runs",
        required=False,
        initial=True,
        help_text="Annotators read the ruling on their own answer, and this campaign's cases. They learn from that, so "
        "agreement then measures people who were corrected along the way. Without it, they read them after closing.",
    )
    spot_check_share = forms.IntegerField(
        label="Spot checks, in percent",
        required=False,
        help_text="This share of the settled items, drawn at random, is answered once more by an annotator who has "
        "not met them. It shows how often a second look overturns the gold. 0 means none.",
    )

    def __init__(self, data: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        annotators: Any = self.fields["annotators"]
        people = Member.objects.active().filter(project=project, is_annotator=True)
        annotators.queryset = people.select_related("user").order_by("user__key")


class EditSettingsForm(SettingsForm, EditForm): ...


def groups_field(kind: AnyKind, choices: list[tuple[int, str]], url: str = "") -> forms.Field:
    """A box for each group. Many groups are searched instead, through the view at `url`."""
    chooser = Chooser(url=url, things=kind.groups_title.lower(), hint="Title") if url else None
    return IdsField(choices, chooser, label=kind.groups_title, error_messages={"required": "Choose at least one."})


def scope_fields(
    form: forms.Form, project: Project, kind: AnyKind, groups: list[tuple[int, str]], url: str = ""
) -> dict[str, forms.Field]:
    """The fields that say what is asked about: groups or, if the kind takes them, single papers."""
    url = url or reverse("campaign-new-groups", args=[project.slug, kind.code])
    fields = {"groups": groups_field(kind, groups, url)}
    if kind.takes_papers:
        fields["papers"] = PapersField(project, label="Single papers", instead_of=["groups"])
        fields["groups"].required = not form.data.get("papers")
    return fields


class FateRolesField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self) -> None:
        super().__init__(
            label="Roles that need a fate",
            choices=GeneRole.choices,
            initial=GeneRole.values,
            required=False,
            help_text="Genes of other roles are shown, and need no fate or origin. Most fates of claims and deltas "
            "tell little. Ticking none is the same as ticking all.",
        )

    def clean(self, value: Any) -> list[str] | None:
        return super().clean(value) or None


class CampaignForm(SettingsForm):
    overlap = forms.IntegerField(help_text="How many people answer each item, blind to each other.")
    extra_share = forms.IntegerField(
        label="Share with more overlap, in percent",
        required=False,
        help_text="Optional, and drawn at random. Overlap 1 with 20 here doubles a fifth of the items. An item with "
        "a single answer is released only on request.",
    )
    extra_overlap = forms.IntegerField(
        label="Overlap of that share", required=False, help_text="By default one more than the rest."
    )
    assisted_share = forms.IntegerField(
        label="Assisted share, in percent",
        required=False,
        help_text="Seeing a model's draft pulls people toward it. Of the items that have one, this share is drawn "
        "at random to show it, and the rest are done unaided.",
    )

    def __init__(self, data: Any, project: Project, kind: AnyKind) -> None:
        groups = lifecycle.groups_to_open(project, kind)
        initial = {
            "name": lifecycle.default_name(project, kind.code),
            "groups": [pk for pk, _ in groups],
            "overlap": kind.default_overlap,
            "extra_share": kind.default_extra_share or None,
            "must_match": kind.default_match,
            "assisted_share": kind.default_assisted_share,
            "spot_check_share": spot_checks.PROPOSED_SHARE,
        }
        super().__init__(data, project, initial=initial)
        self.fields.update(scope_fields(self, project, kind, groups))
        self.fields["must_match"] = forms.MultipleChoiceField(
            label="Must match",
            choices=list(kind.match_options.items()),
            widget=forms.CheckboxSelectMultiple,
            help_text="Answers that differ on one of these go to an adjudicator. Other differences are released "
            "as unresolved. Ticking everything sends most items to adjudication.",
        )
        if kind.is_opinion:
            del self.fields["must_match"], self.fields["assisted_share"], self.fields["shows_rulings"]
            del self.fields["spot_check_share"]
        if kind.has_fates:
            self.fields["fate_roles"] = FateRolesField()
        self.fields.update(plan_fields())
        overlap = ["overlap", "spot_check_share", "extra_share", "extra_overlap"]
        self.order_fields(
            ["name", "groups", "papers", "annotators", *overlap, "lease_minutes", "fate_roles", "must_match"]
        )
        # The page folds away the fields whose defaults suit a first campaign, except a share that is on by default.
        self.folded = set(self.fields) - {"name", "groups", "papers", "annotators", "overlap"}
        self.folded -= {name for name in ("extra_share", "assisted_share", "spot_check_share") if initial[name]}

    def options(self) -> dict[str, Any]:
        """The arguments for `open_campaign`."""
        options = dict(self.cleaned_data)
        plan = Plan(**{name: options.pop(name) for name in plan_fields()})
        return options | {"plan": plan, "spot_check_share": options.get("spot_check_share") or 0}


class PilotForm(SettingsForm):
    size = forms.IntegerField(
        label="Items", initial=pilots.DEFAULT_SIZE, help_text="Drawn at random. More items give a narrower forecast."
    )

    def __init__(self, data: Any, project: Project, kind: AnyKind) -> None:
        groups = kind.groups(project)
        initial = {"name": pilots.default_pilot_name(project, kind.code), "groups": [pk for pk, _ in groups]}
        super().__init__(data, project, initial=initial)
        self.fields.update(scope_fields(self, project, kind, groups))
        self.fields["annotators"].help_text = "Each answers every item. Tick nobody to include all of today's."
        del self.fields["lease_minutes"], self.fields["shows_rulings"], self.fields["spot_check_share"]
        self.order_fields(["name", "size", "groups", "papers", "annotators"])
        if kind.has_fates:
            self.fields["fate_roles"] = FateRolesField()


class ExtendForm(forms.Form):
    def __init__(self, data: Any, campaign: Campaign, kind: AnyKind) -> None:
        super().__init__(data)
        url = reverse("campaign-extend-groups", args=[campaign.pk])
        self.fields.update(scope_fields(self, campaign.project, kind, lifecycle.groups_to_extend(campaign), url))
        self.fields["groups"].help_text = "Tick one that is included to add the items that it has gained since."


class ControlsForm(forms.Form):
    same_niche = forms.IntegerField(
        label="Same-niche pairs",
        initial=5,
        help_text="Papers of one domain with similar niche genes, neither of which descends from the other.",
    )
    unrelated = forms.IntegerField(
        label="Unrelated pairs", initial=5, help_text="Papers from different lineages whose niches share the least."
    )


class TrainingForm(EditForm):
    test_length = forms.IntegerField(
        label="Test length", help_text="Drawn from the qualification items. Spare ones serve a second attempt."
    )
    pass_mark = forms.IntegerField(
        label="Pass mark, in percent", help_text="Of the fields that must match, over the whole test."
    )
    check_rate = forms.IntegerField(
        label="Check rate, in percent", help_text="Of the items that a person is handed, while unseen checks last."
    )


class GuidelineForm(forms.Form):
    text = TextField(
        label="Guidelines, in Markdown", max_length=guidelines.MAX_TEXT, widget=forms.Textarea({"rows": 28})
    )
    note = TextField(
        label="Note on this version",
        required=False,
        max_length=guidelines.MAX_NOTE,
        widget=forms.Textarea({"rows": 2}),
        help_text="Optional. People read it above the changes. Quote no item that is still open.",
    )
    after_version = forms.IntegerField(widget=forms.HiddenInput)
