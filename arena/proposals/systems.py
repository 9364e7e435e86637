"""Renaming, merging and removing a system.

A summary gives a system's number. Its name may be a member's, or hidden from an admin who reads the list."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef

from arena import blinding
from arena.models import Commission, Proposal, System
from arena.proposals.effects import counting_effects
from arena.proposals.generation import runs_writing_for
from arena.proposals.self_naming import find_self_naming, passage_naming
from arena.proposals.submissions import clean_system_name, members_named
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.db.transactions import batches
from ideagene.errors import Invalid, Outdated
from ideagene.models import Member
from ideagene.text import name_key

MARKED_AFTERWARDS = "If it takes away proposals that you could still vote on, your later votes there are marked."


def rename_system(
    *, system: System, name: str, by: Member | None, keeps_old_names: bool = True, reason: str = ""
) -> None:
    """With `keeps_old_names`, files and exam sittings that use an earlier name still mean this system."""
    name = clean_system_name(name)
    about: dict[str, Any] = {"reason": reason, "system": system.pk}
    with correcting(system.project, by, "system.renamed", f"Rename system {system.pk}", **about) as correction:
        system = _current(system)
        with counting_effects(correction, system.proposals.only("system"), by_system=True):
            _free_name(correction, system, name)
            former = _other_names(system.names, name) if keeps_old_names else []
            if rows.update(correction, system, name=name, former_names=former) and name != system.name:
                correction.note(f"“{system}” becomes “{name}”.")
                _add_authors(correction, system, members_named(system.project, name))
                _flag_self_naming(correction, system, _current(system))
        if former:
            correction.note(f"In files and exam sittings, “{'” and “'.join(former)}” will still mean this system.")


def merge_systems(*, system: System, into: System, by: Member | None, reason: str = "") -> None:
    """Where both have a proposal for one question and setting, that of `into` stays and the other is withdrawn."""
    if into.pk == system.pk or into.project_id != system.project_id:
        raise Invalid({"into": ["Choose another system of this project."]})
    summary = f"Merge system {system.pk} into system {into.pk}"
    about: dict[str, Any] = {"system": system.pk, "into": into.pk}
    with correcting(system.project, by, "system.merged", summary, reason=reason, **about) as correction:
        system, into = _current(system), _current(into)
        _require_no_run(system)
        correction.note(f"“{system}” becomes a part of “{into}”, also in files and exam sittings that use its name.")
        if system.model_id and into.model_id and system.model_id != into.model_id:
            correction.note(f"Their models differ. All their proposals will count as written by {into.model_id}.")
        merged = System(
            name=into.name,
            model_id=into.model_id or system.model_id,
            former_names=_other_names([*into.former_names, *system.names], into.name),
        )
        with counting_effects(correction, system.proposals.only("system"), by_system=True):
            rivals = into.proposals.filter(question=OuterRef("question"), setting=OuterRef("setting"))
            rows.update(
                correction, system.proposals.filter(Exists(rivals.filter(is_withdrawn=False))), is_withdrawn=True
            )
            for part in (system, into):
                _flag_self_naming(correction, part, merged)
            rows.update(correction, system.proposals.all(), system=into)
            rows.update(correction, Commission.objects.filter(system=system), system=into)
            rows.update(correction, system, is_removed=True)
            rows.update(correction, into, model_id=merged.model_id, former_names=merged.former_names)
            _add_authors(correction, into, system.authors.all())
        _warn_blind_admin(correction)


def remove_system(*, system: System, by: Member | None, reason: str = "") -> None:
    """Its proposals, votes and scores stay on record, and count nowhere. Its name is free again."""
    about: dict[str, Any] = {"reason": reason, "system": system.pk}
    with correcting(system.project, by, "system.removed", f"Remove system {system.pk}", **about) as correction:
        system = _current(system)
        _require_no_run(system)
        correction.note(f"“{system}” leaves the arena, its reports and later releases.")
        with counting_effects(correction, system.proposals.only("system"), by_system=True):
            rows.update(correction, system.proposals.all(), is_withdrawn=True, is_removed=True)
            rows.update(correction, system, is_removed=True)
        _warn_blind_admin(correction)


def _current(system: System) -> System:
    """The lock is the one that a writer of proposals takes."""
    if current := System.objects.select_for_update(no_key=True).filter(pk=system.pk).first():
        return current
    raise Outdated("This system has been removed or merged.")


def _require_no_run(system: System) -> None:
    if run := runs_writing_for(system).first():
        raise Outdated(f"Run {run.pk} is writing this system's proposals. Wait for it, or cancel it.")


def _other_names(names: Iterable[str], name: str) -> list[str]:
    return list({name_key(each): each for each in names if name_key(each) != name_key(name)}.values())


def _free_name(correction: PendingCorrection, system: System, name: str) -> None:
    """A name is taken only by a system that has it now and has written something, or is writing."""
    for other in system.project.systems.exclude(pk=system.pk):
        if name_key(other.name) != name_key(name):
            if len(former := _other_names(other.former_names, name)) < len(other.former_names):
                rows.update(correction, other, former_names=former)
        elif other.proposals.filter(is_removed=False).exists() or runs_writing_for(other).exists():
            raise Invalid({"name": ["Another system has this name. If the two are one, merge them."]})
        else:
            rows.update(correction, other, is_removed=True)
            correction.note("A system of that name that has no proposal is removed.")


def _add_authors(correction: PendingCorrection, system: System, members: Iterable[Member]) -> None:
    new = set(members) - set(system.authors.all())
    for member in sorted(new, key=lambda member: member.pk):
        rows.create(correction, System.authors.through(system=system, member=member))
    then = "an author: they get none of its battles, and their votes on it are marked"
    correction.count("authors_added", len(new), f"member becomes {then}", f"members each become {then}")


def _flag_self_naming(correction: PendingCorrection, system: System, renamed: System) -> None:
    """Flag what only the new names give away, so that a flag which an admin has cleared stays cleared."""
    known, flagged = {(name, system.model_id) for name in system.names}, []
    new = [name for name in renamed.names if (name, renamed.model_id) not in known]
    for proposal in list(system.proposals.filter(self_naming="", is_removed=False).defer("content")):
        found = {find_self_naming(proposal.text, name=name, model_id=renamed.model_id) for name in new}
        if found - {""} and (passages := found - {"", passage_naming(proposal.text, system)}):
            rows.update(correction, proposal, self_naming=min(passages))
            flagged.append(proposal.pk)
    visible = blinding.visible_proposals(correction.by) if correction.by else Proposal.objects.all()
    number = sum(visible.filter(pk__in=some).count() for some in batches(flagged))
    why = "flagged for naming the system"
    correction.count("proposals_flagged", number, f"proposal is {why}", f"proposals are {why}")


def _warn_blind_admin(correction: PendingCorrection) -> None:
    admin = correction.by
    if admin and blinding.visible_questions(admin).count() < correction.project.questions.count():
        correction.note(MARKED_AFTERWARDS)
