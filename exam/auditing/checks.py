"""The audit of exam items: checks of each item, and of the items of a type together."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from annotation.auditing.findings import Finding, Severity
from exam.auditing import leaks, options
from exam.auditing.subject import Subject
from exam.scoring.floors import Constant, best_constant, guessing
from exam.tasks import Item
from ideagene.text import clean_line, name_key, shorten

# A constant reply scores high when it is right this often, on more than this share, and this far above guessing.
HIGH_COUNT = 3
HIGH_SHARE = 1 / 3
HIGH_MARGIN = 0.2
FEWEST_ITEMS = 5


@dataclass(frozen=True)
class Check:
    title: str
    severity: Severity
    # None for a check of a whole type.
    find: Callable[[Subject], Iterable[str]] | None = None


CHECKS = {
    "blank_option": Check("Blank option", "error", options.blank),
    "repeated_option": Check("Repeated option", "error", options.repeated),
    "equivalent_options": Check("Options that mean the same", "error", options.equivalent),
    "gold_not_offered": Check("Key not among the options", "error", options.gold_not_offered),
    "answer_leak": Check("Answer in the prompt", "error", leaks.answers),
    "scored_not_asked": Check("Scored but not asked", "error", options.not_asked),
    "asked_not_scored": Check("Asked but not scored", "warning", options.not_scored),
    "name_leak": Check("Name in the prompt", "warning", leaks.names),
    "reshuffled_item": Check("Reshuffled item", "warning"),
    "constant_reply": Check("A constant reply scores high", "warning"),
}


def audit_items(items: Iterable[Item], *, tells_keys: bool = True) -> list[Finding]:
    """By check, errors first. Without `tells_keys`, a constant reply is not spelled out."""
    by_type = defaultdict(list)
    for item in items:
        by_type[item["task_type"]].append(item)
    found = [finding for some in by_type.values() for finding in _of_a_type(some, tells_keys)]
    return sorted(found, key=lambda finding: list(CHECKS).index(finding.check))


def faults_of(subject: Subject) -> Iterator[Finding]:
    for name, check in CHECKS.items():
        yield from (_finding(name, subject.id, message) for message in (check.find(subject) if check.find else []))


def content_of(subject: Subject) -> bytes:
    """What two items share if they differ only in the order or the marks of their parts."""
    lines = sorted(name_key(line) for line in subject.layout.lines)
    return hashlib.sha256("\n".join(lines).encode()).digest()


def high_constant(items: Sequence[Item]) -> Constant | None:
    best = best_constant(items)
    least = max(HIGH_SHARE, fmean(map(guessing, items)) + HIGH_MARGIN)
    return best if best.right >= HIGH_COUNT and best.accuracy > least else None


def _of_a_type(items: list[Item], tells_keys: bool) -> Iterator[Finding]:
    alike = defaultdict(list)
    for subject in map(Subject, items):
        yield from faults_of(subject)
        alike[content_of(subject)].append(subject.id)
    for first, *copies in alike.values():
        for copy in copies:
            yield _finding("reshuffled_item", copy, f"it shows the same as {first}, at most in another order.")
    if len(items) >= FEWEST_ITEMS and (best := high_constant(items)):
        reply = f"always replying “{shorten('; '.join(best.reply.splitlines()), 200)}”" if tells_keys else "one reply"
        score = f"{best.right} of {best.items} items ({best.accuracy:.0%})"
        chance = f"Guessing scores {fmean(map(guessing, items)):.0%}"
        yield _finding("constant_reply", items[0]["task_type"], f"{reply} is right on {score}. {chance}.")


def _finding(check: str, subject: str, message: str) -> Finding:
    return Finding(check, subject, CHECKS[check].severity, clean_line(message))
