"""Who may look inside a release: nobody who could still be asked about something that it holds."""

from collections.abc import Callable, Sequence
from pathlib import Path

from annotation.blinding import blind_items
from annotation.models import Item, Release
from annotation.releases.archives import rows_of
from genomes.models import Sighting
from genomes.models.genes import TOPIC_PREFIX
from ideagene.db.batches import batches
from ideagene.errors import Forbidden
from ideagene.models import Member, Source
from ideagene.registry import Registry
from ideagene.text import count_of

# For what a higher app's section wrote. Each raises Forbidden, or returns the topics that the releases could sway.
GUARDS: Registry[Callable[[Member, Sequence[Release]], set[str]]] = Registry()


def require_sight(member: Member, *releases: Release, of: Sighting.Of = Sighting.Of.LABEL) -> None:
    """Refuse a member who must stay blind, or else record what they are about to see."""
    items, papers, swaying = set[int](), set[str](), set[str]()
    for release in releases:
        items.update(row["item"] for row in rows_of(release, "items.jsonl", "diffs.jsonl", "genome_audits.jsonl"))
        for genome in rows_of(release, "genomes.jsonl", "other_genomes.jsonl"):
            papers.add(topic := f"{TOPIC_PREFIX}{genome['paper']}")
            # Imported genes sway nobody unseen: an audit of them always shows them.
            if genome["source"] != Source.IMPORT:
                swaying.add(topic)
    topics = {t for ids in batches(items) for t in Item.objects.filter(pk__in=ids).values_list("topic", flat=True)}
    if clashes := sum(blind_items(member).filter(topic__in=some).count() for some in batches(topics | papers)):
        raise Forbidden(
            f"A release here holds labels or genes for {count_of(clashes, 'item')} that you could still answer or "
            "revise. Finish them and make your answers final, leave that campaign, or ask another admin."
        )
    for guard in GUARDS:
        swaying |= guard(member, releases)
    Sighting.record(member, topics, of)
    Sighting.record(member, topics | swaying, Sighting.Of.LABEL)


def archive_for(release: Release, member: Member) -> Path:
    """The file to download. It holds people's answers, so the member is never given their items afterwards."""
    require_sight(member, release, of=Sighting.Of.ANSWERS)
    return release.archive
