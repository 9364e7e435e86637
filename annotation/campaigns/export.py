"""A campaign's current data as JSON Lines, one item a line. Unlike a release, it is not checked or frozen."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO, Any

from django.conf import settings
from django.db.models import BooleanField, ExpressionWrapper, F, Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic_core import to_json

from annotation.blinding import visible_to
from annotation.kinds import get_kind
from annotation.models import Answer, Campaign, Item, Ruling, SpotCheck
from genomes.models import Sighting
from ideagene.db.conditions import written_out
from ideagene.db.prepared import prepared
from ideagene.db.transactions import batches, snapshot
from ideagene.errors import Forbidden
from ideagene.models import Event, Member
from ideagene.text import count_of

BATCH = 500
_CARRIED_OVER = ',"carried_over":true'


def write_export(campaign: Campaign, file: IO[bytes], *, is_named: bool = True) -> int:
    """Write the items in batches, to keep memory small, and return their number."""
    written = 0
    with snapshot():
        people = Member.objects.filter(project=campaign.project_id).select_related("user")
        names = {member.pk: to_json(str(member) if is_named else None).decode() for member in people}
        # Each batch is loaded by its ids. With a filter on the campaign, SQLite would sort all items for every batch.
        for ids in batches(campaign.items.order_by("pk").values_list("pk", flat=True), BATCH):
            items = _items(ids)
            for item in items:
                item.campaign = campaign
            file.write(b"".join(_lines(campaign, items, names, is_named)))
            written += len(items)
    return written


def export_for(campaign: Campaign, admin: Member) -> IO[bytes]:
    """Export to a temporary file. It holds people's answers, so the admin is never given their items afterwards."""
    _require_all_visible(campaign, admin)
    file = TemporaryFile(dir=settings.DATA_DIR)  # noqa: SIM115 (the response closes it)
    # An adjudicator sees answers unnamed, and any item can be reopened.
    write_export(campaign, file, is_named=not admin.is_adjudicator)
    # The admin may have been made an annotator while the file was written.
    _require_all_visible(campaign, admin)
    answered = campaign.items.filter(pk__in=Answer.objects.values("assignment__item"))
    Sighting.record_all(admin, answered, Sighting.Of.ANSWERS)
    Sighting.record_all(admin, campaign.items.exclude(suggestion=None).filter(is_assisted=True), Sighting.Of.LABEL)
    Event.record(campaign.project_id, admin, "campaign.exported", campaign=campaign.pk)
    file.seek(0)
    return file


def _require_all_visible(campaign: Campaign, admin: Member) -> None:
    if hidden := campaign.items.filter(~visible_to(admin) | get_kind(campaign).spoilers(admin)).count():
        raise Forbidden(
            f"The export would tell you about {count_of(hidden, 'item')} that you could still answer or revise. "
            "Finish them and make your answers final, leave that campaign, or ask another admin."
        )


@prepared
def _items(ids: list[int]) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=ids).defer("gold").annotate(gold_text=Cast("gold", TextField())).order_by("pk")


def _lines(campaign: Campaign, items: Sequence[Item], names: dict[int, str], is_named: bool) -> Iterator[bytes]:
    """Stored JSON goes into the line as it is, since reading and writing it again would take most of the time."""
    ids = [item.pk for item in items]
    answers, rulings = _answers(ids, names), _rulings(ids, names)
    checks = _spot_checks(ids, names, is_named) if campaign.has_spot_checks else None
    for item, shown in zip(items, get_kind(campaign).payloads(items), strict=True):
        head = to_json({"id": item.pk, "title": item.title, "state": item.state, "item": shown})
        # Unnamed answers are sorted, since their stored order would reveal who gave them.
        given = answers[item.pk] if is_named else sorted(answers[item.pk])
        gold = vars(item)["gold_text"] or "null"
        checked = "" if checks is None else f',"spot_checks":[{",".join(checks[item.pk])}]'
        work = f'"answers":[{",".join(given)}],"rulings":[{",".join(rulings[item.pk])}]'
        yield head[:-1] + f',{work},"gold":{gold}{checked}}}\n'.encode()


def _spot_checks(ids: list[int], names: dict[int, str], is_named: bool) -> dict[int, list[str]]:
    checks = list(SpotCheck.objects.filter(item__in=ids).order_by("pk").values_list("item", "copy", "outcome"))
    by_item: dict[int, list[str]] = defaultdict(list)
    if not (copies := [copy for _, copy, _ in checks]):
        return by_item
    answers, rulings = _answers(copies, names), _rulings(copies, names)
    for item, copy, outcome in checks:
        given = ",".join(answers[copy] if is_named else sorted(answers[copy]))
        by_item[item].append(f'{{"outcome":"{outcome}","answers":[{given}],"rulings":[{",".join(rulings[copy])}]}}')
    return by_item


@prepared
def _answer_rows(item_ids: list[int]) -> QuerySet[Answer, Any]:
    answers = Answer.objects.filter(assignment__item__in=item_ids).order_by(
        "assignment__item", "assignment", "revision"
    )
    return answers.values_list(
        "assignment__item",
        "assignment__member",
        Cast("data", TextField()),
        "revision",
        ExpressionWrapper(Q(assignment__answer=F("pk")), BooleanField()),
        "source",
        "suggestion_shown",
        "saw_earlier_label",
        "origin",
    )


def _answers(item_ids: list[int], names: dict[int, str]) -> dict[int, list[str]]:
    by_item = defaultdict(list)
    for item, member, data, revision, counts, source, was_shown, saw_label, origin in _answer_rows(item_ids):
        by_item[item].append(
            f'{{"answer":{data},"annotator":{names[member]},"revision":{revision},"counts":{_json_bool(counts)},'
            f'"source":"{source}","suggestion_shown":{_json_bool(was_shown)},"saw_earlier_label":{_json_bool(saw_label)}'
            f"{_CARRIED_OVER if origin else ''}}}"
        )
    return by_item


def _rulings(item_ids: list[int], names: dict[int, str]) -> dict[int, list[str]]:
    rulings = Ruling.objects.filter(conflict__item__in=written_out(item_ids)).order_by("pk")
    rows = rulings.values_list("conflict__item", "adjudicator", Cast("data", TextField()), "source", "origin")
    by_item = defaultdict(list)
    for item, member, data, source, origin in rows:
        mark = _CARRIED_OVER if origin else ""
        by_item[item].append(f'{{"ruling":{data},"adjudicator":{names[member]},"source":"{source}"{mark}}}')
    return by_item


def _json_bool(value: object) -> str:
    return "true" if value else "false"
