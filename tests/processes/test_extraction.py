import json
import threading

from tests.support import samples
from tests.support.model_server import NO_CREDIT
from tests.support.site import eventually

PAPERS = 6
# Saves waiting for the leases of the dead to run out.
END_LEASES = """
from django.utils import timezone
from ideagene.models import Job
print(Job.objects.filter(state="running").update(due_at=timezone.now()))
"""
DRAFTS = """
import json
from genomes.models import Genome
from ideagene.models import Job
drafts = [[each.paper_id, each.genes.count()] for each in Genome.objects.filter(source="model").order_by("paper")]
print(json.dumps([drafts, sorted(Job.objects.values_list("state", "attempts"))]))
"""


def ingest(site):
    site.json("ingest", "lab", samples.write_json(site.folder / "a.json", samples.lineage(steps=PAPERS - 1)))


def test_kill_9_during_extraction_loses_no_job_and_duplicates_no_gene(site, model_server):
    site.env |= model_server.environment
    ingest(site)
    token = site.json("invite", "lab", "lead", "--role", "admin", "--token")["token"]
    killed = threading.Event()

    def hang_in_mid_paper(request):
        if request.asks_for("gene_1") and not any(f"alpha paper {n}" in request.text for n in (0, 1)):
            killed.wait(120)

    model_server.act = hang_in_mid_paper
    with site.serve().api(token) as api:
        url = f"draft-runs/{api.post('projects/lab/draft-runs/', json={}).json()['id']}/"
        eventually(lambda: api.get(url).json()["done"] == 2 and len(model_server.requests) == 10)
    site.stop()
    killed.set()
    assert site.python(END_LEASES) == 2

    with site.serve().api(token) as api:
        eventually(lambda: api.get(url).json()["state"] != "running")
        run = api.get(url).json()
    drafts, jobs = site.python(DRAFTS)
    assert (run["done"], run["failed"], run["cached_calls"]) == (PAPERS, 0, 2)
    assert drafts == [[paper, 1] for paper in range(1, PAPERS + 1)]
    assert jobs == [["done", 1]] * 4 + [["done", 2]] * 2
    # Only the two calls that were under way are made twice.
    assert len(model_server.requests) == 3 * PAPERS + 2
    assert "ERROR" not in site.log


def test_the_command_does_the_jobs_itself_even_beside_a_worker_that_lacks_the_model(site, model_server):
    ingest(site)
    site.env = {name: value for name, value in site.env.items() if name not in model_server.environment}
    site.start("worker")
    site.env |= model_server.environment
    model_server.act = lambda request: NO_CREDIT if "alpha paper 4" in request.text else None
    stopped = site.run("extract", "lab", "--json")
    outcome = json.loads(stopped.stdout)
    assert (stopped.returncode, outcome["done"] + outcome["failed"], outcome["causes"]) == (1, PAPERS, {"quota": 1})
    assert "no credit left" in stopped.stderr

    model_server.act = lambda request: None
    again = site.run("extract", "lab")
    assert (again.returncode, "6 papers done and 0 failed" in again.stdout) == (0, True)
    assert len(site.python(DRAFTS)[0]) == PAPERS
