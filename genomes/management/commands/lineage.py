from argparse import SUPPRESS, ArgumentParser
from contextlib import nullcontext, suppress
from typing import Any

from django.db import transaction

from genomes.candidates import decisions, search
from genomes.lineages import edits
from genomes.lineages.outline import Outline, get_lineage, lineage_data, list_lineages
from genomes.literature.services import CITATION_SERVICES
from genomes.models import Lineage, Paper
from genomes.papers.catalog import get_paper
from ideagene.corrections.making import NoChange, correcting
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.corrections import add_correction_options, make_correction
from ideagene.projects.creation import get_project
from ideagene.text import count_of

DECISION_HELP = {
    "accept": "add candidates and link them to their seeds",
    "reject": "never propose these candidates again",
    "restore": "undo rejections",
}
# These can touch a campaign.
PREVIEWED = ("delete", "remove", "link", "unlink", "reverse")


class Command(ProductCommand):
    help = "Build a lineage: add papers, find candidate parents and children, link and order them."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.epilog = "A PAPER is its id, DOI, arXiv id or title, or words that only one paper matches."
        actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

        def action(name: str, purpose: str, papers: str = "") -> ArgumentParser:
            own = actions.add_parser(name, help=purpose, description=purpose, epilog=parser.epilog)
            own.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON object")
            if name not in ("list", "new"):
                own.add_argument("lineage", metavar="LINEAGE", help="its key or its title")
            if name in PREVIEWED:
                add_correction_options(own)
            if papers:
                own.add_argument("papers", metavar="PAPER", nargs=papers, help="a paper of the project")
            return own

        action("list", "list the project's lineages")
        new = action("new", "make a lineage")
        new.add_argument("title", metavar="TITLE", help="the lineage's title")
        new.add_argument(
            "--seed",
            dest="papers",
            action="append",
            default=[],
            metavar="PAPER",
            help="a paper to start it with; may repeat",
        )
        describe = action("describe", "change the title, domain or open question")
        describe.add_argument("--title", help="the new title")
        for own in (new, describe):
            own.add_argument("--domain", help="its field of research")
            own.add_argument("--question", help="the question that it leaves open")
        action("show", "print the papers and steps")
        action("delete", "delete the lineage; its papers stay in the project")
        action("add", "add papers of the project", "+")
        action("remove", "take papers out, with their links", "+")
        for own in (
            action("link", "make one step from these papers", "+"),
            action("unlink", "remove links from these papers", "+"),
            action("reverse", "turn links from these papers around", "+"),
        ):
            own.add_argument("--to", required=True, metavar="PAPER", help="the paper that the links lead to")
        action("order", "put all papers in this order; with none given, order them by year", "*")
        gather = action("gather", "find candidates for these seeds, by default for all papers", "*")
        gather.add_argument(
            "--service", type=str.lower, choices=list(CITATION_SERVICES), help="also ask this literature service"
        )
        action("candidates", "list the candidates of these seeds, by default of all papers", "*")
        for name, purpose in DECISION_HELP.items():
            own = action(name, purpose)
            own.add_argument(
                "candidates", metavar="CANDIDATE", nargs="+", type=int, help="its id, as `candidates` lists it"
            )
            if name == "accept":
                own.add_argument("--no-link", action="store_true", help="only add them")

    def run(self, **options: Any) -> Outcome:
        project, action = get_project(options["project"]), options["action"]
        details = {name: options[name] for name in edits.MAX_LENGTHS if options.get(name) is not None}
        if action == "list":
            rows = list(list_lineages(project))
            lines = [f"{row['key']}  {row['title']}" for row in rows]
            return Outcome({"lineages": rows}, "\n".join([*lines, count_of(len(rows), "lineage")]))
        if action == "new":
            with transaction.atomic():
                lineage = edits.create_lineage(project=project, by=None, **details)
                _add(lineage, options["papers"])
            return _show(lineage)
        lineage = get_lineage(project, options["lineage"])
        if action == "delete":
            done = make_correction(options, project, edits.delete_lineage, lineage=lineage)
            if options["preview"]:
                return done
            text = f"{done.summary}\nDeleted {lineage}. Its papers stay in the project."
            return Outcome({"deleted": lineage.key, **done.data}, text)
        if action in PREVIEWED:
            done = Outcome({}, "")
            with suppress(NoChange):
                ends = {"nodes": _nodes(lineage, options["papers"]), "to": options.get("to")}
                done = make_correction(options, project, _relink, lineage=lineage, action=action, **ends)
            shown = _show(lineage)
            return Outcome({**shown.data, **done.data}, f"{shown.summary}\n{done.summary}".rstrip())
        if action in ("gather", "candidates"):
            return self._candidates(lineage, options)
        if action in DECISION_HELP:
            for candidate in options["candidates"]:
                decision = "add" if options.get("no_link") else action
                decisions.decide(lineage=lineage, candidate_id=candidate, decision=decision, by=None)
        elif action == "describe":
            edits.update_lineage(lineage=lineage, by=None, **details)
        elif action == "add":
            _add(lineage, options["papers"])
        elif action == "order" and options["papers"]:
            edits.reorder(lineage=lineage, node_ids=_nodes(lineage, options["papers"]), by=None)
        elif action == "order":
            edits.order_by_year(lineage=lineage, by=None)
        return _show(lineage)

    def _candidates(self, lineage: Lineage, options: dict[str, Any]) -> Outcome:
        nodes, warnings = _nodes(lineage, options["papers"]), []
        if options["action"] == "gather":
            service = options["service"] or ""
            seeds = search.check_seeds(lineage, nodes, service)
            gathered = search.gather(
                lineage=lineage, seeds=seeds, service=service, report=lambda *step: self.progress(step[-1])
            )
            warnings = search.store_candidates(gathered)["warnings"]
        outline = Outline(lineage)
        papers = {node.paper_id: node.paper for node in outline.nodes if not nodes or node.pk in nodes}
        data = decisions.candidates_data(outline, list(papers))
        lines = []
        for seed, paper in papers.items():
            for kinship, heading in (("parent", "Parents"), ("child", "Children")):
                lines.append(f"{heading} of {paper}")
                group = (seed, kinship)
                lines += [f"  {row['message']}" for row in data["lists"] if (row["seed"], row["kinship"]) == group]
                lines += [_candidate_line(row) for row in data["candidates"] if (row["seed"], row["kinship"]) == group]
        lines += [*(f"Warning: {warning}" for warning in warnings), count_of(len(data["candidates"]), "candidate")]
        return Outcome({**data, "warnings": warnings}, "\n".join(lines))


def _candidate_line(row: decisions.CandidateData) -> str:
    why = "; ".join(row["reasons"] + row["cautions"])
    return f"{row['id']:>8}  {row['year'] or '':<6}{row['title']}\n{'':16}{why}"


@transaction.atomic
def _add(lineage: Lineage, names: list[str]) -> None:
    for name in names:
        paper = get_paper(lineage.project.papers.all(), lineage.project_id, name, lineage.project.name)
        edits.add_paper(lineage=lineage, paper=paper, by=None)


def _nodes(lineage: Lineage, names: list[str]) -> list[int]:
    nodes = dict(lineage.nodes.values_list("paper", "pk"))
    papers = Paper.objects.filter(pk__in=list(nodes))
    return [nodes[get_paper(papers, lineage.project_id, name, lineage.title).pk] for name in names]


def _relink(*, lineage: Lineage, action: str, nodes: list[int], to: str | None, by: None, reason: str) -> None:
    target = 0 if to is None else _nodes(lineage, [to])[0]
    if action == "link":
        edits.link(lineage=lineage, source_ids=nodes, target_id=target, by=by, reason=reason)
        return
    summary = f"{action.capitalize()} {len(nodes)} papers in “{lineage}”"
    with correcting(lineage.project, by, "lineage.edited", summary, reason=reason) if nodes[1:] else nullcontext():
        for node in nodes:
            if action == "remove":
                edits.remove_paper(lineage=lineage, node_id=node, by=by, reason=reason)
            else:
                edit = edits.unlink if action == "unlink" else edits.reverse
                edit(lineage=lineage, source_id=node, target_id=target, by=by, reason=reason)


def _show(lineage: Lineage) -> Outcome:
    outline, data = Outline(lineage), lineage_data(lineage)
    lines = [f"{lineage} (key {lineage.key}): {count_of(len(outline.nodes), 'paper')}"]
    for node in outline.nodes:
        lines.append(f"{node.paper_id:>8}  {node.paper.year or '':<6}{node.paper.title}")
        for step in outline.steps_into(node):
            lines.append(f"{'':16}from {' + '.join(str(source.paper) for source in outline.sources(step))}")
    return Outcome(data, "\n".join([*lines, *(f"Warning: {warning}" for warning in data["warnings"])]))
