"""The site's colours, read from its style sheet so that a downloaded chart looks like the page."""

import re
from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders

_COLOUR = re.compile(r"--([\w-]+):\s*(#[0-9a-f]+)")
_HUE = re.compile(r"^(\..*)\{ --hue: var\(--(\w+)\)", re.MULTILINE)


@cache
def _tokens() -> str:
    return Path(str(finders.find("css/tokens.css"))).read_text(encoding="utf-8")


@cache
def colours(*, dark: bool) -> dict[str, str]:
    return dict(_COLOUR.findall(_tokens().split("prefers-color-scheme: dark")[dark]))


def hue_of(code: str) -> str:
    """The token that a role, a fate or a dynamics has across the product."""
    return next((hue for codes, hue in _HUE.findall(_tokens()) if code in re.findall(r"\w+", codes)), "blue")
