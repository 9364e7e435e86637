from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from genomes.lineages.edits import MAX_SOURCES
from genomes.models import Paper
from ideagene.errors import Refusal
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.models import Project
from ideagene.projects.creation import get_project
from ideagene.text import clean_line, count_of, shorten
from ideation.paper_drafts.files import MAX_PDF_BYTES, DraftText, read_draft
from ideation.paper_drafts.parents import PARENTS_SHOWN, Parent, Ranking, rank_parents
from ideation.paper_drafts.reading.library import Library
from ideation.paper_drafts.reading.plain_text import describe_reading
from ideation.paper_drafts.reading.report import ReadingReport, report_on_reading
from ideation.paper_drafts.reading.runs import read_without_storing

MAX_TOP = 100


class Command(ProductCommand):
    help = "Find a draft's likeliest parents in the library. Nothing is added to it."
    does_bulk_work = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("file", metavar="FILE", type=Path, help="the draft as PDF, Markdown or text")
        parser.add_argument(
            "--top", metavar="K", type=int, default=PARENTS_SHOWN, help="how many parents (default: %(default)s)"
        )
        parser.add_argument("--model", metavar="NAME", help="send the draft to this model for its genes, diff and PES")
        parser.add_argument(
            "--parent",
            metavar="ID",
            type=int,
            action="append",
            help="a paper for the model to compare it with; may repeat (default: the likeliest)",
        )
        parser.add_argument("--budget", type=int, help=f"tokens for the model (default: {DEFAULT_BUDGET})")

    def run(self, **options: Any) -> Outcome:
        if not 1 <= options["top"] <= MAX_TOP:
            raise Refusal(f"--top must be from 1 to {MAX_TOP}.")
        if options["model"] is None and (options["parent"] or options["budget"] is not None):
            raise Refusal("--parent and --budget need --model.")
        project = get_project(options["project"])
        with options["file"].open("rb") as file:
            draft = read_draft(file.read(MAX_PDF_BYTES + 1), options["file"].name)
        for warning in draft.warnings:
            self.progress(f"Warning: {warning}")
        ranking = rank_parents(draft, project, None, most=options["top"])
        data = {
            "title": draft.title,
            **asdict(ranking),
            "references": len(draft.references),
            "warnings": draft.warnings,
        }
        lines = _describe(draft, ranking)
        if options["model"] is None:
            return Outcome(data, "\n".join(lines))
        report = self._ask_model(project, draft, ranking, options)
        failure = "The model's reading is not whole." if report["failures"] else ""
        return Outcome({**data, "reading": report}, "\n".join([*lines, "", *describe_reading(report)]), failure)

    def _ask_model(
        self, project: Project, draft: DraftText, ranking: Ranking, options: dict[str, Any]
    ) -> ReadingReport:
        parents = _find_parents(project, options["parent"] or [parent.paper for parent in ranking.parents[:1]])
        reading, run = read_without_storing(
            project=project,
            draft=draft,
            parents=parents,
            ranking=ranking,
            model=options["model"],
            budget=DEFAULT_BUDGET if options["budget"] is None else options["budget"],
            note=self.progress,
        )
        own = [ranking.same_paper] if ranking.same_paper else []
        return report_on_reading(reading, run, Library(project, None), parents, own)


def _find_parents(project: Project, ids: list[int]) -> list[Paper]:
    if len(ids := list(dict.fromkeys(ids))) > MAX_SOURCES:
        raise Refusal(f"A draft can have at most {MAX_SOURCES} parents.")
    papers = {pk: project.papers.filter(pk=pk, is_archived=False).first() for pk in ids}
    if gone := [pk for pk, paper in papers.items() if paper is None]:
        raise Refusal(f"{project} has no paper with the id {gone[0]}, or it is archived.")
    return list(filter(None, papers.values()))


def _describe(draft: DraftText, ranking: Ranking) -> list[str]:
    lines = [f"“{draft.title}” was compared with {count_of(ranking.papers, 'paper')}."]
    if ranking.same_paper:
        lines.append(f"The library has it already, as paper {ranking.same_paper}, which is left out.")
    if draft.references:
        lines.append(
            f"The library has {ranking.references_found:,} of its {count_of(len(draft.references), 'reference')}."
        )
    else:
        lines.append("No list under a heading such as “References” was found in it, so what it cites is unknown.")
    if not ranking.parents:
        lines.append("No paper shares a word with it." if ranking.papers else "Add papers with `ideagene ingest`.")
    if ranking.is_weak:
        lines.append("No paper is close to it. These share few words with it, so the library may lack its parents.")
    for rank, parent in enumerate(ranking.parents, 1):
        lines += ["", f"{rank:>3}  {_name(parent)}"]
        lines += [f"{'':12}{shorten(clean_line(line), 220)}" for line in _reasons(parent)]
    if lower := [parent for parent in ranking.uncited if parent not in ranking.parents]:
        lines += ["", "Further down, and not cited:"]
        lines += [f"{'':5}{_name(parent)}" for parent in lower]
    return lines


def _name(parent: Parent) -> str:
    year = f" ({parent.year})" if parent.year else ""
    return f"{parent.score:5.2f}  {parent.title}{year}  [paper {parent.paper}]"


def _reasons(parent: Parent) -> list[str]:
    cited = {True: f"Cited, with {count_of(parent.mentions, 'mention')}. ", False: "Not cited. ", None: ""}
    terms = f": {', '.join(parent.shared_terms)}" if parent.shared_terms else ""
    similarity = "Weak similarity" if parent.is_weak else "Similarity"
    lines = [f"{cited[parent.is_cited]}{similarity} {parent.likeness:.2f}{terms}."]
    lines += [f"Cites: {sentence}" for sentence in parent.citing_sentences[:1]]
    for passage in parent.passages[:1]:
        lines += [
            f"{side}: {''.join(piece for piece, _ in pieces)}"
            for side, pieces in (("Draft", passage["draft"]), ("Paper", passage["paper"]))
        ]
    return lines
