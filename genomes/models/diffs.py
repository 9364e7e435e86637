"""A step's label. It is stored as columns and rows, and `Diff.detail` gives it in the form of an answer.

A row states something that is known. What gold left unresolved has no row and an empty column.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Self

from django.db import models, transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from genomes.models.genes import Gene
from genomes.models.lineages import Step
from genomes.vocabulary import CitationRelation, Driver, Dynamics, Ecology, Fate, Origin
from ideagene.db.prepared import prepared, store_new
from ideagene.db.transactions import batches
from ideagene.grouping import group_by, group_by_key
from ideagene.models import Source

# The keys of an answer, as far as they are known. An imported label may have any others.
Detail = dict[str, Any]

# The keys of a detail that have a column of the same name.
_CODE_KEYS = {"driver": Driver.values, "ecology": Ecology.values, "citation_relation": CitationRelation.values}
_FATES, _ORIGINS = Fate.values, Origin.values
_TEXT_KEYS = ("rationale", "missing_parent")
_GENE_KEYS = ("driver_gene", "passenger_gene")
_DETAIL_COLUMNS = (*_CODE_KEYS, *_TEXT_KEYS, *_GENE_KEYS, "extra")


class DiffQuerySet(models.QuerySet["Diff"]):
    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        """Store the diffs with their fates, links and origins, in a fixed number of queries."""
        diffs = list(objs)
        load_details(diff for diff in diffs if diff._is_unread_copy)
        rows = _split_details([diff for diff in diffs if diff._detail is not None])
        with transaction.atomic(savepoint=False):
            super().bulk_create(diffs, *args, **kwargs)
            _create_rows(rows)
        return diffs


class Diff(models.Model):
    """A label on a step: imported, drafted by a model, or a campaign's gold. Pages read it through `show_diffs`."""

    step = models.ForeignKey(Step, models.CASCADE, related_name="diffs")
    # The versions that the label is about, sources first and the target last.
    genome_ids = models.JSONField()
    dynamics = models.CharField(max_length=20, choices=Dynamics, blank=True)
    driver = models.CharField(max_length=12, choices=Driver, blank=True)
    driver_gene = models.ForeignKey(Gene, models.RESTRICT, null=True, related_name="+")
    passenger_gene = models.ForeignKey(Gene, models.RESTRICT, null=True, related_name="+")
    ecology = models.CharField(max_length=10, choices=Ecology, blank=True)
    citation_relation = models.CharField(max_length=20, choices=CitationRelation, blank=True)
    missing_parent = models.TextField(blank=True)
    rationale = models.TextField(blank=True)
    # The part of `detail` that no column or row holds: how gold was settled, nulls, empty values and invalid ones.
    extra = models.JSONField(default=dict)
    source = models.CharField(max_length=10, choices=Source)
    source_detail = models.TextField(blank=True)

    objects = DiffQuerySet.as_manager()

    # `detail`, once it has been read or assigned.
    _detail: Any = None
    # `detail` as it was last read or stored, in JSON. It tells `save` whether the caller has changed it.
    _stored_detail = ""
    # The id that the diff was read under. A copy, whose `pk` was set to None, finds its rows by it.
    _loaded_pk: int | None = None

    class Meta:
        constraints = [
            models.CheckConstraint(condition=Q(dynamics__in=["", *Dynamics.values]), name="dynamics_is_a_code"),
            models.CheckConstraint(condition=Q(driver__in=["", *Driver.values]), name="driver_is_a_code"),
            models.CheckConstraint(condition=Q(ecology__in=["", *Ecology.values]), name="ecology_is_a_code"),
            models.CheckConstraint(
                condition=Q(citation_relation__in=["", *CitationRelation.values]), name="citation_relation_is_a_code"
            ),
        ]

    def save(self, **options: Any) -> None:
        """A `detail` that was assigned or changed in place replaces the columns and rows that it covers."""
        if self._is_unread_copy:
            load_details([self])
        names, is_new = options.get("update_fields"), self.pk is None
        is_changed = self._detail is not None and (is_new or json.dumps(self._detail) != self._stored_detail)
        writes_detail = is_changed and (names is None or "detail" in names)
        if names is not None:
            options["update_fields"] = set(names).union(_DETAIL_COLUMNS if writes_detail else ()) - {"detail"}
        rows = _split_details([self]) if writes_detail else []
        with transaction.atomic(savepoint=False):
            super().save(**options)
            if writes_detail and not is_new:
                for model in _ROW_MODELS:
                    model.objects.filter(diff=self).delete()
            _create_rows(rows)
        if writes_detail:
            self._stored_detail = json.dumps(self._detail)
        elif self._detail is not None and not is_changed:
            # A column may have changed. The caller may hold the dictionary, so it is brought up to date in place.
            held = self._detail
            load_details([self])
            held.clear()
            held.update(self._detail)
            self._detail = held

    def store_new(self, genes: Sequence[Gene]) -> None:
        """A quicker `save` for a new diff, by a caller who is in a transaction and has the genes of its genomes."""
        rows: list[Any] = _split_detail(self, group_by_key((gene.genome_id, gene.pk) for gene in genes))
        store_new([self])
        for row in rows:
            row.diff_id = self.pk
        for model in _ROW_MODELS:
            store_new([row for row in rows if type(row) is model])
        self._stored_detail = json.dumps(self._detail)

    @classmethod
    def from_db(cls, *row: Any, **options: Any) -> Self:
        diff = super().from_db(*row, **options)
        diff._loaded_pk = diff.pk
        return diff

    @classmethod
    def from_answer(cls, answer: Mapping[str, Any], **columns: Any) -> "Diff":
        """An unsaved diff whose `detail` is the answer. `save` and `bulk_create` store it as columns and rows."""
        diff = cls(**columns)
        diff.detail = dict(answer)
        return diff

    def refresh_from_db(self, using: Any = None, fields: Any = None, from_queryset: Any = None) -> None:
        if fields is None:
            self._detail = None
        super().refresh_from_db(using, fields, from_queryset)

    @property
    def detail(self) -> Detail:
        """The label without its dynamics, in the form of an answer. For many diffs, call `load_details` first."""
        if self._detail is None:
            load_details([self])
        return self._detail

    @detail.setter
    def detail(self, detail: Detail) -> None:
        self._detail, self._stored_detail = detail, ""

    @property
    def _is_unread_copy(self) -> bool:
        return self.pk is None and self._loaded_pk is not None and self._detail is None

    @property
    def gold_of(self) -> int | None:
        """The id of the item that settled this diff. For many diffs, use `select_related("gold_of")`.

        The relation is `annotation.GoldDiff`, whose query name is `gold_of` too.
        """
        return self.gold.pk if hasattr(self, "gold") else None

    @property
    def custom_values(self) -> list[tuple[str, str]]:
        """The values of a campaign's custom questions, by their codes. An imported diff has no definitions."""

        def in_words(value: Any) -> str:
            if not isinstance(value, dict):
                return value or _("unresolved")
            ticks = [code for code, tick in value.items() if tick]
            ticks += [_("%(choice)s (unresolved)") % {"choice": code} for code, tick in value.items() if tick is None]
            return ", ".join(sorted(ticks)) or _("none of these")

        values = self.extra.get("custom")
        return sorted((code, in_words(value)) for code, value in values.items()) if isinstance(values, dict) else []

    @property
    def is_gold(self) -> bool:
        return self.gold_of is not None


class GeneFate(models.Model):
    """What became of a source gene."""

    diff = models.ForeignKey(Diff, models.CASCADE, related_name="fates", db_index=False)
    gene = models.ForeignKey(Gene, models.RESTRICT, related_name="fates")
    fate = models.CharField(max_length=10, choices=Fate)
    # The target keeps the gene although its genome does not list it, and `quote` may show where.
    is_unlisted = models.BooleanField(default=False)
    quote = models.TextField(blank=True, default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["diff", "gene"], name="one_fate_per_gene"),
            models.CheckConstraint(condition=Q(fate__in=Fate.values), name="fate_is_a_code"),
            models.CheckConstraint(condition=~Q(is_unlisted=True, fate="lost"), name="an_unlisted_gene_is_kept"),
            models.CheckConstraint(condition=Q(quote="") | Q(is_unlisted=True), name="only_unlisted_has_a_quote"),
        ]

    @property
    def in_words(self) -> str:
        return f"{self.fate} (kept, though the later paper does not list it)" if self.is_unlisted else self.fate


class GeneLink(models.Model):
    """Joins a source gene to a target gene. It needs no fate, since people can agree on the link alone."""

    class Kind(models.TextChoices):
        BECAME = "became"
        ADDRESSED_BY = "addressed_by"

    diff = models.ForeignKey(Diff, models.CASCADE, related_name="links", db_index=False)
    source = models.ForeignKey(Gene, models.RESTRICT, related_name="links_out")
    target = models.ForeignKey(Gene, models.RESTRICT, related_name="links_in")
    kind = models.CharField(max_length=12, choices=Kind)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["diff", "source", "kind", "target"], name="one_link_per_pair_and_kind"),
            models.CheckConstraint(condition=Q(kind__in=["became", "addressed_by"]), name="link_kind_is_a_code"),
        ]


class GeneOrigin(models.Model):
    """Where a target gene came from, if not from a source gene."""

    diff = models.ForeignKey(Diff, models.CASCADE, related_name="origins", db_index=False)
    gene = models.ForeignKey(Gene, models.RESTRICT, related_name="origins")
    origin = models.CharField(max_length=10, choices=Origin)
    donor = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["diff", "gene"], name="one_origin_per_gene"),
            models.CheckConstraint(condition=Q(origin__in=Origin.values), name="origin_is_a_code"),
            models.CheckConstraint(condition=Q(donor="") | Q(origin="external"), name="only_external_has_a_donor"),
        ]


_ROW_MODELS: tuple[Any, ...] = (GeneFate, GeneLink, GeneOrigin)
# The key under which a detail's fate lists each kind of link.
_LINK_KEYS = {GeneLink.Kind.BECAME.value: "targets", GeneLink.Kind.ADDRESSED_BY.value: "addressed_by"}


def load_details(diffs: Iterable[Diff]) -> None:
    """Read each diff's `detail`, in three queries for a batch."""
    for some in batches(diffs):
        ids = [diff.pk or diff._loaded_pk for diff in some]
        fates, links, origins = (_rows_by_diff(model, ids) for model in _ROW_MODELS)
        for diff, pk in zip(some, ids, strict=True):
            diff.detail = _merge(_as_detail(diff, fates[pk], links[pk], origins[pk]), diff.extra)
            diff._stored_detail = json.dumps(diff._detail)


def _rows_by_diff(model: type[GeneFate | GeneLink | GeneOrigin], diff_ids: list[Any]) -> defaultdict[Any, list[Any]]:
    rows = model.objects.filter(diff__in=diff_ids).order_by("pk").values_list(named=True)
    return group_by(rows, lambda row: row.diff_id)


def _as_detail(diff: Diff, fates: list[GeneFate], links: list[GeneLink], origins: list[GeneOrigin]) -> Detail:
    """The part of a detail that the columns and rows hold."""
    entries: Detail = {str(row.gene_id): {"fate": row.fate} for row in fates}
    for row in fates:
        if row.is_unlisted:
            entries[str(row.gene_id)] |= {"unlisted": True} | ({"quote": row.quote} if row.quote else {})
    for link in links:
        entries.setdefault(str(link.source_id), {}).setdefault(_LINK_KEYS[link.kind], []).append(link.target_id)
    detail = {
        "fates": entries,
        "origins": {str(row.gene_id): row.origin for row in origins},
        "donors": {str(row.gene_id): row.donor for row in origins if row.donor},
        **{key: getattr(diff, key) for key in (*_CODE_KEYS, *_TEXT_KEYS)},
        **{key: getattr(diff, f"{key}_id") for key in _GENE_KEYS},
    }
    return {key: value for key, value in detail.items() if value}


def _merge(stored: Any, extra: Any) -> Any:
    if not (isinstance(stored, dict) and isinstance(extra, dict)):
        return stored or extra
    return stored | {key: _merge(stored.get(key), value) for key, value in extra.items()}


def _subtract(detail: Detail, stored: Detail) -> Detail:
    """What `_merge` has to add to `stored` to give `detail`."""
    return {
        key: _subtract(value, stored[key]) if key in stored else value
        for key, value in detail.items()
        if key not in stored or value != stored[key]
    }


def _split_details(diffs: Sequence[Diff]) -> list[models.Model]:
    """Set the diffs' columns from their details, and return their unsaved rows."""
    genome_ids = {pk for diff in diffs for pk in diff.genome_ids}
    genes = group_by_key(pair for ids in batches(genome_ids) for pair in _genes_of(ids))
    return [row for diff in diffs for row in _split_detail(diff, genes)]


def _create_rows(rows: list[Any]) -> None:
    for model in _ROW_MODELS:
        model.objects.bulk_create(row for row in rows if type(row) is model)


@prepared
def _genes_of(genome_ids: list[int]) -> models.QuerySet[Gene, tuple[int, int]]:
    return Gene.objects.filter(genome__in=genome_ids).values_list("genome", "pk")


def _split_detail(diff: Diff, genes_by_genome: Mapping[int, list[int]]) -> list[models.Model]:
    """Set the columns and return the rows. A value that they cannot hold stays in `extra`, where the audit finds it."""
    detail = diff.detail
    sources = {gene for genome in diff.genome_ids[:-1] for gene in genes_by_genome[genome]}
    targets = {gene for genome in diff.genome_ids[-1:] for gene in genes_by_genome[genome]}
    for key, codes in _CODE_KEYS.items():
        setattr(diff, key, detail[key] if detail.get(key) in codes else "")
    for key in _TEXT_KEYS:
        setattr(diff, key, _text(detail.get(key)))
    for key in _GENE_KEYS:
        setattr(diff, f"{key}_id", detail[key] if _are_genes([detail.get(key)], sources | targets) else None)
    fates, links, origins = [], [], []
    for gene in sorted(sources):
        if (fate := _find(detail, "fates", gene, "fate")) in _FATES:
            is_unlisted = fate != Fate.LOST and _find(detail, "fates", gene, "unlisted") is True
            quote = _text(_find(detail, "fates", gene, "quote")) if is_unlisted else ""
            fates.append(GeneFate(diff=diff, gene_id=gene, fate=fate, is_unlisted=is_unlisted, quote=quote))
        for kind, key in _LINK_KEYS.items():
            if _are_genes(linked := _find(detail, "fates", gene, key), targets):
                links += [GeneLink(diff=diff, source_id=gene, target_id=target, kind=kind) for target in linked]
    for gene in sorted(targets):
        if (origin := _find(detail, "origins", gene)) in _ORIGINS:
            donor = _text(_find(detail, "donors", gene)) if origin == Origin.EXTERNAL else ""
            origins.append(GeneOrigin(diff=diff, gene_id=gene, origin=origin, donor=donor))
    diff.extra = _subtract(detail, _as_detail(diff, fates, links, origins))
    return [*fates, *links, *origins]


def _find(value: Any, *path: str | int) -> Any:
    for key in path:
        value = value.get(str(key)) if isinstance(value, dict) else None
    return value


def _are_genes(value: Any, allowed: Collection[int]) -> bool:
    is_list_of_ids = isinstance(value, list) and all(type(pk) is int and pk in allowed for pk in value)
    return is_list_of_ids and len(set(value)) == len(value)


def _text(value: Any) -> str:
    """JSON can escape a NUL or half a surrogate pair, and a text column cannot."""
    return value if isinstance(value, str) and not re.search(r"[\0\ud800-\udfff]", value) else ""
