"""The checks on answers and rulings that are the same for every kind."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.utils.translation import gettext

from annotation.custom_questions.definitions import CustomQuestion, questions_of
from annotation.custom_questions.values import find_missing
from annotation.kinds import Data, get_kind
from annotation.models import Item
from ideagene.errors import Invalid
from ideagene.text import clean_text

MAX_NOTE = 10_000


def clean_note(value: Any, field: str, *, required: str = "", limit: int = MAX_NOTE) -> str:
    """Validate free text. If `required` is given, empty text is refused with that message."""
    if not isinstance(value, str | None):
        raise Invalid({field: [f"`{field}` must be text."]})
    note = clean_text(value or "")
    if len(note) > limit:
        message = gettext("The text has %(number)s characters, and the limit is %(max_note)s.")
        raise Invalid({field: [message % {"number": f"{len(note):,}", "max_note": f"{limit:,}"}]})
    if required and not note:
        raise Invalid({field: [required]})
    return note


def clean_answer(item: Item, raw: Data, handed_out: datetime | None = None) -> Data:
    """The answer needs a value for each custom question that was required when the item was `handed_out`."""
    if "unsure" in raw:
        return _reason_alone(raw, "unsure", gettext("Say why you cannot tell."))
    kind = get_kind(item.campaign)
    required = [each for each in questions_of(item.campaign) if handed_out and each.is_required_of(handed_out)]
    answer = _clean(item, raw, required)
    if not answer["rationale"] and (contradictions := kind.contradictions(item, answer)):
        advice = gettext("Change the answer, or explain it in the rationale.")
        raise Invalid({kind.agreement_fields[0]: contradictions, "rationale": [advice]})
    return answer


def clean_ruling(item: Item, raw: Data, required: Iterable[CustomQuestion] = ()) -> Data:
    if "exclude" in raw:
        return _reason_alone(raw, "exclude", gettext("Say why the item is excluded."))
    if "unsure" in raw:
        raise Invalid({"unsure": [gettext("A ruling cannot be “cannot tell”. Exclude the item instead.")]})
    ruling = _clean(item, raw, required)
    clean_note(ruling["rationale"], "rationale", required=gettext("Give the reason for your ruling."))
    return ruling


def _clean(item: Item, raw: Data, required: Iterable[CustomQuestion]) -> Data:
    """Raise Invalid with the kind's faults and the missing values at once."""
    missing = find_missing(required, raw)
    try:
        cleaned = dict(get_kind(item.campaign).clean(item, raw))
    except Invalid as invalid:
        raise Invalid(invalid.errors | missing) from None
    if missing:
        raise Invalid(missing)
    return cleaned


def _reason_alone(raw: Data, field: str, required: str) -> Data:
    if len(raw) > 1:
        raise Invalid({field: [f"`{field}` stands alone. Leave out the other keys."]})
    return {field: clean_note(raw[field], field, required=required)}
