"""Which items go to whom: people's domains, a campaign's plan of quotas and deadlines, and whether they suffice.

A campaign that has no routing and no quotas makes no query here while it hands out items."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Sum
from django.utils.translation import gettext

from annotation.kinds import KINDS, get_kind
from annotation.models import Assignment, Campaign, Expertise, Item
from annotation.models.training import IS_LESSON
from annotation.models.work import GIVEN
from annotation.participants import adjudicator_ids, annotator_ids, annotators_of
from ideagene.db.prepared import prepared
from ideagene.errors import Invalid, Outdated
from ideagene.grouping import group_by_key
from ideagene.language import translated_count
from ideagene.models import Event, Member, Project
from ideagene.text import count_of, name_key, shorten

MAX_QUOTA = 1_000_000
NO_DOMAIN = "(no domain)"
MAX_DOMAINS_IN_ERROR = 20
MAX_DOMAINS_IN_WARNING = 8


def names_by_key(names: Iterable[str]) -> dict[str, str]:
    """Choose one spelling for each domain, sorted by key. "NLP" and "nlp" have the same key."""
    return dict(sorted({name_key(name): name for name in sorted(set(names), reverse=True)}.items()))


def project_domains(project: Project) -> dict[str, str]:
    """Domain names by key: those of the project's items, and those that a member still has after a renaming."""
    held = Expertise.objects.filter(member__project=project).values_list("domain", flat=True)
    in_use = names_by_key(name for kind in KINDS for name in kind.domains(project).values())
    return dict(sorted((names_by_key(held) | in_use).items()))


def find_domain(name: str, known: dict[str, str], field: str) -> str:
    """The project's spelling of a domain. An unknown one is refused, since a typo would leave someone without work."""
    if name_key(name) in known:
        return known[name_key(name)]
    more = ", …" if len(known) > MAX_DOMAINS_IN_ERROR else ""
    listed = ", ".join(list(known.values())[:MAX_DOMAINS_IN_ERROR]) + more
    advice = f"Its domains are: {listed}." if known else "None of its lineages has a domain."
    raise Invalid({field: [f"The project has no domain “{shorten(name, 100)}”. {advice}"]})


def keys_by_group(campaign: Campaign) -> dict[int, str]:
    return _keys_of(get_kind(campaign).domains(campaign.project))


def _keys_of(names: dict[int, str]) -> dict[int, str]:
    keys = {name: name_key(name) for name in set(names.values())}
    return {group: keys[name] for group, name in names.items()}


def domains_by_member(project_id: int) -> dict[int, list[str]]:
    """Members without a domain are left out."""
    found = group_by_key(Expertise.objects.filter(member__project=project_id).values_list("member", "domain"))
    return {member: sorted(names, key=name_key) for member, names in found.items()}


@transaction.atomic
def set_domains(*, member: Member, domains: Collection[str], by: Member | None) -> list[str]:
    """Replace the member's domains. Work that they have begun stays theirs."""
    known = project_domains(member.project)
    names = sorted({find_domain(name, known, "domains") for name in domains}, key=name_key)
    member.expertise.exclude(domain__in=names).delete()
    Expertise.objects.bulk_create([Expertise(member=member, domain=name) for name in names], ignore_conflicts=True)
    Event.record(member.project_id, by, "member.domains", member=member.pk)
    return names


@dataclass(frozen=True)
class Plan:
    """A campaign's routing, quotas and deadlines. Unlike the overlap, they can change while it runs."""

    routes_by_domain: bool = False
    # For each annotator who has none in `quotas`.
    quota: int | None = None
    quotas: Mapping[Member, int] = field(default_factory=dict)
    # For each domain that has none in `deadlines`.
    deadline: date | None = None
    deadlines: Mapping[str, date] = field(default_factory=dict)

    def columns(self, project: Project) -> dict[str, Any]:
        """The plan as values for a campaign's columns. Raises Invalid."""
        for name, numbers in (("quota", [self.quota or 0]), ("quotas", list(self.quotas.values()))):
            if not all(0 <= number <= MAX_QUOTA for number in numbers):
                raise Invalid({name: [f"A quota is a number of items from 0 to {MAX_QUOTA:,}."]})
        if strangers := [str(member) for member in self.quotas if member.project_id != project.pk]:
            raise Invalid({"quotas": [f"Not in this project: {', '.join(strangers)}."]})
        known = project_domains(project) if self.deadlines else {}
        return {
            "routes_by_domain": bool(self.routes_by_domain),
            "quota": self.quota,
            "quotas": {str(member.pk): number for member, number in self.quotas.items()},
            "deadline": self.deadline,
            "deadlines": {
                name_key(find_domain(name, known, "deadlines")): day.isoformat() for name, day in self.deadlines.items()
            },
        }


def plan_of(campaign: Campaign) -> Plan:
    """The campaign's plan, without the deadlines of domains that have since been renamed."""
    members = Member.objects.filter(pk__in=list(campaign.quotas)).select_related("user").order_by("user__key")
    known = project_domains(campaign.project) if campaign.deadlines else {}
    return Plan(
        routes_by_domain=campaign.routes_by_domain,
        quota=campaign.quota,
        quotas={member: campaign.quotas[str(member.pk)] for member in members},
        deadline=campaign.deadline,
        deadlines={known[key]: date.fromisoformat(day) for key, day in campaign.deadlines.items() if key in known},
    )


@transaction.atomic
def change_plan(*, campaign: Campaign, by: Member | None, **changes: Any) -> Campaign:
    """Replace the named parts of the plan. Items that people hold stay theirs."""
    campaign = campaign.lock()
    # A closed campaign can still have conflicts, which must not stay routed to a domain without an adjudicator.
    if campaign.is_closed and changes.keys() - {"routes_by_domain"}:
        raise Outdated("The campaign is closed, so its quotas and deadlines no longer apply.")
    columns = replace(plan_of(campaign), **changes).columns(campaign.project)
    Campaign.objects.filter(pk=campaign.pk).update(**columns)
    Event.record(campaign.project_id, by, "campaign.planned", campaign=campaign.pk)
    return campaign.lock()


def in_domains(member: Member, campaign: Campaign, group: str = "group") -> Q:
    """A condition for rows in the member's domains, or in none. `group` is the lookup of the item's group."""
    if not campaign.routes_by_domain:
        return Q()
    own = {name_key(name) for name in member.expertise.values_list("domain", flat=True)}
    foreign = [pk for pk, key in keys_by_group(campaign).items() if key not in own] if own else []
    return ~Q(**{f"{group}__in": foreign}) if foreign else Q()


def quota_left(member: Member, campaign: Campaign) -> int | None:
    """How many more items the member may answer, or None if they have no quota."""
    if (quota := campaign.quota_of(member.pk)) is None:
        return None
    # Hidden checks count toward the quota, which would otherwise reveal them. A withdrawal frees none of it.
    answered = campaign.assignments.filter(~IS_LESSON, member=member, state__in=GIVEN, continued_as=None)
    return max(0, quota - answered.count())


def routed_to(member: Member, campaign: Campaign, items: QuerySet[Item]) -> QuerySet[Item]:
    """The items in the member's domains, and those that they had begun before their domains changed."""
    wanted = in_domains(member, campaign)
    begun = Exists(Assignment.objects.filter(item=OuterRef("pk"), member=member))
    return items.filter(wanted | Q(begun)) if wanted else items


def why_no_items(member: Member, campaign: Campaign, items: QuerySet[Item]) -> str:
    """Why the member is offered none of these open items, if routing is the cause."""
    if quota_left(member, campaign) == 0:
        quota = translated_count(campaign.quota_of(member.pk) or 0, "item")
        return gettext("You have reached your quota of %(quota)s in this campaign. An admin can raise it.") % {
            "quota": quota
        }
    if not campaign.routes_by_domain or routed_to(member, campaign, items).exists():
        return ""
    return describe_other_domains(member, items.count(), "open item")


def describe_other_domains(member: Member, number: int, noun: str) -> str:
    if not number:
        return ""
    names = ", ".join(sorted(member.expertise.values_list("domain", flat=True), key=name_key))
    return gettext(
        "Nothing is waiting in your domains (%(names)s). Other domains have %(number)s; an admin can add one to yours."
    ) % {"names": names, "number": translated_count(number, noun)}


@dataclass
class Domain:
    """A campaign's items in one domain. The key is empty for those that have none."""

    key: str
    name: str
    groups: list[int] = field(default_factory=list)
    items: int = 0
    open_items: int = 0
    # The highest overlap among the open items, and the answers that those still lack.
    overlap: int = 0
    answers_left: int = 0
    annotators: set[int] = field(default_factory=set)
    adjudicators: set[int] = field(default_factory=set)


def campaign_domains(campaign: Campaign, *, as_one: bool = False) -> list[Domain]:
    """With `as_one`, all items count as having no domain."""
    by_group = {} if as_one else get_kind(campaign).domains(campaign.project)
    keys, names = _keys_of(by_group), names_by_key(by_group.values())
    totals, given = _totals_by_group(campaign), Counter(dict(_open_answers_by_group(campaign)))
    found: dict[str, Domain] = {}
    for group, size, unfinished, most, needed in totals:
        key = keys.get(group, "")
        domain = found.get(key) or found.setdefault(key, Domain(key, names.get(key, NO_DOMAIN)))
        domain.groups.append(group)
        domain.items += size
        domain.open_items += unfinished
        domain.overlap = max(domain.overlap, most)
        domain.answers_left += needed - given[group]
    _add_people(campaign, list(found.values()))
    return sorted(found.values(), key=lambda domain: (not domain.key, domain.key))


@prepared
def _totals_by_group(campaign: Campaign) -> QuerySet[Item, Any]:
    is_open = Q(state=Item.State.OPEN, is_archived=False)
    groups = Item.objects.filter(campaign=campaign).exclude(state=Item.State.SUPERSEDED).values_list("group")
    return groups.annotate(
        size=Count("pk"),
        unfinished=Count("pk", filter=is_open),
        most=Max("overlap", filter=is_open, default=0),
        needed=Sum("overlap", filter=is_open, default=0),
    )


@prepared
def _open_answers_by_group(campaign: Campaign) -> QuerySet[Assignment, Any]:
    answers = Assignment.objects.filter(campaign=campaign, item__campaign=campaign, state=Assignment.State.ANSWERED)
    answers = answers.filter(item__state=Item.State.OPEN, item__is_trial=False, item__is_archived=False)
    return answers.values_list("item__group").annotate(Count("pk"))


def _add_people(campaign: Campaign, domains: list[Domain]) -> None:
    held = domains_by_member(campaign.project_id) if campaign.routes_by_domain else {}
    own = {member: set(map(name_key, names)) for member, names in held.items()}
    annotators = annotator_ids(campaign)
    adjudicators = adjudicator_ids(campaign)
    for domain in domains:
        outsiders = {member for member, keys in own.items() if domain.key and domain.key not in keys}
        domain.annotators, domain.adjudicators = annotators - outsiders, adjudicators - outsiders


def outsiders_by_group(campaign: Campaign, annotators: set[int]) -> defaultdict[int, set[int]]:
    """The annotators to whom a group's items are not routed."""
    found: defaultdict[int, set[int]] = defaultdict(set)
    for domain in campaign_domains(campaign) if campaign.routes_by_domain else ():
        found |= dict.fromkeys(domain.groups, annotators - domain.annotators)
    return found


def quotas_left(campaign: Campaign) -> dict[int, int | None]:
    """`quota_left` for every annotator, by member id."""
    answers = campaign.assignments.filter(~IS_LESSON, state__in=GIVEN, continued_as=None)
    done = dict(answers.values_list("member").annotate(Count("pk")))
    quotas = {pk: campaign.quota_of(pk) for pk in annotators_of(campaign).values_list("pk", flat=True)}
    return {pk: None if quota is None else max(0, quota - done.get(pk, 0)) for pk, quota in quotas.items()}


def at_their_quota(campaign: Campaign) -> set[int]:
    """The ids of the annotators who may answer no more. Without quotas, it costs no query."""
    has_quotas = campaign.quota is not None or campaign.quotas
    return {pk for pk, left in quotas_left(campaign).items() if left == 0} if has_quotas else set()


def staffing_warnings(campaign: Campaign) -> list[str]:
    """Where routing or quotas will keep the campaign from finishing. Without either, it costs no query."""
    has_quotas = campaign.quota is not None or bool(campaign.quotas)
    if not (campaign.routes_by_domain or has_quotas):
        return []
    domains = campaign_domains(campaign)
    found = _routing_warnings(campaign, domains) if campaign.routes_by_domain else []
    return found + (_quota_warnings(campaign, domains) if has_quotas else [])


def _list_names(names: list[str]) -> str:
    more = len(names) - MAX_DOMAINS_IN_WARNING
    return ", ".join(names[:MAX_DOMAINS_IN_WARNING]) + (f" and {more:,} more" if more > 0 else "")


def _routing_warnings(campaign: Campaign, domains: list[Domain]) -> list[str]:
    named = [domain for domain in domains if domain.key]
    if not named:
        return ["The campaign routes by domain, but none of its items has one, so they go to everyone."]
    found = []
    if thin := [f"{d.name} ({len(d.annotators)} of {d.overlap})" for d in named if len(d.annotators) < d.overlap]:
        found.append(f"Too few annotators for the overlap in: {_list_names(thin)}. Give more people these domains.")
    unjudged = [domain.name for domain in named if not domain.adjudicators]
    if unjudged and not get_kind(campaign).is_opinion:
        found.append(f"No adjudicator for: {_list_names(unjudged)}. Conflicts there will wait.")
    return found


def _quota_warnings(campaign: Campaign, domains: list[Domain]) -> list[str]:
    left = quotas_left(campaign)

    def lacking(some: list[Domain]) -> int:
        """A lower bound on the answers that the quotas rule out, given that nobody answers an item twice."""
        reach = {pk: sum(domain.open_items for domain in some if pk in domain.annotators) for pk in left}
        needed = sum(domain.answers_left for domain in some)
        within = sum(reach[pk] if room is None else min(room, reach[pk]) for pk, room in left.items())
        # Answers that would be missing for lack of people are not blamed on the quotas.
        return min(needed, sum(reach.values())) - within

    if (missing := lacking(domains)) > 0:
        return [f"The quotas fall short by at least {count_of(missing, 'answer')}. Raise them, or add annotators."]
    if short := [domain.name for domain in domains if lacking([domain]) > 0]:
        return [f"The quotas fall short in: {_list_names(short)}. Raise them, or add annotators."]
    return []
