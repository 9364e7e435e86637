"""The manual agrees with the code, builds without a broken link, and has a section for every page of the product."""

import re
from collections import Counter
from fnmatch import fnmatchcase

import pytest
from django.conf import settings
from markdown_it import MarkdownIt

from genomes.literature import services
from ideagene import variables
from ideagene.llm.config import PREFIX, Model
from ideagene.manual.building import build_manual
from ideagene.manual.reference import GENERATED, arguments_of, parsers
from ideagene.projects.pages import PAGE_PARTS, help_section
from tests.released.interface import MANUAL_NAMES, find, sources
from tests.support.manual import DOCS, PAGES
from tests.support.routes import routes
from tests.support.services import ROOT

pytestmark = pytest.mark.laptop_only

MANUAL = "\n".join(PAGES.values())
# These send a file or a redirect, and never a page of the product.
NOT_PAGES = "healthz manual manual-file pdf-file pdf-page script-catalog set-language sign-out switch-role revoke-token"
# What a help text may add to a description, but which is none.
ASIDES = re.compile(r"\(?(by )?default[:,].*|may repeat|needs --.*|[\s;()]")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The HTML of each page, by the path of its source. The build fails on a broken link or anchor."""
    folder = tmp_path_factory.mktemp("manual")
    build_manual(folder, strict=True)
    names = [path.relative_to(DOCS) for path in DOCS.rglob("*.md")]
    return {name.as_posix(): (folder / name).with_suffix(".html").read_text(encoding="utf-8") for name in names}


def has_section(built, section):
    page, _, anchor = section.partition("#")
    return page in built and (not anchor or f' id="{anchor}"' in built[page])


def test_no_page_of_the_site_needs_inline_code_or_another_server(built):
    forbidden = re.compile(r'<style|<script(?![^>]* src=)|<[^>]* (style|on\w+)=|<(img|script|link)[^>]*="(https?:)?/')

    assert [name for name, html in built.items() if forbidden.search(html)] == []


def test_a_page_has_the_same_lists_tables_and_code_in_the_site_as_on_a_git_host(built):
    def count_blocks(html):
        return Counter(re.findall(r"<(ol|ul|li|tr|pre|img|h\d)\b", html))

    git_host = MarkdownIt().enable("table")

    for name in built.keys() - GENERATED.keys():
        content = built[name].partition("<main")[2].partition("<nav")[0]
        assert count_blocks(content) == count_blocks(git_host.render(PAGES[DOCS / name])), name


def test_the_overview_links_to_every_page(built):
    assert [name for name in built if f"]({name})" not in PAGES[DOCS / "index.md"]] == ["index.md"]


def test_the_links_of_the_readme_lead_somewhere(built):
    links = re.findall(r"\]\((?!http)([^)]+)", PAGES[ROOT / "README.md"])

    assert len(links) > 5
    assert [to for to in links if not (has_section(built, to.removeprefix("docs/")) or (ROOT / to).exists())] == []


def test_every_page_of_the_product_has_a_section_and_every_section_a_page(built):
    pages = {route.name for route in routes() if not route.is_api} - set(NOT_PAGES.split())
    claims = [claim for parts in PAGE_PARTS for claim in parts.help_sections.items()]
    patterns = [pattern for _, listed in claims for pattern in listed.split()]

    assert {name for name in pages if not help_section(name, for_annotator=False)} == set()
    assert [section for section, _ in claims if "#" not in section or not has_section(built, section)] == []
    assert [pattern for pattern in patterns if not any(fnmatchcase(name, pattern) for name in pages)] == []


def test_every_command_and_option_is_described():
    helps = {name: parser.description for name, parser in parsers()}
    helps |= {f"{name} {action.dest}": action.help for name, parser in parsers() for action in arguments_of(parser)}

    assert {"serve port", "exam build seed"} <= helps.keys()
    assert [name for name, text in helps.items() if not ASIDES.sub("", text or "")] == []


def test_the_reference_has_commands_with_their_subcommands_and_settings_with_their_defaults(built):
    commands, variables_page = (
        " ".join(re.sub("<[^>]+>", " ", built[f"reference/{name}.md"]).split()) for name in ("commands", "settings")
    )

    assert "ideagene lineage PROJECT link LINEAGE PAPER [PAPER ...] --to PAPER" in commands
    assert "--port PORT The port to listen on (default: 8000)." in commands
    assert "IDEAGENE_LLM_TIMEOUT The seconds to wait for one reply. 600" in variables_page


def test_every_variable_that_the_code_or_the_manual_names_is_declared_and_described():
    code = "\n".join(path.read_text(encoding="utf-8") for path in sources("*.py"))
    named = set(re.findall(r"\bIDEAGENE_[A-Z0-9_]*[A-Z0-9]\b", code + MANUAL))
    named |= set(re.findall(r"""os\.(?:environ\.get|getenv)\("(\w+)""", code)) - {"PYTHONPATH"}
    declared = [name.replace("<NAME>", "*") for name in variables.VARIABLES]
    # The code puts some names together from a prefix.
    prefixes = {"IDEAGENE_ARXIV", "IDEAGENE_EUROPE_PMC", "IDEAGENE_OPENALEX", "IDEAGENE_S2"}
    undeclared = {name for name in named - prefixes if not any(fnmatchcase(name, each) for each in declared)}

    assert undeclared == set()
    assert [name for name, each in variables.VARIABLES.items() if not (each.meaning and each.default)] == []


def test_the_declared_defaults_are_those_of_the_code():
    defaults = {PREFIX + key.upper(): str(getattr(Model, key)) for key in ("context", "concurrency", "timeout")}
    for service in (services.SEMANTIC_SCHOLAR, services.OPENALEX, services.ARXIV, services.EUROPE_PMC):
        defaults[f"{service.prefix}_URL"] = f"`{service.public_url}`"

    assert {name: variables.VARIABLES[name].default for name in defaults} == defaults


def test_the_python_names_that_the_released_manual_offered_are_still_named():
    code = " ".join([*re.findall(r"`([^`\n]+)`", MANUAL), *re.findall(r"```python\n(.*?)```", MANUAL, re.S)])
    code += (DOCS / "examples" / "clarity.py").read_text(encoding="utf-8")
    others = ["CHECKS", "KINDS", "READERS", "SECTIONS", "Refusal", "ask", "lock", "more", "snapshot"]
    names = [*(find(name).__name__ for name in MANUAL_NAMES), *others]

    assert [name for name in names if not re.search(rf"\b{name}\b", code)] == []


def test_the_files_and_functions_that_the_architecture_names_exist():
    folders = "|".join([*settings.PRODUCT_APPS, "tests"])
    named = re.findall(rf"`((?:{folders})/[\w./]*)(?:: (\w+))?`", PAGES[DOCS / "architecture.md"])

    assert len(named) > 30
    assert [path for path, _ in named if not (ROOT / path).exists()] == []
    for path, name in named:
        assert not name or re.search(
            rf"def {name}\(|^(class )?{name}\b", (ROOT / path).read_text(encoding="utf-8"), re.M
        ), name
