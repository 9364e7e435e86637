from genomes.importing import igbench, readers, uploads
from ideagene.jobs.running import TASKS
from ideagene.models import Role
from ideagene.projects.pages import TABS, Tab


def register() -> None:
    readers.READERS.add("IG-Bench lineage files (JSON)", igbench.read)
    TASKS.add(uploads.TASK, uploads.import_uploads)
    TABS.add("upload", Tab("Import", 40, Role.ADMIN))
