"""Which votes make a board. People's and models' never share one, and neither do votes on different criteria."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from annotation.agreement.spellings import few
from arena.battles.votes import DIMENSIONS
from arena.board.ballots import Ballot
from ideagene.errors import Refusal
from ideagene.text import count_of, name_key, shorten

PEOPLE, MODELS = "people", "models"
FILTERS = ("setting", "domain", "criterion", "judge")
# What casts doubt on a vote, by the name of the ballot's attribute.
DOUBTS = {
    "self_naming": "on a proposal that names its own system",
    "saw_authors": "by someone who had seen who wrote the proposals",
    "judges_own": "by a judge on their own proposal",
    "withdrawn": "on a proposal that has since been withdrawn",
    "simulated": "simulated by a program",
}


@dataclass(frozen=True)
class Choice:
    """Empty means all, except that `judges` and `criterion` then take the first that has votes."""

    judges: str = ""
    judge: str = ""
    setting: str = ""
    domain: str = ""
    criterion: str = ""
    dimension: str = ""
    without: Collection[str] = ()


@dataclass(frozen=True)
class Selection:
    # With its defaults filled in.
    choice: Choice
    ballots: list[Ballot]
    # Those of every judge, people and models, that meet the rest of the choice.
    of_all_judges: list[Ballot]
    notes: list[str]
    warnings: list[str]


def values_of(ballots: Iterable[Ballot], field: str) -> list[str]:
    return sorted(set(map(attrgetter(field), ballots)) - {""})


def select(ballots: Sequence[Ballot], choice: Choice) -> Selection:
    choice = _completed(ballots, choice)
    found = list(ballots)
    for field in ("setting", "domain"):
        if wanted := getattr(choice, field):
            found = [ballot for ballot in found if getattr(ballot, field) == wanted]
    if choice.dimension:
        found = [_on(choice.dimension, ballot) for ballot in found if getattr(ballot, choice.dimension)]
    on_criterion = [ballot for ballot in found if ballot.criterion == choice.criterion]
    notes = list(_kept_apart(choice, found, on_criterion))
    doubts = _doubts(_of_judges(on_criterion, choice))
    for doubt in choice.without:
        on_criterion = [ballot for ballot in on_criterion if not getattr(ballot, doubt)]
        if doubts[doubt]:
            notes.append(f"Left out: {count_of(doubts[doubt], 'vote')} {DOUBTS[doubt]}.")
    chosen = _of_judges(on_criterion, choice)
    warnings = [f"Counted here: {count_of(n, 'vote')} {DOUBTS[doubt]}." for doubt, n in _doubts(chosen).items() if n]
    return Selection(choice, chosen, on_criterion, notes, warnings)


def _completed(ballots: Sequence[Ballot], choice: Choice) -> Choice:
    named = {field: _known(ballots, field, getattr(choice, field)) for field in FILTERS if getattr(choice, field)}
    choice = replace(choice, **named)
    if choice.dimension not in ("", *DIMENSIONS):
        raise Refusal(f"The dimensions are {', '.join(DIMENSIONS)}.")
    own = [ballot for ballot in ballots if choice.judge in ("", ballot.judge)]
    if not choice.criterion:
        asked = _of_judges(own, choice) if choice.judges else own
        choice = replace(choice, criterion=min((ballot.criterion for ballot in asked or own), default=""))
    own = [ballot for ballot in own if ballot.criterion == choice.criterion]
    # One judge's votes are on one board, whichever was asked for.
    if choice.judge or not choice.judges:
        choice = replace(choice, judges=MODELS if own and all(ballot.is_model for ballot in own) else PEOPLE)
    return choice


def _known(ballots: Sequence[Ballot], field: str, wanted: str) -> str:
    values = values_of(ballots, field)
    for value in [wanted] * (wanted in values) + values:
        if name_key(value) == name_key(wanted):
            return value
    others = f" There are votes for {few(values, 12)}." if values else ""
    raise Refusal(f"No vote has the {field} “{shorten(wanted, 60)}”.{others}")


def _on(dimension: str, ballot: Ballot) -> Ballot:
    return ballot._replace(winner=getattr(ballot, dimension), winner_left_first="", winner_right_first="")


def _of_judges(ballots: list[Ballot], choice: Choice) -> list[Ballot]:
    by_models = choice.judges == MODELS
    return [ballot for ballot in ballots if ballot.is_model == by_models and choice.judge in ("", ballot.judge)]


def _doubts(ballots: list[Ballot]) -> dict[str, int]:
    return {doubt: sum(map(attrgetter(doubt), ballots)) for doubt in DOUBTS}


def _kept_apart(choice: Choice, found: list[Ballot], on_criterion: list[Ballot]) -> Iterator[str]:
    if choice.criterion:
        yield f"These votes weigh one criterion: “{shorten(choice.criterion, 200)}”"
    if others := len(found) - len(on_criterion):
        yield f"On boards of their own, because they weigh something else: {count_of(others, 'vote')}."
    kinds = Counter(MODELS if ballot.is_model else PEOPLE for ballot in on_criterion)
    for judges in kinds.keys() - {choice.judges}:
        yield f"On the board by {judges}: {count_of(kinds[judges], 'vote')}."
