import re

import pytest
from django.urls import reverse

from ideagene.projects.pages import PAGE_PARTS, tab_over
from tests.support.routes import routes

# Any other route with a parameter loads something of a project.
PLACELESS = re.compile(r"api/|account|link/|mail/|manual/|sign-|texts/.*/(pdf|pages)/|[^<]*$")


def links(page, bar):
    """Each link's label, with a star if it is marked as current."""
    (row,) = re.findall(rf'<nav[^>]* aria-label="{bar}">(.*?)</nav>', page.text, re.DOTALL)
    return [label + "*" * ("aria-current" in tag) for tag, label in re.findall(r"<a ([^>]*)>(.*?)</a>", row)]


def test_every_page_of_a_project_lies_under_a_tab():
    assert [route.name for route in routes() if not PLACELESS.match(route.pattern) and not tab_over(route.name)] == []


def test_no_tab_is_claimed_by_another():
    assert all(tab_over(route) is tab for parts in PAGE_PARTS for route, tab in parts.tabs.items())


def test_a_page_marks_its_place_and_its_tab(lab, client):
    client.force_login(lab.lead.user)
    page = client.get(reverse("arena-pes-scores", args=[lab.project.slug]))
    assert links(page, "Project") == ["Home", "Library", "Campaigns", "Benchmark*", "Publish", "Team"]
    assert [label for label in links(page, "Benchmark") if "*" in label] == ["PES*"]


@pytest.mark.parametrize("person", ["ann", "judge"])
def test_people_are_offered_only_pages_that_open_for_them(lab, client, person):
    client.force_login(getattr(lab, person).user)
    assert "Publish" not in links(client.get(lab.project.get_absolute_url()), "Project")
    seen, waiting = set(), {lab.project.get_absolute_url()}
    while waiting:
        seen.add(url := waiting.pop())
        page = client.get(url)
        assert page.status_code == 200, url
        waiting |= set(re.findall(r'href="(/p/[^"]*)"', page.text.partition("<main")[0])) - seen
    assert reverse("arena-board", args=[lab.project.slug]) in seen
