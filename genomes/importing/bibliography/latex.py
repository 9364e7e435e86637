"""LaTeX in a BibTeX field, as plain text."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

_ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307",
    '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
    "b": "\u0331",
}  # fmt: skip
_TOKEN = re.compile(
    r"""\\(?P<accent>[`'^~=."]|[urHvdckb](?![A-Za-z]))\s{0,3}\{{0,2}(?:\\(?P<dotless>[ij])\b\s?|(?P<letter>[^\W\d_]))"""
    r"|\\url\{(?P<url>[^{}]{0,2000})\}"
    r"|\\(?P<command>[A-Za-z]+)(?P<space>\s*)"
    r"|\\(?P<escaped>.)"
    r"|\$(?P<math>(?:[^$\s\\]|\\.)(?:[^$\\]|\\.){0,300})\$(?!\d)"
    r"|---?|``|''|(?<=[\w.}])~(?=[\w\\{])|[{}]",
    re.DOTALL,
)
_SIGNS = {"---": "—", "--": "–", "``": "“", "''": "”", "~": " ", "{": "", "}": ""}
_ESCAPES = {"\\": " ", ",": " ", ";": " ", "-": "", "/": "", "!": "", "(": "", ")": "", "@": ""}
_SWITCHES = {"em", "it", "bf", "rm", "sc", "sf", "sl", "tt", "relax", "protect", "xspace", "itshape", "bfseries"}
_WORDS = {"TeX": "TeX", "LaTeX": "LaTeX", "backslash": "\\", "textless": "<", "textgreater": ">", "textbar": "|"}
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def)\s*\{?\\([A-Za-z]+)\}?\s*\{((?:[^{}]|\{[^{}]*\}){0,200})\}"
)


def definitions_in(preamble: str) -> dict[str, str]:
    """The commands without arguments that a file's preamble defines."""
    return {name: to_text(meaning, {}) for name, meaning in _DEFINITION.findall(preamble)}


def to_text(latex: str, commands: Mapping[str, str]) -> str:
    def convert(match: re.Match[str]) -> str:
        if match["accent"]:
            return (match["dotless"] or match["letter"]) + _ACCENTS[match["accent"]]
        if match["url"] is not None:
            return match["url"]
        if match["math"]:
            return to_text(re.sub(r"(\\[A-Za-z]+) ", r"\1{} ", match["math"]), commands)
        if match["escaped"]:
            return _ESCAPES.get(match["escaped"], match["escaped"])
        if name := match["command"]:
            if name in commands:
                return commands[name] + match["space"]
            symbol = _symbol(name)
            # An unknown command with an argument styles it. One without may be a name, which must not vanish.
            if symbol or name in _SWITCHES or latex.startswith("{", match.end()):
                return symbol
            return name + match["space"]
        return _SIGNS[match.group()]

    return unicodedata.normalize("NFC", " ".join(_TOKEN.sub(convert, latex).split()))


@lru_cache(maxsize=2048)
def _symbol(name: str) -> str:
    from pylatexenc.latex2text import get_default_latex_context_db

    known = get_default_latex_context_db().get_macro_spec(name)
    symbol = known.simplify_repl if known else ""
    # A replacement with a placeholder, or a function, is for a command with arguments.
    return _WORDS.get(name) or (symbol if isinstance(symbol, str) and "%" not in symbol else "")
