from exam.scoring import importing, sittings
from genomes.importing.readers import BUNDLES, CARGO_READERS, Bundle
from ideagene.jobs.running import TASKS
from ideagene.models import Role
from ideagene.projects.pages import TABS, Tab


def register() -> None:
    CARGO_READERS.add(importing.FORMAT, importing.read)
    BUNDLES.add(importing.FOLDER_FORMAT, Bundle(importing.is_at, importing.read_bundle))
    TASKS.add(sittings.TASK, sittings.item_task)
    TABS.add("exams", Tab("Exams", 65, Role.ADMIN))
