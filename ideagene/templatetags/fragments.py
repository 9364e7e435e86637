"""The tag `cached`, for the parts of a page that are rendered again and again from the same few values.

    {% cached role=gene.role filling id=gene.pk %}<p id="{{ id }}">{{ role|translated }}</p>{% endcached %}

The part is rendered once for each language and each set of values. Unlike Django's `cache`, it sees no other variable,
so it cannot carry one person's content to another. The values must be immutable, and never rows.

The names after `filling` are blanks, which are escaped and filled in at each use. They can only be printed as they are,
or, if they are ids, given to `{% url %}`. Keep `{% block %}` outside.
"""

import secrets
from typing import Any

from django import template
from django.template.base import FilterExpression, NodeList, Parser, Token, token_kwargs
from django.urls import get_script_prefix
from django.utils.html import conditional_escape
from django.utils.translation import get_language

# How many renderings of one part are kept.
LIMIT = 500
# A blank is rendered as its position between two of these. They are digits, so that it can stand for an id.
_AROUND_BLANK = f"9{secrets.randbits(64):o}8"

register = template.Library()


@register.tag
def cached(parser: Parser, token: Token) -> template.Node:
    _, *bits = token.split_contents()
    values = token_kwargs(bits, parser)
    if bits[:1] == ["filling"]:
        del bits[0]
    blanks = token_kwargs(bits, parser)
    if bits:
        raise template.TemplateSyntaxError(f"'cached' takes name=value, and not {bits[0]!r}.")
    body = parser.parse(["endcached"])
    parser.delete_first_token()
    return CachedNode(body, values, blanks)


class CachedNode(template.Node):
    def __init__(
        self, body: NodeList, values: dict[str, FilterExpression], blanks: dict[str, FilterExpression]
    ) -> None:
        self.nodelist, self.values, self.blanks = body, values, blanks
        # Each rendering is a list of texts, with the position of a blank between each two.
        self.renderings: dict[tuple[Any, ...], list[str]] = {}

    def render(self, context: template.Context) -> str:
        values = {name: value.resolve(context) for name, value in self.values.items()}
        # A safe string equals the same text unmarked, but is not escaped.
        key = (get_language(), get_script_prefix(), *((type(value), value) for value in values.values()))
        pieces = list(self.renderings.get(key) or self._render_anew(key, values, context))
        filled = [conditional_escape(blank.resolve(context)) for blank in self.blanks.values()]
        pieces[1::2] = [filled[int(position)] for position in pieces[1::2]]
        return "".join(pieces)

    def _render_anew(self, key: tuple[Any, ...], values: dict[str, Any], context: template.Context) -> list[str]:
        blanks = {name: f"{_AROUND_BLANK}{position}{_AROUND_BLANK}" for position, name in enumerate(self.blanks)}
        if len(self.renderings) >= LIMIT:
            self.renderings.clear()
        pieces = self.renderings[key] = self.nodelist.render(context.new(values | blanks)).split(_AROUND_BLANK)
        return pieces
