"""The items of an archived paper stay out of the queue, and keep their work, whatever is corrected meanwhile."""

import pytest

from annotation.campaigns import lifecycle
from annotation.campaigns.progress import stranded_items
from annotation.work.leasing import queue_status, skip
from genomes.lineages import edits
from genomes.papers.removal import archive_papers
from tests.support.carrying import add_gene, edit_step, node_at
from tests.support.corrections import take_back_last
from tests.support.lab import answer, lease


def set_archived(lab, is_archived):
    archive_papers(project=lab.project, papers=[node_at(lab, 0).paper], is_archived=is_archived, by=lab.lead)


@pytest.mark.parametrize("change", ["none", "requeue", "gene", "reverse"])
def test_an_archived_item_is_neither_counted_as_ready_nor_handed_out(lab, campaign, change):
    set_archived(lab, True)
    if change == "requeue":
        lifecycle.requeue_item(item=campaign.items.get(), by=lab.lead)
    elif change == "gene":
        add_gene(lab, 1)
    elif change == "reverse":
        edit_step(lab, edits.reverse, 0, 1)

    assert (queue_status(campaign=campaign, member=lab.ann).ready, lease(campaign, lab.ann)) == (0, None)
    set_archived(lab, False)
    assert lease(campaign, lab.ann).item == campaign.live_items().get()


def test_taking_back_an_edit_restores_the_gold_of_an_archived_paper(lab, campaign):
    answer(campaign, lab.ann)
    answer(campaign, lab.bob)
    set_archived(lab, True)

    edit_step(lab, edits.unlink, 0, 1)
    take_back_last(lab.lead)
    set_archived(lab, False)

    assert campaign.live_items().get().state == "agreed"


def test_an_archived_item_is_not_said_to_lack_people(lab, campaign):
    for member in (lab.ann, lab.bob):
        skip(assignment=lease(campaign, member))
    assert len(stranded_items(campaign)) == 1

    set_archived(lab, True)

    assert stranded_items(campaign) == []
