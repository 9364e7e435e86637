"""Which votes make a board: those that its reader may see, and that meet its filter.

People's and models' votes never share a board, and neither do votes on different criteria.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from django.db.models import QuerySet
from django.utils.translation import gettext, gettext_noop

from annotation.agreement.spellings import list_some
from arena.battles.votes import DIMENSIONS, load_with_set_aside, usernames_in
from arena.blinding import record_authors_seen, show_texts, visible_questions, visible_with_removed
from arena.leaderboard.ballots import Ballot, load_ballots, make_ballots
from arena.models import Proposal, Question
from arena.pes.scores import Score, load_scores
from ideagene.errors import Forbidden, Refusal
from ideagene.language import translated, translated_count
from ideagene.models import Member, Project
from ideagene.text import name_key, shorten

PEOPLE, MODELS = "people", "models"
FILTERS = ("setting", "domain", "criterion", "judge")
# What casts doubt on a vote, by the name of the ballot's attribute.
DOUBTS = {
    "self_naming": gettext_noop("on a proposal that names its own system"),
    "saw_authors": gettext_noop("by someone who had seen who wrote the proposals"),
    "judges_own": gettext_noop("by a judge on their own proposal"),
    "withdrawn": gettext_noop("on a proposal that has since been withdrawn"),
    "simulated": gettext_noop("simulated by a program"),
}


@dataclass(frozen=True)
class VoteFilter:
    """An empty value means all, except that `judges` and `criterion` then take the first that has votes."""

    judges: str = ""
    judge: str = ""
    setting: str = ""
    domain: str = ""
    criterion: str = ""
    dimension: str = ""
    without: Collection[str] = ()


@dataclass(frozen=True)
class Selection:
    # The filter, with its defaults filled in.
    choice: VoteFilter
    ballots: list[Ballot]
    # The ballots of all judges, people and models, that meet the rest of the filter.
    of_all_judges: list[Ballot]
    notes: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class BoardInput:
    """The votes and PES scores from which a board is built."""

    ballots: list[Ballot]
    scores: dict[int, Score]
    # How many questions are hidden from the reader.
    withheld: int = 0
    # How many votes corrections have set aside.
    set_aside: int = 0
    # For a reader who learns no names: the same ballots with people told apart by number, to test models against.
    pseudonymous: list[Ballot] | None = None


def load_visible_input(member: Member) -> BoardInput:
    """The input over the questions that the member may see. Only an admin learns who gave a vote."""
    people = usernames_in(member.project) if member.is_admin else {}
    withheld = member.project.questions.count() - visible_questions(member).count()
    return replace(_load_input(visible_with_removed(member), people), withheld=withheld)


def load_whole_input(project: Project) -> BoardInput:
    """The input for the server's operator, from whom nothing is hidden."""
    return _load_input(Question.with_removed.filter(project=project), usernames_in(project))


def _load_input(questions: QuerySet[Question], people: Mapping[int, str]) -> BoardInput:
    votes = load_with_set_aside(questions)
    counted = [vote for vote in votes if not vote.is_set_aside]
    ballots, pseudonymous = make_ballots(counted, people), None
    if not people and any(vote.is_model for vote in counted):
        pseudonymous = [ballot._replace(judge=str(vote.judge)) for ballot, vote in zip(ballots, counted, strict=True)]
    scores = load_scores(Proposal.objects.filter(question__in=questions, is_removed=False))
    return BoardInput(ballots, scores, set_aside=len(votes) - len(ballots), pseudonymous=pseudonymous)


def export_ballots(member: Member, choice: VoteFilter) -> list[Ballot]:
    """Ballots name each proposal's system, so the reader's later votes on those questions are marked."""
    if not member.is_admin:
        raise Forbidden(f"This needs the admin role in {member.project}.")
    ballots = select_ballots(load_ballots(visible_questions(member), usernames_in(member.project)), choice).ballots
    keys = {ballot.prompt for ballot in ballots}
    questions = [each for each in member.project.questions.only("project", "key", "limitation") if each.key in keys]
    record_authors_seen(member, (question.pk for question in questions))
    # A reason can quote its question's text.
    withheld = show_texts(member, questions)
    hidden = {question.key for question in questions if question.pk in withheld}
    return [ballot._replace(reason="") if ballot.prompt in hidden else ballot for ballot in ballots]


def distinct_values(ballots: Iterable[Ballot], field: str) -> list[str]:
    return sorted(set(map(attrgetter(field), ballots)) - {""})


def select_ballots(ballots: Sequence[Ballot], choice: VoteFilter) -> Selection:
    choice = _fill_defaults(ballots, choice)
    matching = list(ballots)
    for field in ("setting", "domain"):
        if wanted := getattr(choice, field):
            matching = [ballot for ballot in matching if getattr(ballot, field) == wanted]
    if choice.dimension:
        matching = [_on_dimension(choice.dimension, ballot) for ballot in matching if getattr(ballot, choice.dimension)]
    on_criterion = [ballot for ballot in matching if ballot.criterion == choice.criterion]
    notes = list(_notes_on_other_boards(choice, matching, on_criterion))
    doubts = _count_doubts(_of_judges(on_criterion, choice))
    for doubt in choice.without:
        on_criterion = [ballot for ballot in on_criterion if not getattr(ballot, doubt)]
        if doubts[doubt]:
            notes.append(
                gettext("Left out: %(votes)s %(doubts)s.")
                % {"votes": translated_count(doubts[doubt], "vote"), "doubts": gettext(DOUBTS[doubt])}
            )
    chosen = _of_judges(on_criterion, choice)
    warnings = [
        gettext("Counted here: %(votes)s %(doubts)s.")
        % {"votes": translated_count(n, "vote"), "doubts": gettext(DOUBTS[doubt])}
        for doubt, n in _count_doubts(chosen).items()
        if n
    ]
    return Selection(choice, chosen, on_criterion, notes, warnings)


def _fill_defaults(ballots: Sequence[Ballot], choice: VoteFilter) -> VoteFilter:
    named = {field: _match_value(ballots, field, getattr(choice, field)) for field in FILTERS if getattr(choice, field)}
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


def _match_value(ballots: Sequence[Ballot], field: str, wanted: str) -> str:
    values = distinct_values(ballots, field)
    if wanted in values:
        return wanted
    for value in values:
        if name_key(value) == name_key(wanted):
            return value
    others = f" There are votes for {list_some(values, 12)}." if values else ""
    raise Refusal(f"No vote has the {field} “{shorten(wanted, 60)}”.{others}")


def _on_dimension(dimension: str, ballot: Ballot) -> Ballot:
    return ballot._replace(winner=getattr(ballot, dimension), winner_left_first="", winner_right_first="")


def _of_judges(ballots: list[Ballot], choice: VoteFilter) -> list[Ballot]:
    by_models = choice.judges == MODELS
    return [ballot for ballot in ballots if ballot.is_model == by_models and choice.judge in ("", ballot.judge)]


def _count_doubts(ballots: list[Ballot]) -> dict[str, int]:
    return {doubt: sum(map(attrgetter(doubt), ballots)) for doubt in DOUBTS}


def _notes_on_other_boards(choice: VoteFilter, found: list[Ballot], on_criterion: list[Ballot]) -> Iterator[str]:
    if choice.criterion:
        yield gettext("These votes weigh one criterion: “%(criterion)s”") % {
            "criterion": shorten(choice.criterion, 200)
        }
    if others := len(found) - len(on_criterion):
        yield gettext("On boards of their own, because they weigh something else: %(votes)s.") % {
            "votes": translated_count(others, "vote")
        }
    kinds = Counter(MODELS if ballot.is_model else PEOPLE for ballot in on_criterion)
    for judges in kinds.keys() - {choice.judges}:
        yield gettext("On the board by %(judges)s: %(votes)s.") % {
            "judges": translated(judges),
            "votes": translated_count(kinds[judges], "vote"),
        }
