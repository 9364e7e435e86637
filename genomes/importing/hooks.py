"""How higher apps take part in updating from a file and in undoing an import, and the helper that removes rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypedDict

from django.apps import apps
from django.db.models import Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from genomes.models import Import
from ideagene.corrections import rows
from ideagene.corrections.making import PendingCorrection
from ideagene.db.conditions import written_out
from ideagene.db.transactions import batches
from ideagene.errors import Refusal
from ideagene.grouping import group_by_key
from ideagene.models import Event
from ideagene.registry import Registry

ALSO_BROUGHT = "another import also brought it"
EDITED = "it has been edited"

# A model, the id of one of its rows, and why that row has to stay. The reason must not depend on any label.
Hold = tuple[type[Model], int, str]


class Removed(TypedDict):
    kind: str
    id: int | None
    title: str


class Kept(Removed):
    reason: str


@dataclass
class UndoResult:
    removed: list[Removed] = field(default_factory=list)
    kept: list[Kept] = field(default_factory=list)


@dataclass(frozen=True)
class ImportHooks:
    """A higher app's part in updating from a file, and in undoing an import."""

    # Takes a project's id, and gives the series of the genomes that people audit. A file does not replace those.
    audited: Callable[[int], Iterable[int]] = lambda project_id: ()
    # Takes a project's id, and gives the rows that the app's work rests on without a foreign key.
    holds: Callable[[int], Iterable[Hold]] = lambda project_id: ()
    # Removes the app's own rows. It runs before lineages and papers are removed.
    undo: Callable[["PendingUndo"], None] = lambda pending: None
    # The app's models whose rows go with a lineage, and so do not hold it.
    lineage_parts: Collection[type[Model]] = ()


IMPORT_HOOKS: Registry[ImportHooks] = Registry()


class PendingUndo:
    """An import that is being undone. `files` are its rows."""

    def __init__(self, correction: PendingCorrection, files: QuerySet[Import], result: UndoResult) -> None:
        self.correction, self.files, self.result = correction, files, result
        self.project = correction.project
        others = self.project.imports.filter(is_published=True).exclude(pk__in=files.values("pk"))
        self._undone = list(others.filter(is_undone=True).only("added"))
        self._reasons: defaultdict[type[Model], dict[int, str]] = defaultdict(dict)
        for hooks in IMPORT_HOOKS:
            self.hold(hooks.holds(self.project.pk))
        brought: defaultdict[str, set[int]] = defaultdict(set)
        for contents in others.filter(is_undone=False).values_list("contents", flat=True).iterator(20):
            for label, ids in contents.items():
                brought[label].update(ids)
        for model in apps.get_models():
            self._reasons[model] = dict.fromkeys(brought[model._meta.label], ALSO_BROUGHT) | self._reasons[model]

    def hold(self, holds: Iterable[Hold]) -> None:
        """Keep these rows. The first reason that a row is given is the one that is shown."""
        for model, pk, reason in holds:
            self._reasons[model].setdefault(pk, reason)

    def reason_for(self, model: type[Model], pk: int) -> str:
        return self._reasons[model].get(pk, "")

    def unheld(self, model: type[Model], ids: Iterable[int]) -> list[int]:
        """Those of the rows that nothing holds so far. No further reason need be sought for the others."""
        held = self._reasons[model]
        return [pk for pk in ids if pk not in held]

    def edited(self, key: str, action: str) -> set[int]:
        """The ids that the log has under `key`, in events whose action starts with `action`.

        A correction that was taken back does not count, and nor does the update of an import that is undone.
        """
        logged = Event.objects.filter(project=self.project, action__startswith=action).values_list("detail", flat=True)
        return {detail[key] for detail in logged if key in detail and detail.get("correction") not in self._void}

    @cached_property
    def _void(self) -> set[int]:
        taken_back = self.project.corrections.exclude(taken_back_by=None).filter(taken_back_by__taken_back_by=None)
        undone = self.project.imports.filter(is_undone=True).exclude(correction=None)
        return {*taken_back.values_list("pk", flat=True), *undone.values_list("correction", flat=True)}

    def contents(self, model: type[Model]) -> set[int]:
        return {pk for file in self.files for pk in file.contents.get(model._meta.label, ())}

    def added(self, model: type[Model]) -> set[int]:
        """The ids that the import added, and those that an earlier undo left because this import holds them too."""
        label = model._meta.label
        left = {pk for file in self._undone for pk in file.added.get(label, ())}
        return {pk for file in self.files for pk in file.added.get(label, ())} | (left & self.contents(model))

    def changed(self, model: type[Model]) -> list[list[Any]]:
        return [change for file in self.files for change in file.changed.get(model._meta.label, ())]

    def remove(
        self,
        model: type[Model],
        ids: Collection[int],
        *,
        parts: Collection[type[Model]] = (),
        delete: Callable[[list[Any]], None] | None = None,
        describe: Callable[[Any], tuple[int | None, str]] | None = lambda row: (row.pk, str(row)),
        columns: Collection[str] = (),
    ) -> set[int]:
        """Remove the rows that nothing holds, and return their ids.

        Any row that points to one holds it, unless its model is among the `parts` that go with it. `delete` takes
        the place of `rows.delete`. `describe` gives the id and the title to list; without it nothing is listed.
        Of many large rows, name the `columns` that it reads.
        """
        self.hold(_pointed_to(model, self.unheld(model, ids), parts))
        wanted = ids if describe else self.unheld(model, ids)
        found = model._base_manager.filter(pk__in=written_out(wanted)).order_by("pk")
        loaded = list(found.only("pk", *columns) if columns or not describe else found) if wanted else []
        named = {row.pk: describe(row) for row in loaded} if describe else {}
        removed = set()
        for some in batches(row for row in loaded if not self.reason_for(model, row.pk)):
            removed |= self._delete(some, delete)
        self._list(model, named)
        return removed

    def _delete(self, found: list[Any], delete: Callable[[list[Any]], None] | None) -> set[int]:
        """Work may rest on a part of a row. Halving finds such rows, so that they do not keep the others."""
        try:
            with self.correction.attempt():
                delete(found) if delete else rows.delete(self.correction, found)
        except Refusal:
            if len(found) > 1:
                half = len(found) // 2
                return self._delete(found[:half], delete) | self._delete(found[half:], delete)
            self.hold([(type(found[0]), found[0].pk, "later work rests on it")])
            return set()
        return {row.pk for row in found}

    def _list(self, model: type[Model], named: dict[int, tuple[int | None, str]]) -> None:
        one, many = str(model._meta.verbose_name), str(model._meta.verbose_name_plural)
        for pk, (shown_id, title) in named.items():
            entry: Removed = {"kind": one, "id": shown_id, "title": title}
            if reason := self.reason_for(model, pk):
                self.result.kept.append({**entry, "reason": reason})
                self.correction.count(f"{many}_kept", 1, f"{one} stays", f"{many} stay")
            else:
                self.result.removed.append(entry)
                self.correction.count(f"{many}_removed", 1, f"{one} is removed", f"{many} are removed")

    def put_back(self, model: type[Model], changes: Iterable[list[Any]]) -> set[int]:
        """Put back those of the `Import.changed` values that have not changed again. Returns their rows' ids."""
        wanted = []
        for some in batches(changes):
            current = model._base_manager.in_bulk({pk for pk, *_ in some})
            wanted += [
                ((column, repr(before)), (current[pk], before))
                for pk, column, before, after in some
                if pk in current and getattr(current[pk], column) == after
            ]
        for (column, _), group in group_by_key(wanted).items():
            rows.update(self.correction, [row for row, _ in group], **{column: group[0][1]})
        return {row.pk for _, (row, _) in wanted}


_WORK_NAMES = {"node": "a lineage has it", "merge": "another paper was merged into it"}


def _pointed_to(model: type[Model], ids: list[int], parts: Collection[type[Model]]) -> Iterator[Hold]:
    relations: Iterable[Any] = get_candidate_relations_to_delete(model._meta) if ids else ()
    for key in (relation.field for relation in relations if relation.related_model not in parts):
        meta = key.model._meta
        reason = _WORK_NAMES.get(meta.model_name, f"{meta.verbose_name_plural} rest on it")
        pointing = key.model._base_manager.filter(**{f"{key.attname}__in": written_out(ids)})
        yield from ((model, pk, reason) for pk in pointing.values_list(key.attname, flat=True).distinct().order_by())
