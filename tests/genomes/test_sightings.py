import pytest

from genomes.models import Sighting, TopicChange


@pytest.mark.parametrize("number", [1, 1_200])
def test_topics_and_what_they_became_are_recorded_once_in_two_queries(lab, django_assert_num_queries, number):
    topics = [f'论文 "{each}", 100%s' for each in range(number)]
    TopicChange.objects.bulk_create([TopicChange(old=topics[0], new="became"), TopicChange(old="other", new="unseen")])
    Sighting.record(lab.bob, topics, Sighting.Of.LABEL)
    Sighting.record(lab.ann, topics, Sighting.Of.ANSWERS)

    with django_assert_num_queries(2):
        Sighting.record(lab.ann, topics * 2, Sighting.Of.LABEL)
    with django_assert_num_queries(1):
        Sighting.record(lab.ann, topics, Sighting.Of.LABEL)

    recorded = lab.ann.sightings.filter(of=Sighting.Of.LABEL).values_list("topic", flat=True)
    assert sorted(recorded) == sorted([*topics, "became"])
