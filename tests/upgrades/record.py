"""Records what this version stores, for later ones to open. Run it once for each release, and commit the result.

python -m tests.upgrades.record
"""

import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from ideagene import __version__
from tests.support.services import ROOT
from tests.support.site import new_site

FILL = "import json; from tests.upgrades.filling import fill; print(json.dumps(fill()))"

if __name__ == "__main__":
    if (kept := Path(__file__).with_name(__version__)).exists():
        sys.exit(f"{kept} exists. A release's data is never rewritten.")
    settings = {"IDEAGENE_LOOKUPS": "off", "IDEAGENE_LLM_CONCURRENCY": "1", "PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryDirectory() as folder, new_site(Path(folder), on_server=False, **settings) as site:
        token, data = site.python(FILL), Path(folder, "data")
        kept.mkdir()
        (kept / "token.txt").write_text(f"{token}\n")
        site.json("backup", kept / "backup.zip")
        with closing(sqlite3.connect(data / "ideagene.sqlite3")) as database:
            database.execute("VACUUM")
        for made_again in ("locks", "cache"):
            shutil.rmtree(data / made_again, ignore_errors=True)
        shutil.make_archive(str(kept / "data"), "xztar", data)
