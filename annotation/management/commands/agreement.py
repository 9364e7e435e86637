import difflib
import re
import shlex
from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotation.agreement import tables
from annotation.agreement.figures import JudgeTest
from annotation.agreement.judges import EPSILON, judge_tables, measure_judge
from annotation.agreement.reports import measure_campaign
from annotation.agreement.spellings import list_some
from annotation.agreement.withdrawn import campaign_both_ways_table
from annotation.kinds import KINDS
from annotation.models import Campaign
from annotation.releases.agreement import LABELS_FILE
from annotation.releases.archives import holds_release
from ideagene.charts.tables import ReportTable
from ideagene.errors import Refusal, refusals_about
from ideagene.management.base import Outcome, ProductCommand
from ideagene.stats.scales import LEVELS
from ideagene.text import clean_line, count_of, name_key, shorten

if TYPE_CHECKING:
    from ideagene.stats.labels import Labels

MAX_BYTES = 200_000_000
MOST_POINTS = 1001
PAIRS_IN_SUMMARY = 10
_COLUMNS = ("item", "annotator", "label", "unit")
_FILE_OPTIONS = (
    "level",
    "scale",
    "repeats",
    "missing",
    "where",
    "by",
    "pairs",
    "raters",
    "judge",
    "epsilon",
    *_COLUMNS,
)
_RANGE = re.compile(r"(-?[0-9]{1,9}) ?(?:-|–|\.\.) ?(-?[0-9]{1,9})")


class Command(ProductCommand):
    help = "Show how well annotators agreed, in a label file or a campaign."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", type=Path, metavar="FILE", help="a table of item, annotator, label, or a column a rater")
        add("--campaign", type=int, metavar="ID", help="a campaign, instead of a file")
        add("--out", type=Path, metavar="DIR", help="also write each table as CSV and each chart as SVG")
        add = parser.add_argument_group("for a file").add_argument
        add("--level", choices=LEVELS, type=str.lower, help="the level of measurement (default: nominal)")
        add("--scale", metavar="POINTS", help="every point in order, used or not: 1-5, or low,middle,high")
        add(
            "--repeats",
            choices=["first", "last", "refuse"],
            help="which of a person's labels for an item counts (default: first)",
        )
        add("--missing", action="append", metavar="TEXT", help="a label that means none; may repeat")
        add("--where", action="append", metavar="COLUMN=VALUE", help="read only these rows; may repeat")
        add("--by", action="append", metavar="COLUMN", help="also give the figures by this column; may repeat")
        add("--pairs", type=int, metavar="N", help="how many pairs of annotators to compare (default: 200)")
        for name in _COLUMNS[:3]:
            add(f"--{name}", metavar="COLUMN", help=f"the {name} column, if it has another name")
        add("--raters", metavar="COLUMNS", help="the raters' columns, if each has one: Ann,Bob (default: found)")
        add("--unit", metavar="COLUMN", help="names what is labelled within an item; items are resampled whole")
        add("--judge", metavar="NAME", help="test whether this annotator, such as a model, can stand in for the others")
        add("--epsilon", type=float, metavar="E", help="with --judge: 0.2 for experts (default), 0.1 for a crowd")

    def handle(self, *args: Any, **options: Any) -> None:
        if (options["file"] is None) == (options["campaign"] is None):
            raise Refusal("Give either a label file or --campaign ID.")
        self.needs_database = options["file"] is None
        super().handle(*args, **options)

    def run(self, **options: Any) -> Outcome:
        outcome, shown = _report_on_campaign(options) if self.needs_database else _report_on_file(options)
        if folder := options["out"]:
            folder.mkdir(parents=True, exist_ok=True)
            for name, table in shown.items():
                (folder / f"{name}.csv").write_bytes(table.as_csv())
                if table.chart:
                    (folder / f"{name}.svg").write_bytes(table.chart.file())
            self.progress(f"Wrote {count_of(len(shown), 'table')} and their charts to {folder}.")
        if self.as_json:
            for warning in outcome.data.get("warnings", []):
                self.progress(f"Warning: {warning}")
        return outcome


def _report_on_campaign(options: Mapping[str, Any]) -> tuple[Outcome, dict[str, ReportTable]]:
    if given := [name for name in _FILE_OPTIONS if options[name] is not None]:
        raise Refusal(f"--{given[0]} is for label files. A campaign's fields have their own scales.")
    campaign = Campaign.objects.filter(pk=options["campaign"]).first()
    if campaign is None:
        raise Refusal(f"There is no campaign with the id {options['campaign']}.")
    report = measure_campaign(campaign)
    shown = {t.key: t for t in [tables.summary_table(report.fields), *tables.whole_answer_tables(report.details)]}
    if both_ways := campaign_both_ways_table(campaign, report):
        shown[both_ways.key] = both_ways
    summary = "\n\n".join(table.as_text() for table in shown.values())
    for name, figures in report.fields.items():
        shown |= {f"{name}-{t.key}": t for t in tables.field_tables(name, figures, report.details["fields"][name])}
    # The top-level keys are those of the kind's first field, which is its main one.
    main = next(iter(report.fields))
    data = {"field": main, **report.fields[main], "fields": report.fields, "details": report.details}
    data["judge_tests"] = report.details["judge_tests"]
    return Outcome(data | {"withdrawn": report.withdrawn, "with_withdrawn": report.with_withdrawn}, summary), shown


def _report_on_file(options: Mapping[str, Any]) -> tuple[Outcome, dict[str, ReportTable]]:
    # These load numpy, which start-up does without.
    from annotation.agreement.details import compute_details, compute_figures
    from annotation.agreement.label_files import LabelFileOptions, read_labels
    from ideagene.stats.agreement import MOST_PAIRS

    path, most_pairs = options["file"], MOST_PAIRS if options["pairs"] is None else options["pairs"]
    if most_pairs < 0:
        raise Refusal("--pairs cannot be negative.")
    level, judge, epsilon = options["level"] or "nominal", options["judge"], _checked_epsilon(options)
    raters = [name for name in map(clean_line, (options["raters"] or "").split(",")) if name]
    if raters and judge and name_key(judge) not in map(name_key, raters):
        raters.append(clean_line(judge))
    file_options = LabelFileOptions(
        level=level,
        points=_parse_scale(options["scale"] or "")
        or ([] if options["label"] or options["level"] else _released_points(path)),
        headings={name: options[name] for name in _COLUMNS if options[name]},
        where=[_parse_condition(text) for text in options["where"] or ()],
        by=options["by"] or (),
        missing=options["missing"] or (),
        repeats=options["repeats"] or "first",
        raters=raters,
    )
    content = _read_file(path)
    with refusals_about(path.name):
        labels, groupings, found = read_labels(content, file_options)
        test, labels = (None, labels) if judge is None else _test_judge(labels, judge, epsilon)

    warnings = [f"{path.name}: {warning}" for warning in found]
    figures, (details, _) = compute_figures(labels), compute_details(labels, groupings, most_pairs)
    own = tables.field_tables(options["label"] or "label", figures, details, are_codes=False)
    shown = {table.key: table for table in [*judge_tables([test] if test else []), *own]}
    annotators = len(labels.annotators) - bool(test)
    parts = [
        f"{count_of(figures['labels'], 'label')} on {count_of(figures['items'], 'item')} by "
        f"{count_of(annotators, 'annotator')}, at the {level} level. 95% intervals are in brackets."
        + (f" {test['judge']} counts only in its own test." if test else ""),
        *(table.as_text(PAIRS_IN_SUMMARY if key == "pairs" else None) for key, table in shown.items()),
        *(f"Warning: {warning}" for warning in warnings),
    ]
    data = {**figures, "annotators": annotators, **details, "warnings": warnings}
    return Outcome(data | ({"judge_test": test} if test else {}), "\n\n".join(parts)), shown


def _checked_epsilon(options: Mapping[str, Any]) -> float:
    if options["epsilon"] is None:
        return EPSILON
    if options["judge"] is None:
        raise Refusal("--epsilon belongs to the test of a judge. Name the judge with --judge.")
    if not 0 <= options["epsilon"] < 1:
        raise Refusal(
            f"--epsilon must be at least 0 and below 1, and got {options['epsilon']:g}. "
            "Use 0.2 for experts, 0.15 for trained people and 0.1 for a crowd."
        )
    return float(options["epsilon"])


def _test_judge(labels: "Labels", wanted: str, epsilon: float) -> "tuple[JudgeTest, Labels]":
    """Return the judge's test, and the labels of the people alone."""
    names = {name_key(name): name for name in labels.annotators}
    judge = names.pop(name_key(wanted), None)
    if judge is None:
        near = [key for key in names if name_key(wanted) in key] or difflib.get_close_matches(name_key(wanted), names)
        raise Refusal(
            f"no annotator with labels is called “{shorten(wanted, 60)}”. "
            + (f"Did you mean {list_some([names[key] for key in near])}? " if near and wanted.strip() else "")
            + f"The annotators are {list_some(names.values(), 12)}. If each has a column, --raters chooses them."
        )
    if len(names) < 2:
        raise Refusal(
            f"the test needs two or more people besides “{judge}”, since it compares each with the others. "
            f"There is {f'only {list_some(names.values())}' if names else 'nobody else'}."
        )
    people = labels.where(labels.annotator != labels.annotators.index(judge))
    return measure_judge(labels, judge, name=judge, epsilon=epsilon), people


def _read_file(path: Path) -> bytes:
    if (path.is_dir() or path.suffix.lower() == ".zip") and holds_release(path):
        labels = shlex.quote(str(path / LABELS_FILE)) if path.is_dir() else f"its {LABELS_FILE}, unpacked,"
        raise Refusal(
            f"{path} is a release. Give {labels} with --unit unit --where campaign=ID --where field=FIELD. "
            "Its README.md has the whole command for each figure, under Agreement."
        )
    if path.is_dir():
        raise Refusal(f"{path} is a folder. Give a label file: CSV, XLSX or JSON Lines with item, annotator and label.")
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise Refusal(f"{path.name}: it is larger than {MAX_BYTES // 10**6} MB, which is the limit for a label file.")
    return content


def _released_points(path: Path) -> list[str]:
    """Return all six dynamics for a release's answers.jsonl, since AC1 and the intervals depend on the whole scale."""
    if path.name != "answers.jsonl" or not holds_release(path.parent):
        return []
    kind = KINDS["diff"]
    return [str(point) for point in kind.scale(next(iter(kind.agreement_fields))).points]


def _parse_scale(text: str) -> list[str]:
    ends = _RANGE.fullmatch(text.strip())
    points = range(int(ends[1]), int(ends[2]) + 1) if ends else [p for p in map(clean_line, text.split(",")) if p]
    if text and not 2 <= len(points) <= MOST_POINTS:
        raise Refusal(f"--scale needs 2 to {MOST_POINTS:,} points in rising order, such as 1-5 or low,middle,high.")
    return [str(point) for point in points]


def _parse_condition(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not (column.strip() and equals):
        raise Refusal(f"--where needs COLUMN=VALUE, and got “{text}”.")
    return column.strip(), value
