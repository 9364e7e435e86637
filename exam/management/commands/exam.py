"""`ideagene exam`, with its actions: `build`, `run` and `score`, and those that correct an exam."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.releases.shares import SPLITS
from exam.answer_fields import slots_of
from exam.building import builds
from exam.building.builds import MOST_PER_TYPE, PER_TYPE, BuildOptions
from exam.corrections import edits
from exam.corrections.asking_again import ask_again
from exam.corrections.replacing import replace_exam
from exam.files import read_questions
from exam.management.building import ReadinessAction, TermsAction
from exam.models import Exam, ExamItem, Sitting
from exam.scoring import conditions, replies, reports, sittings
from exam.scoring.marking import Result, make_result
from exam.scoring.parsing import read_reply
from exam.scoring.reports import Baselines, NamedFigures, compute_baselines, compute_figures
from exam.scoring.tables import report_tables
from ideagene.errors import Refusal
from ideagene.llm.config import get_model
from ideagene.llm.progress import describe_run
from ideagene.llm.runs import DEFAULT_BUDGET
from ideagene.management.base import Outcome, ProductCommand, add_project
from ideagene.management.corrections import add_correction_options, make_correction
from ideagene.management.runs import RunCommand, add_budget, add_model
from ideagene.models import Project
from ideagene.projects.creation import get_project
from ideagene.text import count_of, name_key

WARNINGS_SHOWN = 20


class BuildAction(ProductCommand):
    help = "Build an exam from a project's gold, keep it in the project and write it to a folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        add = parser.add_argument
        add("--out", required=True, type=Path, metavar="DIR", help="gets a folder for each task type")
        add("--seed", type=int, default=0, metavar="N", help="the same gold and seed give the same items (default: 0)")
        add("--include-imported", action="store_true", help="also use imported labels, where there is no gold")
        add("--include-single", action="store_true", help="also use gold that rests on one answer")
        add(
            "--per-type",
            type=int,
            default=PER_TYPE,
            metavar="N",
            help=f"most items of a type, up to {MOST_PER_TYPE} (default: {PER_TYPE})",
        )
        add(
            "--type",
            dest="types",
            action="append",
            default=[],
            metavar="CODE",
            help="only this type or axis, such as T3-01 or T3; may repeat",
        )
        add("--split", default="", choices=SPLITS, help="use only this split's papers; releases then keep them there")
        shares_help = (
            "with --split: percentages for papers that have no split yet (default: the last release's, or 80/10/10)"
        )
        add("--shares", default="", metavar="TRAIN/DEV/TEST", help=shares_help)
        add("--name", default="", help="the exam's name in the project")

    def run(self, **given: Any) -> Outcome:
        project = get_project(given["project"])
        options, out = BuildOptions(**{field.name: given[field.name] for field in fields(BuildOptions)}), given["out"]
        builds.check_destination(out)
        built = builds.build_exam(project, options)
        build = builds.store_build(project, built, by=None)
        if built.items:
            builds.write_folder(out, built.items)
        report, notes = built.report, built.report["notes"]
        lines = [
            *(f"{name}: {count_of(n, 'item')}. {notes.get(name, '')}" for name, n in report["task_types"].items()),
            *(f"{name}: skipped. {reason}" for name, reason in report["skipped"].items()),
            *(f"Audit, {each['check']}: {each['id']}: {each['message']}" for each in report["findings"]),
        ]
        if build.exam:
            size = f"{count_of(report['items'], 'item')} of {count_of(len(report['task_types']), 'type')}"
            lines.append(f"Exam {build.exam.pk}, “{build.exam}”, is in {out}: {size}.")
            lines.append(f"The audit has {count_of(len(report['findings']), 'finding')}.")
        else:
            hint = "" if options.include_imported else " Imported labels count only with --include-imported."
            whose = f"{options.split} split" if options.split else "project"
            lines.append(f"Nothing was built: the {whose}'s gold supports none of these types.{hint}")
        if report["imported_items"]:
            lines.append(f"Items whose key rests on imported labels, as each says: {report['imported_items']:,}.")
        return Outcome({**report, "exam": build.exam_id}, "\n".join(map(str.rstrip, lines)))


class ScoreAction(ProductCommand):
    help = "Mark a file of replies against a folder of items. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("items", metavar="ITEMS", type=Path, help="a Questions folder, a zip of one, or one file")
        parser.add_argument("replies", metavar="REPLIES", type=Path, help="JSON Lines of instance_id and reply")

    def run(self, **options: Any) -> Outcome:
        questions, file = read_questions(options["items"]), _read_replies(options["replies"])
        items = {item["instance_id"]: item for item in questions.items}
        known, warnings = replies.match_to_items(file, items, lambda key: items[key]["prompt"])
        marked = {index: _mark(items[key], file.rows[index]) for index, key in known.items()}
        results = list(marked.values())
        answered = {result.instance_id for result in results if result.correct is not None}
        warnings = questions.warnings + warnings
        if unanswered := len(items) - len(answered):
            warnings.append(f"Left out of the accuracy and the floors: {count_of(unanswered, 'item')} without a reply.")
        figures = compute_figures(results)
        floors = compute_baselines(item for key, item in items.items() if key in answered)
        rows = [_result_row(row, marked.get(index)) for index, row in enumerate(file.rows)]
        data = {**figures, "floors": floors, "unanswered": unanswered, "results": rows, "warnings": warnings}
        return Outcome(data, _summarise({**figures, "name": options["replies"].stem}, floors, warnings))


class RunAction(RunCommand):
    help = "Put a project's exam to a model and wait, or store uploaded replies. A second call retries what failed."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("--exam", default="", metavar="NAME", help="its name or id; default: the newest")
        parser.add_argument(
            "--system", default="", metavar="NAME", help="its name in reports (default: the model's or the file's)"
        )
        parser.add_argument(
            "--system-message",
            metavar="TEXT",
            help="sent before each question, in place of the exam's own; '' sends none",
        )
        limit = f"the limit on a reply's tokens (default: {conditions.MAX_TOKENS:,}, or what the model allows)"
        parser.add_argument("--max-tokens", type=int, metavar="N", help=limit)
        add_budget(parser, default=None)
        source = parser.add_mutually_exclusive_group()
        add_model(source)
        source.add_argument("--replies", type=Path, metavar="FILE", help="take these in place of asking a model")

    def run(self, **options: Any) -> Outcome:
        exam = _get_exam(get_project(options["project"]), options["exam"])
        asked = {name: options.get(name) for name in ("system_message", "max_tokens")}
        if path := options["replies"]:
            if set(asked.values()) != {None}:
                raise Refusal("With --replies no model is asked. State system_message and max_tokens in the file.")
            system = options["system"] or path.stem
            self.progress(f"Marking {path.name} against exam {exam.pk}, “{exam}”.")
            sitting, warnings = sittings.upload_replies(exam=exam, system=system, file=_read_replies(path))
        else:
            sitting, warnings = self.ask(exam, options["model"], options["system"], options["budget"], **asked), []
        report = reports.describe_sitting(sitting, None)
        run, by_type = report["run"], report["by_type"]
        warnings += [f"{each['title']}: {each['message']}" for each in (run["failures"] if run else [])]
        types = set(exam.instances.filter(is_retired=False).values_list("task_type", flat=True))
        data = {
            **report,
            "task_types": {name: each["items"] for name, each in by_type.items()},
            "skipped": dict.fromkeys(sorted(types - by_type.keys()), "None of its items has a reply."),
            "warnings": warnings,
        }
        summary = (
            f"{conditions.describe_conditions(report)}\n\n{_summarise(report, report['floors'], warnings)}".strip()
        )
        if not (run and run["failed"]):
            return Outcome(data, summary)
        left = f"No reply yet to {count_of(run['failed'], 'item')}. The same command tries those again."
        return Outcome(data, summary, " ".join(filter(None, [run["stopped_because"], left])))

    def ask(
        self,
        exam: Exam,
        model_name: str,
        system: str,
        budget: int | None,
        system_message: str | None = None,
        max_tokens: int | None = None,
    ) -> Sitting:
        model = get_model(model_name)
        if not self.only_estimates:
            self.progress(f"Putting {exam} to {model}.")
        with self.waiting(exam.project) as runs:
            sitting = sittings.sitting_named(exam, system or model.id)
            is_another = sitting and not sittings.can_resume(sitting, model, system_message, max_tokens)
            if sitting is None or (is_another and sittings.free_failed_name(sitting)):
                is_another = False
                sitting = sittings.start_sitting(
                    exam=exam,
                    model=model.name,
                    system=system,
                    system_message=system_message,
                    max_tokens=max_tokens,
                    budget=DEFAULT_BUDGET if budget is None else budget,
                )
            run = sitting.run
            if run is None or run.model_id != model.id:
                raise Refusal(f"{sitting} names another system's replies. Choose a name with --system.")
            if is_another:
                had = conditions.describe_conditions(conditions.conditions_of([sitting])[sitting.pk])
                raise Refusal(
                    f"{sitting} began this exam under other conditions. {had} "
                    "Leave out --system-message and --max-tokens to go on, or name a new attempt with --system."
                )
            if not run.unfinished_jobs().exists() and run.units.filter(is_done=False).exists():
                sittings.retry(sitting=sitting, budget=budget)
            runs.append(run)
        return sitting


class CorrectingAction(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("exam", metavar="EXAM", help="its name or id")
        add_correction_options(parser)

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        if not options["exam"].strip():
            raise Refusal("Name the exam.")
        return make_correction(options, project, self.correction(_get_exam(project, options["exam"]), options))

    def correction(self, exam: Exam, options: dict[str, Any]) -> Callable[..., object]:
        raise NotImplementedError


class RemoveAction(CorrectingAction):
    help = "Remove an exam, and set its replies and answers aside."

    def correction(self, exam: Exam, options: dict[str, Any]) -> Callable[..., object]:
        return partial(edits.remove_exam, exam=exam)


class RenameAction(CorrectingAction):
    help = "Rename an exam, or a system that sat it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("name", metavar="NEW", help="the new name")
        parser.add_argument("--system", metavar="NAME", help="rename this system, and not the exam")

    def correction(self, exam: Exam, options: dict[str, Any]) -> Callable[..., object]:
        if options["system"] is None:
            return partial(edits.rename_exam, exam=exam, name=options["name"])
        return partial(edits.rename_sitting, sitting=_get_sitting(exam, options["system"]), name=options["name"])


class AskAgainAction(RunCommand):
    help = "Ask a model again where release 0.1.0 stored a reply without a whole answer, and wait."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_project(parser)
        parser.add_argument("exam", metavar="EXAM", help="its name or id")
        parser.add_argument("system", metavar="SYSTEM", help="its name in the exam's report")
        add_correction_options(parser)

    def run(self, **options: Any) -> Outcome:
        project = get_project(options["project"])
        sitting = _get_sitting(_get_exam(project, options["exam"]), options["system"])
        with self.waiting(project) as runs:
            outcome = make_correction(options, project, ask_again, sitting=sitting)
            if not options["preview"]:
                runs.append(sittings.run_of(sitting))
        if not (runs and (run := describe_run(runs[0]))["failed"]):
            return outcome
        left = f"No new reply yet to {count_of(run['failed'], 'item')}. `exam run` tries those again."
        return replace(outcome, failure=f"{run['stopped_because']} {left}".strip())


class ReplaceAction(CorrectingAction):
    help = "Put another exam's items in the place of an exam's own. Replies and answers follow unchanged prompts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("corrected", metavar="CORRECTED", help="the name or id of the imported or built exam")
        parser.add_argument("--keep-missing", action="store_true", help="keep the items that CORRECTED lacks")

    def correction(self, exam: Exam, options: dict[str, Any]) -> Callable[..., object]:
        corrected = _get_exam(exam.project, options["corrected"])
        return partial(replace_exam, exam=exam, corrected=corrected, keeps_missing=options["keep_missing"])


# Each action is written as a command of its own.
ACTIONS: dict[str, type[ProductCommand]] = {
    "build": BuildAction,
    "terms": TermsAction,
    "readiness": ReadinessAction,
    "run": RunAction,
    "score": ScoreAction,
    "ask-again": AskAgainAction,
    "replace": ReplaceAction,
    "rename": RenameAction,
    "remove": RemoveAction,
}


class Command(ProductCommand):
    help = "Build an exam, put it to a model, score replies, or correct an exam."
    does_bulk_work = True

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        for name, action in ACTIONS.items():
            own = actions.add_parser(name, help=action.help, description=action.help)
            action().add_arguments(own)
            # A default here would override a `--json` that stands before the action's name.
            own.add_argument("--json", action="store_true", default=SUPPRESS, help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        self.needs_database = ACTIONS[options["action"]].needs_database
        super().handle(*args, **options)

    def run(self, **options: Any) -> Outcome | None:
        action = ACTIONS[options["action"]]()
        action.stdout, action.stderr = self.stdout, self.stderr
        return action.dispatch(**options)


def _get_exam(project: Project, name: str) -> Exam:
    exams = list(project.exams.order_by("-pk"))
    if not exams:
        raise Refusal(f"{project} has no exam yet. Import one with `ingest`, or make one with `exam build`.")
    by_name = {str(exam.pk): exam for exam in exams} | {name_key(exam.name): exam for exam in exams} | {"": exams[0]}
    if name_key(name) not in by_name:
        raise Refusal(f"{project} has no exam {name!r}. It has: {', '.join(map(str, exams))}.")
    return by_name[name_key(name)]


def _get_sitting(exam: Exam, system: str) -> Sitting:
    if sitting := sittings.sitting_named(exam, system):
        return sitting
    known = ", ".join(map(str, exam.sittings.order_by("pk"))) or "none"
    raise Refusal(f"No system “{system}” has sat {exam}. These have: {known}.")


def _read_replies(path: Path) -> replies.ReplyFile:
    replies.check_size(str(path), path.stat().st_size)
    return replies.read_replies(path.read_bytes(), str(path))


def _mark(item: ExamItem, reply: replies.Reply) -> Result:
    slots = slots_of(item)
    parsed = read_reply(slots, reply.text, item["prompt"])
    return make_result(item, slots, parsed, is_cut_off=reply.is_cut_off, error=reply.error)


def _result_row(reply: replies.Reply, result: Result | None) -> dict[str, object]:
    correct, outcome, failed = (result.correct, result.ending.value, result.failed) if result else (None, None, [])
    return {"instance_id": reply.instance_id, "correct": correct, "outcome": outcome, "failed": failed}


def _summarise(figures: NamedFigures, floors: Baselines, warnings: Sequence[str]) -> str:
    texts = [table.as_text() for table in report_tables([figures], floors)] if figures["items"] else []
    shown = [f"Warning: {warning}" for warning in warnings[:WARNINGS_SHOWN]]
    if more := len(warnings) - len(shown):
        shown.append(f"… and {count_of(more, 'more warning')}, which --json lists.")
    # The main table comes last, where a terminal leaves it in view.
    return "\n\n".join(filter(None, [*reversed(texts), "\n".join(shown)]))
