"""Moving proposals to another question or setting: one alone, or all of a question that is merged."""

from typing import Any

from django.db.models import Exists, OuterRef

from arena.models import Commission, PesPacket, Proposal, Question, Setting
from arena.proposals.effects import counting_effects
from arena.proposals.questions import current_question
from arena.proposals.submissions import add_version, current_proposal
from ideagene.corrections import rows
from ideagene.corrections.making import correcting
from ideagene.errors import Invalid
from ideagene.models import Member, Source

NEW_PAIRS = "To have new pairs judged, extend a battle campaign."
# An idea is hidden from whoever votes on a question about its paper, and would be visible beside any other.
_OTHER_PAPER = "Ideas from a paper can go only to a question about the same paper."
# A proposal can quote its question's limitation, so it must stay hidden from whoever is blind to that.
_OTHER_LIMITATION = "Proposals for a limitation can go only to a question about the same limitation."


def move_proposal(
    *, proposal: Proposal, by: Member | None, question: Question | None = None, setting: str = "", reason: str = ""
) -> Proposal:
    """Return the proposal in its new place. One that its system has there already is withdrawn.

    In another setting it keeps its score, and its votes against proposals that are in that setting too. For another
    question it is a new proposal, since its judges were asked something else.
    """
    project = proposal.question.project
    about: dict[str, Any] = {"reason": reason, "proposal": proposal.pk}
    with correcting(project, by, "proposal.moved", f"Move proposal {proposal.pk}", **about) as correction:
        proposal = current_proposal(proposal)
        source, target = proposal.question, current_question(question or proposal.question)
        setting = Setting(setting or proposal.setting).value
        if target.project_id != project.pk:
            raise Invalid({"question": ["Choose a question of this project."]})
        if source.paper_id not in (None, target.paper_id) and proposal.source == Source.MODEL:
            raise Invalid({"question": [_OTHER_PAPER]})
        if source.limitation not in (None, target.limitation) and proposal.source == Source.MODEL:
            raise Invalid({"question": [_OTHER_LIMITATION]})
        there = target.proposals.filter(system=proposal.system_id, setting=setting, is_withdrawn=False)
        displaced = [] if proposal.is_withdrawn else list(there.exclude(pk=proposal.pk))
        between = None if source == target else (source.pk, target.pk)
        correction.note(f"It goes to “{target}”, in the setting “{setting}”.")
        with counting_effects(correction, [proposal, *displaced], between=between) as touched:
            rows.update(correction, displaced, is_withdrawn=True)
            if between:
                rows.update(correction, proposal, is_withdrawn=True, is_removed=True)
                proposal = add_version(correction, proposal, question=target, setting=setting)
                touched.append(proposal.pk)
                correction.note("There it is a new proposal, since its judges were asked another question.")
            else:
                rows.update(correction, proposal, setting=setting)
                proposal.setting = setting
                correction.note("A vote counts while both of its proposals are in one setting.")
        correction.note(NEW_PAIRS)
    return proposal


def merge_questions(*, question: Question, into: Question, by: Member | None, reason: str = "") -> None:
    """Say that the two ask the same. Where a system answered both in one setting, its proposal for `into` stays."""
    if into.pk == question.pk or into.project_id != question.project_id:
        raise Invalid({"into": ["Choose another question of this project."]})
    summary = f"Merge the question “{question.key}” into “{into.key}”"
    about: dict[str, Any] = {"question": question.pk, "into": into.pk}
    with correcting(question.project, by, "question.merged", summary, reason=reason, **about) as correction:
        question, into = current_question(question), current_question(into)
        if question.criterion != into.criterion:
            raise Invalid({"into": ["Its judges weigh another criterion, so the votes cannot be pooled."]})
        if question.paper_id not in (None, into.paper_id):
            raise Invalid({"into": [_OTHER_PAPER]})
        if question.text and not into.text:
            raise Invalid({"into": ["That question has no text. Merge it into this one instead."]})
        proposals = question.proposals.all()
        if question.limitation and not into.limitation:
            rows.update(correction, into, limitation=question.limitation)
            correction.note(f"“{into}” is then hidden from whoever is blind to this question's limitation.")
        elif question.limitation not in (None, into.limitation) and proposals.filter(is_removed=False).exists():
            raise Invalid({"into": [_OTHER_LIMITATION]})
        with counting_effects(correction, proposals.only("question"), between=(question.pk, into.pk)):
            rivals = into.proposals.filter(system=OuterRef("system"), setting=OuterRef("setting"), is_withdrawn=False)
            rows.update(correction, proposals.filter(Exists(rivals)), is_withdrawn=True)
            if (question.lineage_id, question.paper_id) != (into.lineage_id, into.paper_id):
                # PES was judged against the papers behind the question.
                packets = PesPacket.objects.filter(proposal__question=question)
                rows.update(correction, packets, is_current=False, next_panel=None)
            rows.update(correction, proposals, question=into)
            rows.update(correction, Commission.objects.filter(question=question), question=into)
            rows.update(correction, question, is_removed=True, merged_into=into)
        correction.note(f"Its proposals go to “{into}”, and so do those of files that use its key.")
        correction.note(NEW_PAIRS)
