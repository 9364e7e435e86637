from playwright.sync_api import expect

from annotation.diffs.items import sheet_of
from annotation.models import Answer, Flag, Item, Ruling
from genomes.importing.ingest import find_files, ingest
from genomes.models import Citation, Step
from tests.browser.editor import begin, chosen, next_item, press, wait_until_saved
from tests.support.lab import answer, lease, submit
from tests.support.services import shared


def test_every_part_of_an_answer_has_a_key(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))

    press(page, "r", "i", "d", "m", "Shift+C", "l", "l", "ab", "e", "k", "j")
    expect(page.locator(".wires path")).to_have_count(4)
    press(page, "k", "o")
    page.keyboard.type("Donor paper")
    press(page, "Enter", "j", "m", "a", "h", "p")
    page.keyboard.type("Lost parent")
    press(page, "Escape", "q", "4", "Escape")
    page.get_by_label("Citation relation").select_option("foundation")
    with next_item(page):
        press(page, "Control+Enter")

    sheet = sheet_of(Item.objects.order_by("pk").first())
    one, two, three, four = (line.key for line in sheet.source_lines)
    a, b, c, d = (line.gene.pk for line in sheet.target.lines)
    assert Answer.objects.get().data == {
        "fates": {
            one: {"fate": "inherited", "targets": [a]},
            two: {"fate": "mutated", "targets": [b, c]},
            three: {"fate": "lost", "targets": []},
            four: {"fate": "lost", "targets": [], "addressed_by": [b]},
        },
        "origins": {str(d): "external"},
        "donors": {str(d): "Donor paper"},
        "driver": "mechanism",
        "driver_gene": int(two),
        "passenger_gene": int(one),
        "citation_relation": "foundation",
        "ecology": "adjacent",
        "dynamics": "hybridization",
        "missing_parent": "Lost parent",
        "confidence": 4,
        "rationale": "",
    }


def test_a_key_that_opens_a_field_takes_what_is_typed_next_though_the_cursor_has_moved_on(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))

    press(page, "no", "still", "Enter", "Shift+N", "il", "aw", "mine", "Escape", "eo", "resnet", "Enter")
    # O alone marks a gene external. After the last gene, it is the driver's key only once the field has been left.
    press(page, "o", "lenet", "Enter", "jj", "eo", "vgg", "Escape", "osm")
    with next_item(page):
        press(page, "Control+Enter")

    data = Answer.objects.get().data
    assert list(data["fates"].values())[:2] == [
        {"fate": "inherited", "targets": [], "unlisted": True, "quote": "still"},
        {"fate": "mutated", "targets": [], "unlisted": True},
    ]
    assert (list(data["donors"].values()), data["driver"]) == (["resnet", "lenet", "vgg"], "observation")
    assert data["rationale"] == "mine"


def test_by_mouse_a_gene_is_linked_or_not_listed_or_lost_and_nothing_moves(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    gene = page.locator("[data-jump='2']")
    unlisted = gene.get_by_label("kept, not listed")
    place = unlisted.bounding_box()

    for control, expected in [
        (gene.get_by_label("Mutated"), ["Mutated", "b"]),
        (unlisted, ["Mutated", "Not listed"]),
        (gene.get_by_label("c", exact=True), ["Mutated", "c"]),
        (unlisted, ["Mutated", "Not listed"]),
        (gene.get_by_label("Lost"), ["Lost"]),
        (unlisted, ["Inherited", "Not listed"]),
        (unlisted, ["Inherited", "b"]),
    ]:
        control.click()
        assert (gene.locator(":checked + span").all_inner_texts(), unlisted.bounding_box()) == (expected, place)


def test_the_cursor_passes_optional_genes_whose_labels_can_be_cleared(visit, lab):
    lab.campaign(steps=2, fate_roles=["niche", "mechanism"])
    page = begin(visit(lab.ann))

    press(page, "immsm", "3", "i", "Backspace")
    page.locator("[data-jump='4']").get_by_label("Lost").dblclick()
    with next_item(page):
        press(page, "Control+Enter")

    data = Answer.objects.get().data
    assert ([fate["fate"] for fate in data["fates"].values()], data["origins"]) == (["inherited", "mutated"], {})


def test_the_citing_passages_are_in_view_on_each_item(visit, lab):
    lab.campaign(steps=2)
    for number, step in enumerate(Step.objects.order_by("pk")):
        passages = [f"Passage <b>{number}</b>."]
        Citation.objects.create(citing=step.target.paper, cited=step.sources.get().paper, passages=passages)
    page = begin(visit(lab.ann))

    expect(page.get_by_text("Passage <b>0</b>.")).to_be_in_viewport()
    press(page, "iiiimsm", "Control+Enter")
    expect(page.get_by_text("Passage <b>1</b>.")).to_be_in_viewport()


def test_keys_are_dead_while_typing_and_can_be_switched_off(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))

    press(page, "w", "imlx", "Escape", "?")
    page.get_by_label("Use single keys").uncheck()
    press(page, "Escape", "im")

    expect(page.get_by_label("Rationale")).to_have_value("imlx")
    assert chosen(page) == []


def test_an_incomplete_answer_leads_to_the_first_gap(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))

    press(page, "i", "j", "iimsm", "Control+Enter")

    expect(page.locator("#answer .problems")).to_contain_text("Choose the fate of gene 2 (mechanism).")
    expect(page.locator("[data-jump='2']")).to_be_focused()
    assert not Answer.objects.exists()


def test_a_contradiction_is_pointed_out_and_a_rationale_overrides_it(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))

    press(page, "ilii", "n", "msm")
    expect(page.locator("#contradictions")).to_contain_text("every mechanism is marked lost")
    press(page, "Control+Enter")
    expect(page.get_by_label("Rationale")).to_be_visible()
    expect(page.locator("#answer .problems")).to_contain_text("explain it in the rationale")
    page.get_by_label("Rationale").fill("The mechanism gene is too narrow.")
    with next_item(page):
        press(page, "Control+Enter")

    assert Answer.objects.get().data["dynamics"] == "mutation"


def test_flag_cannot_tell_and_going_back_to_revise(visit, lab):
    lab.campaign(steps=2)
    page = begin(visit(lab.ann))

    press(page, "g")
    expect(page.locator("#guidelines")).to_contain_text("Guidelines, version 1")
    press(page, "g", "t")
    expect(page.locator("#texts")).to_contain_text("What alpha paper 1 adds.")
    press(page, "Escape", "f", "typo", "Control+Enter")
    expect(page.locator("#save-state")).to_have_text("flag sent")
    with next_item(page):
        press(page, "ii", "u", "unclear", "Control+Enter")
    with next_item(page):
        press(page, "b")
    expect(page.locator(".banners")).to_contain_text("You answered “cannot tell”: unclear")
    with next_item(page):
        press(page, "iimsm", "Control+Enter")

    assert Flag.objects.get().note == "typo"
    assert [each.data.get("dynamics") for each in Answer.objects.order_by("revision")] == [None, "mutation"]


def test_an_adjudicator_adopts_one_side_here_and_a_third_value_there(visit, lab):
    campaign = lab.campaign()
    answer(campaign, lab.ann, fates={"mechanism": "lost"}, dynamics="speciation")
    answer(campaign, lab.bob, fates={"mechanism": "mutated"})
    page = begin(visit(lab.judge), "Adjudicate")
    expect(page.locator("[data-jump='2']")).to_be_focused()
    assert chosen(page) == ["inherited", "inherited", "inherited", "mechanism", "same"]
    is_first = "mutated" in page.locator(".cursor .sides button").first.text_content()

    press(page, "ArrowLeft" if is_first else "ArrowRight", "r", "Control+Enter")
    expect(page.locator("#answer .problems")).to_have_text("Give the reason for your ruling.")
    expect(page.get_by_label("Reason")).to_be_focused()
    press(page, "neither", "Control+Enter")

    expect(page.locator("main")).to_contain_text("You have done 1.")
    ruling = Ruling.objects.get().data
    assert (ruling["dynamics"], ruling["origins"]) == ("adaptive_radiation", {})
    assert sorted(fate["fate"] for fate in ruling["fates"].values()) == ["inherited"] * 3 + ["mutated"]


def test_the_wordiest_real_steps_fit_a_laptop_screen_without_scrolling(visit, lab):
    ingest(files=find_files([shared("data/lineages")]), project=lambda: lab.project)
    campaign = lab.campaign()
    lengths = {}
    while assignment := lease(campaign, lab.ann):
        sheet = sheet_of(assignment.item)
        if len(sheet.sources) == 1:
            longest = max(sum(len(line.gene.content) for line in column.lines) for column in sheet.columns)
            lengths[assignment.get_absolute_url()] = longest
        submit(assignment, unsure="only measuring")
    page = visit(lab.ann)

    for url in sorted(lengths, key=lengths.get)[-6:]:
        page.goto(url)
        # That banner is not there on a first visit.
        page.evaluate("document.querySelector('.banners').remove()")
        overflow = page.locator(".board, html").evaluate_all("all => all.map(e => e.scrollHeight - e.clientHeight)")
        assert overflow == [0, 0], url


def test_a_reload_brings_back_the_draft_with_its_links(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    press(page, "im")
    wait_until_saved(page)
    page.evaluate("localStorage.clear()")

    page.reload()

    expect(page.locator(".wires path")).to_have_count(2)
    expect(page.locator("[data-jump='3']")).to_be_focused()


def test_the_papers_dialog_has_the_texts_that_came_after_the_genes(visit, lab):
    lab.campaign()
    source = Step.objects.get().sources.get().paper
    source.texts.create(kind="abstract", source="import", content="A later abstract.")
    full = source.texts.create(kind="full", source="import", content="A later full text.")
    page = begin(visit(lab.ann))

    press(page, "t")

    expect(page.locator("#texts section").first).to_contain_text("A later abstract.")
    expect(page.locator("#texts").get_by_role("link", name="full text")).to_have_attribute("href", f"/texts/{full.pk}/")


def test_the_second_half_of_a_double_click_does_not_reach_the_next_item(visit, lab):
    campaign = lab.campaign(steps=3)
    page = begin(visit(lab.ann))

    with next_item(page):
        page.get_by_role("button", name="Skip").click()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "l")
    wait_until_saved(page)

    assert sorted(campaign.assignments.values_list("state", flat=True)) == ["leased", "skipped"]
    with next_item(page):
        page.get_by_role("button", name="Skip").click()


def test_the_next_item_keeps_nothing_of_the_last_and_is_as_if_loaded_afresh(visit, lab):
    lab.campaign(steps=3)
    page = begin(visit(lab.ann))

    def screen():
        expect(page.locator("#citing")).not_to_contain_text("Searching")
        expect(page.locator(".cursor")).to_be_focused()
        return page.locator("#editor").evaluate(
            """(editor) => {
                const shown = [...editor.querySelectorAll("*:not([name=csrfmiddlewaretoken], .wires *)")];
                const attributes = (element) => [...element.attributes].map(({ name, value }) => name + value).sort();
                const states = shown.map((each) => [...attributes(each), each.value, each.checked, each.scrollTop]);
                const evidence = [...editor.querySelectorAll("template")].map((each) => each.innerHTML);
                return [editor.textContent, evidence, states];
            }"""
        )

    press(
        page,
        "rno",
        "still",
        "Enter",
        "dm",
        "Shift+C",
        "ll",
        "ab",
        "no",
        "Escape",
        "q4",
        "Escape",
        "p",
        "lost",
        "Escape",
    )
    page.get_by_label("Citation relation").select_option("foundation")
    page.locator("[data-target] .external input:visible").last.check()
    page.locator(".donor:visible").press_sequentially("donor")
    press(page, "Escape", "f", "typo", "Escape", "w", "mine", "Escape")
    page.evaluate("window.kept = document.querySelector('.dynamics')")
    with next_item(page):
        press(page, "x")
    assert page.evaluate("kept.isConnected")
    page.evaluate("document.execCommand('undo')")
    swapped = screen()
    page.reload()
    assert swapped == screen()

    with next_item(page):
        press(page, "b")
    expect(page.locator(".donor:visible")).to_have_value("donor")
    swapped = screen()
    page.reload()
    assert swapped == screen()
