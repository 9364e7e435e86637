"""What MkDocs calls while it builds the manual. mkdocs.yml names this file."""

import os
import re
import textwrap
from typing import Any

import django
from django.apps import apps
from django.contrib.staticfiles import finders
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from ideagene.manual.building import STATIC_FILES
from ideagene.manual.reference import GENERATED

_FENCE_IN_LIST = re.compile(r"^( +)```\w*\n(.*?)^\1```\n", re.MULTILINE | re.DOTALL)


def on_config(config: MkDocsConfig) -> None:
    """The `mkdocs` command starts without Django."""
    if not apps.ready:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ideagene.settings")
        django.setup()


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name in STATIC_FILES:
        files.append(File.generated(config, f"theme/{name}", abs_src_path=str(finders.find(name))))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    # Python-Markdown knows no fence inside a list, but takes a block that is indented further for code.
    markdown = _FENCE_IN_LIST.sub(lambda fence: textwrap.indent(fence[2], "    "), markdown)
    generate = GENERATED.get(page.file.src_uri)
    return f"{markdown}\n{generate()}\n" if generate else markdown


def on_page_content(html: str, **_: Any) -> str:
    """A wide table or block of code scrolls by itself, also by keyboard."""
    html = html.replace("<table>", '<div class="scrolls" tabindex="0"><table>').replace("</table>", "</table></div>")
    return html.replace("<pre>", '<pre tabindex="0">')
