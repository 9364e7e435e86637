"""The label that the atlas draws on each step: its gold, or else an imported one. Nothing here is blinded."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.db.models.fields.json import KT

from annotation.atlas.records import AtlasFate, AtlasStep, Resolution
from annotation.campaigns.gold import gold_campaigns
from annotation.models import Item
from genomes.importing.storage import SIMULATED_LABELS
from genomes.models import Diff, Step
from genomes.models.diffs import GeneFate, GeneLink, GeneOrigin
from ideagene.db.conditions import written_out
from ideagene.models import Project, Source

# A row of `Diff`, with `resolution` and `has_fates`.
Label = Any
_COLUMNS = "pk", "step", "genome_ids", "gold_of", "source", "dynamics", "driver", "driver_gene", "ecology", "rationale"


def read_labels(
    project: Project, steps: QuerySet[Step], gold: QuerySet[Item], include_imported: bool
) -> dict[int, Label]:
    """By step. As in an exam, an imported label does not stand where people have judged the papers, in any lineage."""
    topics = steps.values("topic")
    diffs = Diff.objects.filter(step__in=steps).order_by("pk")
    diffs = diffs.annotate(
        resolution=KT("extra__resolution"), has_fates=Exists(GeneFate.objects.filter(diff=OuterRef("pk")))
    )
    # Which gold counts is a long query, so it runs once.
    settled = dict(gold.filter(topic__in=topics).values_list("pk", "topic"))
    columns = *_COLUMNS, "source_detail", "resolution", "has_fates", "step__topic"
    rows = list(diffs.filter(gold_of__in=written_out(settled)).values_list(*columns, named=True))
    if include_imported:
        excluded = Item.objects.filter(campaign__in=gold_campaigns(project), state=Item.State.EXCLUDED)
        judged = {*settled.values(), *excluded.filter(topic__in=topics).values_list("topic", flat=True)}
        imported = diffs.filter(source=Source.IMPORT).values_list(*columns, named=True)
        rows = [*(row for row in imported if row.step__topic not in judged), *rows]
    return {row.step: row for row in rows}


class GeneLabels:
    """What some diffs say of genes, in three queries. `ids` gives each stored gene's id in the atlas."""

    def __init__(self, diff_ids: Collection[int], ids: Mapping[int, int]) -> None:
        self._diffs, self._ids = set(diff_ids), ids
        self._fates: defaultdict[int, dict[int, AtlasFate]] = defaultdict(dict)
        self._origins: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._donors: defaultdict[int, dict[int, str]] = defaultdict(dict)
        self._read_fates()
        for diff, gene, origin, donor in self._rows(GeneOrigin, "gene", "origin", "donor"):
            self._origins[diff][ids[gene]] = origin
            if donor:
                self._donors[diff][ids[gene]] = donor

    def _rows(self, model: Any, *columns: str) -> QuerySet[Any]:
        return model.objects.filter(diff__in=written_out(self._diffs)).order_by("pk").values_list("diff", *columns)

    def _read_fates(self) -> None:
        ids = self._ids
        # The genes that a source gene became, and those that address it.
        became: dict[tuple[int, int], tuple[int, ...]] = {}
        addressed_by: dict[tuple[int, int], tuple[int, ...]] = {}
        for diff, source, target, kind in self._rows(GeneLink, "source", "target", "kind"):
            links, key = addressed_by if kind == GeneLink.Kind.ADDRESSED_BY else became, (diff, ids[source])
            links[key] = tuple(sorted({*links[key], ids[target]})) if key in links else (ids[target],)
        rows = self._rows(GeneFate, "gene", "fate", "is_unlisted", "quote")
        fates = {(diff, ids[gene]): values for diff, gene, *values in rows}
        for key in sorted({**fates, **became, **addressed_by}):
            fate, is_unlisted, quote = fates.get(key, ("", False, ""))
            diff, gene = key
            self._fates[diff][gene] = AtlasFate(
                fate, became.get(key, ()), addressed_by.get(key, ()), is_unlisted, quote
            )

    def put_on(self, step: AtlasStep, label: Label) -> AtlasStep:
        """The step with its label, and with what that says of genes if it is one of these diffs."""
        return replace(
            step,
            resolution=label.resolution if label.gold_of else Resolution.IMPORTED.value,
            item=label.gold_of,
            is_simulated=label.source == Source.SIMULATION or label.source_detail.endswith(SIMULATED_LABELS),
            dynamics=label.dynamics,
            driver=label.driver,
            driver_gene=self._ids.get(label.driver_gene) if label.pk in self._diffs else None,
            ecology=label.ecology,
            rationale=label.rationale,
            fates=self._fates[label.pk],
            origins=self._origins[label.pk],
            donors=self._donors[label.pk],
        )
