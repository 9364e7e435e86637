"""How often model judges vote as people do, beside how often two people agree and a constant judge would."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from annotation.agreement.figures import JudgeTest
from annotation.agreement.judges import PersonsLabel, measure_model
from arena.battles.votes import SCORES, VERDICTS
from arena.leaderboard.ballots import Ballot, as_results
from ideagene.stats.bootstrap import Estimate
from ideagene.stats.correlation import spearman
from ideagene.stats.labels import Label
from ideagene.stats.ratings import rate
from ideagene.stats.scales import Scale
from ideagene.stats.shares import Share, estimate_share

# What identifies a battle: its question's key, its own key, its setting, and the systems on its left and right.
Pair = tuple[str, str, str, str, str]


@dataclass(frozen=True)
class JudgeAgreement:
    """One model's figures, on the battles that it and people both judged. `model` is empty for people alone."""

    model: str
    battles: int
    with_people: Share
    among_people: Share
    # The verdict that people gave most often, and how often a judge who always gave it would agree with them.
    constant_verdict: str
    constant: Share
    # Of those battles, how many held the model's own proposal.
    own: int
    # Spearman's correlation of the model's ratings with people's. Undefined unless the battles connect all systems.
    same_order: Estimate


def measure_agreement(ballots: Sequence[Ballot]) -> list[JudgeAgreement]:
    people: defaultdict[Pair, Counter[str]] = defaultdict(Counter)
    models: defaultdict[str, dict[Pair, Ballot]] = defaultdict(dict)
    for pair, ballot in _first_votes(ballots):
        if ballot.is_model:
            models[ballot.judge or "unnamed model"][pair] = ballot
        else:
            people[pair][ballot.winner] += 1
    agreements = []
    if shared := {pair: votes for pair, votes in people.items() if votes.total() > 1}:
        agreements.append(_agreement_of("", shared, {}))
    for model, own in sorted(models.items()):
        if shared := {pair: people[pair] for pair in own if pair in people}:
            agreements.append(_agreement_of(model, shared, own))
    return agreements


def measure_models(ballots: Sequence[Ballot]) -> list[JudgeTest]:
    """Test each model that judged a battle that a person did. A vote that names no person is left out."""
    if not any(ballot.is_model for ballot in ballots):
        return []
    people: list[PersonsLabel] = []
    models: defaultdict[str, list[Label]] = defaultdict(list)
    for pair, ballot in _first_votes(ballots):
        # Each pair is an item, so the test takes the battles on one question as independent.
        label = Label(pair, "", ballot.judge, ballot.winner)
        if ballot.is_model:
            models[ballot.judge or "unnamed model"].append(label)
        elif ballot.judge:
            people.append(PersonsLabel(label, ballot.saw_authors, ballot.simulated))
    judged = {each.label.item for each in people}
    return [
        measure_model(model, {label.item: label for label in own}.values(), people, Scale(VERDICTS))
        for model, own in sorted(models.items())
        if any(label.item in judged for label in own)
    ]


def _first_votes(ballots: Sequence[Ballot]) -> Iterator[tuple[Pair, Ballot]]:
    """A judge's first vote on each battle, since agreeing with oneself is not agreement."""
    seen = set()
    for ballot in ballots:
        pair = ballot.prompt, ballot.pair, ballot.setting, ballot.left, ballot.right
        key = pair, ballot.is_model, ballot.judge
        if (ballot.pair or (ballot.prompt and ballot.judge)) and not (ballot.judge and key in seen):
            seen.add(key)
            yield pair, ballot


def _agreement_of(model: str, people: dict[Pair, Counter[str]], own: dict[Pair, Ballot]) -> JudgeAgreement:
    commonest = max(SCORES, key=lambda verdict: sum(votes[verdict] for votes in people.values()))
    judged = [(pair, votes, votes.total()) for pair, votes in people.items()]
    return JudgeAgreement(
        model=model,
        battles=len(people),
        with_people=_clustered_share((pair, votes[own[pair].winner], size) for pair, votes, size in judged if own),
        # A battle counts once, however many pairs of people it gives.
        among_people=_clustered_share(
            (pair, sum(n * (n - 1) for n in votes.values()) / (size * (size - 1)), 1)
            for pair, votes, size in judged
            if size > 1
        ),
        constant_verdict=commonest,
        constant=_clustered_share((pair, votes[commonest], size) for pair, votes, size in judged),
        own=sum(own[pair].judges_own for pair in people if own),
        same_order=_rating_correlation(people, own) if own else Estimate(),
    )


def _rating_correlation(people: dict[Pair, Counter[str]], own: dict[Pair, Ballot]) -> Estimate:
    by_model = as_results([own[pair] for pair in people])
    if by_model.groups.any():
        return Estimate()
    by_people = as_results([own[pair]._replace(winner=each) for pair in people for each in people[pair].elements()])
    # Rounded, so that equal ratings are a tie and not an order by rounding error.
    return spearman(*(rate(results).values.round(6) for results in (by_model, by_people)))


def _clustered_share(counts: Iterable[tuple[Pair, float, int]]) -> Share:
    """The share of hits, clustered by question, or by battle where no question is named."""
    hits: defaultdict[tuple[str, ...], float] = defaultdict(float)
    trials: Counter[tuple[str, ...]] = Counter()
    for pair, hit, tried in sorted(counts):
        cluster = pair[:1] if pair[0] else pair
        hits[cluster] += hit
        trials[cluster] += tried
    return estimate_share(list(hits.values()), list(trials.values()))
