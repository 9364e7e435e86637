"""The shapes of the JSON in an agreement report. They mirror the dataclasses of `ideagene.stats`."""

from typing import Any, Literal, NotRequired, TypedDict

# The breakdown whose two groups are the earlier items and those of the latest days of work.
RECENCY = "recency"
RECENT_DAYS = 7


class Value(TypedDict):
    value: float | None
    # The 95% interval.
    ci: list[float] | None


class Estimate(Value):
    undefined_resamples: int


class Share(Value):
    items: int


class MeanScore(Estimate):
    items: int


class Figures(TypedDict):
    """The agreement on one field. It names no label and no person."""

    items: int
    labels: int
    pairable_items: int
    level: str
    percent_agreement: float | None
    percent_agreement_ci: list[float] | None
    alpha: float | None
    alpha_ci: list[float] | None
    fleiss_kappa: float | None
    fleiss_kappa_ci: list[float] | None
    gwet_ac1: float | None
    gwet_ac1_ci: list[float] | None
    # By level of measurement.
    alphas: dict[str, Estimate]
    undefined: str | None
    warning: str | None


class LabelShare(Share):
    label: str
    count: int


class Pair(TypedDict):
    annotators: list[str]
    items: int
    raw: Share
    kappa: dict[str, Estimate]
    undefined: str | None
    warning: str | None


class Group(Figures):
    name: str


class Breakdown(TypedDict):
    by: str
    groups: list[Group]


# By part (assisted, unaided, gold, difference), then by what is matched (model, constant, people).
# A difference is an Estimate, and the others are Shares.
AnchoringFigures = dict[str, dict[str, Any]]


class AltTestFigures(TypedDict):
    epsilon: float
    verdict: Literal["passes", "constant_passes_too", "fails", "cannot_tell"]
    passes: bool | None
    winning_rate: float | None
    advantage: float | None
    items: int
    skipped: int
    people: int
    people_tested: int
    more_items: int | None


class ConstantJudgeTest(AltTestFigures):
    label: str | None


class JudgeTest(AltTestFigures):
    """Whether a model can stand in for an annotator."""

    judge: str
    # What was labelled, as a code and in words. Both are empty where only one thing was.
    field: str
    title: str
    # The verdict as a sentence.
    summary: str
    # The same test at an epsilon of 0.1, and for a judge that always gives one label.
    strict: AltTestFigures
    constant: ConstantJudgeTest
    # The number of answers that are left out because they were not unaided.
    aided: int
    simulated: bool


class FieldDetails(TypedDict):
    shares: list[LabelShare]
    more_labels: int
    confusion: list[list[int]] | None
    pairs: list[Pair]
    more_pairs: int
    # A list, because PostgreSQL does not keep the order of an object's keys.
    breakdowns: list[Breakdown]
    # A label file has none.
    anchoring: NotRequired[AnchoringFigures | None]


class ReportDetails(TypedDict):
    """The figures of a campaign that give labels away."""

    fields: dict[str, FieldDetails]
    # By the name of a score that compares whole answers.
    scores: dict[str, MeanScore]
    score_anchoring: dict[str, AnchoringFigures]
    # The numbers of answers that weaken the figures: unsure, simulated, swayed or repeated ones.
    doubts: dict[str, int]
    # The model's suggestions against people's answers, by field.
    judge_tests: list[JudgeTest]
