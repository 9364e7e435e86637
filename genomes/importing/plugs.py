from genomes.importing import igbench, previews, readers, uploads
from genomes.importing.bibliography import bibtex, objects, tables, tagged
from genomes.importing.pdf import reader as pdf
from ideagene.jobs.running import TASKS
from ideagene.models import Role
from ideagene.projects.pages import TABS, Tab


def register() -> None:
    # From the surest sign of a format to the weakest.
    readers.READERS.add("PDF", pdf.read)
    readers.READERS.add("IG-Bench lineages", igbench.read)
    readers.READERS.add("JSON Lines", objects.read)
    readers.READERS.add("RIS, MEDLINE, EndNote", tagged.read)
    readers.READERS.add("BibTeX", bibtex.read)
    readers.READERS.add("CSV, TSV, XLSX", tables.read)
    TASKS.add(uploads.TASK, uploads.import_uploads)
    TASKS.add(previews.TASK, previews.preview_uploads)
    TABS.add("upload", Tab("Import", 40, Role.ADMIN))
