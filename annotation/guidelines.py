"""A kind's guidelines: publishing a version, and showing people what changed since the one that they know."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import get_language

from annotation.kinds import KINDS
from annotation.models import Assignment, Drafted, Guideline, GuidelineLook, Hearing
from annotation.validation import clean_note
from ideagene.db.prepared import prepared
from ideagene.errors import Outdated, Refusal
from ideagene.models import Event, Member

MAX_TEXT = 200_000
MAX_NOTE = 2_000
_HEADING = re.compile(r"#{1,6}\s+(.*)")
_STARTS_A_PASSAGE = re.compile(r"(#{1,6}|[-*+]|\d+[.)])\s|\||```")
# The time for a comparison grows with the product of the two lengths. Above this product, passages are shown whole.
WORK_LIMIT = 4_000_000
# Two passages that share less than this are a removal and an addition, and not one edit.
MIN_LIKENESS = 0.4


class Passage(NamedTuple):
    section: str
    text: str


class TextSegment(NamedTuple):
    what: str  # "same", "removed" or "added"
    text: str


@dataclass(frozen=True)
class Change:
    """One changed passage, with the heading of its section."""

    section: str
    runs: list[TextSegment]


@dataclass(frozen=True)
class GuidelineChanges:
    since: int
    # The version and the admin's note, for each version after `since` that has one.
    notes: list[tuple[int, str]]
    changes: list[Change]


def newest_guideline(project_id: int, kind: str) -> QuerySet[Guideline]:
    return Guideline.objects.filter(project=project_id, kind=kind).defer("text").order_by("-version")[:1]


_newest = prepared(newest_guideline)


def current_guideline(project_id: int, kind: str) -> Guideline:
    """The newest version. If there is none, the kind's default text is stored as the first."""
    if newest := _newest(project_id, kind).first():
        return newest
    text = KINDS[kind].default_guidelines()
    return Guideline.objects.get_or_create(project_id=project_id, kind=kind, version=1, defaults={"text": text})[0]


def find_translation(guideline: Guideline) -> str:
    """The text in the reader's language if it is the kind's default, and else "". A lead's own stays as written."""
    if guideline.kind not in KINDS.names() or guideline.text != KINDS[guideline.kind].default_guidelines():
        return ""
    return KINDS[guideline.kind].translated_guidelines(get_language() or "")


@transaction.atomic
def publish_guideline(*, kind: str, text: str, after_version: int, note: str = "", by: Member) -> Guideline:
    """Work that is already handed out keeps the version that it was handed out with."""
    text = clean_note(text, "text", required="The guidelines are empty.", limit=MAX_TEXT)
    note = clean_note(note, "note", limit=MAX_NOTE)
    current = current_guideline(by.project_id, kind)
    if text == current.text.strip():
        raise Refusal("Nothing was changed.")
    if after_version == current.version:
        guideline, is_new = Guideline.objects.get_or_create(
            project_id=by.project_id, kind=kind, version=after_version + 1, defaults={"text": text, "note": note}
        )
        if is_new:
            record_look(guideline=guideline, member=by)
            Event.record(by.project_id, by, "guidelines.published", kind=kind, version=guideline.version)
            return guideline
    raise Outdated("Someone published a newer version meanwhile. Copy your text, then start again from theirs.")


def _versions_like(guideline: Guideline) -> QuerySet[Guideline]:
    return Guideline.objects.filter(project=guideline.project_id, kind=guideline.kind)


@prepared
def _version_number(guideline_id: int) -> QuerySet[Guideline, int]:
    return Guideline.objects.filter(pk=guideline_id).values_list("version", flat=True)


def last_known_version(work: Drafted) -> int | None:
    """The version that the person knows, or None if this work has no newer one.

    They know the last version whose changes they looked at, or else the one under which they first worked.
    """
    if _version_number(work.guideline_id) == [1]:
        return None
    own = {"member": work.member_id, "guideline": OuterRef("pk")}
    worked = Exists(Assignment.objects.filter(**own)) | Exists(Hearing.objects.filter(**own))
    versions = _versions_like(work.guideline).annotate(looked=Exists(GuidelineLook.objects.filter(**own)), used=worked)
    rows = list(versions.values_list("version", "looked", "used"))
    first = min((version for version, _, used in rows if used), default=work.guideline.version)
    known = max([first, *(version for version, looked, _ in rows if looked)])
    return known if known < work.guideline.version else None


def changes_since(guideline: Guideline, since: int | None = None) -> GuidelineChanges | None:
    """The changes since an earlier version, by default the one before. None if there is no such version."""
    since = guideline.version - 1 if since is None else since
    earlier = _versions_like(guideline).filter(version=since, version__lt=guideline.version).first()
    if earlier is None:
        return None
    between = _versions_like(guideline).filter(version__gt=since, version__lte=guideline.version).exclude(note="")
    notes = list(between.order_by("version").values_list("version", "note"))
    return GuidelineChanges(since, notes, changes_between(earlier.text, guideline.text))


def record_look(*, guideline: Guideline, member: Member) -> None:
    GuidelineLook.objects.bulk_create([GuidelineLook(guideline=guideline, member=member)], ignore_conflicts=True)


def changes_between(old: str, new: str) -> list[Change]:
    """Compare two Markdown texts by passage and by word. Line breaks within a paragraph are ignored."""
    before, after = _passages(old), _passages(new)
    found, budget = [], WORK_LIMIT
    for removed, added in _differing(before, after):
        for one, other in zip_longest(removed, added):
            runs = None
            if one and other and (cost := (one.text.count(" ") + 1) * (other.text.count(" ") + 1)) <= budget:
                budget -= cost
                runs = _compare_words(one.text.split(), other.text.split())
            if runs:
                found.append(Change(other.section, runs))
            else:
                sides = [("removed", one), ("added", other)]
                found += [Change(side.section, [TextSegment(what, side.text)]) for what, side in sides if side]
    return found


def _passages(text: str) -> list[Passage]:
    """Split Markdown into headings, paragraphs, list items and table rows."""
    blocks: list[list[str]] = [[]]
    for line in map(str.strip, text.splitlines()):
        if not line or _STARTS_A_PASSAGE.match(line):
            blocks.append([])
        blocks[-1] += line.split()
        if _HEADING.match(line):
            blocks.append([])
    found, section = [], ""
    for passage in (" ".join(words) for words in blocks if words):
        section = heading[1] if (heading := _HEADING.match(passage)) else section
        found.append(Passage(section, passage))
    return found


def _differing(before: list[Passage], after: list[Passage]) -> Iterator[tuple[list[Passage], list[Passage]]]:
    old, new = [passage.text for passage in before], [passage.text for passage in after]
    if len(old) * len(new) > WORK_LIMIT:
        kept = set(old) & set(new)
        yield [passage for passage in before if passage.text not in kept], []
        yield [], [passage for passage in after if passage.text not in kept]
        return
    for action, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if action != "equal":
            yield before[start:end], after[new_start:new_end]


def _compare_words(old: list[str], new: list[str]) -> list[TextSegment] | None:
    matcher = SequenceMatcher(None, old, new)
    if matcher.ratio() < MIN_LIKENESS:
        return None
    runs = []
    for action, start, end, new_start, new_end in matcher.get_opcodes():
        if action == "equal":
            runs.append(TextSegment("same", " ".join(old[start:end])))
        else:
            runs.append(TextSegment("removed", " ".join(old[start:end])))
            runs.append(TextSegment("added", " ".join(new[new_start:new_end])))
    return [run for run in runs if run.text]
