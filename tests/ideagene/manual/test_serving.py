import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest
from django.urls import reverse, set_script_prefix

from annotation.campaigns.pilots import open_pilot
from ideagene.manual import building
from ideagene.web.middleware import CONTENT_POLICY
from tests.support.lab import signed_in

pytestmark = pytest.mark.laptop_only


def help_link(member, address):
    [link] = re.findall(r'href="([^"]*)" rel="help"', signed_in(member).get(address).text)
    return link


@pytest.fixture
def small_manual(settings, tmp_path):
    """The real theme around one page, which builds quickly. Returns the page's source."""
    settings.MANUAL_CONFIG, settings.MANUAL_CACHE = tmp_path / "mkdocs.yml", tmp_path / "cache"
    settings.MANUAL_CONFIG.write_text("site_name: Small\nnav: [Start: [index.md]]")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "index.md").write_text("# Before")
    return tmp_path / "docs" / "index.md"


def test_a_stranger_gets_a_page_and_all_that_it_loads(client):
    address = "/manual/how-to/release.html"
    page = client.get(address)
    parts = re.findall(r'<(?:link|script|img)[^>]*(?:href|src)="([^"]+)"', page.text)
    types = {client.get(urljoin(address, part))["Content-Type"].partition(";")[0] for part in parts}

    assert page["Content-Security-Policy"] == CONTENT_POLICY
    assert types == {"image/svg+xml", "text/css", "text/javascript"}
    assert client.get(address, headers={"If-None-Match": page["ETag"]}).status_code == 304
    assert client.get("/manual").url == "/manual/"
    assert client.post("/manual/").status_code == 405
    assert client.get("/manual/examples/clarity.html")["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize("name", ["missing.html", "how-to", "../lock", "../../../secret_key", "%00", "x" * 5000])
def test_nothing_but_the_built_files_is_served(client, name):
    assert client.get(f"/manual/{name}").status_code == 404


def test_readers_who_arrive_together_share_one_build(small_manual, monkeypatch):
    builds, build = [], building.build_manual
    monkeypatch.setattr(building, "build_manual", lambda folder: builds.append(build(folder)))

    with ThreadPoolExecutor(3) as pool:
        pages = list(pool.map(lambda _: (building.built_manual() / "index.html").read_text("utf-8"), range(3)))

    assert len(builds) == 1
    assert all("Before" in page for page in pages)


def test_a_new_version_replaces_the_old_build_and_a_deleted_cache_comes_back(small_manual, client, settings):
    old = building.built_manual()
    small_manual.write_text("# After")
    building._digest.cache_clear()  # As a restart does.

    assert "After" in client.get("/manual/").text
    assert not old.exists()
    shutil.rmtree(settings.MANUAL_CACHE)
    assert "After" in client.get("/manual/").text


def test_one_page_leads_an_annotator_and_an_admin_to_their_own_sections(lab):
    home = lab.project.get_absolute_url()

    assert help_link(lab.member("ana", "annotator"), home) == "/manual/annotating.html#get-started"
    assert help_link(lab.lead, home) == "/manual/index.html#where-to-start"
    assert help_link(lab.lead, reverse("profile")) == "/manual/annotating.html#your-account-consent-and-pay"
    assert help_link(lab.lead, "/missing/") == "/manual/"


def test_the_help_link_follows_what_the_page_shows(lab):
    campaign, pilot = lab.campaign(), open_pilot(project=lab.project, kind="diff")
    progress = "/manual/how-to/run-a-campaign.html#follow-progress"

    assert help_link(lab.lead, lab.project.get_absolute_url()) == progress
    assert help_link(lab.lead, campaign.get_absolute_url()) == progress
    assert help_link(lab.lead, pilot.get_absolute_url()) == "/manual/how-to/train-annotators.html#run-a-pilot"


def test_the_help_link_keeps_to_the_sub_path(client, db):
    set_script_prefix("/lab/")
    try:
        assert 'href="/lab/manual/annotating.html#get-started"' in client.get("/sign-in/").text
    finally:
        set_script_prefix("/")
