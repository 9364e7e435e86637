"""A comparison's report. It is worked out from the stored drafts and the gold as it stands."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from django.db.models import Avg, Max, Prefetch, prefetch_related_objects
from django.db.models.functions import Length

from annotation import blinding
from annotation.draft_comparisons import scores
from annotation.draft_comparisons.conclusions import answer_for_group, overall_answer
from annotation.draft_comparisons.figures import (
    ComparedRun,
    ComparisonOutline,
    ComparisonReport,
    EstimatedGenes,
    Group,
    Measure,
    Result,
)
from annotation.draft_comparisons.gold import Gold, count_verdicts, find_audited, load_gold, model_key, usable_items
from annotation.draft_comparisons.runs import COMPARING
from annotation.draft_comparisons.scores import Score
from annotation.kinds import Data
from annotation.models import ComparedDraft, DraftComparison, Item
from genomes.extraction.prompt_versions import number_in
from genomes.extraction.prompts import source_detail
from genomes.extraction.runs import Choice, chosen_papers, count_undrafted, papers_with_text
from genomes.models import Genome, PaperText, Sighting
from genomes.models.genes import load_genomes
from ideagene.db.transactions import snapshot
from ideagene.grouping import group_by
from ideagene.llm.progress import Progress, totals_of, with_progress
from ideagene.llm.runs import live_runs
from ideagene.models import Member, ModelRun
from ideagene.prices import cost_json
from ideagene.text import count_of

# The projection is doubted if the texts to draft are this many times longer, or shorter, than the sample's.
UNLIKE_LENGTH = 1.5


@dataclass(frozen=True)
class _Run:
    figures: ComparedRun
    # By place in the sample. A draft that failed by the model's fault is None.
    drafts: Mapping[int, Data | None]


@dataclass(frozen=True)
class _Scored:
    place: int
    gold: Gold
    # For a step: the genomes that the models were shown.
    drafted_on: list[Genome]


def outline_comparisons(comparisons: Iterable[DraftComparison]) -> list[ComparisonOutline]:
    comparisons = list(comparisons)
    prefetch_related_objects(comparisons, Prefetch("runs", ModelRun.objects.order_by("pk")))
    live = set(live_runs(comparisons[0].project)) if comparisons else set()
    return [
        {
            "id": each.pk,
            "kind": each.kind,
            "size": len(each.sample),
            "seed": each.seed,
            "names": list(map(COMPARING.name_run, each.runs.all())),
            "is_running": not live.isdisjoint(each.runs.all()),
        }
        for each in comparisons
    ]


def report_on(comparison: DraftComparison, admin: Member | None = None) -> ComparisonReport:
    """The report as this admin may see it, or whole for a command. Seeing scores is recorded as seeing labels."""
    report, topics = measure_comparison(comparison, admin)
    if admin:
        Sighting.record(admin, topics, Sighting.Of.LABEL)
    return report


def measure_comparison(comparison: DraftComparison, admin: Member | None) -> tuple[ComparisonReport, set[str]]:
    """The report, and the topics whose labels it tells of. The caller records those as seen when it shows it."""
    with snapshot():
        return _measure(comparison, admin)


def _measure(comparison: DraftComparison, admin: Member | None) -> tuple[ComparisonReport, set[str]]:
    runs = [_read_run(comparison, *pair) for pair in with_progress(comparison.runs.order_by("pk"))]
    withheld = blinding.why_scores_withheld(comparison, admin) if admin else ""
    report: ComparisonReport = {
        **outline_comparisons([comparison])[0],
        "answer": withheld or "The models are still drafting.",
        "warnings": [],
        "is_withheld": bool(withheld),
        "runs": [run.figures for run in runs],
        "left_out": None,
        "groups": [],
        "audited_drafts": [],
    }
    if withheld or report["is_running"]:
        return report, set()
    items = usable_items(comparison.project, comparison.kind, admin, set(comparison.subjects))
    with_gold = list(_with_gold(comparison, items))
    # A run that has no answer at all would leave nothing on which to compare the others.
    answering = [run for run in runs if run.drafts]
    scored = [each for each in with_gold if answering and all(each.place in run.drafts for run in answering)]
    report["left_out"] = {"no_gold": report["size"] - len(with_gold), "unanswered": len(with_gold) - len(scored)}
    report["groups"] = list(_groups(comparison.kind, scored, answering))
    report["answer"] = overall_answer(report["groups"], report["runs"])
    report["warnings"] = [*_warn_of_gaps(report), *_warn_of_examples(comparison), *_warn_of_lengths(comparison)]
    told = [each.gold.item for each in scored]
    if comparison.kind == "genomes":
        own = {source_detail(run.model_id, run.prompts) for run in comparison.runs.all()}
        drafters = find_audited(usable_items(comparison.project, comparison.kind, admin))
        audited = [item for item, drafter in drafters.items() if drafter in own]
        report["audited_drafts"] = count_verdicts(audited)
        told += audited
    return report, {item.topic for item in told}


def _whole_run(kind: str) -> Choice:
    return Choice(without_genes=kind == "genomes")


def _read_run(comparison: DraftComparison, run: ModelRun, progress: Progress) -> _Run:
    stored = list(ComparedDraft.objects.filter(unit__run=run).select_related("unit"))
    failed = Counter(each.cause for each in stored if each.cause)
    detail, version = source_detail(run.model_id, run.prompts), number_in(run.prompts)
    to_draft = count_undrafted(run.project, comparison.kind, _whole_run(comparison.kind), detail)

    def tokens_for(items: int) -> tuple[int, int]:
        read, written = (
            fmean(getattr(each, name) for each in stored) for name in ("prompt_tokens", "completion_tokens")
        )
        return round(read * items), round(written * items)

    prices = run.prices if stored else None
    figures: ComparedRun = {
        "run": run.pk,
        "name": COMPARING.name_run(run),
        "model": run.model_name,
        "model_id": run.model_id,
        "prompt_version": version,
        "state": progress.state,
        "stopped_because": run.stopped_because or None,
        "drafted": len(stored) - failed.total(),
        "failed": failed.total(),
        "unanswered": progress.total - len(stored),
        "causes": dict(progress.causes + failed),
        "tokens": run.tokens,
        "cost": cost_json(run.cost),
        "tokens_per_item": sum(tokens_for(1)) if stored else None,
        "cost_per_item": cost_json(prices.cost(*tokens_for(1))) if prices else None,
        "to_draft": to_draft,
        "projected_tokens": sum(tokens_for(to_draft)) if stored else None,
        "projected_cost": cost_json(prices.cost(*tokens_for(to_draft))) if prices else None,
    }
    return _Run(figures, {each.unit.subject: None if each.cause else each.content for each in stored})


def _with_gold(comparison: DraftComparison, items: Sequence[Item]) -> Iterator[_Scored]:
    """The sample's items that still have gold. A step counts only while it joins the same genomes, in any version."""
    golds = {gold.item.subject: gold for gold in load_gold(items)}
    genomes = load_genomes(pk for entry in comparison.sample for pk in entry.get("genomes", ()))

    def ends(step: Sequence[Genome]) -> tuple[set[int], int]:
        return {genome.series for genome in step}, step[-1].series

    for place, entry in enumerate(comparison.sample, 1):
        gold, drafted_on = golds.get(entry["subject"]), [genomes[pk] for pk in entry.get("genomes", ())]
        if gold and (not drafted_on or ends(drafted_on) == ends(gold.genomes)):
            yield _Scored(place, gold, drafted_on)


def _groups(kind: str, scored: Sequence[_Scored], runs: Sequence[_Run]) -> Iterator[Group]:
    """Every run is scored on every group, so that each is paired. Experts' unswayed gold comes first."""
    ids = sorted({run.figures["model_id"] for run in runs})

    def making(each: _Scored) -> tuple[bool, tuple[str, ...]]:
        return each.gold.is_simulated, tuple(name for name in ids if model_key(name) in each.gold.models_seen)

    groups = group_by(scored, making)
    for is_simulated, seen in sorted(groups):
        items = groups[is_simulated, seen]
        measures, genes = _measure_genomes(items, runs) if kind == "genomes" else (_measure_diffs(items, runs), [])
        yield {
            "is_simulated": is_simulated,
            "models_seen": list(seen),
            "items": len(items),
            "answer": answer_for_group(measures, len(items)),
            "measures": measures,
            "estimated_genes": genes,
        }


def _measure_genomes(items: Sequence[_Scored], runs: Sequence[_Run]) -> tuple[list[Measure], list[EstimatedGenes]]:
    counts = [[scores.count_genes(run.drafts[each.place], each.gold) for each in items] for run in runs]
    golds = [each.gold for each in items]
    name, copies = scores.copy_sentences(golds)
    baseline = [scores.score_genes(scores.count_genes(*pair)) for pair in zip(copies, golds, strict=True)]
    genes: list[EstimatedGenes] = []
    for run, own in zip(runs, counts, strict=True):
        total = sum(own, Counter[str]())
        genes.append(
            {
                "run": run.figures["run"],
                "name": run.figures["name"],
                "kept": total["kept"],
                "edited": total["edited"],
                "rejected": total["rejected"],
                "missed": total["missed"],
            }
        )
    return [_compare("genes", runs, [list(map(scores.score_genes, own)) for own in counts], name, baseline)], genes


def _measure_diffs(items: Sequence[_Scored], runs: Sequence[_Run]) -> list[Measure]:
    golds = {each.place: scores.gold_labels(each.gold, each.drafted_on) for each in items}
    return [
        _compare(
            measure,
            runs,
            [[scores.score_labels(run.drafts[place], gold, measure) for place, gold in golds.items()] for run in runs],
            *scores.score_commonest(list(golds.values()), measure),
        )
        for measure in scores.DIFF_MEASURES
    ]


def _compare(
    measure: str, runs: Sequence[_Run], scored: Sequence[list[Score]], baseline_name: str, baseline: list[Score]
) -> Measure:
    """The best is picked after the fact, so the intervals allow for every pair that could have been compared."""
    from ideagene.stats.shares import estimate_share, paired_difference  # It loads numpy.

    def result(run: int | None, name: str, own: list[Score], comparisons: int) -> Result:
        hits, trials = zip(*own, strict=True)
        share = estimate_share(hits, trials)
        gap = None if own is best else paired_difference(own, best, comparisons=comparisons)
        return {
            "run": run,
            "name": name,
            "hits": sum(hits),
            "trials": sum(trials),
            "value": share.value,
            "ci": list(share.ci) if share.ci else None,
            "is_best": own is best,
            "difference": gap.value if gap else None,
            "difference_ci": list(gap.ci) if gap and gap.ci else None,
        }

    best = max(scored, key=lambda own: sum(hits for hits, _ in own) / (sum(trials for _, trials in own) or 1))
    results = [
        result(run.figures["run"], run.figures["name"], own, comb(len(runs), 2))
        for run, own in zip(runs, scored, strict=True)
    ]
    results.append(result(None, baseline_name, baseline, len(runs)))
    return {"measure": measure, "items": sum(trials > 0 for _, trials in baseline), "results": results}


def _warn_of_gaps(report: ComparisonReport) -> Iterator[str]:
    for run in report["runs"]:
        if run["failed"]:
            yield f"{run['name']} gave no usable reply for {count_of(run['failed'], 'item')}. Each counts as wrong."
        if run["unanswered"]:
            outcome = "Each is left out for every run" if run["drafted"] + run["failed"] else "It is not compared"
            cause = run["stopped_because"] or "Its calls failed."
            yield (
                f"{run['name']} has no answer for {count_of(run['unanswered'], 'item')}. {cause} "
                f"{outcome} until run {run['run']} is retried."
            )
    if report["left_out"] and (gone := report["left_out"]["no_gold"]):
        yield (
            f"Left out since the sample was drawn: {count_of(gone, 'item')} whose gold has been reopened, withdrawn, "
            "overtaken by a correction or put in the test split."
        )


def _warn_of_examples(comparison: DraftComparison) -> Iterator[str]:
    for run in comparison.runs.order_by("pk"):
        totals = totals_of(run)
        if unsent := totals["examples_barred"] + totals["examples_too_long"]:
            yield (
                f"Run {run.pk} left out {unsent:,} of the {unsent + totals['examples_sent']:,} examples that it was to "
                "send over all items, since they did not fit the context or may no longer be used."
            )


def _warn_of_lengths(comparison: DraftComparison) -> Iterator[str]:
    if comparison.kind != "genomes":
        return
    texts = PaperText.objects.filter(pk__in=[entry["text"] for entry in comparison.sample])
    sampled = texts.aggregate(mean=Avg(Length("content")))["mean"]
    papers = papers_with_text(chosen_papers(comparison.project, _whole_run(comparison.kind)))
    waiting = papers.annotate(length=Max(Length("texts__content"))).aggregate(mean=Avg("length"))["mean"]
    if sampled and waiting and not 1 / UNLIKE_LENGTH < (ratio := waiting / sampled) < UNLIKE_LENGTH:
        yield (
            f"The texts that are still to draft are {ratio:.2f} times as long as the sample's, so a whole run will "
            f"cost {'more' if ratio > 1 else 'less'} than is projected here."
        )
