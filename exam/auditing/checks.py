"""The checks of exam items, and running them on a list of items or the files given to `audit`."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from statistics import fmean
from typing import Any

from annotation.auditing.corpus import Corpus, Fault, Place
from annotation.auditing.findings import Finding, Severity
from annotation.releases.archives import read_file
from exam.auditing import item_checks, name_leaks
from exam.files import clean_item, group_by_type, is_item_file, read_files_at
from exam.layout import ParsedItem
from exam.models import ExamItem
from exam.scoring.baselines import ConstantReply, best_constant_reply, guessing_chance
from exam.scoring.shortcuts import FEWEST_ITEMS, significant, try_shortcuts
from ideagene.errors import Refusal
from ideagene.files.archives import Archive, is_zip
from ideagene.files.json import JsonFile, looks_like_json, read_json
from ideagene.jobs.reports import Progress
from ideagene.text import clean_line, name_key, shorten

# A constant reply scores high when it is right this often, on more than this share, and this far above guessing.
HIGH_COUNT = 3
HIGH_SHARE = 1 / 3
HIGH_MARGIN = 0.2
_OPENING_BYTES = 4096
_CORPUS_KEY = "exam items"


@dataclass(frozen=True)
class ItemCheck:
    title: str
    severity: Severity
    # None if the check looks at all items of a type together.
    find: Callable[[ParsedItem], Iterable[str]] | None = None


CHECKS = {
    "blank_option": ItemCheck("Blank option", "error", item_checks.find_blank_options),
    "repeated_option": ItemCheck("Repeated option", "error", item_checks.find_repeated_options),
    "equivalent_options": ItemCheck("Options that mean the same", "error", item_checks.find_equivalent_options),
    "gold_not_offered": ItemCheck("Key not among the options", "error", item_checks.find_gold_not_offered),
    "answer_leak": ItemCheck("Answer in the prompt", "error", item_checks.find_answer_leaks),
    "scored_not_asked": ItemCheck("Scored but not asked", "error", item_checks.find_not_asked),
    "asked_not_scored": ItemCheck("Asked but not scored", "warning", item_checks.find_not_scored),
    "name_leak": ItemCheck("Name in the prompt", "warning", name_leaks.find_name_leaks),
    "reshuffled_item": ItemCheck("Reshuffled item", "warning"),
    "constant_reply": ItemCheck("A constant reply scores high", "warning"),
    "shortcut": ItemCheck("A shortcut finds the key", "warning"),
}


def audit_items(
    items: Iterable[ExamItem], *, tells_keys: bool = True, progress: Progress | None = None
) -> list[Finding]:
    """Give the findings by check, errors first. Without `tells_keys`, no reply or rank is spelled out."""
    found, by_type = list[Finding](), group_by_type(items)
    for done, some in enumerate(by_type.values()):
        if progress:
            progress(done, len(by_type))
        found += _audit_type(some, tells_keys)
    return sorted(found, key=lambda finding: list(CHECKS).index(finding.check))


def check_item(subject: ParsedItem) -> Iterator[Finding]:
    for name, check in CHECKS.items():
        yield from (_finding(name, subject.id, message) for message in (check.find(subject) if check.find else []))


def content_digest(subject: ParsedItem) -> bytes:
    """A hash that two items share if they differ only in the order or the marks of their parts."""
    lines = sorted(name_key(line) for line in subject.layout.lines)
    return hashlib.sha256("\n".join(lines).encode()).digest()


def high_scoring_constant(items: Sequence[ExamItem]) -> ConstantReply | None:
    best = best_constant_reply(items)
    least = max(HIGH_SHARE, fmean(map(guessing_chance, items)) + HIGH_MARGIN)
    return best if best.right >= HIGH_COUNT and best.accuracy > least else None


def _audit_type(items: list[ExamItem], tells_keys: bool) -> Iterator[Finding]:
    alike, subjects = defaultdict(list), list(map(ParsedItem, items))
    for subject in subjects:
        yield from check_item(subject)
        alike[content_digest(subject)].append(subject.id)
    for first, *copies in alike.values():
        for copy in copies:
            yield _finding("reshuffled_item", copy, f"it shows the same as {first}, at most in another order.")
    if len(items) >= FEWEST_ITEMS and (best := high_scoring_constant(items)):
        reply = f"always replying “{shorten('; '.join(best.reply.splitlines()), 200)}”" if tells_keys else "one reply"
        score = f"{best.right} of {best.items} items ({best.accuracy:.0%})"
        chance = f"Guessing scores {fmean(map(guessing_chance, items)):.0%}"
        yield _finding("constant_reply", items[0]["task_type"], f"{reply} is right on {score}. {chance}.")
    for found in significant(try_shortcuts(subjects)):
        score = f"is right {found.accuracy:.0%} of the time in {len(found.scores)} items"
        advice = ", so avoiding it helps" if found.accuracy < found.chance else ""
        program = f"{found.program}, taking {found.setting}," if tells_keys and found.setting else found.program
        message = f"for “{found.part}”, {program} {score}. Guessing scores {found.chance:.0%}{advice}."
        yield _finding("shortcut", items[0]["task_type"], message)


def _finding(check: str, subject: str, message: str) -> Finding:
    return Finding(check, subject, CHECKS[check].severity, clean_line(message))


@dataclass
class _CorpusExams:
    """The exam items among the files that the `audit` command was given."""

    # The items are kept by the folder or archive that holds them, then by id. Two exams may use the same ids.
    items: dict[Path, dict[str, ExamItem]] = field(default_factory=dict)

    @cached_property
    def findings(self) -> list[tuple[str, Finding]]:
        """Each finding with the name of its place. Among several exams, that has the folder too."""
        return [
            ("/".join([*home.parts[-2:], finding.id]) if len(self.items) > 1 else finding.id, finding)
            for home, exam in self.items.items()
            for finding in audit_items(exam.values())
        ]


def read_into_corpus(path: Path, name: str, corpus: Corpus) -> Corpus | None:
    """Add the file's exam items to the corpus of the `audit` command, or give None if it has none."""
    if not path.is_file():
        return None
    with path.open("rb") as opened:
        is_json = looks_like_json(opened.read(_OPENING_BYTES))
    if not is_json and not is_zip(path):
        return None
    files = [(inner, read_json(content)) for inner, content in read_files_at(path) if looks_like_json(content)]
    if not any(_is_item(entry) for _, file in files for _, entry in file.entries()):
        return None
    home = path.resolve().parent.parent if is_json else path.resolve()
    exam = corpus.more.setdefault(_CORPUS_KEY, _CorpusExams()).items.setdefault(home, {})
    for inner, file in files:
        _add_items(corpus, exam, file, name if is_json else f"{name}/{inner}", PurePosixPath(inner).parent.name)
    return corpus


def read_release(release: Archive, name: str, corpus: Corpus) -> None:
    """Each split is audited alone, as it will be used."""
    for inner in filter(is_item_file, release.entries):
        folder = Path(inner).parent
        exam = corpus.more.setdefault(_CORPUS_KEY, _CorpusExams()).items.setdefault(folder.parent, {})
        try:
            _add_items(corpus, exam, read_json(read_file(release, inner)), f"{name}, {inner}", folder.name)
        except Refusal as refusal:
            corpus.note("schema", Place(inner, f"{name}, {inner}", is_final=True), str(refusal))


def corpus_faults(check: str, corpus: Corpus) -> Iterator[Fault]:
    for name, finding in corpus.more[_CORPUS_KEY].findings if _CORPUS_KEY in corpus.more else []:
        if finding.check == check:
            yield Fault([Place(finding.id, clean_line(name), is_final=True)], finding.message)


def _is_item(entry: Any) -> bool:
    return isinstance(entry, dict) and len(entry.keys() & {"instance_id", "task_type", "prompt", "gold_answer"}) > 2


def _add_items(corpus: Corpus, exam: dict[str, ExamItem], file: JsonFile, name: str, folder: str) -> None:
    for fault in file.faults:
        corpus.note("schema", Place(name, name, is_final=True), fault)
    for where, entry in file.entries():
        try:
            item = clean_item(entry, folder)
            if exam.setdefault(item["instance_id"], item) is not item:
                raise Refusal("an earlier item has the same instance_id.")
        except Refusal as refusal:
            key = entry.get("instance_id") if isinstance(entry, dict) else None
            place = Place(shorten(clean_line(str(key or name)), 200), ", ".join(filter(None, [name, where])), True)
            corpus.note("schema", place, str(refusal))
