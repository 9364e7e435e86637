from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from annotation.campaigns import lifecycle
from annotation.diffs.controls import add_controls, check_controls, describe_controls
from annotation.kinds import KINDS
from annotation.reports.next_steps import opening_warnings
from annotation.routing import Plan
from genomes.lineages.outline import get_lineage
from genomes.papers.catalog import get_paper
from ideagene.errors import Refusal, refusals_about
from ideagene.files.json import read_json
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.models import Project
from ideagene.projects.creation import get_project
from ideagene.projects.membership import get_member
from ideagene.text import count_of, whole_number


class Command(ProductCommand):
    help = "Open a campaign: by default over everything, for all annotators."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        add = parser.add_argument
        add("--kind", required=True, type=str.lower, choices=KINDS.names(), help="what people are asked to do")
        add("--name", default="", help="the campaign's name on pages and in releases")
        add(
            "--overlap",
            type=int,
            help="how many people answer each item (default: the kind's own, which for most is 2)",
        )
        add("--extra-share", type=int, metavar="PERCENT", help="items drawn to get more overlap")
        add(
            "--extra-overlap",
            type=int,
            metavar="N",
            help="how many people answer those items (default: one more than the rest)",
        )
        add_plan_options(parser)
        add(
            "--lease-minutes",
            type=int,
            default=lifecycle.DEFAULT_LEASE_MINUTES,
            help="how long an item stays a person's after their last change (default: %(default)s)",
        )
        add(
            "--assisted-share",
            type=int,
            metavar="PERCENT",
            help="items that show a model's draft, if they have one (default: genomes 80, diffs 0)",
        )
        add("--spot-check-share", type=int, default=0, metavar="PERCENT", help="settled items to answer again, blind")
        add("--hold-rulings", action="store_true", help="annotators read rulings only after it closes")
        add(
            "--same-niche",
            type=int,
            default=0,
            metavar="N",
            help="add pairs of papers with a like niche and no descent",
        )
        add(
            "--unrelated",
            type=int,
            default=0,
            metavar="N",
            help="add pairs of unrelated papers from different lineages",
        )
        add("--lineage", action="append", metavar="KEY", help="only the lineage with this key; may repeat")
        add("--paper", action="append", default=[], help="for genomes: an id, DOI, arXiv id or title; may repeat")
        add("--annotator", action="append", metavar="NAME", default=[], help="only this annotator; may repeat")
        add(
            "--must-match",
            action="append",
            metavar="FIELD",
            help="a field on which answers must agree, such as dynamics, driver, ecology, links, origin or fate:ROLE; "
            "replaces the default; may repeat",
        )
        add(
            "--fate-role",
            action="append",
            metavar="ROLE",
            type=str.lower,
            help="only genes of this role need a fate; may repeat",
        )
        add("--custom-questions", type=Path, metavar="FILE", help="questions of your own, as JSON or JSON Lines")

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        controls = {name: options[name] for name in ("same_niche", "unrelated")}
        if any(controls.values()):
            check_controls(options["kind"], **controls)
        lineages = [get_lineage(project, name).pk for name in options["lineage"] or []]
        papers = [get_paper(project.papers.all(), project.pk, name, project.name).pk for name in options["paper"]]
        passed_on = ["kind", "name", "overlap", "extra_share", "extra_overlap", "lease_minutes", "must_match"]
        campaign = lifecycle.open_campaign(
            project=project,
            plan=plan_from(project, options),
            groups=KINDS[options["kind"]].groups_in(lineages) if lineages else None,
            papers=papers,
            annotators={get_member(project, name) for name in options["annotator"]},
            assisted_share=options["assisted_share"],
            spot_check_share=options["spot_check_share"],
            shows_rulings=not options["hold_rulings"],
            fate_roles=options["fate_role"],
            custom_questions=_read_questions(options["custom_questions"]) if options["custom_questions"] else (),
            **{name: options[name] for name in passed_on},
        )
        warnings = lifecycle.warn_about_left_out(campaign, papers) + opening_warnings(campaign)
        if any(controls.values()):
            _, *shortfall = describe_controls(controls, add_controls(campaign=campaign, by=None, **controls))
            warnings += shortfall
        items = campaign.items.count()
        return Outcome(
            {"id": campaign.pk, "name": campaign.name, "items": items, "warnings": warnings},
            "\n".join([f"Opened {campaign} (id {campaign.pk}) with {count_of(items, 'item')}.", *warnings]),
        )


def _read_questions(path: Path) -> list[Any]:
    """The file may be a release's, whose rows also say where they come from."""
    with refusals_about(path):
        file = read_json(path.read_bytes())
        rows = [row for _, row in file.entries()]
        if file.faults or not rows:
            raise Refusal(next(iter(file.faults), "it holds no question."))
    return [
        {key: row[key] for key in row.keys() - {"campaign", "simulated"}} if isinstance(row, dict) else row
        for row in rows
    ]


def add_plan_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--route-by-domain", action="store_true", help="items and conflicts go to their domain's people")
    add("--quota", action="append", default=[], metavar="[NAME=]N", help="the most items for an annotator; may repeat")
    add(
        "--deadline",
        action="append",
        default=[],
        metavar="[DOMAIN=]YYYY-MM-DD",
        help="the last day, for all or for one domain; may repeat",
    )


def plan_from(project: Project, options: dict[str, Any]) -> Plan:
    quotas = {name: _parse_quota(value) for name, value in map(_split_option, options["quota"])}
    deadlines = {name: _parse_deadline(value) for name, value in map(_split_option, options["deadline"])}
    quota, deadline = quotas.pop("", None), deadlines.pop("", None)
    own = {get_member(project, name): number for name, number in quotas.items()}
    return Plan(options["route_by_domain"], quota, own, deadline, deadlines)


def _split_option(option: str) -> tuple[str, str]:
    name, _, value = option.rpartition("=")
    return name.strip(), value.strip()


def _parse_quota(text: str) -> int:
    if (number := whole_number(text)) is None:
        raise Refusal(f"A quota is a number of items, such as 50, and {text!r} is not.")
    return number


def _parse_deadline(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Refusal(f"A deadline is a date, such as 2030-01-31, and {text!r} is not.") from None
