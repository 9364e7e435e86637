import json

import pytest

from exam.auditing.checks import audit_items
from tests.support.commands import as_json
from tests.support.exams import item
from tests.support.services import shared

OPTIONS = {"A": "A tree is grown greedily.", "B": "A graph is cut in two.", "C": "Weights are shared across layers."}


def choice(number=1, options=OPTIONS, before="Which step is the most radical?", form="Label = <A, B or C>", **key):
    listed = "\n".join(f"{letter}. {text}" for letter, text in options.items())
    return item("T3-11", number, f"{before}\n\n{listed}\n\nAnswer in this form:\n{form}", **key)


def checks(*items):
    return [(each.check, each.id) for each in audit_items(items)]


def test_a_sound_item_has_no_finding():
    assert checks(choice()) == []


@pytest.mark.parametrize(
    ("check", "faulty"),
    [
        ("blank_option", choice(options=OPTIONS | {"C": ""})),
        ("repeated_option", choice(options=OPTIONS | {"C": OPTIONS["A"].upper()})),
        ("equivalent_options", choice(options={"A": "G1 / LOST", "B": "G2 / MUTATED", "C": "LOST"})),
        ("gold_not_offered", choice(label="D")),
        ("answer_leak", choice(before="Which step is the most radical? The correct answer is B.")),
        ("name_leak", choice(options=OPTIONS | {"A": "As in Okafor et al. (2019), a tree is grown."})),
        ("asked_not_scored", choice(form="Label = <A, B or C>\nDynamics = <dynamics>")),
        ("scored_not_asked", item("T3-01", 1, "Classify the step.\n\nAnswer in this form:\nDynamics = <dynamics>")),
    ],
)
def test_each_fault_is_found_by_its_own_check(check, faulty):
    assert checks(faulty) == [(check, faulty["instance_id"])]


def test_an_item_in_another_order_is_a_reshuffle():
    shuffled = dict(zip("ABC", reversed(OPTIONS.values()), strict=True))

    assert checks(choice(1), choice(2, shuffled)) == [("reshuffled_item", "T3-11_2")]


def test_a_type_with_one_prevailing_key_is_named():
    def items(keys):
        return [
            choice(n, before=f"Which step of chain {'x' * n} is most radical?", label=k) for n, k in enumerate(keys)
        ]

    assert checks(*items("BBBBBA")) == [("constant_reply", "T3-11_evo_tempo")]
    assert checks(*items("ABCABC")) == []


def test_the_known_faults_of_the_published_items_are_found():
    found = {(each["check"], each["id"][:5]) for each in as_json("audit", shared("data/exam"))["findings"]}

    assert {code for check, code in found if check == "blank_option"} == {"T4-04", "T4-05"}
    assert found >= {("equivalent_options", "T2-12"), ("reshuffled_item", "T2-04"), ("asked_not_scored", "T3-02")}


def test_an_unreadable_item_is_a_finding_and_the_others_are_still_checked(tmp_path):
    (path := tmp_path / "instances.json").write_text(json.dumps([choice(label="D"), choice(2) | {"prompt": 7}]))

    found = {(each["check"], each["id"]) for each in as_json("audit", path)["findings"]}

    assert found == {("gold_not_offered", "T3-11_1"), ("schema", "T3-11_2")}
