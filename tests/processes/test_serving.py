import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.processes.visitor import PASSWORD, Visitor
from tests.support import samples
from tests.support.ports import closed_port
from tests.support.proxy import tls_proxy
from tests.support.site import eventually, new_site

FILES = {"files": ("alpha.json", json.dumps(samples.lineage()))}


def import_a_file(lead, prefix=""):
    """Create a project, upload a lineage, and return the job's page once a worker has finished it."""
    lead.submit(f"{prefix}/", name="Lab")
    preview = lead.submit(f"{prefix}/p/lab/import/", files=FILES).url
    eventually(lambda: "Import 3 records" in lead.get(preview).text)
    job = lead.submit(preview).url
    eventually(lambda: "tag done" in lead.get(job).text)
    return lead.get(job).text


def test_a_first_start_leads_from_one_link_to_finished_work_and_survives_a_restart(site):
    site.serve()
    with Visitor(site.url) as lead, Visitor(site.url) as stranger:
        assert stranger.get("/healthz").status_code == 200
        assert "no admin yet" in stranger.get("/").text
        assert "is wrong" in stranger.submit("/sign-in/", username="admin", password="admin").text
        assert stranger.submit("/demo/role/", role="admin").status_code == 404
        assert "Create your first" in lead.choose_password(site.setup_url, name="Lead").text
        assert stranger.choose_password(site.setup_url, name="Second").status_code == 410
        assert "3 papers" in import_a_file(lead)

        second = site.run("serve", "--port", site.port)
        assert second.returncode == 1 and re.fullmatch(f"Error: Port {site.port} is in use.*\n", second.stderr)
        site.server.terminate()
        assert site.server.wait(30) == 0
        site.serve(port=site.port, worker=False)
        assert site.setup_url is None
        assert "alpha paper 1" in lead.get("/p/lab/papers/").text
    assert "ERROR" not in site.log


@pytest.mark.laptop_only
def test_behind_a_tls_proxy_one_setting_makes_everything_work_below_a_sub_path(site, tmp_path):
    with tls_proxy(tmp_path) as proxy, Visitor(proxy.origin, verify=proxy.trust) as lead:
        proxy.site_port = site.serve(worker=False).port
        lead.get("/")
        refused = lead.submit("/sign-in/", username="Lead", password=PASSWORD)
        assert refused.status_code == 403 and "IDEAGENE_URL" in refused.text
        site.stop()
        lead.cookies.clear()

        site.env["IDEAGENE_URL"] = f"{proxy.origin}/gene"
        site.serve(port=proxy.site_port)
        assert site.setup_url.startswith(f"{proxy.origin}/gene/link/")
        lead.choose_password(site.setup_url, name="Lead")
        lead.submit("/gene/sign-out/")
        assert lead.submit("/gene/sign-in/", username="lead", password=PASSWORD).url == f"{proxy.origin}/gene/"
        assert {(cookie.secure, cookie.path) for cookie in lead.cookies.jar} == {(True, "/gene")}
        assert "Sign out" in lead.get("/gene").text

        for address in set(re.findall('(?:href|src)="(/[^"]*)"', import_a_file(lead, "/gene"))):
            assert address.startswith("/gene/") and lead.get(address).status_code == 200, address
        invited = lead.submit("/gene/p/lab/people/", name="Lead", roles="annotator")
        assert f'value="{proxy.origin}/gene/link/' in invited.text
        campaign = site.json("campaign", "lab", "--kind", "diff")["id"]
        assignment = lead.submit(f"/gene/campaigns/{campaign}/next/").url
        skipped = lead.submit(f"{assignment}skip/", htmx=True)
        assert skipped.status_code == 200 and 'id="editor"' in skipped.text and "<html" not in skipped.text
    assert "ERROR" not in site.log


def test_the_demo_keeps_to_a_database_of_its_own(tmp_path):
    with closed_port() as port, new_site(tmp_path, on_server=False) as site:
        site.env["DATABASE_URL"] = f"postgresql://127.0.0.1:{port}/real"
        site.env["REDIS_URL"] = f"redis://127.0.0.1:{port}"
        site.env["IDEAGENE_URL"] = f"https://127.0.0.1:{port}/real"
        with Visitor(site.serve("demo").url) as visitor:
            assert "Try IdeaGene" in visitor.get("/").text
            assert 'value="admin" aria-pressed="true"' in visitor.submit("/demo/role/", role="admin").text
            job = visitor.submit("/p/sample-project/releases/").url
            eventually(lambda: "tag done" in visitor.get(job).text)
    assert [path.name for path in (tmp_path / "data").iterdir()] == ["demo"]
    with closing(sqlite3.connect(tmp_path / "data" / "demo" / "ideagene.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.laptop_only
def test_a_process_that_can_serve_pages_has_loaded_no_heavy_library(site):
    loaded = site.python("import json, sys, ideagene.urls; print(json.dumps(list(sys.modules)))")

    assert "annotation.views.work" in loaded
    assert {"numpy", "scipy", "networkx", "openpyxl", "pydantic", "mkdocs", "httpx"} & set(loaded) == set()
