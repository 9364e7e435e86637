import json
import sqlite3
import sys
import zipfile
from contextlib import closing

import pytest

from tests.processes.crowd import Crowd
from tests.processes.visitor import Visitor
from tests.support import site as sites
from tests.support.lab import PASSWORD
from tests.support.site import new_site
from tests.upgrades.record import FILL

pytestmark = pytest.mark.usefixtures("short_waits")

ROWS = """
import json
from django.apps import apps
from ideagene.backup import is_ours
models = [model for model in apps.get_models(include_auto_created=True) if is_ours(model._meta.app_label)]
print(json.dumps({m._meta.label: list(m._base_manager.order_by("pk").values()) for m in models}, default=str))
"""
ONE_PROJECT = "from tests.support.lab import Lab; Lab()"
NAMES = "import json; from ideagene.models import Project; print(json.dumps([p.name for p in Project.objects.all()]))"


def folder(tmp_path, name):
    (tmp_path / name).mkdir()
    return tmp_path / name


def test_a_site_moves_to_the_other_database_with_every_row_file_password_and_token(site, tmp_path):
    site.env |= {"IDEAGENE_LOOKUPS": "off", "IDEAGENE_LLM_CONCURRENCY": "1"}
    token = site.python(FILL)
    (upload := tmp_path / "data" / "uploads" / "1" / "pdfs" / "abc").parent.mkdir(parents=True, exist_ok=True)
    upload.write_bytes(b"%PDF")
    before = site.python(ROWS)
    assert before["ideagene.StoredReport"]
    # Reports are computed again.
    before["ideagene.StoredReport"] = []

    told = site.json("backup", tmp_path / "all.zip")

    assert told["rows"] == sum(map(len, before.values()))
    assert (tmp_path / "all.zip").stat().st_mode & 0o077 == 0
    with new_site(folder(tmp_path, "other"), on_server="DATABASE_URL" not in site.env) as other:
        # A site that was started, and has nobody yet, is empty.
        other.json("setup")
        assert other.json("restore", tmp_path / "all.zip")["rows"] == told["rows"]
        assert other.python(ROWS) == before
        assert (other.folder / "data" / "uploads" / "1" / "pdfs" / "abc").read_bytes() == b"%PDF"
        assert "already has people or projects" in other.run("restore", tmp_path / "all.zip").stderr
        other.serve(worker=False)
        with other.api(token) as api, Visitor(other.url) as ann:
            kept = {path.read_bytes() for path in (tmp_path / "data" / "releases").glob("*/*.zip")}
            assert {api.get(f"releases/1/{part}/").content for part in ("download", "private")} == kept
            assert api.post("projects/", json={"name": "New"}).status_code == 201
            ann.get("/")
            assert "Sign out" in ann.submit("/sign-in/", username="ann", password=PASSWORD).text
        deleting = "from annotation.models import Ruling; Ruling.objects.update(data={})"
        assert "never_changes" in other.run("shell", "--command", deleting).stderr


def test_a_backup_under_load_holds_every_answer_that_was_acknowledged_before_it(site, tmp_path):
    with Crowd(site) as crowd:
        before = set(crowd.answers)
        site.json("backup", tmp_path / "busy.zip")
        crowd.goes_on()
        assert crowd.refusals == []

    with new_site(folder(tmp_path, "other"), on_server=False) as other:
        other.json("restore", tmp_path / "busy.zip")
        rows = other.python(ROWS)
    answers = {row["id"] for row in rows["annotation.Answer"]}
    assert before <= answers == {row["answer_id"] for row in rows["annotation.Assignment"]} - {None}


@pytest.mark.laptop_only
def test_a_damaged_or_foreign_file_restores_nothing_and_no_other_file_is_overwritten(site, tmp_path):
    assert "never been used" in site.run("backup", tmp_path / "whole.zip").stderr
    site.python(ONE_PROJECT)
    site.json("backup", tmp_path / "whole.zip")
    (notes := tmp_path / "notes.txt").write_text("Mine")
    assert "is not a backup, so it is not replaced" in site.run("backup", notes).stderr

    def changed(name, members=None, **keys):
        with zipfile.ZipFile(tmp_path / "whole.zip") as old, zipfile.ZipFile(tmp_path / name, "w") as new:
            files = {each: old.read(each) for each in old.namelist()}
            files["manifest.json"] = json.dumps(json.loads(files["manifest.json"]) | keys)
            for each, content in (files | (members or {})).items():
                new.writestr(each, content)
        return tmp_path / name

    with new_site(folder(tmp_path, "other")) as other:
        for path, cause in [
            (notes, "is damaged or is not a backup"),
            (changed("short.zip", {"tables/ideagene_member.jsonl": ""}), "ideagene_member has 0 rows of 5"),
            (changed("outside.zip", {"uploads/../../x": ""}, files=["uploads/../../x"]), "it names the file"),
            (changed("newer.zip", format_version=2), "Upgrade"),
        ]:
            done = other.run("restore", path)
            assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr
        assert other.json("restore", tmp_path / "whole.zip")["projects"] == 1


def test_a_later_release_keeps_a_copy_migrates_and_restores_older_backups(site, tmp_path, monkeypatch):
    site.python(ONE_PROJECT)
    today = sites.COMMAND
    monkeypatch.setattr(sites, "COMMAND", [sys.executable, "-m", "tests.processes.later_release"])

    site.json("backup", tmp_path / "old.zip")

    assert site.python(NAMES) == ["Lab, migrated"]
    copies = list((tmp_path / "data" / "backups").glob("*"))
    assert len(copies) == ("DATABASE_URL" not in site.env)
    for path in copies:
        with closing(sqlite3.connect(path)) as copy:
            assert copy.execute("SELECT name FROM ideagene_project").fetchall() == [("Lab",)]
    with new_site(folder(tmp_path, "other")) as other:
        other.json("restore", tmp_path / "old.zip")
        assert other.python(NAMES) == ["Lab, migrated"]
    monkeypatch.setattr(sites, "COMMAND", today)
    assert "comes from a newer IdeaGene" in site.run("papers", "lab").stderr
