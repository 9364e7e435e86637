"""Runs in which a panel of models scores proposals, one run for each judge. A run shows no system and no score."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from arena.models import PesJudgment, PesPacket, Proposal
from arena.pes import packets
from arena.pes.rubric import SUBSCORES
from ideagene.db.transactions import batches
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.jobs.worker import Attempt
from ideagene.llm import config, runs
from ideagene.llm.jobs import Store
from ideagene.llm.kinds import RunKind
from ideagene.llm.progress import RunDescription, describe_run, totals_of
from ideagene.llm.prompts import Prompt
from ideagene.models import Event, Member, ModelRun, ModelUnit, Project
from ideagene.text import shorten

if TYPE_CHECKING:
    from ideagene.llm.client import Client

TASK = "score PES"
PROMPT = Prompt("arena.pes", "judge", 1)
PANEL_SIZE = 3
MAX_REASON_LENGTH = 4000


def possible_judges() -> list[config.Model]:
    """Every model that is set up, the default first. Raises Refusal if there is none."""
    return _distinct([config.get_model(), *config.models()])


def choose_panel(project: Project, names: Sequence[str] | None = None) -> list[config.Model]:
    """The named models, or else the project's last panel if it is still set up, or else the first three.

    Two names for one model count as one judge, since a model's agreement with itself means nothing.
    """
    if names:
        return _distinct([config.get_model(name) for name in names])
    known = possible_judges()
    last = PesPacket.objects.filter(proposal__question__project=project).only("panel", "next_panel").last()
    panel = last.next_panel or last.panel if last else []
    if len(panel) >= PANEL_SIZE and set(panel) <= {model.id for model in known}:
        return [model for model in known if model.id in panel]
    return known[:PANEL_SIZE]


def _distinct(models: list[config.Model]) -> list[config.Model]:
    by_id: dict[str, config.Model] = {}
    for model in models:
        by_id.setdefault(model.id, model)
    return list(by_id.values())


@transaction.atomic
def start_pes(
    *,
    project: Project,
    proposals: QuerySet[Proposal] | None = None,
    models: Sequence[str] | None = None,
    by: Member | None = None,
    budget: int = runs.DEFAULT_BUDGET,
    setting: str = "",
    limit: int | None = None,
    afresh: bool = False,
) -> list[ModelRun]:
    """Score the proposals with the named models. What a judge has scored is not asked again, unless `afresh`.

    Each judge gets the whole `budget`. `limit` caps how many proposals that lack a judge are taken.
    """
    panel = choose_panel(project, models)
    judges = [model.id for model in panel]
    if limit is not None and limit < 1:
        raise Invalid({"limit": ["The limit must be at least 1."]})
    project.lock()
    if live := runs.live_runs(project).filter(task=TASK).first():
        raise Outdated(f"Run {live.pk} is scoring this project's proposals. Wait for it, or cancel it.")
    chosen = Proposal.objects.filter(question__project=project, is_withdrawn=False)
    if setting:
        chosen = chosen.filter(setting=setting)
    if proposals is not None:
        chosen = chosen.filter(pk__in=proposals.values("pk"))
    # Question by question, so that a run which stops early has compared the systems on the same ones.
    ids = list(chosen.order_by("question", "setting", "pk").values_list("pk", flat=True))
    if not ids:
        where = f" in the {setting} setting" if setting else ""
        raise Refusal(f"There is no proposal to score{where}. Generate or upload some.")

    current = PesPacket.objects.filter(proposal__in=chosen, is_current=True)
    judged = PesJudgment.objects.filter(packet__in=current).values_list("packet__proposal", "model_id")
    done = set() if afresh else set(judged)
    if limit is not None:
        lacking = [pk for pk in ids if any((pk, judge) not in done for judge in judges)]
        left_out = set(lacking[limit:])
        ids = [pk for pk in ids if pk not in left_out]
    packet_of = _prepare_packets(ids, judges, afresh=afresh)
    Event.record(project.pk, by, "pes.started", panel=judges, proposals=len(ids), afresh=afresh)

    def start(model: config.Model) -> ModelRun:
        # The titles name no system: an admin who judges battles can read them.
        units = [ModelUnit(subject=packet_of[pk], title=f"Proposal {pk}", is_done=(pk, model.id) in done) for pk in ids]
        return runs.start_run(
            project=project, task=TASK, model=model, prompts=str(PROMPT), units=units, budget=budget, by=by
        )

    return [start(model) for model in panel]


def _prepare_packets(proposal_ids: list[int], judges: list[str], *, afresh: bool) -> dict[int, int]:
    """Give each proposal a packet for this panel, and return the packets' ids by proposal id.

    A score that stands goes on counting until the panel has given a new one.
    """
    packet_of: dict[int, int] = {}
    for some in batches(proposal_ids):
        every = PesPacket.objects.filter(proposal__in=some)
        current = every.filter(is_current=True)
        is_judged = Exists(PesJudgment.objects.filter(packet=OuterRef("pk")))
        # A packet that nobody has judged may as well be filled from today's lineage.
        current.filter(~is_judged).update(material=None, panel=judges, next_panel=None)
        scored = set(current.filter(is_judged).values_list("proposal", flat=True))
        new = set(some) - set(current.values_list("proposal", flat=True))
        PesPacket.objects.bulk_create(PesPacket(proposal_id=pk, panel=judges) for pk in sorted(new))
        packet_of.update(current.values_list("proposal", "pk"))
        if afresh:
            every.update(next_panel=None)
            fresh = (
                PesPacket(proposal_id=pk, is_current=False, panel=judges, next_panel=judges) for pk in sorted(scored)
            )
            packet_of.update((packet.proposal_id, packet.pk) for packet in PesPacket.objects.bulk_create(fresh))
        else:
            current.filter(panel=judges).update(next_panel=None)
            for packet in current.exclude(panel=judges).only("pk"):
                PesPacket.objects.filter(pk=packet.pk).update(next_panel=judges)
                _promote_next_panel(packet.pk)
    return packet_of


def _promote_next_panel(packet_id: int) -> None:
    """Let the next panel's score count, once it is complete or has every judge of the score that stands."""
    packet = PesPacket.objects.select_for_update(no_key=True).defer("material").get(pk=packet_id)
    if not packet.next_panel:
        return
    current = PesPacket.objects.filter(proposal=packet.proposal_id, is_current=True)
    rows = PesJudgment.objects.filter(packet__in=current).values_list("model_id", "packet__panel")
    standing = {judge for judge, panel in rows if judge in panel}
    replied = set(packet.judgments.values_list("model_id", flat=True)) & set(packet.next_panel)
    if replied >= standing or replied == set(packet.next_panel):
        current.update(is_current=False)
        PesPacket.objects.filter(pk=packet_id).update(is_current=True, panel=packet.next_panel, next_panel=None)


def _score_proposal(packet_id: int, client: "Client", attempt: Attempt) -> Store:
    """One judge scores one proposal. However often the job runs, it stores one judgment."""
    packet = PesPacket.objects.select_related("proposal__question", "proposal__system").get(pk=packet_id)
    proposal, judge = packet.proposal, client.model.id
    if packet.judgments.filter(model_id=judge).exists():
        return lambda: {}
    if proposal.is_withdrawn or judge not in (packet.next_panel or (packet.panel if packet.is_current else [])):
        return lambda: {"superseded": 1}
    judgment = judge_proposal(client, proposal, packets.fill_packet(packet))
    judgment.packet = packet

    def store() -> dict[str, int]:
        PesJudgment.objects.bulk_create([judgment], ignore_conflicts=True)
        _promote_next_panel(packet_id)
        return {"scored": 1, "cut": int(judgment.share_read < 1)}

    return store


def judge_proposal(client: "Client", proposal: Proposal, material: packets.Material) -> PesJudgment:
    """Ask one judge. The judgment is not stored, and the proposal need not be."""
    from arena.replies import Assessment

    judge = client.model.id
    values: dict[str, Any] = packets.prompt_values(proposal, material)
    room = client.room(PROMPT, Assessment, packet="", **values)
    text = packets.write_packet(proposal, material, judge=judge, room=room)
    reply = client.ask(PROMPT, Assessment, packet=text.packet, **values)
    return PesJudgment(
        model_id=judge,
        prompt=str(PROMPT),
        subscores={name: getattr(reply, name) for name in SUBSCORES},
        is_parent_plausible=reply.parent_plausible,
        verdict=reply.insertion_verdict,
        reason=shorten(reply.reason, MAX_REASON_LENGTH),
        is_abridged=text.is_abridged,
        share_read=text.share_read,
    )


class PesRun(RunDescription):
    scored: int
    cut: int
    superseded: int


def describe_pes_run(run: ModelRun) -> PesRun:
    """A failure's `id` is that of the proposal, not of its packet."""
    described, totals = describe_run(run), totals_of(run)
    proposals = proposals_by_packet(failure["id"] for failure in described["failures"])
    for failure in described["failures"]:
        failure["id"] = proposals[failure["id"]]
    return {**described, "scored": totals["scored"], "cut": totals["cut"], "superseded": totals["superseded"]}


def proposals_by_packet(subjects: Iterable[int]) -> dict[int, int]:
    """The proposal's id for each of these packet ids, which are the subjects of a run's units."""
    return dict(PesPacket.objects.filter(pk__in=list(subjects)).values_list("pk", "proposal"))


SCORING = RunKind("pes-run", {TASK: _score_proposal})
