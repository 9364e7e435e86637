from django.apps import AppConfig


class GenomesConfig(AppConfig):
    name = "genomes"

    def ready(self) -> None:
        from genomes import demo
        from genomes.building import plugs as building
        from genomes.extraction import plugs as extraction
        from genomes.importing import plugs as importing
        from genomes.models import Evidence, Gene, Genome, PaperText
        from genomes.views.lineages import library_panel
        from ideagene.db import guards
        from ideagene.demo import PARTS
        from ideagene.projects.pages import PANELS, TABS, Panel, Tab
        from ideagene.web import limits

        for model in (PaperText, Genome, Gene, Evidence):
            guards.unchanging(model)
        for area in (importing, extraction, building):
            area.register()
        PARTS.add("lineages", demo.add_lineages)
        TABS.add("lineages", Tab("Lineages", 20))
        TABS.add("papers", Tab("Papers", 30))
        PANELS.add("library", Panel("genomes/library_panel.html", library_panel, 50))
        limits.limit_starting(
            "upload", "api-imports", "paper-lookup", "api-paper-lookup", "drafts", "api-draft-runs", "lineage-gather"
        )
        limits.limit_reading("duplicates", "api-duplicates")
