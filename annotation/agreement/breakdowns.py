"""Sorting a campaign's items into groups: by domain, guideline version, time and assistance."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

MOST_GROUPS = 40
DAYS_UP_TO = timedelta(days=21)
WEEKS_UP_TO = timedelta(weeks=26)

# Each group's items by its name, in the order in which the groups are shown.
Grouping = dict[str, list[Hashable]]


@dataclass(frozen=True)
class Facts:
    domain: str
    guidelines: set[int]
    # The day of the item's last answer.
    finished: date
    is_assisted: bool


def groupings(facts: Mapping[Hashable, Facts]) -> dict[str, Grouping]:
    found = {}
    if any(fact.domain for fact in facts.values()):
        found["domain"] = by_name({item: fact.domain for item, fact in facts.items()})
    found["guideline version"] = _by_guideline(facts)
    if facts:
        period, grouping = _by_time({item: fact.finished for item, fact in facts.items()})
        found[period] = grouping
    if any(fact.is_assisted for fact in facts.values()):
        found["assistance"] = by_name({item: "assisted" if f.is_assisted else "unaided" for item, f in facts.items()})
    return found


def by_name(names: Mapping[Hashable, str]) -> Grouping:
    """Beyond MOST_GROUPS, the smallest groups become one."""
    groups: defaultdict[str, list[Hashable]] = defaultdict(list)
    for item, name in names.items():
        groups[name or "(none)"].append(item)
    if len(groups) <= MOST_GROUPS:
        return dict(sorted(groups.items()))
    by_size = sorted(groups, key=lambda name: (-len(groups[name]), name))
    large, small = by_size[: MOST_GROUPS - 1], by_size[MOST_GROUPS - 1 :]
    rest = [item for name in small for item in groups[name]]
    return {name: groups[name] for name in sorted(large)} | {f"({len(small):,} others)": rest}


def _by_guideline(facts: Mapping[Hashable, Facts]) -> Grouping:
    groups: defaultdict[str, list[Hashable]] = defaultdict(list)
    for item, fact in sorted(facts.items(), key=lambda entry: sorted(entry[1].guidelines)):
        groups[" and ".join(f"v{version}" for version in sorted(fact.guidelines))].append(item)
    return dict(groups)


def _by_time(days: Mapping[Hashable, date]) -> tuple[str, Grouping]:
    span = max(days.values()) - min(days.values())
    period = "day" if span <= DAYS_UP_TO else "week" if span <= WEEKS_UP_TO else "month"
    groups: defaultdict[str, list[Hashable]] = defaultdict(list)
    for item, day in days.items():
        start = day - timedelta(days=day.weekday()) if period == "week" else day
        groups[f"{start:%Y-%m}" if period == "month" else start.isoformat()].append(item)
    return period, dict(sorted(groups.items()))
