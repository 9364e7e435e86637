"""What a lead should know before people judge."""

from django.db.models import Count, QuerySet

from annotation.models import Campaign, Item
from annotation.participants import annotators_of
from arena.battles.pairs import live_proposals
from arena.battles.votes import counted_votes
from arena.models.proposals import Question
from genomes.models import Sighting
from ideagene.text import count_of, shorten

NAMED = 5
NO_NEED_TO_FINISH = (
    "Nobody has to judge all the pairs. They are handed out where a vote tells most, so close the campaign once "
    "the leaderboard's intervals are narrow enough."
)


def cautions(campaign: Campaign) -> list[str]:
    questions = Question.objects.filter(pk__in=campaign.items.filter(state=Item.State.OPEN).values("group"))
    found = self_naming(questions)
    topics = [question.topic for question in questions.only("pk")]
    seen = Sighting.objects.filter(of=Sighting.Of.LABEL, member__in=annotators_of(campaign), topic__in=topics)
    found += [
        f"{name} has seen who wrote the proposals for {count_of(number, 'question')}. Their votes on those are marked; "
        "take them out of the campaign if they must be fully blind."
        for name, number in sorted(seen.values_list("member__user__username").annotate(Count("pk")))
    ]
    if blank := questions.filter(text="").count():
        found.append(f"Judges will see only a title for {count_of(blank, 'question')}. Upload their texts.")
    elsewhere = counted_votes().filter(campaign__project=campaign.project_id).exclude(campaign=campaign)
    if again := campaign.items.filter(subject__in=elsewhere.values("item__subject")).count():
        found.append(f"Judged in another campaign: {count_of(again, 'pair')}. Nobody is given a pair twice.")
    return [*found, NO_NEED_TO_FINISH]


def self_naming(questions: QuerySet[Question]) -> list[str]:
    """The words are quoted, since judges would read them anyway. The system is not named."""
    proposals = live_proposals(questions).exclude(self_naming="")
    if not (number := proposals.count()):
        return []
    rows = proposals.order_by("question", "self_naming").values_list("self_naming", "question__title")[:NAMED]
    listed = "; ".join(f"“{shorten(words, 60)}” in {shorten(title, 50)}" for words, title in rows)
    which = "names its" if number == 1 else "name their"
    return [
        f"{count_of(number, 'proposal')} {which} own system ({listed}{'; …' if number > NAMED else ''}). Withdraw or "
        "replace them before people judge, or leave their votes out on the leaderboard."
    ]
