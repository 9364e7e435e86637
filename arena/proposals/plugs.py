from arena.proposals import demo, documents, folders, generating, panels, questions, records
from genomes.importing.ingest import FOLLOW_UPS
from genomes.importing.readers import BUNDLES, CARGO_READERS, Bundle
from ideagene.demo import PARTS
from ideagene.jobs.running import TASKS
from ideagene.projects.pages import NOTICES, TABS, Tab


def register() -> None:
    CARGO_READERS.add("proposals and their questions", records.read)
    CARGO_READERS.add(documents.FORMAT, documents.read)
    BUNDLES.add(folders.FORMAT, Bundle(folders.is_at, folders.read))
    FOLLOW_UPS.add("questions", questions.after_import)
    TASKS.add(generating.TASK, generating.generation_task)
    TABS.add("arena", Tab("Arena", 60, begins_group=True))
    NOTICES.add("proposals", panels.flagged_notices)
    PARTS.add("proposals", demo.add_proposals)
