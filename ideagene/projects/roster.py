"""Inviting a table of people, all or none. It adds people and roles, and takes nothing away."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypedDict

from django.db import transaction

from ideagene.accounts.addresses import has_own_address, is_same_address
from ideagene.accounts.links import usable_secrets
from ideagene.accounts.users import digest_of, find_account, may_manage_account, new_secret
from ideagene.errors import Invalid, Refusal
from ideagene.mail.outbox import Delivery, delivery_of
from ideagene.models import Mail, Member, Project, User
from ideagene.projects import membership
from ideagene.projects.roster_files import Person, Roster
from ideagene.text import name_key

MOST_FAULTS = 20

Action = Literal["invited", "updated", "unchanged"]


@dataclass
class Entry:
    """What the table does for one person."""

    person: Person
    action: Action
    notes: list[str] = field(default_factory=list)
    member: Member | None = None
    changes_address: bool = False
    # These are set once the entry is carried out.
    secret: str = ""
    mail: Mail | None = None


@dataclass
class Plan:
    entries: list[Entry]
    faults: list[str]
    warnings: list[str]
    # The new links' secrets follow from it, so that one small cookie can show them all again.
    seed: str = ""

    @property
    def counts(self) -> dict[str, int]:
        actions = [entry.action for entry in self.entries]
        return {action: actions.count(action) for action in ("invited", "updated", "unchanged")}


class EntryJson(TypedDict):
    row: int
    name: str
    email: str
    roles: list[str]
    action: Action
    notes: list[str]
    url: str | None
    mail: Delivery | None


class RosterReport(TypedDict):
    invited: int
    updated: int
    unchanged: int
    people: list[EntryJson]
    warnings: list[str]


def report_on(plan: Plan, url_of: Callable[[str], str]) -> RosterReport:
    people = [
        EntryJson(
            row=entry.person.row,
            name=entry.person.name,
            email=entry.person.email,
            roles=entry.person.roles,
            action=entry.action,
            notes=entry.notes,
            url=url_of(entry.secret) if entry.secret else None,
            mail=delivery_of(entry.mail),
        )
        for entry in plan.entries
    ]
    invited, updated, unchanged = plan.counts.values()
    return RosterReport(invited=invited, updated=updated, unchanged=unchanged, people=people, warnings=plan.warnings)


def plan_roster(*, project: Project, roster: Roster, by: Member | None) -> Plan:
    """Say what the table would do, and change nothing."""
    members = {member.user.key: member for member in project.members.select_related("user", "project")}
    present = [member for member in members.values() if member.status == Member.Status.ACTIVE]
    listed = {name_key(person.name) for person in roster.people}
    holders = {each.user.email.lower(): f"{each}, who is here," for each in present if each.user.key not in listed}
    entries, faults = [], list(roster.faults)
    for person in roster.people:
        member, address = members.get(name_key(person.name)), person.email.lower()
        try:
            entry = _plan_change(person, member, by) if member else _plan_invitation(person, project, by)
        except Refusal as refusal:
            faults.append((person.row, str(refusal)))
            continue
        if address and address in holders and entry.action != "unchanged":
            faults.append((person.row, f"{holders[address]} has the address {person.email} too. Is it one person?"))
        holders[address] = f"{person.name} in row {person.row}"
        entries.append(entry)
    return Plan(entries, [f"Row {row}: {fault}" for row, fault in sorted(faults)], roster.warnings)


def _plan_invitation(person: Person, project: Project, by: Member | None) -> Entry:
    if (account := find_account(person.name)) is None:
        return Entry(person, "invited")
    membership.check_account(project=project, account=account, email=person.email, by=by)
    if _may_manage(by, account):
        return Entry(person, "invited", ["An account with this name exists, and gets access at once."])
    return Entry(person, "invited", ["An account with this name exists. Its holder must sign in and accept."])


def _plan_change(person: Person, member: Member, by: Member | None) -> Entry:
    if member.status == Member.Status.REMOVED:
        return Entry(person, "unchanged", ["Was removed, and stays so until invited on their own."], member)
    entry, user = Entry(person, "unchanged", member=member), member.user
    if added := [role for role in person.roles if role not in member.roles]:
        entry.notes.append(f"Becomes {' and '.join(added)}.")
    if kept := [role for role in member.roles if role not in person.roles]:
        entry.notes.append(f"Stays {' and '.join(kept)}.")
    if person.email and not is_same_address(person.email, user.email):
        if _may_manage(by, user) and not has_own_address(user):
            entry.changes_address = True
            entry.notes.append(f"The address was {user.email}." if user.email else "The address is new.")
            if not member.has_yet_to_join:
                entry.notes.append("They have joined already, and it can reset their password.")
        elif added and user.email:
            raise Refusal(
                f"{member} is here with another address. For a different person, change the name. For the same one, "
                "leave the address out."
            )
        else:
            entry.notes.append("Keeps the address of their account. If this is another person, change the name.")
    if added or entry.changes_address:
        entry.action = "updated"
    return entry


def _may_manage(by: Member | None, user: User) -> bool:
    return may_manage_account(by.user if by else None, user)


def require_no_faults(plan: Plan) -> None:
    if plan.faults:
        rest = len(plan.faults[MOST_FAULTS:])
        lines = ["Nobody was invited.", *plan.faults[:MOST_FAULTS], *([f"And {rest} more."] if rest else [])]
        raise Invalid({"file": lines})


@transaction.atomic
def invite_roster(*, project: Project, roster: Roster, by: Member | None) -> Plan:
    project.lock()
    plan = plan_roster(project=project, roster=roster, by=by)
    require_no_faults(plan)
    plan.seed = new_secret()
    for entry in plan.entries:
        person, member = entry.person, entry.member
        if member is None:
            details = {"name": person.name, "email": person.email, "secret": _secret_for(plan.seed, person.name)}
            is_new = find_account(person.name) is None
            made = membership.invite(project=project, roles=person.roles, by=by, **details)
            if is_new and person.language:
                User.objects.filter(pk=made.member.user_id).update(language=person.language)
            entry.member, entry.secret, entry.mail = made.member, made.secret, made.mail
        elif entry.action == "updated":
            if not set(person.roles) <= set(member.roles):
                membership.set_roles(member=member, roles={*member.roles, *person.roles}, by=by)
            if entry.changes_address:
                entry.mail = membership.set_member_address(member=member, email=person.email, by=by)
    return plan


@transaction.atomic
def invite_again(*, by: Member) -> str:
    """Make a new link for everyone who has yet to join. Returns the seed for `links_from`."""
    seed = new_secret()
    for member in by.project.members.filter(user__is_active=True).select_related("user").order_by("pk"):
        if member.has_yet_to_join and member != by:
            secret = _secret_for(seed, str(member))
            membership.invite(project=by.project, name=str(member), roles=member.roles, by=by, secret=secret)
    return seed


def links_from(project: Project, seed: str) -> list[tuple[Member, str]]:
    """The people whose link was made from the seed and still works, each with its secret."""
    members = project.members.select_related("user").order_by("user__key")
    secrets = {_secret_for(seed, str(member)): member for member in members}
    usable = usable_secrets(secrets)
    return [(member, secret) for secret, member in secrets.items() if secret in usable]


def _secret_for(seed: str, name: str) -> str:
    return digest_of(f"{seed} {name_key(name)}")[: len(seed)]
