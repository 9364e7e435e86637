"""Label Studio on its stock server, with every outbound call switched off. It is quickest without keep-alive."""

import json
import secrets
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.parts import pairs
from benchmarks.parts.load import Cycle
from benchmarks.parts.servers import HOST, Client, Server

OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
# A browser that asks for this makes the server call GitHub, whatever the settings.
CALLS_OUT = "*/heidi-tips*"
_DYNAMICS = ["mutation", "radiation", "hybridization", "speciation", "competition", "isolation"]
_SCREEN = (
    '<View><Text name="source" value="$source"/><Text name="target" value="$target"/>'
    '<Choices name="dynamics" toName="target" showInline="true">'
    + "".join(f'<Choice value="{code}"/>' for code in _DYNAMICS)
    + '</Choices><TextArea name="rationale" toName="target"/></View>'
)
_ANSWER = [
    {"from_name": "dynamics", "to_name": "target", "type": "choices", "value": {"choices": ["mutation"]}},
    {"from_name": "rationale", "to_name": "target", "type": "textarea", "value": {"text": ["A benchmark's answer."]}},
]


class LabelStudio:
    name = "Label Studio"

    def __init__(self, folder: Path, program: Path) -> None:
        self.server = Server(folder, OFFLINE | {"LABEL_STUDIO_BASE_DATA_DIR": str(folder / "data")})
        self.program = program

    def start(self) -> float:
        place = [
            "--internal-host",
            HOST,
            "--port",
            str(self.server.port),
            "--data-dir",
            str(self.server.folder / "data"),
        ]
        return self.server.start([str(self.program), "start", "--no-browser", *place], "/user/login/")

    def _sign_up(self) -> Client:
        client = Client(self.server.port, keep_alive=False)
        client.send("GET", "/user/signup/")
        form = {"email": f"{secrets.token_hex(6)}@example.org", "password": secrets.token_hex(12)}
        form["csrfmiddlewaretoken"] = client.cookies["csrftoken"].value
        client.send("POST", "/user/signup/", urlencode(form).encode(), "application/x-www-form-urlencoded")
        return client

    def open(self, lineages: Path, size: int) -> None:
        self.admin = self._sign_up()
        settings = {"title": f"pairs-{size}", "label_config": _SCREEN, "maximum_annotations": 2}
        self.project = self.admin.call("POST", "/api/projects/", settings)["id"]
        tasks = [{"data": {"source": source, "target": target}} for source, target in pairs.as_texts(lineages, size)]
        self.admin.call("POST", f"/api/projects/{self.project}/import", tasks)

    def annotators(self, number: int) -> list[Cycle]:
        return [self._cycle(self._sign_up()) for _ in range(number)]

    def _cycle(self, client: Client) -> Cycle:
        task = client.call("GET", f"/api/projects/{self.project}/next/")

        def cycle() -> None:
            nonlocal task
            client.call("POST", f"/api/tasks/{task['id']}/annotations/", {"result": _ANSWER})
            task = client.call("GET", f"/api/projects/{self.project}/next/")

        return cycle

    def prepare_export(self) -> None:
        """Its items stay mostly unanswered, which is in its favour."""

    def export(self) -> bytes:
        return self.admin.send("GET", f"/api/projects/{self.project}/export?exportType=JSON&download_all_tasks=true")

    def answers_by_item(self, exported: bytes) -> list[int]:
        return [len(task["annotations"]) for task in json.loads(exported)]

    def screen(self) -> tuple[dict[str, str], str]:
        cookies = {name: morsel.value for name, morsel in self._sign_up().cookies.items()}
        return cookies, f"/projects/{self.project}/data?labeling=1"

    SHOWN = """[...document.querySelectorAll('[class*="htx-richtext"]')].map(text => text.textContent).join('')"""
    SUBMIT = 'button:has-text("Submit")'

    def fill_in(self, page: Page) -> None:
        page.locator("input[name=mutation]").check()
