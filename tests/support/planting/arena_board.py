from arena.models.battles import Battle, ModelVote
from tests.support.arena import propose, question

FILLERS = {}
QUERIES = {"exhibit": ["elo", "votes"], "judges": ["models"], "as": []}


def plant(scene):
    """A vote that a blind admin may see, so that there is a board for the hidden votes to leak into."""
    asked, run = question(scene.lab, "seen"), ModelVote.objects.earliest("pk").run
    battle = Battle.objects.create(left=propose(asked, "north"), right=propose(asked, "south"))
    said = {"winner": "tie", "rationale": "Alike."}
    ModelVote.objects.create(battle=battle, run=run, model_id="tiny", left_first=said, right_first=said)
