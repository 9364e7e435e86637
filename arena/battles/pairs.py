"""Making battles and their campaign items, from all pairs of live proposals for one question and setting."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
from random import SystemRandom
from typing import TypedDict

from django.db.models import Count, QuerySet

from annotation.kinds import NewItem
from annotation.models import Item
from arena.battles.votes import LEFT, RIGHT
from arena.models import Battle, Proposal, Question
from ideagene.db.transactions import batches
from ideagene.errors import Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Project
from ideagene.text import shorten

MAX_BATTLES = 200_000
NONE_YET = "No question has two proposals in one setting yet. Upload or generate proposals on the Arena tab."

# The ids of two proposals, the lower first.
Pair = tuple[int, int]

_random = SystemRandom()


def live_proposals(questions: QuerySet[Question]) -> QuerySet[Proposal]:
    return Proposal.objects.filter(question__in=questions, is_withdrawn=False)


def count_pairs(project: Project) -> dict[int, int]:
    """The number of pairs by question id. Questions with none are left out."""
    counts: dict[int, int] = defaultdict(int)
    groups = live_proposals(project.questions.all()).values_list("question", "setting").annotate(size=Count("pk"))
    for question, _, size in groups.filter(size__gt=1):
        counts[question] += comb(size, 2)
    return dict(counts)


def list_pairs(questions: QuerySet[Question]) -> dict[int, list[Pair]]:
    """The pairs by question id."""
    rows = live_proposals(questions).order_by("pk").values_list("pk", "question", "setting")
    groups = group_by_key(((question, setting), pk) for pk, question, setting in rows)
    if (total := sum(comb(len(ids), 2) for ids in groups.values())) > MAX_BATTLES:
        raise Refusal(f"These questions have {total:,} pairs, and the limit is {MAX_BATTLES:,}. Choose fewer.")
    return group_by_key((question, pair) for (question, _), ids in groups.items() for pair in combinations(ids, 2))


def get_or_create_battles(pairs: Sequence[Pair]) -> dict[Pair, Battle]:
    """New battles get their sides and their ids at random, so that neither gives a system away."""
    found = _stored_battles(pairs)
    new = [pair for pair in set(pairs) if pair not in found]
    sides = (_random.sample(pair, 2) for pair in _random.sample(new, len(new)))
    rows = [Battle(left_id=left, right_id=right) for left, right in sides]
    Battle.objects.bulk_create(rows, batch_size=400, ignore_conflicts=True)
    return found | _stored_battles(new)


def pair_of(one: int, other: int) -> Pair:
    return min(one, other), max(one, other)


def _stored_battles(pairs: Sequence[Pair]) -> dict[Pair, Battle]:
    wanted, found = set(pairs), {}
    for ids in batches({pk for pair in pairs for pk in pair}):
        for battle in Battle.objects.filter(left__in=ids):
            if (pair := pair_of(battle.left_id, battle.right_id)) in wanted:
                found[pair] = battle
    return found


def battle_title(battle: Battle, question_title: str) -> str:
    return f"Battle {battle.pk}: {shorten(question_title, 120)}"


def new_items(questions: QuerySet[Question]) -> Iterator[NewItem]:
    pairs = list_pairs(questions)
    for question, title in list(questions.order_by("pk").values_list("pk", "title")):
        for battle in sorted(get_or_create_battles(pairs[question]).values(), key=lambda battle: battle.pk):
            yield _new_item(battle, question, title)


def _new_item(battle: Battle, question: int, title: str) -> NewItem:
    shown = {"left": battle.left_id, "right": battle.right_id}
    return NewItem(battle_title(battle, title), battle.pk, question, f"battle:{battle.pk}", shown)


def replacement_pairs(items: Iterable[Item]) -> dict[int, Pair]:
    """By item id: the pair of the two proposals' live versions, unless the campaign already has that pair."""
    items = list(items)
    if not items:
        return {}
    proposals = Proposal.objects.filter(question__project=items[0].campaign.project_id)
    rows = proposals.values_list("pk", "is_withdrawn", "question", "system", "setting", named=True)
    live = {(row.question, row.system, row.setting): row.pk for row in rows if not row.is_withdrawn}
    live_version = {row.pk: live.get((row.question, row.system, row.setting)) for row in rows}
    places = {row.pk: (row.question, row.setting) for row in rows}
    asked = items[0].campaign.items.exclude(state=Item.State.SUPERSEDED).values_list("shown", flat=True)
    taken = {pair_of(shown["left"], shown["right"]) for shown in asked}
    replacements = {}
    for item in items:
        left, right = live_version[item.shown["left"]], live_version[item.shown["right"]]
        if not (left and right) or left == right or places[left] != places[right]:
            continue
        if (pair := pair_of(left, right)) not in taken:
            replacements[item.pk] = pair
            taken.add(pair)
    return replacements


def remake(old: Sequence[Item]) -> list[NewItem]:
    """New items for requeued ones, on the live versions of their proposals where those are new."""
    newer = replacement_pairs(old)
    battles = get_or_create_battles(list(newer.values()))
    titles = dict(Question.with_removed.filter(pk__in={item.group for item in old}).values_list("pk", "title"))
    return [
        _new_item(battles[newer[item.pk]], item.group, titles[item.group])
        if item.pk in newer
        else NewItem(item.title, item.subject, item.group, item.topic, item.shown)
        for item in old
    ]


class BlindBattle(TypedDict):
    question: Question
    setting: str
    # Each side's name and its proposal's text.
    sides: list[tuple[str, str]]


def load_blind_battle(battle_id: int) -> BlindBattle:
    return load_blind_battles([battle_id])[battle_id]


def load_blind_battles(ids: Collection[int]) -> dict[int, BlindBattle]:
    """All that a judge is shown. It holds no `Proposal`, so that no template can reach a system."""
    columns = "pk", "left__question", "left__setting", "left__text", "right__text"
    rows = list(Battle.objects.filter(pk__in=ids).values_list(*columns))
    asked = Question.with_removed.select_related("paper").in_bulk({row[1] for row in rows})
    return {
        pk: {"question": asked[question], "setting": setting, "sides": [(LEFT, left), (RIGHT, right)]}
        for pk, question, setting, left, right in rows
    }
