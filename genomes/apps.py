from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

HELP_SECTIONS = {
    "how-to/import-papers.md#import-files": "papers paper paper-* upload import-preview",
    "how-to/import-papers.md#add-full-texts": "text-* texts-*",
    "how-to/import-papers.md#screen-papers": "screening*",
    "how-to/import-papers.md#settle-duplicates": "duplicates",
    "how-to/write-genomes.md#write-a-genome-yourself": "genome-*",
    "how-to/write-genomes.md#have-a-model-draft-them": "drafts draft-run*",
    "how-to/build-lineages.md#make-a-lineage": "lineage* step",
    "how-to/build-lineages.md#find-parents-in-the-references": "reference-*",
    "how-to/mend-mistakes.md#papers": "paper-edit paper-merge papers-*",
    "how-to/mend-mistakes.md#imports": "import-undo",
    "how-to/mend-mistakes.md#genomes-and-lineages": "genome-newer-text lineage-change lineage-delete",
    "annotating.md#the-words": "lineages lineage step papers paper",
    "annotating.md#read-a-paper": "paper-text citing-passages",
}


class GenomesConfig(AppConfig):
    name = "genomes"

    def ready(self) -> None:
        from genomes import demo, tasks
        from genomes.candidates import search
        from genomes.extraction import runs
        from genomes.genes import versions
        from genomes.importing import history, igbench, ingest, undo, uploads
        from genomes.importing.bibliography import bibtex, endnote_xml, json, labelled, tables, tagged
        from genomes.importing.jats import reader as jats
        from genomes.importing.pdf import reader as pdf
        from genomes.importing.readers import READERS, FileReader
        from genomes.lineages import changes
        from genomes.literature import fetching, identifier_files, lookup, pdf_details
        from genomes.papers import edits, hooks, merge
        from genomes.papers.duplicates import DUPLICATES
        from genomes.references.edits import drop_candidates
        from genomes.views.lineages import library_panel
        from genomes.views.screening import curator_panel
        from ideagene.corrections.making import UNDO_STEPS
        from ideagene.demo import PARTS
        from ideagene.jobs.worker import NETWORK_TASKS, TASKS
        from ideagene.models import Role
        from ideagene.projects.curation import CURATED, Curated
        from ideagene.projects.pages import PAGE_PARTS, PageParts, Panel, Place, Tab

        # The readers are tried in this order, from the surest sign of a format to the weakest.
        READERS.add("PDF", FileReader(pdf.read))
        READERS.add("JATS XML", FileReader(jats.read))
        READERS.add("IG-Bench lineages", FileReader(igbench.read))
        READERS.add("JSON Lines", FileReader(json.read))
        READERS.add("EndNote XML", FileReader(endnote_xml.read))
        READERS.add("RIS, MEDLINE, EndNote, RefWorks, Web of Science", FileReader(tagged.read))
        READERS.add("BibTeX", FileReader(bibtex.read))
        READERS.add("CNKI, Wanfang, VIP, NoteExpress, Embase", FileReader(labelled.read))
        READERS.add("a list of DOIs or arXiv ids", FileReader(identifier_files.read))
        READERS.add("CSV, TSV, XLSX", FileReader(tables.read, takes_columns=True))

        TASKS.add(uploads.IMPORT_TASK, tasks.import_uploads)
        TASKS.add(uploads.PREVIEW_TASK, tasks.preview_uploads)
        TASKS.add(search.TASK, tasks.gather_candidates)
        TASKS.add(lookup.TASK, tasks.look_up_papers)
        TASKS.add(fetching.TASK, tasks.fetch_texts)
        NETWORK_TASKS.update([search.TASK, lookup.TASK, fetching.TASK])
        runs.DRAFTING.register()
        DUPLICATES.register()
        own_tasks = [uploads.IMPORT_TASK, uploads.PREVIEW_TASK, search.TASK, lookup.TASK, fetching.TASK]
        subjects = ["genome", "import", "lineage", "paper", "papers", "reference", "screening", "text"]
        CURATED.add(
            "genomes",
            Curated(
                tasks=[*own_tasks, *runs.DRAFTING.tasks],
                subjects=subjects,
                for_admins=history.corrections_of_other_records,
            ),
        )
        ingest.texts_imported.connect(pdf_details.complete_details)

        hooks.PAPER_HOOKS.add("genomes", hooks.PaperHooks(refresh=edits.refresh_search_keys))
        hooks.PAPER_HOOKS.add("topics", hooks.PaperHooks(refresh=merge.refresh_steps, hiding_rows=merge.hiding_rows))
        UNDO_STEPS.add("papers.part", merge.part)
        UNDO_STEPS.add("papers.share_topics", merge.share_topics)
        UNDO_STEPS.add("imports.restored", undo.check_restored)
        UNDO_STEPS.add("imports.removed", undo.check_removed)
        UNDO_STEPS.add("papers.refresh", hooks.refresh_after_take_back)

        tabs = {
            "lineages": Tab(_("Lineages"), 20, place=Place.LIBRARY, pages="lineage* step atlas-lineage* atlas-gene*"),
            "papers": Tab(_("Papers"), 30, place=Place.LIBRARY, pages="paper* citing-* genome-* reference-* text*"),
            "upload": Tab("Import", 40, Role.CURATOR, place=Place.LIBRARY, pages="import-* duplicates paper-lookup"),
            "screening": Tab("Screening", 42, Role.CURATOR, place=Place.LIBRARY, pages="screening-*"),
            "drafts": Tab(
                "Drafts", 45, Role.CURATOR, place=Place.LIBRARY, pages="prompt-version* draft-* comparison-run*"
            ),
        }
        panel = Panel("genomes/library_panel.html", library_panel, 50)
        PAGE_PARTS.add(
            "genomes",
            PageParts(
                help_sections=HELP_SECTIONS,
                tabs=tabs,
                panels=[Panel("genomes/curator_panel.html", curator_panel, 45, is_translated=False), panel],
            ),
        )

        UNDO_STEPS.add("genomes.restore", versions.restore_version)
        UNDO_STEPS.add("genomes.set_own", versions.set_own_genome)
        UNDO_STEPS.add("lineages.watch", changes.watch_steps)
        UNDO_STEPS.add("references.drop_candidates", drop_candidates)

        PARTS.add("lineages", demo.add_lineages)
