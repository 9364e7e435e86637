"""TeX as MathML. The TeX comes from strangers, so only listed elements and attributes are written out."""

import html
import re
import unicodedata
from contextlib import suppress
from xml.etree.ElementTree import Element

MAX_LENGTH = 3000
# Macros can multiply their input without bound.
_DEFINITION = re.compile(r"\\(?:(?:re)?new(?:command|environment)|providecommand|[gex]?def\b|let\b|DeclareMath)")
_NOT_SHOWN = re.compile(r"\\(?:label\{[^{}]*\}|nonumber\b|notag\b|(?:begin|end)\{(?:equation|displaymath)\*?\})")
_ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|align|eqnarray|gathered|gather|multline)\*?\}")
_TOKENS = {"mi", "mn", "mo", "mtext"}
_ELEMENTS = _TOKENS | {
    *("mrow", "mstyle", "mspace", "mphantom", "mfrac", "msqrt", "mroot", "mtable", "mtr", "mtd"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover"),
}
_SWITCH = re.compile("true|false")
_SMALL = re.compile(r"0|[0-2](?:\.\d{1,4})?em")
# No colour and no size of type: neither may make one text stand out.
_ATTRIBUTES = {
    **dict.fromkeys(("stretchy", "fence", "accent", "movablelimits", "largeop", "displaystyle"), _SWITCH),
    **dict.fromkeys(("width", "lspace", "rspace", "minsize", "maxsize", "linethickness"), _SMALL),
    "form": re.compile("prefix|infix|postfix"),
    "mathvariant": re.compile("normal"),
    "columnalign": re.compile("left|right|center"),
}
# Operators that the converter does not know.
_UPRIGHT = {"\\arg", "\\argmax", "\\argmin", "\\softmax", "\\tr", "\\sgn", "\\diag"}
_LETTERLIKE = {"fraktur": "black-letter"}


def to_mathml(tex: str, *, is_block: bool) -> str | None:
    """None for TeX that cannot be shown faithfully."""
    from latex2mathml.converter import convert_to_element

    if len(tex) > MAX_LENGTH or _DEFINITION.search(tex) or not _is_balanced(tex):
        return None
    display = "block" if is_block else "inline"
    plain = _ALIGNED.sub(r"\1{align*}", _NOT_SHOWN.sub("", tex))
    try:
        inner = "".join(_write(child, "") for child in convert_to_element(plain, display=display))
    except Exception:  # The converter's errors share no base class, and some are its own slips.
        return None
    return f'<math display="{display}">{inner}</math>'


def _is_balanced(tex: str) -> bool:
    bare = re.sub(r"\\.", "", tex)
    return bare.count("{") == bare.count("}")


def _write(element: Element, variant: str) -> str:
    variant = element.get("mathvariant", variant)
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    text = html.unescape(element.text or "")
    if tag == "mtext":
        text = re.sub(r"\\([_%&#$])", r"\1", text)
    elif tag == "mi" and text in _UPRIGHT:
        text = text[1:]
    elif tag == "mi" and re.match(r"\\[A-Za-z]", text):
        raise ValueError(f"{text} is no known command.")
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES and _ATTRIBUTES[name].fullmatch(value)
    )
    if tag in ("mi", "mn") and variant not in ("", "normal"):
        text = "".join(_styled(letter, variant) for letter in text)
    return f"<{tag}{attributes}>{html.escape(text)}{''.join(_write(child, variant) for child in element)}</{tag}>"


def _styled(letter: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, and a bold x is not the same quantity as a plain one."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.replace("bold-", "bold ")
    for candidate in (f"MATHEMATICAL {style} {name}", f"{_LETTERLIKE.get(style, style)} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(candidate)
    return letter
