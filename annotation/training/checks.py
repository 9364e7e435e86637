"""Hidden check items: when one is due, and how people do on them.

An admin who also annotates can tell a check afterwards, from the dashboard's counts."""

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotation.models import Assignment, Campaign, Item
from annotation.models.training import KnownItem, Purpose, Training, Trial, unseen_known_items
from annotation.routing import in_domains
from annotation.training.known_items import first_unseen, hand_out, spoiling_known_items
from ideagene.models import Member

# A check waits for the end of a lineage, where a change of subject is no surprise, until this many are owed.
MAX_OWED = 2


def check_accuracy(campaign: Campaign) -> dict[int, tuple[int, int]]:
    """By member id: how many checks they got wholly right, and how many they answered."""
    if not campaign.has_training:
        return {}
    scored = Trial.objects.filter(assignment__campaign=campaign, purpose=Purpose.CHECK, total__gt=0)
    rows = scored.values_list("assignment__member").annotate(
        hits=Count("pk", filter=Q(right=F("total"))), asked=Count("pk")
    )
    return {member: (right, total) for member, right, total in rows}


def public_id(campaign: Campaign, item: Item) -> int:
    """The item's id as annotators see it. A real id would reveal a check, whose row is newer than its neighbours'."""
    return _secret_number("item", item.pk) if campaign.has_training or campaign.has_spot_checks else item.pk


def _secret_number(*about: object) -> int:
    """A 48-bit number that nobody can predict, and that is always the same for the same arguments."""
    return int(salted_hmac("checks", repr(about)).hexdigest()[:12], 16)


def _checks_due(training: Training, member: Member, real: int) -> int:
    """How many checks go with so many real items: one at a random place in each stretch that the rate implies."""
    whole, part = divmod(real * training.check_rate, 100 - training.check_rate)
    return whole + (_secret_number(training.campaign_id, member.pk, whole) % (100 - training.check_rate) < part)


def is_open_as_real_work(campaign: Campaign) -> Exists:
    """A condition for known items whose topic is also an open item. Being asked twice would reveal the check."""
    return Exists(campaign.items.filter(topic=OuterRef("topic"), state=Item.State.OPEN))


def _available_checks(campaign: Campaign, member: Member) -> QuerySet[KnownItem]:
    """The checks that the member could get. One from outside their domains would stand out."""
    checks = unseen_known_items(member).filter(campaign=campaign, purpose=Purpose.CHECK)
    checks = checks.exclude(pk__in=spoiling_known_items(campaign, member))
    return checks.filter(~is_open_as_real_work(campaign), in_domains(member, campaign, "item__group"))


def _checks_owed(campaign: Campaign, member: Member, more_real: int = 0) -> int:
    had = campaign.assignments.filter(member=member, continued_as=None).aggregate(
        real=Count("pk", filter=Q(item__is_trial=False)), checks=Count("pk", filter=Q(trial__purpose=Purpose.CHECK))
    )
    return _checks_due(Training.objects.get(campaign=campaign), member, had["real"] + more_real) - had["checks"]


def due_check(campaign: Campaign, member: Member, upcoming: Item | None) -> Assignment | None:
    """A check to hand out before the `upcoming` real item, if one is due."""
    owed = _checks_owed(campaign, member)
    if owed <= 0:
        return None
    last = campaign.assignments.filter(member=member).order_by("-pk").values_list("item__group", flat=True).first()
    if upcoming and upcoming.group == last and owed < MAX_OWED:
        return None
    known = first_unseen(_available_checks(campaign, member).order_by("?"), member)
    return hand_out(known, campaign, member) if known else None


def checks_ahead(campaign: Campaign, member: Member, new_real: int) -> int:
    """The checks still to come. A queue counts them, since an answer that did not shorten it would reveal a check."""
    begun = campaign.assignments.filter(
        member=member, trial__purpose=Purpose.CHECK, state__in=[Assignment.State.LEASED, Assignment.State.LAPSED]
    )
    owed = _checks_owed(campaign, member, new_real)
    return begun.count() + (min(owed, _available_checks(campaign, member).count()) if owed > 0 else 0)
