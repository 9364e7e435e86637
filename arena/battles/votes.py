"""The votes that count, people's and models' in one shape, and what an admin may know of one battle's votes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any, NotRequired, TypedDict

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length

from annotation.models import Assignment, Item
from arena import blinding
from arena.models import IS_VOID, Battle, ModelVote, Proposal, Question, System, model_key
from ideagene.db.conditions import written_out
from ideagene.models import Member, Project, Source

LEFT, RIGHT, TIE = "left", "right", "tie"
DIMENSIONS = ("heredity", "variation", "selection")
VERDICTS = (LEFT, TIE, RIGHT)
FIELDS = ("winner", *DIMENSIONS)
# The left side's share of the win, by verdict.
SCORES = {LEFT: 1.0, RIGHT: 0.0, TIE: 0.5}
REASON_WITHHELD = "The reason is hidden from you, because it can quote genes that a campaign could still ask you for."


class BattleAnswer(TypedDict):
    """A stored answer to a battle. Each verdict is one of `VERDICTS`."""

    winner: str
    heredity: NotRequired[str]
    variation: NotRequired[str]
    selection: NotRequired[str]
    rationale: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    question: int
    domain: str
    setting: str
    # The battle's id. Votes with one pair are on the same two proposals, with the same sides.
    pair: int
    left_proposal: int
    right_proposal: int
    # The systems' names.
    left: str
    right: str
    # The proposals' lengths, in characters.
    left_length: int
    right_length: int
    # `left`, `right` or `tie`. For a model, a side only if it won in both orders.
    winner: str
    heredity: str | None = None
    variation: str | None = None
    selection: str | None = None
    reason: str = ""
    # A member's id, or a model's.
    judge: int | str
    source: str
    # One of the two proposals names its own system.
    names_itself: bool = False
    # One of them has since been withdrawn or replaced.
    is_withdrawn: bool = False
    # A correction has removed or parted the two proposals, or given them to one system.
    is_set_aside: bool = False
    # The judge is the model behind one of the systems, or was named as its author after voting.
    judges_own: bool = False
    saw_authors: bool = False
    # A model's winners with the left proposal shown first, and with the right one. `(left, right)` thus means that
    # it chose whichever came first.
    orders: tuple[str, str] | None = None
    campaign: int | None = None
    item: int | None = None

    @property
    def is_model(self) -> bool:
        return self.source == Source.MODEL


def counted_votes() -> QuerySet[Assignment]:
    """The answers to battles, “cannot tell” included. Those in pilots and trials are practice, and are left out."""
    answered = Assignment.objects.filter(campaign__kind=blinding.BATTLE, state=Assignment.State.ANSWERED)
    return answered.filter(campaign__is_pilot=False, item__is_trial=False).exclude(item__state=Item.State.SUPERSEDED)


def usernames_in(project: Project) -> dict[int, str]:
    return dict(project.members.values_list("pk", "user__username"))


def load_votes(questions: QuerySet[Question]) -> list[Vote]:
    return [vote for vote in load_with_set_aside(questions) if not vote.is_set_aside]


def load_with_set_aside(questions: QuerySet[Question]) -> list[Vote]:
    """People's votes, then models', each in the order in which they were given. A judge has one vote on a pair."""
    answers = counted_votes().filter(item__group__in=questions.values("pk"))
    by_models = ModelVote.objects.filter(battle__left__question__in=questions)
    # Votes are read first, so that whatever they name exists by the time it is read.
    columns = "item__subject", "member", "campaign", "item", "answer__data", "answer__source"
    answer_rows = list(answers.order_by("pk").values_list(*columns, "answer__saw_earlier_label"))
    model_rows = list(by_models.order_by("pk").values_list("battle", "model_id", "left_first", "right_first"))
    battles = Battle.objects.filter(pk__in=answers.values("item__subject"))
    facts, authors = _battle_facts(battles | Battle.objects.filter(pk__in=by_models.values("battle")))
    votes: dict[tuple[int, int | str], Vote] = {}
    for pair, member, campaign, item, answer, source, saw_authors in answer_rows:
        if "winner" in answer and pair in facts and (pair, member) not in votes:
            votes[pair, member] = Vote(
                **facts[pair],
                **{field: answer.get(field) for field in FIELDS},
                reason=answer["rationale"],
                judge=member,
                source=source,
                judges_own=member in authors[pair],
                saw_authors=saw_authors,
                campaign=campaign,
                item=item,
            )
    for pair, model, first, second in model_rows:
        if pair in facts:
            votes[pair, model] = Vote(
                **facts[pair],
                **{field: _combine_orders(first.get(field), second.get(field)) for field in FIELDS},
                reason=f"With the left one as A: {first['rationale']}\nWith the right one as A: {second['rationale']}",
                judge=model,
                source=Source.MODEL.value,
                judges_own=model_key(model) in authors[pair],
                orders=(first["winner"], second["winner"]),
            )
    return list(votes.values())


def judges_of(battles: Collection[int]) -> set[tuple[int, int | str]]:
    """The `pair` and the `judge` of each vote on these battles, for a caller who needs no more of it."""
    answers = counted_votes().filter(item__subject__in=written_out(battles), answer__data__has_key="winner")
    by_models = ModelVote.objects.filter(battle__in=written_out(battles))
    return {*answers.values_list("item__subject", "member"), *by_models.values_list("battle", "model_id")}


def _combine_orders(first: str | None, second: str | None) -> Any:
    """A model's verdict holds only if it is the same in both orders."""
    return first if first == second else TIE


def _battle_facts(battles: QuerySet[Battle]) -> tuple[dict[int, dict[str, Any]], dict[int, set[int | str]]]:
    """By battle: what all votes on it share, and the models and members behind its two systems."""
    pairs = list(battles.annotate(is_void=IS_VOID).values_list("pk", "left", "right", "is_void"))
    columns = "pk", "question", "question__domain", "setting", "system", "system__name", "self_naming"
    sides = Q(pk__in=battles.values("left")) | Q(pk__in=battles.values("right"))
    rows = Proposal.objects.filter(sides).values(*columns, "is_withdrawn", length=Length("text"))
    proposals = {row["pk"]: row for row in rows}
    behind: dict[int, set[int | str]] = defaultdict(set)
    systems = System.with_removed.filter(pk__in={row["system"] for row in proposals.values()})
    for system in systems.annotate(author=F("authors")):
        behind[system.pk] |= {*system.model_keys, system.author}
    facts, authors = {}, {}
    for pair, left_id, right_id, is_void in pairs:
        if not (left := proposals.get(left_id)) or not (right := proposals.get(right_id)):
            continue
        authors[pair] = behind[left["system"]] | behind[right["system"]]
        facts[pair] = {
            "question": left["question"],
            "domain": left["question__domain"],
            "setting": left["setting"],
            "pair": pair,
            "left_proposal": left_id,
            "right_proposal": right_id,
            "left": left["system__name"],
            "right": right["system__name"],
            "left_length": left["length"],
            "right_length": right["length"],
            "names_itself": bool(left["self_naming"] or right["self_naming"]),
            "is_withdrawn": left["is_withdrawn"] or right["is_withdrawn"],
            "is_set_aside": is_void,
        }
    return facts, authors


@dataclass(frozen=True)
class RevealedBattle:
    """A battle's systems and votes. Both are empty for an admin who could still be asked about its question."""

    proposals: dict[str, Proposal] = field(default_factory=dict)
    # Each vote comes with its judge's name.
    votes: list[tuple[str, Vote]] = field(default_factory=list)


def reveal_battle(battle: Battle, admin: Member) -> RevealedBattle:
    """What the admin may know of the battle. It is recorded that they saw it."""
    blinding.record_lineage_labels_seen(admin, [battle.left])
    ids = blinding.questions_with([battle.left, battle.right])
    if len(asked := blinding.visible_with_removed(admin).filter(pk__in=ids)) < len(ids):
        return RevealedBattle()
    blinding.record_authors_seen(admin, ids)
    names = usernames_in(admin.project)
    votes = [vote for vote in load_with_set_aside(asked) if vote.pair == battle.pk]
    # A model judge is given the lineage's genes, and its reason can quote them.
    lineages = [question.lineage_id for question in asked]
    if any(vote.is_model for vote in votes) and not blinding.show_lineage_genes(admin, lineages):
        votes = [replace(vote, reason=REASON_WITHHELD) if vote.is_model else vote for vote in votes]
    named = [(str(vote.judge) if vote.is_model else names[int(vote.judge)], vote) for vote in votes]
    return RevealedBattle({LEFT: battle.left, RIGHT: battle.right}, named)
