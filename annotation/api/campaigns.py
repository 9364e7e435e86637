"""The API routes with which an admin runs campaigns, looks into their items, and publishes guidelines."""

from typing import TypedDict

from django.http import FileResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access
from annotation.api.custom_questions import custom_questions_field
from annotation.api.routing import PlanSerializer, pop_plan
from annotation.api.work import WithId
from annotation.blinding import may_see_totals
from annotation.campaigns import items, lifecycle, progress
from annotation.campaigns.spot_checks import SpotCheckReport, report_for
from annotation.diffs.controls import add_controls
from annotation.guidelines import current_guideline, publish_guideline
from annotation.kinds import KINDS
from annotation.models import Campaign, Guideline, Item
from annotation.reports.next_steps import opening_warnings
from annotation.routing import Plan
from annotation.web import export_response
from annotation.work import adjudication
from ideagene.access import member_of
from ideagene.api.base import paged, read_body
from ideagene.api.schema import Page, TypedField, operation, serializer_for
from ideagene.errors import Invalid
from ideagene.models import Role
from ideagene.projects.membership import get_member


def fate_roles_field() -> serializers.ListField:
    text = "For diffs, the roles whose genes need a fate or an origin. By default all."
    return serializers.ListField(child=serializers.CharField(), required=False, allow_null=True, help_text=text)


class CampaignSerializer(serializers.ModelSerializer[Campaign]):
    must_match = TypedField(list[str])
    fate_roles = serializers.ListField(child=serializers.CharField(), allow_null=True, help_text="Null means all.")

    class Meta:
        model = Campaign
        fields = [
            *["id", "name", "kind", "status", "overlap", "extra_share", "extra_overlap"],
            *["lease_minutes", "assisted_share", "must_match", "fate_roles", "spot_check_share"],
        ]


class CampaignProgressSerializer(CampaignSerializer):
    counts = serializers.SerializerMethodField(help_text="Items by state, and `answers`. A viewer may have `hidden`.")
    spot_checks = serializers.SerializerMethodField(
        help_text="The share overturned on re-check. Null without spot checks, or if the caller is blind to an item."
    )

    class Meta(CampaignSerializer.Meta):
        fields = [*CampaignSerializer.Meta.fields, "counts", "spot_checks"]

    def get_spot_checks(self, campaign: Campaign) -> SpotCheckReport | None:
        return report_for(campaign, self.context["reader"])

    def get_counts(self, campaign: Campaign) -> dict[str, int]:
        counts, reader = progress.item_counts(campaign), self.context["reader"]
        if may_see_totals(campaign, reader):
            return counts
        return counts | dict.fromkeys(Item.State.values, 0) | progress.seen_item_counts(campaign, reader)


class SettingsSerializer(serializers.Serializer):
    name = serializers.CharField(required=False)
    lease_minutes = serializers.IntegerField(required=False)
    annotators = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By name. With none, all annotators take part."
    )
    shows_rulings = serializers.BooleanField(required=False, help_text="Annotators read rulings before it closes.")
    spot_check_share = serializers.IntegerField(
        required=False, help_text="The percentage of settled items that are answered again, blind. 0 stops that."
    )


def papers_field() -> serializers.ListField:
    text = "For genomes: the ids of single papers, in place of lineages and groups."
    return serializers.ListField(child=serializers.IntegerField(), required=False, allow_empty=False, help_text=text)


class NewCampaignSerializer(PlanSerializer, SettingsSerializer):
    kind = serializers.ChoiceField(KINDS.names())
    lineages = serializers.ListField(child=serializers.IntegerField(), required=False)
    groups = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="For battles, the ids of questions."
    )
    papers = papers_field()
    overlap = serializers.IntegerField(required=False)
    extra_share = serializers.IntegerField(required=False, help_text="The percentage of items with more overlap.")
    extra_overlap = serializers.IntegerField(required=False, help_text="Theirs. By default one more than the rest.")
    assisted_share = serializers.IntegerField(required=False)
    must_match = serializers.ListField(child=serializers.CharField(), required=False)
    fate_roles = fate_roles_field()
    custom_questions = custom_questions_field()


class ControlsSerializer(serializers.Serializer):
    same_niche = serializers.IntegerField(default=0)
    unrelated = serializers.IntegerField(default=0)


class StatusSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Campaign.Status.values)


class ExtensionSerializer(serializers.Serializer):
    groups = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62),
        required=False,
        help_text="For diffs, the ids of lineages.",
    )
    papers = papers_field()

    def validate(self, given: dict[str, list[int]]) -> dict[str, list[int]]:
        if not given:
            raise serializers.ValidationError({"groups": ["Give `groups` or `papers`."]})
        return given


class ItemCount(TypedDict):
    items: int


class Opened(WithId, ItemCount): ...


class OpenedCampaign(Opened):
    warnings: list[str]


@operation("list_campaigns", Page("campaigns", CampaignSerializer), method="GET")
@operation("open_campaign", {201: OpenedCampaign}, body=NewCampaignSerializer, method="POST")
@api_view(["GET", "POST"])
def open_campaign(request: Request, slug: str) -> Response:
    """List the campaigns, or open one: by default over everything, for all annotators."""
    admin = member_of(request, slug, Role.VIEWER)
    if request.method != "POST":
        return paged(request, admin.project.campaigns.order_by("pk"), "campaigns", CampaignSerializer)
    options = read_body(request, NewCampaignSerializer, ignore_unknown=True)
    options["annotators"] = {get_member(admin.project, name) for name in options.get("annotators", [])}
    if "lineages" in options:
        options["groups"] = [*options.get("groups", []), *KINDS[options["kind"]].groups_in(options.pop("lineages"))]
    plan = Plan(**pop_plan(admin.project, options))
    campaign = lifecycle.open_campaign(project=admin.project, plan=plan, by=admin, **options)
    warnings = lifecycle.warn_about_left_out(campaign, options.get("papers", ())) + opening_warnings(campaign)
    opened = OpenedCampaign(id=campaign.pk, items=campaign.items.count(), warnings=warnings)
    return Response(opened, status=201)


@operation("add_controls", ControlsSerializer, body=ControlsSerializer)
@api_view(["POST"])
def controls(request: Request, campaign_id: int) -> Response:
    """Add same-niche and unrelated pairs to a diff campaign. The reply says how many could be found."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    wanted = read_body(request, ControlsSerializer, ignore_unknown=True)
    return Response(add_controls(campaign=campaign, by=admin, **wanted))


@operation("set_status", {200: StatusSerializer, 409: "It is closed."}, body=StatusSerializer)
@api_view(["POST"])
def set_status(request: Request, campaign_id: int) -> Response:
    """Pause, resume or close a campaign or a pilot. Closing is for good."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    body = read_body(request, StatusSerializer, ignore_unknown=True)
    lifecycle.set_status(campaign=campaign, status=Campaign.Status(body["status"]), by=admin)
    return Response(body)


@operation("change_campaign", SettingsSerializer, body=SettingsSerializer)
@api_view(["POST"])
def settings(request: Request, campaign_id: int) -> Response:
    """Change a campaign's name, lease, annotators, spot checks or showing of rulings. What is left out stays."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    given = {name: getattr(campaign, name) for name in ("name", "lease_minutes", "shows_rulings", "spot_check_share")}
    given |= read_body(request, SettingsSerializer)
    names = given.pop("annotators", None)
    people = None if names is None else {get_member(admin.project, name) for name in names}
    lifecycle.change_settings(campaign=campaign, annotators=people, by=admin, **given)
    return Response(given | {"annotators": sorted(map(str, campaign.annotators.all()))})


@operation("extend_campaign", {200: ItemCount, 409: "It is closed."}, body=ExtensionSerializer)
@api_view(["POST"])
def extend(request: Request, campaign_id: int) -> Response:
    """Add the items of these groups that the campaign lacks."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    return Response({"items": lifecycle.extend(campaign=campaign, by=admin, **read_body(request, ExtensionSerializer))})


@operation("requeue_outdated", {200: ItemCount, 409: "It is closed."})
@api_view(["POST"])
def requeue_outdated(request: Request, campaign_id: int) -> Response:
    """Ask again about the items whose genomes or texts have changed since."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    return Response({"items": len(lifecycle.requeue_outdated(campaign=campaign, by=admin))})


@operation("campaign", CampaignProgressSerializer)
@api_view(["GET"])
def campaign_detail(request: Request, campaign_id: int) -> Response:
    """A campaign's settings and progress, for an admin or a viewer."""
    campaign, reader = access.campaign_for(request, campaign_id, Role.VIEWER)
    return Response(CampaignProgressSerializer(campaign, context={"reader": reader}).data)


@operation("export_campaign", OpenApiTypes.BINARY)
@api_view(["GET"])
def export(request: Request, campaign_id: int) -> FileResponse:
    """Every item with its answers, rulings and gold, as JSON Lines. It is refused to an admin who must stay blind."""
    return export_response(*access.campaign_for(request, campaign_id, Role.ADMIN))


_WRONG_STATE = "The item is not in a state for that."


class ItemRowSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    state = serializers.CharField(source="seen_state")


class ItemSerializer(ItemRowSerializer):
    state = serializers.CharField()
    history = serializer_for(items.HistoryEntry)(many=True)


class ReopeningSerializer(serializers.Serializer):
    reason = serializers.CharField()


@operation("list_items", Page("items", ItemRowSerializer), parameters=[OpenApiParameter("show")])
@api_view(["GET"])
def item_list(request: Request, campaign_id: int) -> Response:
    """A campaign's items, or those in the state `show`. The state is `hidden` where the caller must stay blind."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.VIEWER)
    if (selection := request.query_params.get("show", "")) not in ("", *items.SELECTIONS):
        raise Invalid({"show": [f"Choose one of: {', '.join(items.SELECTIONS)}."]})
    rows = items.list_items(campaign, admin, selection).defer("shown", "suggestion")
    return paged(request, rows, "items", ItemRowSerializer)


@operation("item", ItemSerializer)
@api_view(["GET"])
def item_detail(request: Request, item_id: int) -> Response:
    """An item's answers, rulings and gold. Whoever reads them is never given the item."""
    item, admin = access.item_for(request, item_id)
    history = items.item_history(item, admin)
    return Response(ItemSerializer({"id": item.pk, "title": item.title, "state": item.state, "history": history}).data)


@operation("reopen_item", {204: None, 409: _WRONG_STATE}, body=ReopeningSerializer)
@api_view(["POST"])
def reopen_item(request: Request, item_id: int) -> Response:
    """Send a settled item to the adjudicators."""
    item, admin = access.item_for(request, item_id)
    adjudication.reopen(item=item, by=admin, **read_body(request, ReopeningSerializer))
    return Response(status=204)


@operation("requeue_item", {201: WithId, 409: _WRONG_STATE})
@api_view(["POST"])
def requeue_item(request: Request, item_id: int) -> Response:
    """Ask again, in a new item. The old answers stay on record."""
    item, admin = access.item_for(request, item_id)
    return Response({"id": lifecycle.requeue_item(item=item, by=admin).pk}, status=201)


class GuidelineSerializer(serializers.ModelSerializer[Guideline]):
    casebook = serializers.SerializerMethodField(help_text="The route that lists the cases which go with them.")

    class Meta:
        model = Guideline
        fields = ["version", "text", "casebook"]

    def get_casebook(self, guideline: Guideline) -> str:
        return f"{reverse('api-casebook', args=[guideline.project.slug])}?kind={guideline.kind}"


class NewGuidelineSerializer(serializers.Serializer):
    text = serializers.CharField(help_text="Markdown.")
    after_version = serializers.IntegerField(help_text="The version that was edited.")
    note = serializers.CharField(required=False, help_text="What changed, for annotators.")


@operation("guidelines", GuidelineSerializer, method="GET")
@operation(
    "publish_guidelines",
    {200: GuidelineSerializer, 409: "There is a newer version."},
    body=NewGuidelineSerializer,
    method="POST",
)
@api_view(["GET", "POST"])
def guidelines(request: Request, slug: str, kind: str) -> Response:
    """The newest guidelines of a kind. An admin's POST publishes the next version."""
    member = member_of(request, slug, Role.ADMIN if request.method == "POST" else None)
    code = access.get_kind_or_404(kind).code
    if request.method == "POST":
        publish_guideline(kind=code, by=member, **read_body(request, NewGuidelineSerializer))
    return Response(GuidelineSerializer(current_guideline(member.project_id, code)).data)
