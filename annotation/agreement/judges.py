"""Can a model stand in for an annotator? The one report for drafts, battle judges, idea reviewers and label files.

It names no person. Annotators can see it on the leaderboard, so its text is translated.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, NamedTuple, cast

from django.utils.translation import gettext

from annotation.agreement.figures import JudgeTest
from ideagene.charts.tables import Cell, Figure, ReportTable
from ideagene.language import translated, translated_count
from ideagene.stats.scales import Scale

if TYPE_CHECKING:
    from ideagene.stats.labels import Label, Labels

# The lead that people are allowed for being costly: if they are experts, and if they are a crowd.
EPSILON = 0.2
STRICT_EPSILON = 0.1
# A forecast of more than this many times today's items means that the judge is close to the margin.
OUT_OF_REACH = 10


class PersonsLabel(NamedTuple):
    label: "Label"
    # A suggestion was on screen, or the person had been shown something that gives a label away.
    is_aided: bool
    is_simulated: bool


@dataclass(frozen=True)
class JudgeTable(ReportTable):
    # Each judge's main test. Its sentence stands above the table.
    verdicts: Sequence[JudgeTest] = ()

    def as_text(self, most_rows: int | None = None) -> str:
        title, _, rest = super().as_text(most_rows).partition("\n")
        return "\n".join([title, *(test["summary"] for test in self.verdicts), rest])


def measure_model(
    name: str,
    own: "Iterable[Label]",
    people: Sequence[PersonsLabel],
    scale: Scale,
    *,
    field: str = "",
    title: str = "",
) -> JudgeTest:
    """Test a model's labels against people's unaided ones."""
    # This loads numpy, which start-up does without.
    from ideagene.stats.labels import Labels

    # The model gets no name here, since a person could have the same.
    rows = [*(each.label for each in people if not each.is_aided), *(label._replace(annotator=None) for label in own)]
    return measure_judge(
        Labels.of(rows, scale),
        None,
        name=name,
        field=field,
        title=title,
        aided=len({(each.label.item, each.label.annotator) for each in people if each.is_aided}),
        is_simulated=any(each.is_simulated and not each.is_aided for each in people),
    )


def measure_judge(
    labels: "Labels",
    judge: Hashable,
    *,
    name: str,
    epsilon: float = EPSILON,
    field: str = "",
    title: str = "",
    aided: int = 0,
    is_simulated: bool = False,
) -> JudgeTest:
    """Test the annotator `judge` against the others, also at the strict epsilon, and test a constant judge too."""
    from annotation.agreement.details import format_label
    from ideagene.stats.alt_test import constant_label, run_alt_test

    always = constant_label(labels, judge)

    def run_both(epsilon: float) -> tuple[dict[str, object], dict[str, object]]:
        own, constant = (asdict(run_alt_test(labels, judge, epsilon, always=label)) for label in (None, always))
        if own["passes"] and constant["passes"]:
            own["verdict"] = "constant_passes_too"
        return own, constant

    own, constant = run_both(epsilon)
    parts = {
        "judge": name,
        "field": field,
        "title": title,
        **own,
        "strict": run_both(STRICT_EPSILON)[0],
        "constant": constant | {"label": None if always is None else format_label(always)},
        "aided": aided,
        "simulated": is_simulated,
    }
    test = cast(JudgeTest, parts)
    test["summary"] = _summarize(test)
    return test


def _summarize(test: JudgeTest) -> str:
    from ideagene.stats.alt_test import LEAST_ITEMS

    more = test["more_items"] or 0
    if test["verdict"] == "fails":
        text = gettext("No: %(judge)s cannot stand in for an annotator.")
    elif test["constant"]["passes"]:
        # More items are not asked for either, since a pass would show nothing.
        text = gettext(
            "This test cannot show that %(judge)s can stand in for an annotator: even a judge that always says "
            "“%(label)s” passes it."
        )
    elif test["passes"]:
        text = gettext("Yes: %(judge)s can stand in for an annotator.")
    elif not test["items"]:
        text = gettext("Cannot tell yet: it takes at least %(more)s that %(judge)s and two unaided people labelled.")
    elif test["passes"] is None:
        text = gettext(
            "Cannot tell yet: too few people share %(least)s items with %(judge)s and another person. A verdict would "
            "take about %(more)s more."
        )
    elif more > OUT_OF_REACH * test["items"]:
        text = gettext(
            "Cannot tell yet: %(judge)s has not passed, and is so close to the margin that it would take about "
            "%(more)s more."
        )
    else:
        text = gettext(
            "Cannot tell yet whether %(judge)s can stand in for an annotator: it would take about %(more)s more."
        )
    return text % {
        "judge": _name_of(test),
        "label": _constant_of(test),
        "more": translated_count(more, "item"),
        "least": LEAST_ITEMS,
    }


def _name_of(test: JudgeTest) -> str:
    return f"{test['judge']} ({test['title']})" if test["title"] else test["judge"]


def _constant_of(test: JudgeTest) -> str:
    return translated(test["constant"]["label"])


def judge_tables(tests: Sequence[JudgeTest]) -> list[ReportTable]:
    """One table, or none without tests. The tests share an epsilon, and each judge's main one comes first."""
    if not tests:
        return []
    header = [
        gettext("Judge"),
        gettext("Items"),
        gettext("People tested"),
        gettext("Advantage"),
        *(gettext("At ε = %(epsilon)g") % {"epsilon": each["epsilon"]} for each in (tests[0], tests[0]["strict"])),
        gettext("A constant judge"),
    ]
    method = gettext(
        "This is the alternative annotator test (Calderon, Reichart and Dror 2025). Each person is left out in turn, "
        "and competes with the judge at matching the other people. The advantage is the share of items on which the "
        "judge does at least as well. In brackets is the winning rate: the share of people whose lead is shown to be "
        "below ε, which is 0.2 for experts and 0.1 for a crowd. The judge passes at one half, and fails if the lead "
        "of more than half is shown to be above ε. The further items, each labelled by the judge and two people, "
        "give a verdict about four times in five."
    )
    mains = {test["judge"]: test for test in reversed(tests)}
    return [
        JudgeTable(
            "judge-test",
            gettext("Can this model stand in for an annotator?"),
            header,
            [_row(test) for test in tests],
            help=method,
            notes=[" ".join(_notes(test)) for test in tests],
            verdicts=[test for test in tests if test is mains[test["judge"]]],
        )
    ]


def _row(test: JudgeTest) -> list[Cell]:
    words = {
        "passes": gettext("passes"),
        "constant_passes_too": gettext("passes, but so does a constant"),
        "fails": gettext("fails"),
        "cannot_tell": gettext("cannot tell"),
    }
    results = [
        words[each["verdict"]] + ("" if each["passes"] is None else f" ({each['winning_rate']:.0%})")
        for each in (test, test["strict"], test["constant"])
    ]
    return [_name_of(test), test["items"], test["people_tested"], Figure(test["advantage"], is_share=True), *results]


def _notes(test: JudgeTest) -> Iterable[str]:
    if test["simulated"]:
        yield gettext("Simulated answers stand in for people's here.")
    if test["items"] and test["more_items"] and not test["constant"]["passes"]:
        yield gettext("Further items needed: about %(number)s.") % {"number": f"{test['more_items']:,}"}
    if test["aided"]:
        yield gettext("Answers left out because they were not unaided: %(number)s.") % {"number": f"{test['aided']:,}"}
    # A judge that skips the hard items looks better than it is.
    if test["skipped"]:
        yield gettext("Items left out because the judge gave no label: %(number)s.") % {
            "number": f"{test['skipped']:,}"
        }
    if few := test["people"] - test["people_tested"]:
        yield gettext("People with too few items to be tested: %(number)s.") % {"number": f"{few:,}"}
    if test["items"]:
        yield gettext("The constant judge always says “%(constant_verdict)s”.") % {
            "constant_verdict": _constant_of(test)
        }
