"""The benchmark of pages can ask for every route, and owns up to one that it did not measure."""

import pytest

from benchmarks.parts.page_figures import NO_PAGE, Figures, Visit
from benchmarks.parts.page_requests import source_of
from tests.support.routes import PARAMETER, routes


def test_something_fills_every_parameter_of_every_route():
    for route in routes():
        for parameter in PARAMETER.findall(route.pattern):
            assert source_of(*parameter)

    with pytest.raises(LookupError, match="<novelty_id>"):
        source_of("int", "novelty_id")


def test_only_routes_that_exist_are_excused():
    assert NO_PAGE.keys() <= {route.name for route in routes()}


def figures(size, **by_route):
    """Each route has the status, the seconds and the queries of each of its requests."""
    visits = [
        Visit(route, f"role {number}", "", "/", status, seconds, queries=queries)
        for route, requests in by_route.items()
        for number, (status, seconds, queries) in enumerate(requests)
    ]
    return Figures("SQLite", size, visits)


def test_a_route_that_nobody_reached_or_that_broke_is_reported():
    refused, answered = (403, 0, 1), (200, 0, 1)
    found = figures(1, shut=[refused], broken=[answered, (500, 0, 1)], fine=[refused, answered], post=[(405, 0, 0)])

    shut, broken = found.failures()

    assert "from shut, only [403]" in shut
    assert "A server error" in broken
    assert list(found.routes) == ["shut", "broken", "fine"]


def test_a_route_misses_a_target_by_its_worst_request():
    small = figures(1, slow=[(200, 0.1, 5), (200, 0.3, 5)], growing=[(200, 0.1, 5), (200, 0.1, 9)])
    large = figures(10, slow=[(200, 0.1, 5), (200, 0.9, 5)], growing=[(200, 0.1, 6), (200, 0.1, 9)])

    assert [visit.route for visit in small.slow()] == ["slow"]
    assert large.slow() == []
    assert [(visit.route, visit.queries, before) for visit, before in large.growing(small)] == [("growing", 6, 5)]
