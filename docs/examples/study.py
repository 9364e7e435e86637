"""An admin's part of a study, through the API alone. It needs httpx.

export IDEAGENE_URL=https://lab.example/ideagene IDEAGENE_TOKEN=...
python study.py start "My study" lineages/*.json --annotators ana ben --adjudicator cy
python study.py finish my-study gold.zip
"""

import argparse
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import httpx

api = httpx.Client(
    base_url=f"{os.environ['IDEAGENE_URL']}/api/v1/",
    headers={"Authorization": f"Token {os.environ['IDEAGENE_TOKEN']}"},
    timeout=60,
)


def call(method: str, path: str, **sent: Any) -> httpx.Response:
    response = api.request(method, path, **sent)
    if response.is_error:
        raise SystemExit(f"{method} {path}: {response.text}")
    return response


def every(path: str, name: str) -> Iterator[Any]:
    """The rows of all pages."""
    while path:
        page = call("GET", path).json()
        yield from page[name]
        path = page["next"] and str(api.base_url.join(page["next"]))


def result_of(started: httpx.Response) -> Any:
    job = started.json()
    while job["state"] in ("queued", "running"):
        time.sleep(0.5)
        job = call("GET", f"jobs/{job['id']}/").json()
    if job["state"] != "done":
        raise SystemExit(f"{job['title']}: {job['error']}")
    return job["result"]


def start(name: str, files: list[Path], annotators: list[str], adjudicator: str) -> None:
    project = f"projects/{call('POST', 'projects/', json={'name': name}).json()['slug']}"
    uploads = [("files", (path.name, path.read_bytes())) for path in files]
    print(result_of(call("POST", f"{project}/imports/", files=uploads))["summary"])
    for person, role in {**dict.fromkeys(annotators, "annotator"), adjudicator: "adjudicator"}.items():
        invited = call("POST", f"{project}/members/", json={"name": person, "roles": [role]}).json()
        print(f"Hand {person} this link: {invited['url']}")
    opened = call("POST", f"{project}/campaigns/", json={"kind": "diff", "overlap": 2}).json()
    print(f"Campaign {opened['id']} has {opened['items']} items.")


def finish(slug: str, out: Path) -> None:
    for campaign in every(f"projects/{slug}/campaigns/", "campaigns"):
        print(campaign["name"], call("GET", f"campaigns/{campaign['id']}/").json()["counts"])
    release = result_of(call("POST", f"projects/{slug}/releases/", json={}))["release"]
    out.write_bytes(call("GET", f"releases/{release}/download/").content)


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
steps = parser.add_subparsers(required=True)
first, last = steps.add_parser("start"), steps.add_parser("finish")
first.add_argument("name")
first.add_argument("files", type=Path, nargs="+")
first.add_argument("--annotators", nargs="+", required=True)
first.add_argument("--adjudicator", required=True)
first.set_defaults(step=start)
last.add_argument("slug")
last.add_argument("out", type=Path)
last.set_defaults(step=finish)
options = vars(parser.parse_args())
options.pop("step")(**options)
