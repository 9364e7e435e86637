from django.apps import AppConfig


class GenomesConfig(AppConfig):
    name = "genomes"

    def ready(self) -> None:
        from genomes import demo
        from genomes.importing import igbench, readers, uploads
        from genomes.models import Evidence, Gene, Genome, PaperText
        from genomes.views.lineages import library_panel
        from ideagene.db import guards
        from ideagene.demo import PARTS
        from ideagene.jobs.running import TASKS
        from ideagene.models import Role
        from ideagene.projects.pages import PANELS, TABS, Panel, Tab

        for model in (PaperText, Genome, Gene, Evidence):
            guards.unchanging(model)
        readers.READERS.add("IG-Bench lineage files (JSON)", igbench.read)
        TASKS.add(uploads.TASK, uploads.import_uploads)
        PARTS.add("lineages", demo.add_lineages)
        TABS.add("lineages", Tab("Lineages", 20))
        TABS.add("papers", Tab("Papers", 30))
        TABS.add("upload", Tab("Import", 40, Role.ADMIN))
        PANELS.add("library", Panel("genomes/library_panel.html", library_panel, 50))
