from tests.support import samples
from tests.support.lab import signed_in


def test_each_campaign_of_a_project_is_found_at_its_own_address(lab):
    lab.ingest(samples.lineage("one"), samples.lineage("other"))
    campaigns = [lab.campaign(name=f"On {each.key}", groups=[each.pk]) for each in lab.project.lineages.all()]

    pages = [signed_in(lab.lead).get(campaign.get_absolute_url()) for campaign in campaigns]

    assert [page.context["campaign"] for page in pages] == campaigns
