"""What a correction in the arena does to proposals, votes and scores, also when it is taken back.

Whether a vote counts is never stored: it follows from where its two proposals now stand. So the effects are found by
looking before and after. Only the questions that the admin may see are counted."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from django.db.models import Case, F, OuterRef, Q, Subquery, Value, When

from annotation.models import Item
from arena import blinding
from arena.battles.votes import judges_of
from arena.models import HAS_WITHDRAWN, IS_VOID, Battle, PesPacket, Proposal, Question
from genomes.models import Sighting
from ideagene.corrections.making import PendingCorrection
from ideagene.db.conditions import written_out
from ideagene.errors import Outdated
from ideagene.text import name_key

UNDO_STEP = "arena.effects"
COUNTED, MARKED, SET_ASIDE = "counted", "marked", "set aside"
_MARKED = "on a withdrawn proposal: marked on the leaderboard, and left out of releases"
_WORDINGS = {
    "proposals_withdrawn": ("proposal is withdrawn", "proposals are withdrawn"),
    "votes_kept": ("vote stays as it is", "votes stay as they are"),
    "votes_set_aside": ("vote is set aside", "votes are set aside"),
    "votes_marked": (f"vote is then {_MARKED}", f"votes are then {_MARKED}"),
    "votes_restored": ("vote counts again", "votes count again"),
    "scores_kept": ("PES score stays", "PES scores stay"),
    "scores_set_aside": ("PES score is set aside", "PES scores are set aside"),
    "scores_restored": ("PES score counts again", "PES scores count again"),
}
_VOTE_CHANGES = {COUNTED: "votes_restored", MARKED: "votes_marked", SET_ASIDE: "votes_set_aside"}


@dataclass
class _Standing:
    """How the work on some proposals stands."""

    live: set[int]
    scored: set[int]
    # By battle and judge: COUNTED, MARKED or SET_ASIDE.
    votes: dict[tuple[int, int | str], str]


@contextmanager
def counting_effects(
    correction: PendingCorrection,
    proposals: Iterable[Proposal],
    *,
    between: tuple[int, int] | None = None,
    by_system: bool = False,
) -> Iterator[list[int]]:
    """Count what the block does to the work on these proposals, and keep blinding in step with it.

    `between` holds the two questions between which proposals move. `by_system` says that a system chose the proposals,
    so that an admin who sees pairs vanish could tell who wrote them. The block adds a new proposal's id to the list.
    """
    ids = [proposal.pk for proposal in proposals]
    finish = _begin(correction, ids, list(between or ()), by_system)
    yield ids
    finish()


def count_take_back(correction: PendingCorrection, proposals: list[int], between: list[int], by_system: bool) -> None:
    correction.final_checks += [partial(_require_room, correction), _begin(correction, proposals, between, by_system)]


def _require_room(correction: PendingCorrection) -> None:
    orphans = Q(system__is_removed=True) | Q(question__is_removed=True)
    if Proposal.objects.filter(orphans, system__project=correction.project, is_removed=False).exists():
        raise Outdated("This cannot be taken back, because a proposal would be left without its system or question.")
    names = [name_key(name) for name in correction.project.systems.values_list("name", flat=True)]
    if len(set(names)) < len(names):
        raise Outdated("This cannot be taken back, because another system has that name now. Rename that one first.")


def _begin(correction: PendingCorrection, ids: list[int], between: list[int], by_system: bool) -> Callable[[], None]:
    admin, question_of = correction.by, _questions_by_proposal(ids)
    questions = {*question_of.values(), *between}
    hidden: set[int] = set()
    if admin:
        blind = Question.with_removed.filter(project=correction.project).exclude(
            pk__in=blinding.visible_with_removed(admin)
        )
        hidden = set(blind.values_list("pk", flat=True))
    seen = {pk for pk, question in question_of.items() if question not in hidden}
    before, pairable = _standing_of(seen), _live_among(question_of.keys() - seen)

    def finish() -> None:
        # A correction that changed nothing must have no undo step, so that it is refused.
        assert correction.row
        if not correction.row.undo_steps.exists():
            return
        correction.on_take_back(UNDO_STEP, proposals=ids, between=between, by_system=by_system)
        if between:
            _regroup_items(correction, between)
            _share_sightings(between)
        _count_changes(correction, before, _standing_of(seen))
        # Which questions a system wrote for is hidden too, so its note does not depend on them.
        if hidden if by_system else hidden & questions:
            correction.note("Work on questions that you could still vote on is not counted here.")
        if admin and by_system and (changed := pairable ^ _live_among(question_of.keys() - seen)):
            blinding.record_authors_seen(admin, {question_of[pk] for pk in changed})

    return finish


def _questions_by_proposal(ids: Iterable[int]) -> dict[int, int]:
    return dict(Proposal.objects.filter(pk__in=written_out(ids)).values_list("pk", "question"))


def _live_among(ids: Iterable[int]) -> set[int]:
    return set(Proposal.objects.filter(pk__in=written_out(ids), is_withdrawn=False).values_list("pk", flat=True))


def _standing_of(ids: set[int]) -> _Standing:
    live = _live_among(ids)
    judged = PesPacket.objects.filter(proposal__in=written_out(live), is_current=True, judgments__isnull=False)
    battles = Battle.objects.filter(Q(left__in=written_out(ids)) | Q(right__in=written_out(ids)))
    state = Case(When(IS_VOID, then=Value(SET_ASIDE)), When(HAS_WITHDRAWN, then=Value(MARKED)), default=Value(COUNTED))
    states = dict(battles.values_list("pk", state))
    votes = {(battle, judge): states[battle] for battle, judge in judges_of(states)}
    return _Standing(live, set(judged.values_list("proposal", flat=True)), votes)


def _count_changes(correction: PendingCorrection, before: _Standing, after: _Standing) -> None:
    counts = Counter(
        proposals_withdrawn=len(before.live - after.live),
        scores_kept=len(before.scored & after.scored),
        scores_set_aside=len(before.scored - after.scored),
        scores_restored=len(after.scored - before.scored),
    )
    for vote in before.votes.keys() | after.votes.keys():
        was, now = before.votes.get(vote, SET_ASIDE), after.votes.get(vote, SET_ASIDE)
        if was != now:
            counts[_VOTE_CHANGES[now]] += 1
        elif now != SET_ASIDE:
            counts["votes_kept"] += 1
    for key, wordings in _WORDINGS.items():
        correction.count(key, counts[key], *wordings)


def _regroup_items(correction: PendingCorrection, questions: list[int]) -> None:
    """A battle's item belongs to its proposals' question, by which votes are found and people are blinded."""
    question = Subquery(Battle.objects.filter(pk=OuterRef("subject")).values("left__question"))
    items = Item.with_trials.filter(
        campaign__project=correction.project, campaign__kind=blinding.BATTLE, group__in=questions
    )
    items.alias(question=question).exclude(group=F("question")).update(group=question)


def _share_sightings(questions: list[int]) -> None:
    """Whoever has seen who wrote for one of the questions may now know an author in the other."""
    topics = [Question(pk=pk).topic for pk in questions]
    members = set(Sighting.objects.filter(topic__in=topics, of=Sighting.Of.LABEL).values_list("member", flat=True))
    shared = [Sighting(member_id=pk, topic=topic, of=Sighting.Of.LABEL) for pk in sorted(members) for topic in topics]
    Sighting.objects.bulk_create(shared, ignore_conflicts=True)
