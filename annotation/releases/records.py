"""A release's JSON Lines files: the gold, the answers and rulings behind it, and its genomes and papers."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

from django.db.models import Max, Min, QuerySet

from annotation.campaigns.gold import gold_campaigns
from annotation.campaigns.progress import counted_assignments
from annotation.kinds import KINDS, Data, Kind, get_kind
from annotation.models import Answer, Campaign, Guideline, Item, Ruling
from annotation.releases import selection
from annotation.releases.draft import Draft
from annotation.releases.pictures import add_pictures
from annotation.work.settling import rulings_in_force
from genomes.genes.rows import TextRow, genome_rows
from genomes.models import Paper, PaperText
from ideagene.db.transactions import batches
from ideagene.models import Project, Source


def write_gold(draft: Draft) -> None:
    """Write the gold as each kind exports it, and count what was left out."""
    tally: Counter[str] = Counter()

    def tallied(items: QuerySet[Item]) -> Iterator[Item]:
        for item in items.order_by("campaign_id", "position", "pk").iterator():
            assert item.gold is not None
            for name in ("gold", item.gold["resolution"], item.gold["source"]):
                tally[name] += 1
            for name in ("unresolved", "saw_earlier_label"):
                tally[name] += bool(item.gold[name])
            yield item

    draft.contents |= {
        "diffs.jsonl": "one gold diff per step",
        "genome_audits.jsonl": "one gold genome per audited paper, with the verdict on each drafted gene",
        "lineages.jsonl": "each lineage with its steps of descent",
        "traces.jsonl": "the paths through those steps",
    }
    for kind in (kind for kind in KINDS if isinstance(kind, Kind)):
        for name, rows in kind.export(tallied(draft.gold.filter(campaign__kind=kind.code))):
            draft.write_rows(name, rows)
            draft.contents.setdefault(name, f"the gold of {kind.code} campaigns")
    settings = ("id", "name", "kind", "overlap", "extra_share", "extra_overlap", "must_match", "fate_roles")
    draft.manifest |= {
        "gold": tally["gold"],
        "resolutions": {name: tally[name] for name in ("agreed", "adjudicated", "single")},
        "simulated": tally["simulation"],
        "with_unresolved_fields": tally["unresolved"],
        "saw_earlier_label": tally["saw_earlier_label"],
        "left_out": selection.count_left_out(draft.project, draft.options.include_single, tally["gold"], draft.within),
        "left_out_reasons": selection.LEFT_OUT_REASONS,
        "campaigns": list(gold_campaigns(draft.project).values(*settings)),
    }


def write_answers(draft: Draft) -> None:
    """Write the blind answers, rulings and exclusions under pseudonyms, and the guidelines that they followed."""
    campaigns = list(gold_campaigns(draft.project))
    annotators = annotator_pseudonyms(draft.project)
    adjudicators = _adjudicator_pseudonyms(draft.project)
    simulated, guidelines = list[int](), set[tuple[str, int]]()

    def noted(rows: Iterable[Iterator[Data]]) -> Iterator[Data]:
        for row in chain.from_iterable(rows):
            guidelines.add((row["kind"], row["guideline_version"]))
            if row["simulated"]:
                simulated.append(row["item"])
            yield row

    draft.write_rows("answers.jsonl", noted(_answer_rows(draft, each, annotators) for each in campaigns))
    draft.write_rows("rulings.jsonl", noted(_ruling_rows(draft, each, adjudicators) for each in campaigns))
    draft.write_rows("exclusions.jsonl", _exclusion_rows(draft))
    draft.write_rows("items.jsonl", _item_rows(draft, campaigns, set(simulated)))
    draft.manifest |= {name: draft.files[f"{name}.jsonl"]["lines"] for name in ("answers", "rulings")}
    draft.manifest["simulated_answers"] = len(simulated)
    for kind, version in sorted(guidelines):
        text = Guideline.objects.get(project=draft.project, kind=kind, version=version).text
        draft.write(f"guidelines/{kind}-v{version}.md", [text.encode()])
    draft.contents |= {
        "items.jsonl": "every item whose answering has ended, with its state and the genomes that it showed",
        "answers.jsonl": "the blind answers to those items, each in its last revision",
        "rulings.jsonl": "every ruling on them",
        "exclusions.jsonl": "the items that were excluded as ambiguous, with the reasons",
        "guidelines/": "each version of the guidelines that an answer or a ruling followed",
    }


def annotator_pseudonyms(project: Project) -> dict[int, str]:
    """Each annotator's pseudonym, by member id."""
    return _pseudonyms("annotator", Answer.objects.filter(assignment__campaign__project=project), "assignment__member")


def _adjudicator_pseudonyms(project: Project) -> dict[int, str]:
    return _pseudonyms("adjudicator", Ruling.objects.filter(conflict__item__campaign__project=project), "adjudicator")


def contributor_ids(project: Project, rows: Iterable[Data]) -> set[int]:
    """The members who stand behind rows of `answers.jsonl` and `rulings.jsonl`."""
    used = {row.get("annotator") or row["adjudicator"] for row in rows}
    pseudonyms = [*annotator_pseudonyms(project).items(), *_adjudicator_pseudonyms(project).items()]
    return {pk for pk, pseudonym in pseudonyms if pseudonym in used}


def _pseudonyms(role: str, work: QuerySet[Answer] | QuerySet[Ruling], member: str) -> dict[int, str]:
    """Number people by their first piece of work. Work is never deleted, so the numbers hold in every release."""
    firsts = work.values_list(member).annotate(first=Min("pk")).order_by("first")
    return {pk: f"{role}-{number}" for number, (pk, _) in enumerate(firsts, 1)}


def _answer_rows(draft: Draft, campaign: Campaign, names: dict[int, str]) -> Iterator[Data]:
    kind = get_kind(campaign)
    given = counted_assignments(campaign).filter(item__in=draft.answered_in(campaign)).order_by("item_id", "answer_id")
    columns = ("data", "revision", "guideline__version", "suggestion_shown", "saw_earlier_label", "origin", "source")
    rows = given.values_list("item", "member", *(f"answer__{name}" for name in columns))
    first_fields = [(field, "") for field in kind.agreement_fields[:1]]
    for item, member, data, revision, version, suggestion_shown, saw_earlier_label, origin, source in rows.iterator():
        labels = {} if "unsure" in data else {(field, unit): value for field, unit, value in kind.labels(data)}
        yield {
            "item": item,
            "campaign": campaign.pk,
            "kind": kind.code,
            "annotator": names[member],
            # With `item` and `annotator`, this makes the file one that `agreement` reads.
            "label": next(map(labels.get, first_fields), None),
            "answer": data,
            "revision": revision,
            "guideline_version": version,
            "suggestion_shown": suggestion_shown,
            "saw_earlier_label": saw_earlier_label,
            "carried_over": origin is not None,
            "simulated": source == Source.SIMULATION,
        }


def _ruling_rows(draft: Draft, campaign: Campaign, names: dict[int, str]) -> Iterator[Data]:
    rulings = Ruling.objects.filter(conflict__item__in=draft.answered_in(campaign))
    ruled = rulings_in_force().filter(conflict__item__campaign=campaign)
    standing = {last for _, last in ruled.values_list("conflict__item").annotate(Max("pk"))}
    rulings = rulings.select_related("conflict", "guideline").defer("guideline__text")
    for ruling in rulings.order_by("conflict__item_id", "pk").iterator():
        yield {
            "item": ruling.conflict.item_id,
            "campaign": campaign.pk,
            "kind": campaign.kind,
            "adjudicator": names[ruling.adjudicator_id],
            "ruling": ruling.data,
            "stands": ruling.pk in standing,
            "reopened_because": ruling.conflict.reopened_because or None,
            "guideline_version": ruling.guideline.version,
            "carried_over": ruling.origin_id is not None,
            "simulated": ruling.source == Source.SIMULATION,
        }


def _exclusion_rows(draft: Draft) -> Iterator[Data]:
    for row in draft.rows("rulings.jsonl"):
        if row["stands"] and "exclude" in row["ruling"]:
            kept = {key: row[key] for key in ("item", "campaign", "kind", "adjudicator", "simulated")}
            yield kept | {"reason": row["ruling"]["exclude"]}


def _item_rows(draft: Draft, campaigns: list[Campaign], simulated: set[int]) -> Iterator[Data]:
    gold = set(draft.gold.values_list("pk", flat=True))
    for campaign in campaigns:
        items = draft.answered_in(campaign).order_by("pk")
        for item in items.values_list("pk", "title", "state", "overlap", "shown", named=True).iterator():
            yield {
                "item": item.pk,
                "campaign": campaign.pk,
                "kind": campaign.kind,
                "title": item.title,
                "state": item.state,
                "overlap": item.overlap,
                "in_gold": item.pk in gold,
                "genomes": [item.shown["genome"]] if "genome" in item.shown else item.shown.get("genomes", []),
                "simulated": item.pk in simulated,
            }


def write_genomes(draft: Draft) -> None:
    """Write the genomes and papers that the release's items are about."""
    audited = {row["genome"] for row in draft.rows("genome_audits.jsonl")}
    used = audited | {end["genome"] for row in draft.rows("diffs.jsonl") for end in ends_of(row)}
    shown = {genome for row in draft.rows("items.jsonl") for genome in row["genomes"]}
    draft.write_rows("genomes.jsonl", _genome_rows(draft, used, audited))
    draft.write_rows("other_genomes.jsonl", _genome_rows(draft, shown - used, audited))
    papers, others = ({row["paper"] for row in draft.rows(name)} for name in ("genomes.jsonl", "other_genomes.jsonl"))
    draft.write_rows("papers.jsonl", _paper_rows(draft, papers))
    # These have a file of their own, because the splits and an import take all of papers.jsonl.
    draft.write_rows("other_papers.jsonl", _paper_rows(draft, others - papers))
    draft.contents |= {
        "genomes.jsonl": "the gold genomes and those that gold diffs are about, with genes and evidence",
        "other_genomes.jsonl": "genomes that only answers refer to: audited drafts, and those of items without gold",
        "papers.jsonl": "the papers of the gold",
        "other_papers.jsonl": "the papers that only `other_genomes.jsonl` names",
    }


def ends_of(diff: Data) -> list[Data]:
    return [*diff["sources"], diff["target"]]


def newest_ends(diffs: Iterable[Data]) -> dict[int, Data]:
    """For each position in a lineage, in order, the end of its diffs that shows the newest genome."""
    ends = sorted((end for diff in diffs for end in ends_of(diff)), key=itemgetter("position", "genome"))
    return {end["position"]: end for end in ends}


def _genome_rows(draft: Draft, genome_ids: set[int], audited: set[int]) -> Iterator[Data]:
    for genome in genome_rows(genome_ids):
        text = genome.text
        add_pictures(draft, genome.genes)
        yield {
            "id": genome.pk,
            "paper": genome.paper,
            "title": genome.title,
            "series": genome.series,
            "version": genome.version,
            "source": genome.source,
            "is_gold": genome.pk in audited,
            "contribution_type": genome.contribution_type or None,
            "text": text and {"kind": text.kind, "source": text.source, "content": released_text(draft, text)},
            "genes": genome.genes,
            "simulated": draft.is_simulated,
        }


def released_text(draft: Draft, text: PaperText | TextRow) -> str | None:
    """A paper's full text belongs to its publisher, so it is released only on request. arXiv's never is."""
    if text.origin == PaperText.Origin.ARXIV:
        return None
    return text.content if draft.options.include_full_text or text.kind != PaperText.Kind.FULL else None


def _paper_rows(draft: Draft, paper_ids: set[int]) -> Iterator[Data]:
    optional = ("short_name", "venue", "doi", "arxiv_id")
    for ids in batches(sorted(paper_ids)):
        for paper in (
            Paper.objects.filter(pk__in=ids).order_by("pk").values("id", "title", "year", "authors", *optional)
        ):
            yield {**paper, **{name: None for name in optional if not paper.get(name)}, "simulated": draft.is_simulated}
