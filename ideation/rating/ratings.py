"""People's ratings, each beside the model's scores of the same drafts, and the subsets that a report covers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from annotation.kinds import Data
from annotation.models import Assignment
from ideagene.db.conditions import written_out
from ideagene.errors import Invalid
from ideagene.files.csv import write_csv
from ideagene.models import Member, Project
from ideation.blinding import RATING, record_ratings_seen, visible_ideas
from ideation.criteria import ALL_CRITERIA
from ideation.models import Authorship, DraftReview, Idea, Variant
from ideation.rating.core_papers import Cutoff, compare_with_cutoff


@dataclass(frozen=True)
class Rating:
    idea: int
    paper: int
    title: str
    variant: str
    is_steered: bool
    model: str
    cutoff: Cutoff
    # The ids of the drafts that were shown, in the order of the stages.
    drafts: tuple[int, ...]
    rater: str
    source: str
    is_author: bool
    # The rater had not been shown the idea's variant, model or scores.
    is_blind: bool
    # Both are keyed like `problem.clarity`. A review that failed has no key.
    scores: dict[str, int]
    model_scores: dict[str, int]
    rationale: str

    @property
    def variant_name(self) -> str:
        return f"{Variant(self.variant).label}{', steered' if self.is_steered else ''}"


SUBSETS: dict[str, tuple[str, Callable[[Rating], bool]]] = {
    "all": ("All ratings", lambda rating: True),
    "blind": ("Blind ones only", lambda rating: rating.is_blind),
    "authors": ("By the papers' authors", lambda rating: rating.is_author),
    "recent": ("Papers after the cut-off", lambda rating: rating.cutoff == Cutoff.AFTER),
}


@dataclass(frozen=True)
class Selection:
    ratings: list[Rating]
    # The number of ratings that the admin may not see.
    withheld: int
    # Every model that wrote a rated idea, whether selected or not.
    models: list[str]


def scores_in(answer: Data) -> Iterator[tuple[str, int]]:
    """Yield each criterion's key and score. A draft has only some scores, and “cannot tell” has none."""
    for criterion in ALL_CRITERIA:
        if score := answer.get(criterion.stage, {}).get(criterion.code):
            yield criterion.key, score


def counted_answers() -> QuerySet[Assignment]:
    """The answers that count, “cannot tell” included.

    A pilot's answers are practice. An answer on a draft that was since replaced still rates that draft.
    """
    return Assignment.objects.filter(
        campaign__kind=RATING, campaign__is_pilot=False, item__is_trial=False, state=Assignment.State.ANSWERED
    )


def ratings_of(project: Project) -> list[Rating]:
    """The project's ratings, the oldest first. If a person rated the same drafts twice, the latest counts."""
    columns = "item__subject", "item__shown", "member", "member__user__username"
    answers = counted_answers().filter(campaign__project=project).order_by("answer")
    rows = answers.values_list(*columns, "answer__data", "answer__source", "answer__saw_earlier_label", named=True)
    latest = {(tuple(row.item__shown["drafts"]), row.member): row for row in rows if "unsure" not in row.answer__data}
    facts = Idea.objects.filter(project=project).values_list(
        "pk", "paper", "paper__title", "paper__year", "variant", "model_id", "training_cutoff", named=True
    )
    ideas, reviews = {idea.pk: idea for idea in facts}, _model_scores({pk for drafts, _ in latest for pk in drafts})
    authors = set(Authorship.objects.filter(member__project=project).values_list("paper", "member"))
    return [
        Rating(
            idea=pk,
            paper=(idea := ideas[pk]).paper,
            title=idea.paper__title,
            variant=idea.variant,
            is_steered=shown["is_steered"],
            model=idea.model_id,
            cutoff=compare_with_cutoff(idea.paper__year, idea.training_cutoff),
            drafts=drafts,
            rater=name,
            source=source,
            is_author=(idea.paper, member) in authors,
            is_blind=not saw_label,
            scores=dict(scores_in(data)),
            model_scores={key: score for draft in drafts for key, score in reviews[draft].items()},
            rationale=data["rationale"],
        )
        for (drafts, _), (pk, shown, member, name, data, source, saw_label) in latest.items()
    ]


def _model_scores(draft_ids: set[int]) -> defaultdict[int, dict[str, int]]:
    found: defaultdict[int, dict[str, int]] = defaultdict(dict)
    reviews = DraftReview.objects.filter(draft__in=written_out(draft_ids))
    for draft, stage, criterion, score in reviews.values_list("draft", "draft__stage", "criterion", "score"):
        if score:
            found[draft][f"{stage}.{criterion}"] = score
    return found


def visible_ratings(admin: Member) -> tuple[list[Rating], int]:
    """The ratings that the admin may see, and the number of the others."""
    ratings = ratings_of(admin.project)
    visible = set(visible_ideas(admin).values_list("pk", flat=True))
    shown = [rating for rating in ratings if rating.idea in visible]
    return shown, len(ratings) - len(shown)


def require_subset(subset: str) -> None:
    if subset and subset not in SUBSETS:
        raise Invalid({"subset": [f"The subsets are: {', '.join(SUBSETS)}."]})


def select_ratings(admin: Member, subset: str = "", model: str = "") -> Selection:
    require_subset(subset)
    ratings, withheld = visible_ratings(admin)
    chosen = [rating for rating in ratings if SUBSETS[subset or "all"][1](rating) and model in ("", rating.model)]
    return Selection(chosen, withheld, sorted({rating.model for rating in ratings}))


def show_ratings(admin: Member, ratings: Sequence[Rating]) -> list[dict[str, Any]]:
    """Give the ratings as dicts, and record that the admin has seen them."""
    record_ratings_seen(admin, (rating.idea for rating in ratings))
    return [dict(vars(rating)) for rating in ratings]


def ratings_as_csv(admin: Member, ratings: Sequence[Rating]) -> bytes:
    """Write a row for each rating and criterion. The `agreement` command reads the first three columns."""
    facts = ["idea", "title", "variant", "is_steered", "model", "cutoff", "source", "is_author", "is_blind"]
    rows = (
        [
            f"{row['drafts'][-1]}:{each.key}",
            row["rater"],
            row["scores"][each.key],
            each.key,
            row["model_scores"].get(each.key),
            *(row[name] for name in facts),
            row["rationale"] if each is ALL_CRITERIA[0] else "",
        ]
        for row in show_ratings(admin, ratings)
        for each in ALL_CRITERIA
    )
    return write_csv(["item", "annotator", "label", "criterion", "model_score", *facts, "rationale"], rows)
