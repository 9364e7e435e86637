"""The board has no rows of its own. It shows what the other areas of the arena plant."""

FILLERS = {}
QUERIES = {"exhibit": ["elo", "votes"], "judges": ["models"], "as": []}


def plant(scene):
    pass
