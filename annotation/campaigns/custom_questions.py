"""Adding, changing and retiring a campaign's custom questions. Each of these is a correction.

Once a question has been answered, it and its choices are retired and never removed, so each value keeps its meaning."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from annotation.blinding import visible_to
from annotation.custom_questions.definitions import (
    KEY,
    Choice,
    CustomQuestion,
    QuestionType,
    clean_question,
    find_question,
    questions_of,
    require_kind_takes_questions,
)
from annotation.custom_questions.values import differ, value_in
from annotation.kinds import KINDS, Data
from annotation.models import Answer, Campaign, Item, Ruling
from annotation.work.settling import settle
from ideagene.corrections.making import PendingCorrection, correcting
from ideagene.db.transactions import batches
from ideagene.errors import Invalid, Outdated, Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Member
from ideagene.text import name_key, shorten

PUT_BACK = "custom_question.put_back"
_EFFECTS = {
    "items_in_conflict": ("agreed item goes to an adjudicator", "agreed items go to an adjudicator"),
    "items_agreed": ("conflict becomes an agreed item", "conflicts become agreed items"),
    "items_kept": (
        "item on which the answers differ stays as it is, because its answers are in use",
        "items on which the answers differ stay as they are, because their answers are in use",
    ),
}


def add_question(*, campaign: Campaign, by: Member | None, reason: str = "", **definition: Any) -> None:
    """`definition` has the keys that `clean_question` reads."""
    require_kind_takes_questions(KINDS[campaign.kind])
    summary = f"Add the custom question “{clean_question(definition, []).wording}” to {campaign}"
    with correcting(
        campaign.project, by, "custom_question.added", summary, reason=reason, campaign=campaign.pk
    ) as made:
        current = campaign.lock()
        if current.is_closed:
            raise Outdated("The campaign is closed, so nobody could answer a new question.")
        question = clean_question(definition, questions_of(current))
        _put(made, current, question.code, question)


def campaigns_to_copy_from(campaign: Campaign) -> QuerySet[Campaign]:
    return campaign.project.campaigns.exclude(custom_questions=[]).exclude(pk=campaign.pk).order_by("-pk")


def copy_questions(*, campaign: Campaign, source: Campaign, by: Member | None, reason: str = "") -> None:
    """Add the questions that another campaign asks, such as a pilot, and that this one lacks."""
    summary = f"Copy the custom questions of {source} to {campaign}"
    with correcting(campaign.project, by, "custom_question.copied", summary, reason=reason, campaign=campaign.pk):
        asked = {name_key(each.wording) for each in questions_of(campaign.lock()) if not each.is_retired}
        for question in questions_of(source):
            if not question.is_retired and name_key(question.wording) not in asked:
                # Two campaigns can give one code to different questions. An empty code is made anew.
                code = "" if find_question(campaign.lock(), question.code) else question.code
                add_question(
                    campaign=campaign, by=by, **replace(question, code=code, choices=question.offered).as_json()
                )


def change_question(*, campaign: Campaign, code: str, by: Member | None, reason: str = "", **changes: Any) -> None:
    """What `changes` leaves out stays. A choice that its `choices` leave out is retired."""
    named = _require_question(Campaign.objects.get(pk=campaign.pk), code)
    verb = "Retire" if changes.get("is_retired") and not named.is_retired else "Change"
    summary = f"{verb} the custom question “{named.wording}” in {campaign}"
    with correcting(
        campaign.project, by, "custom_question.changed", summary, reason=reason, campaign=campaign.pk
    ) as made:
        current = campaign.lock()
        old = _require_question(current, code)
        question = clean_question(changes, _others(current, code), old)
        _put(made, current, code, None if question.is_retired and not _is_answered(current, code) else question)


def put_back(correction: PendingCorrection, campaign: int, was: Data | None, now: Data | None, place: int) -> None:
    """Take a change back. `was` and `now` are the definitions before and after it, or None where there is none."""
    current = Campaign.objects.get(pk=campaign).lock()
    code = (was or now or {})["code"]
    if _as_asked(find_question(current, code)) != _as_asked(CustomQuestion.load(now) if now else None):
        raise Outdated("This cannot be taken back, because the question has changed since. Take that back first.")
    _put(correction, current, code, clean_question(was, _others(current, code)) if was else None, place)


def _require_question(campaign: Campaign, code: str) -> CustomQuestion:
    if question := find_question(campaign, code):
        return question
    raise Refusal(f"{campaign} has no custom question with the code “{shorten(code, 40)}”.")


def _others(campaign: Campaign, code: str) -> list[CustomQuestion]:
    return [question for question in questions_of(campaign) if question.code != code]


def _as_asked(question: CustomQuestion | None) -> CustomQuestion | None:
    """Taking a choice back may leave it behind as a retired one, which must not stand in the way of the next."""
    return replace(question, choices=question.offered, required_since=None) if question else None


def _is_answered(campaign: Campaign, code: str) -> bool:
    has_value = {f"data__{KEY}__has_key": code}
    answers = Answer.objects.filter(assignment__campaign=campaign, **has_value)
    return answers.exists() or Ruling.objects.filter(conflict__item__campaign=campaign, **has_value).exists()


def _put(
    correction: PendingCorrection, campaign: Campaign, code: str, new: CustomQuestion | None, place: int | None = None
) -> None:
    """Store a question's definition, or remove the question. The campaign is locked."""
    questions, old = questions_of(campaign), find_question(campaign, code)
    if old and _is_answered(campaign, code):
        new = replace(new, choices=_keep_choices(old, new)) if new else replace(old, is_retired=True)
    new = new and new.following(old)
    if new == old:
        return
    place = questions.index(old) if old else len(questions) if place is None else place
    questions[place : place + bool(old)] = [new] if new else []
    campaign.custom_questions = [question.as_stored() for question in questions]
    campaign.save(update_fields=["custom_questions"])
    campaign.note_change()
    was, now = (question and question.as_json() for question in (old, new))
    correction.on_take_back(PUT_BACK, campaign=campaign.pk, was=was, now=now, place=place)
    for sentence in _describe_change(old, new):
        correction.note(sentence)
    if old and new and old.is_adjudicated != new.is_adjudicated:
        _settle_again(correction, campaign, new)


def _keep_choices(old: CustomQuestion, new: CustomQuestion) -> tuple[Choice, ...]:
    """The new choices, with each one that they leave out as a retired one in its old place.

    It does not matter whether anyone chose it, since that would tell a blind admin what people answered.
    """
    choices = list(new.choices)
    is_reordered = [c for c in new.wordings if c in old.wordings] != [c for c in old.wordings if c in new.wordings]
    if is_reordered and new.type == QuestionType.SCALE:
        raise Invalid({"choices": ["People have answered on this scale, so its points keep their order."]})
    after = 0
    for choice in old.choices:
        if choice.code in new.wordings:
            after = [each.code for each in choices].index(choice.code) + 1
        else:
            choices.insert(after, replace(choice, is_retired=True))
            after += 1
    return tuple(choices)


def _describe_change(old: CustomQuestion | None, new: CustomQuestion | None) -> Iterator[str]:
    if new is None:
        yield "Nobody has answered the question, so it is removed."
        return
    if old is None:
        yield f"“{new.wording}” has the code {new.code}, and its choices have {', '.join(new.wordings)}."
        yield "Answers and drafts stay. Items that have been handed out already need no answer to a new question."
        return
    if old.wording != new.wording:
        yield f"It reads “{new.wording}”, also where it has been answered. To ask something else, add a question."
    before, after = ({choice.code: choice.wording for choice in each.offered} for each in (old, new))
    for code, wording in after.items():
        if code not in before:
            yield f"The choice “{wording}” ({code}) is offered from now on."
        elif wording != before[code]:
            yield f"The choice “{before[code]}” ({code}) reads “{wording}”, also where it has been chosen."
    for code in (code for code in before if code not in after):
        yield f"The choice “{before[code]}” ({code}) is no longer offered. Answers that have it keep it."
    settings = {
        "is_optional": ("Items that are handed out from now on need an answer to it.", "It can be left empty."),
        "must_match": ("Differing answers are left unresolved.", "Differing answers go to an adjudicator."),
        "is_retired": ("It is asked again.", "It is no longer asked. Its answers stay in agreement and in releases."),
    }
    yield from (
        words[getattr(new, name)] for name, words in settings.items() if getattr(old, name) != getattr(new, name)
    )


def _settle_again(correction: PendingCorrection, campaign: Campaign, question: CustomQuestion) -> None:
    """Settle the items on which the answers differ, now that the question has to match or no longer has to."""
    state = Item.State.AGREED if question.is_adjudicated else Item.State.CONFLICT
    counted = campaign.assignments.filter(item__state=state).exclude(answer=None)
    answers = group_by_key(
        (item, {KEY: values}) for item, values in counted.values_list("item", f"answer__data__{KEY}")
    )
    differing = [pk for pk, given in answers.items() if differ(value_in(each, question) for each in given)]
    tally = Counter[str]()
    for ids in batches(sorted(differing)):
        items = campaign.items.filter(pk__in=ids).order_by("pk")
        visible = set(
            (items.filter(visible_to(correction.by)) if correction.by else items).values_list("pk", flat=True)
        )
        for item in items:
            if not item.is_frozen:
                settle(item)
            if item.pk in visible and (item.is_frozen or item.state != state):
                tally["items_kept" if item.is_frozen else "items_agreed" if item.gold else "items_in_conflict"] += 1
    for key, words in _EFFECTS.items():
        correction.count(key, tally[key], *words)
    if correction.by and campaign.live_items().exclude(visible_to(correction.by)).exists():
        correction.note("Items that you are blind to are settled again too, and are not counted here.")
