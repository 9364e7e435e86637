"""Markdown with tables and mathematics, from any writer, in one style.

Formulas are lifted out before the Markdown is read, which would take their bars for table cells and their stars for
emphasis.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from ideagene.mathml import to_mathml

# Characters of TeX in one text. Formulas beyond it stay as their source.
TEX_BUDGET = 40_000
_MARK = "\ue000"
_PLACE = re.compile(f"{_MARK}(\\d+){_MARK}")
# No formula crosses an empty line or its own opening sign, so one that is never closed costs one pass.
_ON = r"\n(?![ \t]*+\n)"
_ENVIRONMENT = r"(?:equation|align|aligned|gather|multline|eqnarray)\*?"
_PARTS = re.compile(
    rf"""
      ^[ \t]*+(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*+\n(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)
    | `[^`\n]*+`
    | \$\$(?P<dollars>(?:[^$\\\n]|\\[\s\S]|\$(?!\$)|{_ON})++)\$\$
    | \\\[(?P<brackets>(?:[^\\\n]|\\[^\[\]]|{_ON})++)\\\]
    | (?P<environment>\\begin\{{{_ENVIRONMENT}\}}
        (?:(?!\\(?:begin|end)\{{{_ENVIRONMENT}\}})[^\n]|{_ON})++\\end\{{{_ENVIRONMENT}\}})
    | \\\((?P<parentheses>(?:[^\\\n]|\\[^()]|{_ON})++)\\\)
    | \$(?P<dollar>(?:[^$\\\n`]|\\.)++)\$(?!\d)
    | \\.
    """,
    re.MULTILINE | re.VERBOSE,
)
_BLOCKS = {"dollars", "brackets", "environment"}
_TEX_SIGN = re.compile(r"[\\^_={]")
_PRICE = re.compile(r"\s*\d[\d,.]*[kKMB]?(?:[\s/–-]+[A-Za-z|(]|[,.;:)]\s|[\s/–-]+$)")
_LINE_BREAK = re.compile(r"&lt;br ?/?&gt;", re.IGNORECASE)


@dataclass(frozen=True)
class _Formula:
    source: str
    mathml: str | None

    def as_html(self) -> str:
        return self.mathml or f'<code class="tex">{html.escape(self.source)}</code>'


@lru_cache(maxsize=128)
def render(text: str) -> str:
    """Raw HTML stays text, nothing is linked or fetched, and all headings are of one level."""
    formulas: list[_Formula] = []
    return str(_parser().render(_lift_formulas(text.replace(_MARK, ""), formulas), {"formulas": formulas}))


def _lift_formulas(text: str, formulas: list[_Formula]) -> str:
    parts, position, budget = [], 0, TEX_BUDGET
    while match := _PARTS.search(text, position):
        kind, end, part = match.lastgroup, match.end(), match[0]
        if kind and kind != "fence":
            if _is_formula(kind, match[kind]):
                tex = re.sub(r"\n[ \t]*(?:> )+", "\n", match[kind]).strip()
                budget -= len(part)
                formulas.append(_Formula(part, to_mathml(tex, is_block=kind in _BLOCKS) if budget >= 0 else None))
                part = f"{_MARK}{len(formulas) - 1}{_MARK}"
            else:
                # Its second sign may open a real formula.
                end, part = match.start() + 1, part[0]
        parts += [text[position : match.start()], part]
        position = end
    return "".join(parts) + text[position:]


def _is_formula(kind: str, inner: str) -> bool:
    if kind == "brackets":
        # Markdown's own way to write a citation such as [12].
        return not re.fullmatch(r"[\d,–-]+", inner)
    if kind != "dollar":
        return True
    if not inner.strip() or (inner[-1].isspace() and not inner[0].isspace() and inner[0].isdigit()):
        return False
    return bool(_TEX_SIGN.search(inner)) or (inner[0].isspace() == inner[-1].isspace() and not _PRICE.match(inner))


def _as_source(text: str, env: dict[str, Any]) -> str:
    return html.escape(_PLACE.sub(lambda place: _formula_at(place, env).source, text))


def _formula_at(place: re.Match[str], env: dict[str, Any]) -> _Formula:
    """A character reference can spell the mark too."""
    formulas: list[_Formula] = env["formulas"]
    return formulas[int(place[1])] if len(place[1]) < 9 and int(place[1]) < len(formulas) else _Formula("", None)


def _write(_: Any, tokens: Sequence[Any], index: int, __: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    if token.type == "text":
        text = _LINE_BREAK.sub("<br>", html.escape(token.content))
        return _PLACE.sub(lambda place: _formula_at(place, env).as_html(), text)
    code = f"<code>{_as_source(token.content, env)}</code>"
    return f"<pre>{code}</pre>\n" if token.type == "fence" else code


# Cells lose their alignment, which would need a style attribute.
_FIXED = {
    "heading_open": "<h3>",
    "heading_close": "</h3>\n",
    "table_open": '<div class="scrolls" tabindex="0"><table>\n',
    "table_close": "</table></div>\n",
    "th_open": '<th scope="col">',
    "td_open": "<td>",
    "hr": "",
}


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    # Without "code", since models indent prose freely. A link shows as it was typed, address and all.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.disable(["image", "link", "autolink", "reference", "code"])
    for name in ("text", "code_inline", "fence"):
        parser.add_render_rule(name, _write)
    for name, fixed in _FIXED.items():
        parser.add_render_rule(name, lambda *_, fixed=fixed: fixed)
    return parser
