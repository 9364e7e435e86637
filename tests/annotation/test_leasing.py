from annotation.models import Assignment
from tests.support.lab import lease
from tests.support.threads import at_once


def test_ten_people_asking_at_once_for_the_last_item_get_two_leases(committing_db, lab):
    campaign = lab.campaign(steps=1)
    people = [lab.member(f"person {number}", "annotator") for number in range(10)]

    leases = at_once([lambda member=member: lease(campaign, member) for member in people])

    assert sorted(assignment.place for assignment in leases if assignment) == [1, 2]
    assert Assignment.objects.count() == 2
