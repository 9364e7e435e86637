"""Creating, changing and deleting rows inside a correction, so that taking it back puts them as they were.

That is refused where a row has changed again or something new rests on it, so taking back never loses later work."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from django.apps import apps
from django.db import DEFAULT_DB_ALIAS
from django.db.models import Model, ProtectedError, QuerySet, RestrictedError
from django.db.models.deletion import Collector, get_candidate_relations_to_delete

from ideagene.corrections.making import PendingCorrection
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Outdated
from ideagene.models import UndoStep

M = TypeVar("M", bound=Model)
Rows = Model | Iterable[Model]
# A row's values by column, with its id under "pk".
Values = dict[str, Any]


def create(correction: PendingCorrection, row: M) -> M:
    row.save(force_insert=True)
    created(correction, row)
    return row


def created(correction: PendingCorrection, rows: Rows) -> None:
    """Note rows that the correction has stored by other means."""
    for model, ids in _ids(rows):
        _on_take_back(correction, "rows.remove", model, "ids", ids)


def update(correction: PendingCorrection, rows: Rows, **values: Any) -> int:
    """Set the values, which may be expressions, and return how many rows changed. Instances stay as they are."""
    changed = 0
    for model, ids in _ids(rows):
        columns = [_field(model, name).attname for name in values]
        before = _read(model, ids, columns)
        _rows(model, ids).update(**values)
        pairs = [(old, new) for old, new in zip(before, _read(model, ids, columns), strict=True) if old != new]
        _on_take_back(correction, "rows.revert", model, "pairs", pairs)
        changed += len(pairs)
    return changed


def delete(correction: PendingCorrection, rows: Rows) -> None:
    """Delete the rows with all that cascades from them. Raises Outdated if other rows protect them."""
    collector: Any = _FullCollector(DEFAULT_DB_ALIAS)
    try:
        for model, ids in _ids(rows):
            collector.collect(_rows(model, ids))
    except (ProtectedError, RestrictedError) as error:
        raise Outdated(f"It has to stay, because work rests on it: {_name_kinds(map(type, error.args[1]))}.") from None
    for (field, value), querysets in collector.field_updates.items():
        for pointing in querysets:
            update(correction, pointing, **{field.name: value})
    for found in collector.data.values():
        for model, ids in _ids(sorted(found, key=lambda row: row.pk)):
            _delete_alone(correction, model, ids)


def _delete_alone(correction: PendingCorrection, model: type[Model], ids: list[Any]) -> int:
    columns = [field.attname for field in model._meta.concrete_fields if not field.primary_key]
    _on_take_back(correction, "rows.restore", model, "rows", _read(model, ids, columns))
    return _rows(model, ids)._raw_delete(DEFAULT_DB_ALIAS)


def _on_take_back(correction: PendingCorrection, name: str, model: type[Model], key: str, things: list[Any]) -> None:
    """Store an undo step for each batch of `things`, as its argument `key`. Taking back then needs little memory."""
    correction.on_take_back_each(name, ({"model": model._meta.label, key: some} for some in batches(things)))


def deleted(project_id: int, model: type[Model]) -> Iterator[Values]:
    """The rows of this model that the project's corrections have deleted, oldest first. Some may be back since."""
    steps = UndoStep.objects.filter(correction__project=project_id, name="rows.restore")
    for rows in (
        steps.filter(arguments__model=model._meta.label).order_by("pk").values_list("arguments__rows", flat=True)
    ):
        yield from rows


def remove_created(correction: PendingCorrection, model: str, ids: list[Any]) -> None:
    table = apps.get_model(model)
    _count(correction, table, _delete_alone(correction, table, ids), "removed")
    correction.final_checks.append(partial(_require_nothing_rests_on, table, ids))


def _require_nothing_rests_on(model: type[Model], ids: list[Any]) -> None:
    relations: Iterable[Any] = get_candidate_relations_to_delete(model._meta)
    keys = [relation.field for relation in relations]
    if resting := [key.model for key in keys if key.model._base_manager.filter(**{f"{key.attname}__in": ids}).exists()]:
        raise Outdated(f"This cannot be taken back, because later work rests on it: {_name_kinds(resting)}.")


def revert_updated(correction: PendingCorrection, model: str, pairs: list[list[Values]]) -> None:
    table = apps.get_model(model)
    by_old_values: dict[str, tuple[Values, list[Model]]] = {}
    current = table._base_manager.in_bulk([old["pk"] for old, _ in pairs])
    for old, new in pairs:
        row, values = current.get(old["pk"]), _parse(table, old)
        if row is None or any(getattr(row, name) != value for name, value in _parse(table, new).items()):
            raise Outdated(
                f"This cannot be taken back, because the {table._meta.verbose_name} has been changed or removed "
                "since. Take back the later correction first."
            )
        by_old_values.setdefault(repr(values), (values, []))[1].append(row)
    for values, rows in by_old_values.values():
        update(correction, rows, **values)
    correction.restored_tables.add(table._meta.db_table)
    _count(correction, table, len(pairs), "put back")


def restore_deleted(correction: PendingCorrection, model: str, rows: list[Values]) -> None:
    table = apps.get_model(model)
    restored = [table(pk=values["pk"], **_parse(table, values)) for values in rows]
    manager: Any = table._base_manager
    for some in batches(restored, 50):
        # As when Django loads a fixture, a row is stored as it is: its dates stay, and its `save` is not called.
        manager._insert(some, fields=table._meta.concrete_fields, raw=True)
    created(correction, restored)
    correction.restored_tables.add(table._meta.db_table)
    _count(correction, table, len(rows), "restored")


def _count(correction: PendingCorrection, model: type[Model], number: int, outcome: str) -> None:
    """Only things with a page of their own are counted. The number of genes or labels could unblind someone."""
    if hasattr(model, "get_absolute_url"):
        one, many = model._meta.verbose_name, model._meta.verbose_name_plural
        key = f"{many} {outcome}".replace(" ", "_")
        correction.count(key, number, f"{one} is {outcome}", f"{many} are {outcome}")


class _FullCollector(Collector):
    """Lists every row that a deletion reaches, with one query for each relation.

    Django's own collector deletes some rows without looking, and on SQLite reads the others in batches.
    """

    def can_fast_delete(self, *_objects: Any, **_options: Any) -> bool:
        return False

    def get_del_batches(self, objs: Any, fields: Any) -> list[Any]:
        return [objs]

    def related_objects(self, related_model: type[Model], related_fields: Any, objs: Any) -> QuerySet[Any]:
        (field,) = related_fields
        return related_model._base_manager.filter(**{f"{field.name}__in": written_out(row.pk for row in objs)})


def _name_kinds(models: Iterable[type[Model]]) -> str:
    return ", ".join(sorted({str(model._meta.verbose_name_plural) for model in models}))


def _ids(rows: Rows) -> Iterator[tuple[type[Model], list[Any]]]:
    """The ids of rows of one model, if any. All are read first, since the caller changes what a query finds."""
    if isinstance(rows, QuerySet):
        model, ids = rows.model, list(dict.fromkeys(rows.values_list("pk", flat=True)))
    elif listed := [rows] if isinstance(rows, Model) else list(rows):
        model, ids = type(listed[0]), [row.pk for row in listed]
    else:
        return
    if ids:
        yield model, ids


def _rows(model: type[Model], ids: list[Any]) -> QuerySet[Any]:
    return model._base_manager.filter(pk__in=written_out(ids)).order_by("pk")


def _read(model: type[Model], ids: list[Any], columns: list[str]) -> list[Values]:
    return list(_rows(model, ids).values("pk", *columns))


def _field(model: type[Model], name: str) -> Any:
    return model._meta.get_field(name)


def _parse(model: type[Model], stored: Values) -> Values:
    """The stored values as Python's. A column that a later release has dropped is left out."""
    fields = [field for field in model._meta.concrete_fields if field.attname in stored]
    return {field.attname: field.to_python(stored[field.attname]) for field in fields}
