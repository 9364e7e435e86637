"""Checks, the findings that they give, and running them on a corpus."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Literal, TypedDict, cast

from annotation.auditing.corpus import Corpus, Fault, Place
from ideagene.registry import Registry
from ideagene.text import clean_line

Severity = Literal["error", "warning"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning")


class FindingJson(TypedDict):
    check: str
    id: str
    severity: Severity
    message: str
    item: int | None


@dataclass(frozen=True)
class Finding:
    check: str
    # A lineage's key, `paper-12`, a file's name, or the name of a whole set of labels.
    id: str
    severity: Severity
    message: str
    item: int | None = None

    def as_json(self) -> FindingJson:
        return cast(FindingJson, asdict(self))


COLUMNS = [field.name for field in fields(Finding)]


@dataclass(frozen=True)
class Check:
    title: str
    # None for a check whose faults only a reader can see, which reports them with `Corpus.note`.
    find: Callable[[Corpus], Iterable[Fault]] | None
    # A serious check's faults are errors in final data. All other faults are warnings.
    is_serious: bool = False
    # Findings that sum up labels are withheld from whoever is blind to any item.
    tells_shares: bool = False


CHECKS: Registry[Check] = Registry()


def run_checks(corpus: Corpus, *, serious_only: bool = False) -> list[tuple[Finding, Sequence[Place]]]:
    """Return each finding with its places: errors first, then by check, then in the order of the corpus."""
    found = []
    for name in CHECKS.names():
        check = CHECKS[name]
        if serious_only and not check.is_serious:
            continue
        for fault in [*corpus.noted[name], *(check.find(corpus) if check.find else [])]:
            place = fault.places[0]
            is_error = check.is_serious and place.is_final and not fault.is_minor
            message = clean_line(f"{place.name}: {fault.message}")
            finding = Finding(name, place.id, "error" if is_error else "warning", message, place.item)
            found.append((finding, fault.places))
    return sorted(found, key=lambda entry: entry[0].severity != "error")


def audit_corpus(corpus: Corpus, *, serious_only: bool = False) -> list[Finding]:
    """`serious_only` is for a caller who asks only for errors, which no other check can give."""
    return [finding for finding, _ in run_checks(corpus, serious_only=serious_only)]
