"""Giving raters the ideas that grew from their own papers."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotation.models import Assignment, Campaign
from genomes.models import Paper, Sighting
from ideagene.errors import Invalid
from ideagene.models import Event, Member
from ideation.models.rubrics import Authorship


@transaction.atomic
def set_authors(*, paper: Paper, members: Collection[Member], by: Member) -> None:
    if strangers := [str(m) for m in members if m.project_id != paper.project_id or not m.is_annotator]:
        raise Invalid({"authors": [f"Not an annotator of this project: {', '.join(strangers)}."]})
    paper.authorships.exclude(member__in=members).delete()
    Authorship.objects.bulk_create([Authorship(paper=paper, member=each) for each in members], ignore_conflicts=True)
    Event.record(paper.project_id, by, "paper.authors_named", paper=paper.pk, members=sorted(m.pk for m in members))


def is_from_paper_of(member: Member) -> Q:
    """A condition for rating items."""
    return Q(Exists(Authorship.objects.filter(member=member, paper=OuterRef("group"))))


def awaits_author() -> Q:
    """A condition for rating items: no author has had a turn at it, and one of them could still be given it."""
    campaign, topic = OuterRef(OuterRef("campaign")), OuterRef(OuterRef("topic"))
    chosen = Campaign.annotators.through.objects.filter(campaign=campaign)
    seen = Sighting.objects.filter(member=OuterRef("member"), topic=topic, of=Sighting.Of.ANSWERS)
    could_rate = Authorship.objects.filter(
        ~Exists(chosen) | Exists(chosen.filter(member=OuterRef("member"))),
        ~Exists(seen),
        paper=OuterRef("group"),
        member__in=Member.objects.active().filter(is_annotator=True),
    )
    turns = Assignment.objects.filter(item__topic=OuterRef("topic"), member__authorships__paper=OuterRef("group"))
    return Q(Exists(could_rate)) & ~Q(Exists(turns))
