"""Loading the app's objects for a request. Someone else's assignment or hearing answers 404."""

from datetime import date
from typing import Any

from django.db.models import FilteredRelation, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from annotation.atlas.limitations import ChosenLimitation, choose_limitation
from annotation.blinding import countable_flags, require_flag_visible
from annotation.custom_questions.definitions import CustomQuestion, find_question
from annotation.discussion.casebook import CheckedCase, open_case
from annotation.discussion.items import latest_version
from annotation.kinds import KINDS, AnyKind, get_kind
from annotation.models import (
    Adjustment,
    Announcement,
    Assignment,
    Campaign,
    Case,
    Comment,
    Conflict,
    Flag,
    Hearing,
    Item,
    Payment,
    Rate,
    Release,
)
from annotation.pay.statements import read_month
from genomes.models import Gene, Genome, PromptVersion
from ideagene.access import admit, load, member_of, user_of
from ideagene.db.prepared import prepared
from ideagene.errors import Refusal
from ideagene.models import Member, Role, User
from ideagene.text import whole_number


@prepared
def _member_with_campaign(user: User, campaign_id: int) -> QuerySet[Member]:
    members: Any = Member.objects.active().annotate(campaign=FilteredRelation("project__campaigns"))
    return members.filter(user=user, campaign__pk=campaign_id).select_related("project", "campaign")


@prepared
def _own_assignment(pk: int, user: User) -> QuerySet[Assignment]:
    own = Assignment.objects.filter(pk=pk, member__user=user, member__status=Member.Status.ACTIVE)
    return own.select_related("campaign", "item", "answer", "member__project")


def campaign_for(request: HttpRequest, campaign_id: int, role: Role) -> tuple[Campaign, Member]:
    member = admit(request, _member_with_campaign(user_of(request), campaign_id).first(), role)
    campaign = vars(member).pop("campaign")
    campaign.project = member.project
    return campaign, member


def settling_campaign_for(request: HttpRequest, campaign_id: int) -> tuple[Campaign, Member]:
    """For an admin, a campaign whose answers are settled into gold."""
    campaign, admin = campaign_for(request, campaign_id, Role.ADMIN)
    if get_kind(campaign).is_opinion:
        raise Http404
    return campaign, admin


def custom_question_in(campaign: Campaign, code: str) -> CustomQuestion:
    if (question := find_question(campaign, code)) is None:
        raise Http404
    return question


def person_in_campaign(request: HttpRequest, campaign_id: int, member_id: int) -> tuple[Campaign, Member, Member]:
    """Return a campaign, a present or former member of its project, and the admin who made the request."""
    campaign, admin = campaign_for(request, campaign_id, Role.ADMIN)
    return campaign, get_object_or_404(admin.project.members.select_related("user"), pk=member_id), admin


def item_for(request: HttpRequest, item_id: int) -> tuple[Item, Member]:
    return load(request, Item.objects.select_related("campaign"), item_id, Role.ADMIN, via="campaign__project")


def flag_for(request: HttpRequest, flag_id: int) -> tuple[Flag, Member]:
    flag, admin = load(request, Flag.objects.all(), flag_id, Role.ADMIN, via="item__campaign__project")
    if not countable_flags(admin).filter(pk=flag.pk).exists():
        raise Http404
    return flag, admin


def own_flag_for(request: HttpRequest, flag_id: int) -> tuple[Flag, Member]:
    return load(request, Flag.objects.filter(author__user=user_of(request)), flag_id, via="item__campaign__project")


def flag_in_conversation(request: HttpRequest, flag_id: int) -> tuple[Flag, Member]:
    """Return a flag to its author, or to an admin who is not blind to it."""
    flag, member = load(request, Flag.objects.all(), flag_id, via="item__campaign__project")
    if flag.author_id != member.pk:
        if not (member.is_admin and countable_flags(member).filter(pk=flag.pk).exists()):
            raise Http404
        require_flag_visible(member, flag)
    return flag, member


def own_comment_for(request: HttpRequest, comment_id: int) -> Comment:
    own = Comment.objects.filter(author__user=user_of(request))
    return load(request, own, comment_id, via="author__project")[0]


def discussed_item_for(request: HttpRequest, item_id: int) -> tuple[Item, Member]:
    """The address of an item that has been corrected leads to the corrected one."""
    item, member = load(request, Item.objects.select_related("campaign"), item_id, via="campaign__project")
    return latest_version(item), member


def case_for(request: HttpRequest, case_id: int) -> tuple[CheckedCase, Member]:
    """That a case exists tells that its item's answers differed, so a hidden one answers 404."""
    _, member = load(request, Case.objects.all(), case_id, via="item__campaign__project")
    if (found := open_case(case_id, member)) is None:
        raise Http404
    return found, member


def announcement_for(request: HttpRequest, announcement_id: int) -> tuple[Announcement, Member]:
    return load(request, Announcement.objects.all(), announcement_id, Role.ADMIN)


def assignment_for(request: HttpRequest, assignment_id: int) -> Assignment:
    if (assignment := _own_assignment(assignment_id, user_of(request)).first()) is None:
        raise Http404
    admit(request, assignment.member, Role.ANNOTATOR)
    assignment.item.campaign = assignment.campaign
    return assignment


def conflict_for(request: HttpRequest, conflict_id: int) -> tuple[Conflict, Member]:
    conflicts = Conflict.objects.select_related("item__campaign")
    return load(request, conflicts, conflict_id, Role.ADJUDICATOR, via="item__campaign__project")


def hearing_for(request: HttpRequest, conflict_id: int) -> Hearing:
    conflict, member = conflict_for(request, conflict_id)
    hearing = conflict.hearings.filter(member=member).first()
    if hearing is None:
        raise Http404
    hearing.member, hearing.campaign = member, conflict.item.campaign
    return hearing


def get_kind_or_404(code: str) -> AnyKind:
    if code not in KINDS.names():
        raise Http404
    return KINDS[code]


def requested_field(request: HttpRequest, campaign: Campaign) -> str:
    """The agreement field that `?field=` names, by default the kind's first."""
    fields = get_kind(campaign).agreement_fields
    if (field := request.GET.get("field", fields[0])) not in fields:
        raise Http404
    return field


def release_for(request: HttpRequest, release_id: int, role: Role = Role.VIEWER) -> tuple[Release, Member]:
    return load(request, Release.objects.all(), release_id, role)


def compared_with(request: HttpRequest, release: Release) -> Release:
    """The release whose number `?with=` gives, or else the one before. The first is compared with the second."""
    number = whole_number(request.GET["with"]) if "with" in request.GET else release.number - 1 or 2
    if other := Release.objects.filter(project=release.project_id, number=number or 0).first():
        return other
    raise Refusal("The project has no such release to compare this one with. `with` takes a release's number.")


def gene_for(request: HttpRequest, gene_id: int, role: Role | None = None) -> tuple[Gene, Member]:
    """The caller checks that the member may see the gene."""
    genes = Gene.objects.filter(genome__in=Genome.objects.all()).select_related("genome__paper")
    return load(request, genes, gene_id, role, via="genome__paper__project")


def limitation_for(request: HttpRequest, gene_id: int) -> tuple[ChosenLimitation, Member]:
    """An open limitation, and the admin who takes it up."""
    gene, admin = gene_for(request, gene_id, Role.ADMIN)
    return choose_limitation(admin, gene), admin


def rate_for(request: HttpRequest, rate_id: int) -> tuple[Rate, Member]:
    return load(request, Rate.objects.all(), rate_id, Role.ADMIN)


def amount_for(request: HttpRequest, model: type[Adjustment | Payment], pk: int) -> tuple[Adjustment | Payment, Member]:
    return load(request, model.objects.all(), pk, Role.ADMIN, via="member__project")


def requested_month(request: HttpRequest) -> date | None:
    return read_month(request.GET["month"]) if request.GET.get("month") else None


def admin_for_prompts(request: HttpRequest, slug: str, kind: str, number: int = 0) -> Member:
    """The project's admin, if it has this version of the drafting prompts. Version 0 is the built-in ones."""
    admin = member_of(request, slug, Role.ADMIN)
    versions = admin.project.prompt_versions.filter(kind=kind, number=number)
    if kind not in PromptVersion.Kind.values or (number and not versions.exists()):
        raise Http404
    return admin
