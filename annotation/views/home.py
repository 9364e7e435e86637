"""What waits for a person on the project's home page."""

from typing import Any

from annotation import adjudication, leasing, progress
from annotation.kinds import KINDS
from annotation.models import Campaign
from annotation.participants import campaigns_annotated_by
from genomes.models import Gene
from ideagene.models import Member


def work_panel(member: Member) -> dict[str, Any]:
    own = campaigns_annotated_by(member).exclude(status=Campaign.Status.CLOSED, is_pilot=False).order_by("pk")
    annotating = [campaign for campaign in own if not campaign.is_closed]
    ruled_on = member.project.campaigns.exclude(kind__in=[kind.code for kind in KINDS if kind.is_opinion])
    adjudicating = ruled_on.order_by("pk") if member.is_adjudicator else []
    conflicts = [(campaign, adjudication.outlook(campaign=campaign, member=member)) for campaign in adjudicating]
    return {
        "annotating": [(campaign, leasing.outlook(campaign=campaign, member=member)) for campaign in annotating],
        "discussing": [c for c in adjudicating or own if c.is_pilot and c.is_closed],
        "adjudicating": [(c, o) for c, o in conflicts if not c.is_closed or o.ready or o.skipped],
    }


def lead_panel(member: Member) -> dict[str, Any]:
    if not member.is_admin:
        return {}
    project = member.project
    people = Member.objects.active().filter(project=project)
    campaigns = list(progress.with_totals(project.campaigns.order_by("-pk")))
    return {
        "campaigns": campaigns,
        "has_papers": project.papers.exists(),
        "has_genes": Gene.objects.filter(genome__paper__project=project).exists(),
        "has_steps": project.lineages.filter(steps__isnull=False).exists(),
        "has_diff_campaign": any(campaign.kind == "diff" for campaign in campaigns),
        "has_people": people.filter(is_annotator=True).count() > 1 and people.filter(is_adjudicator=True).exists(),
        "has_release": project.releases.exists(),
    }
