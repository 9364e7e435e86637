"""Data that an earlier commit wrote: invented, with a password and a token that open nothing else."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.processes.visitor import Visitor
from tests.support.lab import PASSWORD
from tests.support.samples import answer_for

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))
COUNTS = """
import json
from django.apps import apps
print(json.dumps({m._meta.db_table: m._base_manager.count() for m in apps.get_models(include_auto_created=True)}))
"""


def test_there_is_data_to_open():
    assert RELEASES


@pytest.mark.parametrize("way", [pytest.param("folder", marks=pytest.mark.laptop_only), "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole_and_work_goes_on(site, tmp_path, release, way):
    with zipfile.ZipFile(release / "backup.zip") as backup:
        manifest = json.loads(backup.read("manifest.json"))
        [gold] = [backup.read(name) for name in manifest["files"] if name.startswith("releases/")]
    if way == "folder":
        shutil.unpack_archive(release / "data.tar.xz", tmp_path / "data")
    else:
        site.json("restore", release / "backup.zip")

    counts = site.python(COUNTS)

    assert [table for table, was in manifest["tables"].items() if counts[table] < was["rows"]] == []
    site.serve(worker=False)
    with site.api((release / "token.txt").read_text().strip()) as api, Visitor(site.url) as cat:
        assert api.get("releases/1/download/").content == gold
        for campaign in api.get("projects/lab/campaigns/").json()["campaigns"]:
            assert api.get(f"campaigns/{campaign['id']}/export/").status_code == 200
        cat.get("/")
        assert "Your work" in cat.submit("/sign-in/", username="cat", password=PASSWORD).text
    with site.api(site.json("invite", "sample-project", "new", "--role", "annotator", "--token")["token"]) as api:
        campaign = site.json("campaign", "sample-project", "--kind", "diff")["id"]
        offer = api.post(f"campaigns/{campaign}/next/").json()
        assert api.post(f"assignments/{offer['id']}/answer/", json=answer_for(offer["item"])).status_code == 200
    (tmp_path / "gold.zip").write_bytes(gold)
    with zipfile.ZipFile(tmp_path / "gold.zip") as archive:
        steps = len(archive.read("diffs.jsonl").splitlines())
    assert site.json("ingest", "again", tmp_path / "gold.zip")["steps"] == steps > 0
