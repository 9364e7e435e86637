"""IdeaGene, driven by its commands, its API and its pages."""

import json
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

import yaml
from playwright.sync_api import Page

from benchmarks.parts import pairs
from benchmarks.parts.load import Cycle
from benchmarks.parts.pairs import Json
from benchmarks.parts.servers import HOST, Client, Server

ROOT = Path(__file__).resolve().parents[2]
COMMAND = [sys.executable, str(ROOT / "manage.py")]
LINEAGES_A_FILE = 500


def answer_to(item: Json) -> Json:
    targets = {gene["role"]: gene["id"] for gene in item["target"]["genes"]}
    fates = {
        str(gene["id"]): {"fate": "inherited", "targets": [targets[gene["role"]]]}
        if gene["role"] in targets
        else {"fate": "lost", "targets": []}
        for gene in item["sources"][0]["genes"]
    }
    linked = {target for fate in fates.values() for target in fate["targets"]}
    origins = {str(gene["id"]): "novel" for gene in item["target"]["genes"] if gene["id"] not in linked}
    labels = {"dynamics": "mutation", "driver": "mechanism", "ecology": "same", "rationale": "A benchmark's answer."}
    return labels | {"fates": fates, "origins": origins}


def varied_answer_to(item: Json) -> Json:
    """Fates and origins by seeded chance, so that threads bend, end and begin."""
    chance = random.Random(item["target"]["title"])
    targets = {gene["role"]: gene["id"] for gene in item["target"]["genes"]}
    fates: Json = {}
    for gene in (gene for source in item["sources"] for gene in source["genes"]):
        fate = chance.choice(["inherited", "mutated", "mutated", "lost"]) if gene["role"] in targets else "lost"
        fates[str(gene["id"])] = {"fate": fate, "targets": [] if fate == "lost" else [targets[gene["role"]]]}
    linked = {target for fate in fates.values() for target in fate["targets"]}
    origins = {str(pk): chance.choice(["novel", "novel", "external"]) for pk in targets.values() if pk not in linked}
    return answer_to(item) | {"fates": fates, "origins": origins}


class IdeaGene:
    name = "IdeaGene"

    def __init__(self, folder: Path, **environment: str) -> None:
        self.server = Server(folder, {"IDEAGENE_DATA_DIR": str(folder / "data"), **environment})
        self.people = 0

    def __enter__(self) -> "IdeaGene":
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    def start(self) -> float:
        return self.server.start([*COMMAND, "serve", "--port", str(self.server.port)], "/sign-in/")

    def start_gunicorn(self) -> None:
        """Start the web server of docker-compose.yml."""
        command = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["web"]["command"]
        words = command.replace("0.0.0.0:8000", f"{HOST}:{self.server.port}").split()
        self.server.start([sys.executable, "-m", *words], "/sign-in/")

    def run(self, *arguments: object) -> Any:
        return json.loads(self._output(*arguments, "--json"))

    def python(self, function: str, *arguments: object) -> Any:
        """Call a function of `benchmarks.parts.filling` on the site's database."""
        call = f"import json; from benchmarks.parts import filling; print(json.dumps(filling.{function}{arguments!r}))"
        return json.loads(self._output("shell", "--no-imports", "--command", call))

    def _output(self, *arguments: object) -> str:
        command = [*COMMAND, *map(str, arguments)]
        done = subprocess.run(command, env=self.server.environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def write_files(self, lineages: Path, size: int) -> Path:
        folder = self.server.folder / f"files-{size}"
        folder.mkdir(exist_ok=True)
        made = list(pairs.lineages(lineages, size))
        for start in range(0, len(made), LINEAGES_A_FILE):
            (folder / f"{start}.json").write_text(json.dumps(made[start : start + LINEAGES_A_FILE]))
        return folder

    def open(self, lineages: Path, size: int) -> None:
        self.project = f"pairs-{size}"
        self.run("ingest", self.project, self.write_files(lineages, size))
        self.open_campaign(size)

    def open_campaign(self, size: int) -> None:
        opened = self.run("campaign", self.project, "--kind", "diff", "--overlap", 2)
        assert opened["items"] == size, opened
        self.campaign = opened["id"]

    def clients(self, number: int, role: str = "annotator") -> list[Client]:
        names = [f"person {self.people + each}" for each in range(number)]
        self.people += number
        tokens = self.python("tokens", self.project, names, role)
        return [Client(self.server.port, keep_alive=True, Authorization=f"Token {token}") for token in tokens]

    def annotators(self, number: int) -> list[Cycle]:
        return [self.cycle_of(client) for client in self.clients(number)]

    def cycle_of(self, client: Client) -> Cycle:
        offer = client.call("POST", f"/api/v1/campaigns/{self.campaign}/next/")

        def cycle() -> None:
            nonlocal offer
            client.call("POST", f"/api/v1/assignments/{offer['id']}/answer/", answer_to(offer["item"]))
            offer = client.call("POST", f"/api/v1/campaigns/{self.campaign}/next/")

        return cycle

    def queries_in_a_cycle(self) -> float:
        (client,) = self.clients(1)
        return float(median(self.python("queries_of_cycles", self.campaign, client.headers["Authorization"])))

    def prepare_export(self) -> None:
        self.python("answer_all", self.campaign)
        (self.admin,) = self.clients(1, "admin")

    def export(self) -> bytes:
        return self.admin.send("GET", f"/api/v1/campaigns/{self.campaign}/export/")

    def answers_by_item(self, exported: bytes) -> list[int]:
        return [sum(answer["counts"] for answer in json.loads(line)["answers"]) for line in exported.splitlines()]

    def screen(self) -> tuple[dict[str, str], str]:
        """A signed-in annotator's cookies, and the address of their labelling screen."""
        (client,) = self.clients(1)
        offer = client.call("POST", f"/api/v1/campaigns/{self.campaign}/next/")
        return self.python("session", f"person {self.people - 1}"), f"/assignments/{offer['id']}/"

    # The screen takes keys once the row under its cursor has the focus.
    SHOWN = "document.activeElement.matches('#editor:not([aria-busy]) .cursor') && window.editor.dataset.draftUrl"
    SUBMIT = ".rationale button.primary"

    def fill_in(self, page: Page) -> None:
        """Every source gene is lost and every target gene new, which holds for any pair."""
        for value in ("lost", "novel", "mechanism", "same", "speciation"):
            page.locator(f"#answer input[value={value}]").evaluate_all("all => all.forEach(input => input.click())")
        page.fill("#rationale", "A benchmark's answer.")
