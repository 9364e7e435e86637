FILLERS = {}
QUERIES = {}


def plant(scene):
    pass
