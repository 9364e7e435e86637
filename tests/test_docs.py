import json
import re
import shlex

from django.conf import settings
from django.core.management import call_command, get_commands

from annotation.models import Campaign
from tests.support import samples
from tests.support.services import ROOT

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(PAGES.values())


def test_every_command_is_in_the_reference():
    own = {name for name, app in get_commands().items() if app in settings.PRODUCT_APPS}

    assert own - set(re.findall(r"`(\w+)`", PAGES[ROOT / "docs" / "api.md"])) == set()


def test_every_setting_is_documented():
    sources = [path.read_text(encoding="utf-8") for app in settings.PRODUCT_APPS for path in (ROOT / app).rglob("*.py")]
    names = set(re.findall(r"\bIDEAGENE_[A-Z0-9_]*[A-Z0-9]\b", "\n".join(sources)))

    assert "IDEAGENE_URL" in names
    assert {name for name in names if name not in MANUAL} == set()


def test_links_between_pages_lead_somewhere():
    links = [(page, target) for page, text in PAGES.items() for target in re.findall(r"\]\((?!http)([^)#]+)", text)]

    assert len(links) > 10
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


def test_the_commands_for_the_main_job_run(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lineages").mkdir()
    samples.write_json(tmp_path / "lineages" / "one.json", samples.lineage(steps=3))

    for line in re.search(r"```sh\n(.*?)```", PAGES[ROOT / "docs" / "campaigns.md"], re.S).group(1).splitlines():
        call_command(*shlex.split(line)[1:])

    assert Campaign.objects.get().items.count() == 3
    assert json.loads((tmp_path / "gold" / "manifest.json").read_text())["left_out"]["open"] == 3
