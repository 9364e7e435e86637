"""A release's agreement figures and methods paragraphs.

Both are computed from the release's own files, so that its readers can reproduce them.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from annotation.agreement import tables
from annotation.agreement.figures import Figures, MeanScore
from annotation.campaigns.gold import gold_campaigns
from annotation.campaigns.spot_checks import describe_spot_checks
from annotation.discussion.rulings import answers_after_feedback
from annotation.kinds import KINDS, AnyKind, Data, KindDefaults, get_kind
from annotation.models import Item
from annotation.releases import card
from annotation.releases.card import format_report_table
from annotation.releases.draft import Draft
from ideagene.charts.tables import Figure
from ideagene.db.transactions import batches
from ideagene.grouping import group_by
from ideagene.text import count_of

LABELS_FILE = "csv/labels.csv"
_COLUMNS = {"campaign": int, "field": str, "item": int, "unit": str, "annotator": str, "label": str, "simulated": bool}
# Figures are rounded, because the last bits of a float differ between builds of numpy.
DIGITS = 6


def write_agreement(draft: Draft) -> None:
    from annotation.agreement.details import compute_figures
    from ideagene.stats.labels import LabelCollector

    kinds = {campaign.pk: get_kind(campaign) for campaign in gold_campaigns(draft.project)}
    labels: defaultdict[tuple[int, str], LabelCollector] = defaultdict(LabelCollector)

    def collected(rows: Iterable[Data]) -> Iterator[Data]:
        for some in batches(rows):
            for key, found in group_by(some, itemgetter("campaign", "field")).items():
                labels[key].add(map(itemgetter("item", "unit", "annotator", "label"), found))
            yield from some

    draft.write_table(LABELS_FILE, _COLUMNS, collected(_label_rows(kinds, draft.rows("answers.jsonl"))))
    draft.contents[LABELS_FILE] = "the answers' labels, one a row, for working out agreement"
    campaigns = {campaign["id"]: campaign for campaign in draft.manifest["campaigns"]}
    draft.manifest["agreement"], paragraphs, sections = [], [], []
    for pk, answers in groupby(draft.rows("answers.jsonl"), itemgetter("campaign")):
        campaign, kind, fields = campaigns[pk], kinds[pk], {}
        for field in kind.agreement_fields:
            found = labels.pop((pk, field), LabelCollector()).labels(kind.scale(field))
            fields[field] = round_floats(compute_figures(found))
        scores = round_floats(_measure_scores(draft, kind, pk))
        draft.manifest["agreement"].append({"campaign": pk, "fields": fields, "scores": scores})
        paragraphs.append(methods_paragraph(draft, campaign, answers, fields))
        sections += [
            f"### {card.escape(campaign['name'])}",
            format_report_table(tables.summary_table(fields, kind.field_title)),
        ]
        if scores:
            table = tables.scores_table(scores)
            sections.append(format_report_table(replace(table, header=[table.title, "Items", "Mean"])))
        sections.append("\n".join(["```", *(_format_command(kind, pk, field) for field in fields), "```"]))
    if paragraphs:
        draft.card["Methods"] = "\n\n".join(paragraphs)
        preface = (
            "From the blind answers, before adjudication, on every item that has all its answers: also those that were "
            "excluded or await a ruling. n counts the items, or their parts such as genes, that two or more people "
            "labelled. In brackets are 95% intervals. The commands below each table work its figures out again."
        )
        draft.card["Agreement"] = "\n\n".join([preface, *sections])


def _label_rows(kinds: Mapping[int, AnyKind], answers: Iterable[Data]) -> Iterator[Data]:
    for row in answers:
        labels = [] if "unsure" in row["answer"] else kinds[row["campaign"]].labels(row["answer"])
        shared = {key: row[key] for key in ("campaign", "item", "annotator", "simulated")}
        for field, unit, label in sorted(labels, key=lambda found: (found[0], len(found[1]), found[1])):
            if label is not None:
                yield {**shared, "field": field, "unit": unit, "label": label}


def _measure_scores(draft: Draft, kind: AnyKind, campaign_id: int) -> dict[str, MeanScore]:
    from annotation.agreement.details import compute_mean_score

    # A kind that keeps the default has no scores, and its items need not be loaded.
    if type(KINDS[kind.code]).pair_scores is KindDefaults.pair_scores:
        return {}
    sure = (
        row for row in draft.rows("answers.jsonl") if row["campaign"] == campaign_id and "unsure" not in row["answer"]
    )
    by_item = ((pk, [row["answer"] for row in rows]) for pk, rows in groupby(sure, itemgetter("item")))
    scores = defaultdict(list)
    for some in batches((pk, answers) for pk, answers in by_item if len(answers) > 1):
        items = Item.objects.in_bulk([pk for pk, _ in some])
        for pk, answers in some:
            for name, score in kind.pair_scores(items[pk], answers).items():
                scores[name].append(score)
    return {name: compute_mean_score(found) for name, found in sorted(scores.items())}


def round_floats(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: round_floats(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [round_floats(entry) for entry in value]
    # Adding zero turns -0.0 into 0.0.
    return round(float(value), DIGITS) + 0.0 if isinstance(value, float) else value


def _format_command(kind: AnyKind, campaign_id: int, field: str) -> str:
    scale = kind.scale(field)
    words = f"ideagene agreement {LABELS_FILE} --unit unit --where campaign={campaign_id} --where field={field}"
    words += f" --scale {','.join(map(str, scale.points))}" if scale.points else ""
    return words + ("" if scale.level == "nominal" else f" --level {scale.level}")


class _Work(NamedTuple):
    """What the methods paragraph says of an answer."""

    annotator: str
    simulated: bool
    guideline_version: int
    suggestion_shown: bool
    saw_earlier_label: bool
    is_unsure: bool


def methods_paragraph(draft: Draft, campaign: Data, answers: Iterable[Data], fields: dict[str, Figures]) -> str:
    """Describe how a campaign was run, in words that a paper's methods section can take."""
    work, answers_by_item, described = Counter[_Work](), Counter[int](), itemgetter(*_Work._fields[:-1])
    for row in answers:
        work[_Work._make([*described(row), "unsure" in row["answer"]])] += 1
        answers_by_item[row["item"]] += 1
    states, in_gold = Counter[str](), 0
    for row in (row for row in draft.rows("items.jsonl") if row["campaign"] == campaign["id"]):
        states["single" if (row["state"], row["overlap"]) == ("agreed", 1) else row["state"]] += 1
        in_gold += row["in_gold"]
    rulings = (row for row in draft.rows("rulings.jsonl") if row["campaign"] == campaign["id"] and row["stands"])
    adjudicators = {(row["adjudicator"], row["simulated"]) for row in rulings}
    is_opinion = KINDS[campaign["kind"]].is_opinion
    sentences = [*_describe_design(campaign, states.total(), work, answers_by_item), *_describe_caveats(work)]
    sentences += _describe_feedback(draft, campaign["id"])
    sentences.append(_describe_agreement(*next(iter(fields.items())), is_opinion))
    if is_opinion:
        return " ".join([*sentences, "Every answer is kept, and none was ruled on."])
    checked = [describe_spot_checks(campaign["spot_checks"])] if "spot_checks" in campaign else []
    return " ".join([*sentences, *_describe_outcome(campaign, states, in_gold, adjudicators), *checked])


def _count_people(people: set[tuple[str, bool]], role: str) -> str:
    """`people` has each pseudonym, with whether its work was simulated."""
    simulated = {name for name, is_simulated in people if is_simulated}
    groups = {role: {name for name, _ in people} - simulated, f"simulated {role}": simulated}
    return card.join_words([count_of(len(group), name) for name, group in groups.items() if group])


def _describe_design(campaign: Data, items: int, work: Counter[_Work], answers_by_item: Counter[int]) -> Iterator[str]:
    sizes = sorted(Counter(answers_by_item.values()).items())
    each = card.join_words([f"{count_of(n, 'item')} got {count_of(size, 'answer')}" for size, n in sizes])
    versions = [str(version) for version in sorted({answer.guideline_version for answer in work})]
    people = _count_people({(answer.annotator, answer.simulated) for answer in work}, "annotator")
    yield (
        f"In the campaign “{card.escape(campaign['name'])}”, {people} answered "
        f"{count_of(items, campaign['kind'] + ' item')} under version{'s' * (len(versions) > 1)} "
        f"{card.join_words(versions)} of the guidelines; {each}."
    )
    if campaign["extra_share"]:
        yield (
            f"By design, a random {campaign['extra_share']}% of the campaign's items were to get "
            f"{count_of(campaign['extra_overlap'], 'answer')}, and the others {campaign['overlap']}."
        )
    if sizes[-1][0] > 1:
        yield "The tool showed no annotator the others' answers to an item before their own was final."


def _describe_caveats(work: Counter[_Work]) -> Iterator[str]:
    caveats = {
        "suggestion_shown": "given with a model's suggestion or a draft on screen",
        "saw_earlier_label": "given by someone who had been shown an earlier label, or a reply to their flag",
        "is_unsure": "“cannot tell”, which is a missing value in agreement",
    }
    for mark, what in caveats.items():
        if number := sum(times for answer, times in work.items() if getattr(answer, mark)):
            yield f"Of the {count_of(work.total(), 'answer')}, {number:,} {'was' if number == 1 else 'were'} {what}."


def _describe_feedback(draft: Draft, campaign_id: int) -> Iterator[str]:
    campaign = draft.project.campaigns.get(pk=campaign_id)
    if number := answers_after_feedback(campaign).filter(item__in=draft.answered_in(campaign)).count():
        yield (
            f"Annotators could read rulings while the campaign ran, and gave {count_of(number, 'answer')} after "
            "reading a ruling on another item."
        )


def _describe_agreement(field: str, figures: Figures, is_opinion: bool) -> str:
    name = card.escape(field.replace("_", " "))
    if not figures["pairable_items"]:
        return f"Agreement on {name} could not be measured, because nothing was labelled twice."
    raw = Figure(figures["percent_agreement"], is_share=True).text
    alpha = Figure(figures["alpha"], figures["alpha_ci"])
    detail = f"95% interval {alpha.interval}" if alpha.ci else figures["undefined"] or "no interval"
    return (
        f"{'Raw' if is_opinion else 'Before adjudication, raw'} agreement on {name} was {raw} "
        f"and Krippendorff's α was {alpha.text} ({detail}; n = {figures['pairable_items']:,})."
    )


def _describe_outcome(
    campaign: Data, states: Counter[str], in_gold: int, adjudicators: set[tuple[str, bool]]
) -> Iterator[str]:
    if roles := campaign.get("fate_roles"):
        yield f"Only {card.join_words(roles)} genes needed a fate or an origin, and agreement counts only those."
    if states["agreed"]:
        options = KINDS[campaign["kind"]].match_options
        decisive = card.join_words([options.get(code, code).lower() for code in campaign["must_match"]])
        yield f"The answers to {count_of(states['agreed'], 'item')} matched on {decisive or 'all that had to match'}."
    if states["single"]:
        yield f"The gold of {count_of(states['single'], 'item')} rests on a single answer."
    if adjudicators:
        yield (
            f"Rulings by {_count_people(adjudicators, 'adjudicator')}, who had not answered the items in question, "
            f"settled {count_of(states['adjudicated'], 'item')} and excluded {states['excluded']:,} as ambiguous."
        )
    if states["conflict"]:
        yield f"No ruling stands yet on {count_of(states['conflict'], 'item')} in conflict."
    yield f"The release holds the gold of {count_of(in_gold, 'item')} from this campaign."
