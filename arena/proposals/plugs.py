from arena.proposals import demo, folders, generating, records
from genomes.importing.readers import BUNDLES, CARGO_READERS, Bundle
from ideagene.demo import PARTS
from ideagene.jobs.running import TASKS


def register() -> None:
    CARGO_READERS.add("proposals and their questions", records.read)
    BUNDLES.add(folders.FORMAT, Bundle(folders.is_at, folders.read))
    TASKS.add(generating.TASK, generating.generation_task)
    PARTS.add("proposals", demo.add_proposals)
