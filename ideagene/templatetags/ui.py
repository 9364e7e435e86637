"""Filters and tags that every template has."""

from datetime import datetime
from functools import cache
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from ideagene import richtext
from ideagene.accounts.time_zones import first_zone, format_time
from ideagene.language import language_of, translated, translated_count, translated_list
from ideagene.text import shorten

# static/js/site.js sets it on every page, also on the one for signing in.
ZONE_COOKIE = "ideagene_zone"

register = template.Library()
register.filter("count", translated_count)
register.filter("listed", translated_list)
register.filter(language_of)
register.filter(translated)
# It is many times quicker than `truncatechars`.
register.filter("shorten", lambda text, width: shorten(str(text), width))


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def words(code: str | None) -> str:
    return translated((code or "").replace("_", " "))


@register.filter
def keyed(label: object, key: str = "") -> str:
    """A choice's label. In English its first letter is its key, so a translation has to name the key."""
    if (words := translated(label)) == str(label):
        return words
    return format_html("{} <kbd>{}</kbd>", words, (key or str(label))[0].upper())


@register.filter
def markdown(text: str) -> SafeString:
    """Raw HTML stays text, script links are dropped, and no image is fetched."""
    return mark_safe(_parser().render(text))


@register.filter
def rich_markdown(text: str) -> SafeString:
    """Render Markdown with mathematics, in one style whoever wrote it. Put it in `.proposal` of css/proposal.css."""
    return mark_safe(richtext.render(text))


@register.simple_tag(takes_context=True)
def local_time(context: template.Context, at: datetime | None) -> str:
    """A time in the zone that the reader chose or else in their browser's.

    The zone is not activated for the request, so that no download and no count by day can come to depend on it.
    """
    if not at:
        return ""
    request = context["request"]
    zone = first_zone(getattr(request.user, "time_zone", ""), request.COOKIES.get(ZONE_COOKIE, ""))
    return format_html('<time datetime="{}" title="{}">{}</time>', at.isoformat(), zone.key, format_time(at, zone))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
