"""Parsing a user's XML. No DTD is fetched, and no entity that the file declares is expanded."""

import re
from html.entities import html5
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from ideagene.errors import Refusal
from ideagene.files.text import decode

MAX_DEPTH = 200
_ROOT = re.compile(rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[[^\]]*+\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)", re.S)
_ENTITY_OR_CDATA = re.compile(r"&([A-Za-z][\w.]{1,31};)|<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
# XML forbids them, but text that was pasted from a PDF brings them into exports.
_FORBIDDEN = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
_CONTROL = re.compile(
    "[\ufeff{}]|&#0*(?:{});|&#x0*(?:{});".format(
        "".join(map(chr, _FORBIDDEN)), "|".join(map(str, _FORBIDDEN)), "|".join(map("{:x}".format, _FORBIDDEN))
    ),
    re.IGNORECASE,
)


def root_name(content: bytes) -> str:
    """The name of the outermost element without its prefix, or "" if the file is no XML. Only the start is read."""
    match = _ROOT.match(content[:100_000].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xfe\xff"))
    return match[1].decode() if match else ""


def parse_xml(content: bytes) -> Element:
    """Return the outermost element. The caller puts the file's name in front of a Refusal's message."""
    from defusedxml import DefusedXmlException, ElementTree

    text = _ENTITY_OR_CDATA.sub(_spell_out, _CONTROL.sub("", decode(content))).lstrip()
    try:
        root: Element = ElementTree.fromstring(text)
    except DefusedXmlException:
        raise Refusal("its DOCTYPE declares entities, which are not read. Export it without them.") from None
    except ParseError as error:
        line, column = error.position
        raise Refusal(f"line {line}, column {column + 1} is not valid XML: {ErrorString(error.code)}.") from None
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise Refusal(f"its elements are nested more than {MAX_DEPTH} deep, which is the limit.")
    return root


def _spell_out(match: re.Match[str]) -> str:
    """Publishers' DTDs define the entities that HTML has. Any other stays as it is written."""
    if not match[1]:
        return match.group()
    return "".join(f"&#{ord(letter)};" for letter in html5.get(match[1], match.group()))
