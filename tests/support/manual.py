"""The manual's pages as they are written."""

import re

from tests.support.services import ROOT

DOCS = ROOT / "docs"
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]}


def blocks(text, language):
    return re.findall(f"```{language}\n(.*?)```", text, re.S)
