import pytest

from tests.support.model_server import says
from tests.support.pes import PANEL, assessment, name_judges

POINTS = {"one": (90, 80, 70), "two": (60, 50, 40), "three": (30, 50, 10)}


@pytest.fixture
def judges(model_server, monkeypatch):
    """Three models and no default one. Their mean is heredity 60, variation 60 and selection 40."""
    for name in model_server.environment:
        monkeypatch.delenv(name)
    name_judges(model_server, *PANEL)
    model_server.usual = lambda request: says(assessment(POINTS.get(request.body["model"], 50)))
    model_server.act = model_server.usual
    return model_server
