"""PES from the stored judgments. For a member, pass `blinding.visible_proposals(member)` or a part of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, NamedTuple, cast

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_noop

from arena.models import PesJudgment, PesPacket, Proposal, Setting, System, model_key
from arena.pes import rubric
from arena.pes.schemas import JudgeJson, ScoreJson
from ideagene.errors import Invalid
from ideagene.grouping import group_by
from ideagene.stats.means import Mean, clustered_mean

FIGURES = ("pes", "capped", *rubric.DIMENSIONS)
_JUDGMENT_COLUMNS = [
    "model_id",
    "subscores",
    "is_parent_plausible",
    "verdict",
    "is_abridged",
    "share_read",
    "is_simulated",
]
_PACKET_COLUMNS = ["pk", "proposal", "panel", "gates", "dynamics"]
_PACKET_COLUMNS += [f"proposal__{name}" for name in ("question", "system", "setting", "question__domain")]


@dataclass(frozen=True)
class JudgeScores:
    """One model's scores. Its reason is not here, since that can give away a step's label."""

    model: str
    subscores: dict[str, float]
    # This judge's PES, and its three dimensions.
    figures: dict[str, float]
    parents: str
    verdict: str
    # Whether this model wrote the proposal.
    is_own: bool
    is_abridged: bool
    share_read: float
    is_simulated: bool = False


@dataclass(frozen=True)
class Score:
    """One proposal's scores, averaged over its panel."""

    pes: float
    capped: float
    heredity: float
    variation: float
    selection: float
    subscores: dict[str, float]
    judges: list[JudgeScores]
    # The panel's models that have given no valid reply.
    missing: list[str]
    caps: list[rubric.Cap]
    parents: rubric.Vote
    verdict: rubric.Vote
    # The inferred dynamics. It is empty where the question has no lineage.
    dynamics: str
    question_id: int
    system_id: int
    system: str
    setting: str
    domain: str

    @property
    def is_complete(self) -> bool:
        return not self.missing

    @property
    def is_simulated(self) -> bool:
        return any(judge.is_simulated for judge in self.judges)

    @property
    def is_lowered(self) -> bool:
        """Whether a cap lowers the score. One that lies above the score changes nothing."""
        return self.capped < self.pes

    @property
    def is_split(self) -> bool:
        return self.parents.is_split or self.verdict.is_split

    @property
    def has_lineage(self) -> bool:
        return bool(self.dynamics)


@dataclass(frozen=True)
class SystemScore:
    name: str
    pes: Mean
    capped: Mean
    heredity: Mean
    variation: Mean
    selection: Mean


def load_scores(proposals: QuerySet[Proposal]) -> dict[int, Score]:
    """The scores by proposal id. A proposal that no judge of its panel has scored is left out."""
    ids = proposals.order_by().values("pk")
    packets = PesPacket.objects.filter(proposal__in=ids, is_current=True)
    # Rows are read as tuples, since making instances would take most of the time.
    judged = PesJudgment.objects.filter(packet__proposal__in=ids, packet__is_current=True)
    judgments: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for judgment in judged.values_list("packet", *_JUDGMENT_COLUMNS, named=True):
        judgments[judgment.packet][judgment.model_id] = judgment
    rows = list(packets.order_by("proposal").values_list(*_PACKET_COLUMNS, named=True))
    systems = System.with_removed.in_bulk({packet.proposal__system for packet in rows})
    own = {pk: system.model_keys for pk, system in systems.items()}
    return {
        packet.proposal: _panel_score(
            packet, judgments[packet.pk], systems[packet.proposal__system], own[packet.proposal__system]
        )
        for packet in rows
        if judgments[packet.pk].keys() & set(packet.panel)
    }


def count_set_aside(proposals: QuerySet[Proposal]) -> int:
    """How many proposals were scored, and count no more: they are withdrawn, or have gone to another lineage."""
    judged = PesPacket.objects.filter(proposal=OuterRef("pk"), judgments__isnull=False)
    counts = Q(Exists(judged.filter(is_current=True)), is_withdrawn=False)
    return proposals.filter(Exists(judged), ~counts).count()


def load_system_scores(proposals: QuerySet[Proposal]) -> dict[int, SystemScore]:
    """The means by system id, the best first, over the proposals that are not withdrawn and are `comparable`."""
    return score_systems(comparable(load_scores(proposals.filter(is_withdrawn=False)).values()))


def comparable(scores: Iterable[Score]) -> list[Score]:
    """The scores that the whole panel gave, since judges differ in severity. If there are none, all scores."""
    scores = list(scores)
    return [score for score in scores if score.is_complete] or scores


def score_systems(scores: Iterable[Score]) -> dict[int, SystemScore]:
    systems = {
        system_id: SystemScore(own[0].system, *(mean_of(own, figure) for figure in FIGURES))
        for system_id, own in group_by(scores, lambda score: score.system_id).items()
    }
    return dict(sorted(systems.items(), key=lambda entry: (-(entry[1].pes.value or 0), entry[1].name)))


def mean_of(scores: Iterable[Score], figure: str = "pes") -> Mean:
    """The mean of one figure, in which each setting weighs the same."""
    return clustered_mean((score.question_id, score.setting, getattr(score, figure)) for score in scores)


def _panel_score(packet: Any, judgments: dict[str, Any], system: System, own: set[str]) -> Score:
    judges = [_judge_scores(judgments[model], model_key(model) in own) for model in packet.panel if model in judgments]
    subscores = {name: fmean([judge.subscores[name] for judge in judges]) for name in rubric.SUBSCORES}
    dimensions = rubric.dimensions_of(subscores)
    parents = rubric.Vote.of((judge.parents for judge in judges), rubric.PARENT_OUTCOMES)
    verdict = rubric.Vote.of((judge.verdict for judge in judges), rubric.VERDICTS)
    caps = rubric.caps_for({*packet.gates, packet.dynamics, parents.outcome, verdict.outcome})
    return Score(
        pes=fmean(dimensions.values()),
        capped=rubric.capped(dimensions, caps),
        **dimensions,
        subscores=subscores,
        judges=judges,
        missing=[model for model in packet.panel if model not in judgments],
        caps=caps,
        parents=parents,
        verdict=verdict,
        dynamics=packet.dynamics,
        question_id=packet.proposal__question,
        system_id=system.pk,
        system=system.name,
        setting=packet.proposal__setting,
        domain=packet.proposal__question__domain,
    )


def _judge_scores(judgment: Any, is_own: bool) -> JudgeScores:
    dimensions = rubric.dimensions_of(judgment.subscores)
    return JudgeScores(
        model=judgment.model_id,
        subscores=judgment.subscores,
        figures={"pes": fmean(dimensions.values()), **dimensions},
        parents="plausible" if judgment.is_parent_plausible else "implausible",
        verdict=judgment.verdict,
        is_own=is_own,
        is_abridged=judgment.is_abridged,
        share_read=judgment.share_read,
        is_simulated=judgment.is_simulated,
    )


class ScoreFilter(NamedTuple):
    label: str
    holds: Callable[[Score], bool]


SCORE_FILTERS = {
    "": ScoreFilter(gettext_noop("All"), lambda score: True),
    "split": ScoreFilter(gettext_noop("Split vote"), lambda score: score.is_split),
    "capped": ScoreFilter(gettext_noop("Lowered by a cap"), lambda score: score.is_lowered),
    "incomplete": ScoreFilter(gettext_noop("Judge missing"), lambda score: not score.is_complete),
}


def rank_proposals(proposals: QuerySet[Proposal], show: str = "") -> list[tuple[int, Score]]:
    """Proposal ids with their scores, the highest first."""
    if show not in SCORE_FILTERS:
        raise Invalid({"show": [f"Use {', '.join(filter(None, SCORE_FILTERS))}, or leave it out."]})
    scored = load_scores(proposals.filter(is_withdrawn=False)).items()
    return sorted((each for each in scored if SCORE_FILTERS[show].holds(each[1])), key=lambda each: -each[1].pes)


def describe_score(score: Score) -> ScoreJson:
    return {
        "question": score.question_id,
        "system": score.system,
        "setting": Setting(score.setting),
        "pes": score.pes,
        "capped": score.capped,
        "heredity": score.heredity,
        "variation": score.variation,
        "selection": score.selection,
        "subscores": score.subscores,
        "missing": score.missing,
        "caps": [{"code": cap.code, "reason": cap.reason, "limits": cap.limits} for cap in score.caps],
        "votes": {"parents": score.parents.counts, "verdict": score.verdict.counts},
        "is_split": score.is_split,
        "judges": [cast(JudgeJson, asdict(judge)) for judge in score.judges],
        "simulated": score.is_simulated,
    }
