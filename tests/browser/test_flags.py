from playwright.sync_api import expect

from annotation.models import Flag
from genomes.models import Node
from tests.browser.editor import begin, chosen, press, wait_until_saved
from tests.support import samples


def test_corrections_are_proposed_by_keys_changed_by_mouse_and_accepted_in_one_click(visit, lab):
    lab.ingest(samples.lineage(steps=1), samples.lineage("beta", steps=1))
    campaign = lab.campaign(groups=[lab.project.lineages.get(key="alpha").pk])
    page = begin(visit(lab.ann))
    press(page, "i")
    wait_until_saved(page)

    press(page, "+", "Tab", "Tab", "Tab")
    page.keyboard.type("Limits memory")
    press(page, "Control+Enter")
    expect(page.locator("#flag-form .problems")).to_contain_text("Choose the gene's role")
    press(page, "Shift+Tab", "c", "Control+Enter")
    expect(page.locator("#save-state")).to_have_text("flag sent")

    press(page, "+", "ArrowRight", "Tab")
    page.keyboard.type("beta")
    expect(page.locator("#paper-titles option")).to_have_count(2)
    page.keyboard.type(" paper 0")
    expect(page.get_by_label("Year", exact=True)).to_have_value("2000")
    press(page, "Enter")
    expect(page.locator("#flag")).to_be_hidden()
    # The keys are the diff screen's again, and none of the letters above reached it.
    press(page, "m")
    assert chosen(page) == ["inherited", "mutated"]
    wait_until_saved(page)

    press(page, "f")
    expect(page.get_by_role("button", name="Change")).to_have_count(2)
    page.locator("#sent-flags form", has_text="A parent is missing").get_by_role("button", name="Retract").click()
    expect(page.locator("#save-state")).to_have_text("flag retracted")
    page.goto(lab.project.get_absolute_url())
    page.get_by_role("link", name="Change").click()
    expect(page.get_by_label("The gene", exact=True)).to_have_value("Limits memory")
    page.get_by_label("The gene", exact=True).fill("Saves memory")
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#flag")).to_be_hidden()
    assert Flag.objects.get(is_resolved=False).content == "Saves memory"

    lead = visit(lab.lead, campaign.get_absolute_url())
    lead.get_by_label("Reply").fill("Well spotted.")
    lead.get_by_role("button", name="Accept").click()
    expect(lead.locator("main")).to_contain_text("Done: Add a gene")
    assert Node.objects.get(paper__title="alpha paper 1").genome.genes.last().content == "Saves memory"
    page.goto(lab.project.get_absolute_url())
    expect(page.locator(".flag .tag")).to_have_text("accepted")
    expect(page.locator(".flag .comment")).to_contain_text("Well spotted.")


def test_an_unsent_flag_and_an_unsent_change_survive_a_reload(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    gene = page.get_by_label("The gene", exact=True)

    def reload_and_send(text):
        page.reload()
        page.wait_for_selector(".cursor")
        press(page, "f")
        assert gene.input_value() == text
        press(page, "Control+Enter")
        expect(page.locator("#save-state")).to_have_text("flag sent")
        flag = Flag.objects.get(is_resolved=False)
        assert (flag.kind, flag.role, flag.content) == ("missing_gene", "claim", text)

    press(page, "+")
    page.locator("#flag-role").select_option("claim")
    gene.fill("Limits memory")
    reload_and_send("Limits memory")
    press(page, "f")
    page.get_by_role("button", name="Change").click()
    gene.fill("Saves memory")
    reload_and_send("Saves memory")

    assert "memory" not in page.evaluate("JSON.stringify(localStorage)")
