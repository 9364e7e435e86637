from argparse import ArgumentParser
from typing import Any

from genomes.extraction.prompt_versions import describe_examples
from genomes.extraction.runs import TASKS, Choice, DraftRun, count_without_text, describe_draft_run, start_drafting
from genomes.lineages.outline import get_lineage
from ideagene.llm.config import get_model
from ideagene.management.base import Outcome, add_project
from ideagene.management.runs import RunCommand, add_budget, add_model, explain_failure, failure_lines
from ideagene.projects.creation import get_project
from ideagene.text import count_of


class Command(RunCommand):
    help = "Have a model draft the papers' genomes, or the steps' diffs, and wait for it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--diffs", action="store_true", help="draft diffs for steps in place of genomes")
        add_model(parser)
        add_budget(parser)
        parser.add_argument(
            "--lineage", action="append", default=[], metavar="KEY", help="only this lineage; may repeat"
        )
        parser.add_argument(
            "--paper", action="append", default=[], type=int, metavar="ID", help="only this paper; may repeat"
        )
        parser.add_argument("--without-genes", action="store_true", help="only papers that have no genes yet")
        parser.add_argument("--limit", type=int, metavar="N", help="draft at most this many")
        parser.add_argument(
            "--prompt-version", type=int, metavar="N", help="in place of the default; 0 is the built-in prompts"
        )

    def run(self, **options: Any) -> Outcome:
        project, model = get_project(options["project"]), get_model(options["model"])
        kind = "diffs" if options["diffs"] else "genomes"
        lineages = [get_lineage(project, name).pk for name in options["lineage"]]
        choice = Choice(lineages, options["paper"], options["without_genes"], options["limit"])
        self.finish_earlier(project, TASKS[kind], model)
        with self.waiting(project) as runs:
            given = {name: options[name] for name in ("budget", "prompt_version")}
            run = start_drafting(project=project, kind=kind, model=model.name, choice=choice, **given)
            runs.append(run)
        data = describe_draft_run(run)
        without_text = 0 if options["diffs"] else count_without_text(project, choice)
        failure = explain_failure(data, "Nothing could be drafted.")
        return Outcome({**data, "without_text": without_text}, _summary(data, without_text), failure)


def _summary(data: DraftRun, without_text: int) -> str:
    noun = "paper" if data["kind"] == "genomes" else "step"
    flaws = f"{data['ungrounded']:,} ungrounded, {data['doubted']:,} with a doubt"
    remarks = [
        (data["prompt_version"], f"With version {data['prompt_version']} of the prompts. {describe_examples(data)}"),
        (data["unchanged"], f"Drafted before with this model and these prompts: {data['unchanged']:,}."),
        (data["left"], f"Of those failed, not tried to the end: {data['left']:,}."),
        (without_text, f"Left out for lack of a text: {without_text:,}."),
        (data["genes"], f"{count_of(data['genes'], 'new gene')}: {flaws}."),
        (data["several_roles"], f"Given under several roles, and kept under one: {data['several_roles']:,}."),
        (data["evidence_found"], f"Given without evidence, and found in the text: {data['evidence_found']:,}."),
        (data["surplus"], f"Left out as more than a genome can hold: {count_of(data['surplus'], 'gene')}."),
    ]
    return "\n".join(
        [
            *failure_lines(data),
            f"{count_of(data['done'], noun)} done and {data['failed']:,} failed, with {data['model']}.",
            *(remark for number, remark in remarks if number),
            f"{count_of(data['tokens'], 'token')} in {count_of(data['calls'], 'call')}; "
            f"{data['cached_calls']:,} more answered from the cache.",
        ]
    )
