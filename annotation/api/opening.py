"""The REST routes that open and extend campaigns."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation import access, campaigns, progress
from annotation.diffs.controls import add_controls
from annotation.kinds import KINDS
from annotation.models import Campaign
from annotation.routing.api import PlanSerializer, take_plan
from annotation.routing.plans import Plan
from annotation.training.forecast import expected_load
from ideagene.models import Role
from ideagene.projects.access import member_of
from ideagene.projects.membership import member_named
from ideagene.web.openapi import INTEGER, TEXT, a_list, an_object, operation, refusal


class NewCampaignSerializer(PlanSerializer):
    kind = serializers.ChoiceField(KINDS.names())
    name = serializers.CharField(required=False)
    lineages = serializers.ListField(child=serializers.IntegerField(), required=False)
    groups = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="For battles, the ids of questions."
    )
    annotators = serializers.ListField(child=serializers.CharField(), required=False, help_text="By name.")
    overlap = serializers.IntegerField(required=False)
    extra_share = serializers.IntegerField(required=False, help_text="The percentage of items with more overlap.")
    extra_overlap = serializers.IntegerField(required=False, help_text="Theirs. By default one more than the rest.")
    lease_minutes = serializers.IntegerField(required=False)
    assisted_share = serializers.IntegerField(required=False)
    must_match = serializers.ListField(child=serializers.CharField(), required=False)


class ControlsSerializer(serializers.Serializer):
    same_niche = serializers.IntegerField(default=0)
    unrelated = serializers.IntegerField(default=0)


class StatusSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Campaign.Status.values)


_OPENED = an_object({"id": INTEGER, "items": INTEGER, "warnings": a_list(TEXT)})


@extend_schema(**operation("open_campaign", {201: _OPENED}, NewCampaignSerializer))
@api_view(["POST"])
def open_campaign(request: Request, slug: str) -> Response:
    """Open a campaign: by default over everything, for all annotators."""
    admin = member_of(request, slug, Role.ADMIN)
    body = NewCampaignSerializer(data=request.data)
    body.is_valid(raise_exception=True)
    options = body.validated_data
    options["annotators"] = {member_named(admin.project, name) for name in options.get("annotators", [])}
    if "lineages" in options:
        options["groups"] = [*options.get("groups", []), *KINDS[options["kind"]].groups_in(options.pop("lineages"))]
    plan = Plan(**take_plan(admin.project, options))
    campaign = campaigns.open_campaign(project=admin.project, plan=plan, by=admin, **options)
    warnings = campaigns.item_warnings(campaign) + progress.cautions(campaign) + expected_load(campaign)
    return Response({"id": campaign.pk, "items": campaign.items.count(), "warnings": warnings}, status=201)


@extend_schema(**operation("add_controls", {200: ControlsSerializer}, ControlsSerializer))
@api_view(["POST"])
def controls(request: Request, campaign_id: int) -> Response:
    """Add same-niche and unrelated pairs to a diff campaign. The reply says how many could be found."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    body = ControlsSerializer(data=request.data)
    body.is_valid(raise_exception=True)
    return Response(add_controls(campaign=campaign, by=admin, **body.validated_data))


@extend_schema(**operation("set_status", {200: StatusSerializer, 409: refusal("It is closed.")}, StatusSerializer))
@api_view(["POST"])
def set_status(request: Request, campaign_id: int) -> Response:
    """Pause, resume or close a campaign or a pilot. Closing is for good."""
    campaign, admin = access.campaign_for(request, campaign_id, Role.ADMIN)
    body = StatusSerializer(data=request.data)
    body.is_valid(raise_exception=True)
    campaigns.set_status(campaign=campaign, status=Campaign.Status(body.validated_data["status"]), by=admin)
    return Response(body.data)
