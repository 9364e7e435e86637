"""Everything that the app registers with the lower apps."""

from functools import partial

from django.apps import AppConfig

HELP_SECTIONS = {
    "how-to/run-an-exam.md#build-an-exam": "exams exam-*",
    "how-to/run-an-exam.md#put-it-to-a-model": "exam exam-report* exam-systems sitting*",
    "how-to/run-an-exam.md#check-it-with-people": "exam-people* exam-item*",
    "how-to/mend-mistakes.md#arena-and-exams": "exam-rename exam-replace exam-remove",
}


class ExamConfig(AppConfig):
    name = "exam"

    def ready(self) -> None:
        from annotation.auditing.findings import CHECKS, Check
        from annotation.auditing.readers import READERS
        from annotation.kinds import KINDS
        from annotation.manuscript.draft import MANUSCRIPT_PARTS
        from annotation.releases.draft import SECTIONS, Section
        from annotation.releases.paper_splits import RESERVED_PAPERS, TOPIC_PAPERS
        from exam import blinding, demo, exams, manuscript, release, released_scores, results, tasks
        from exam.auditing import checks
        from exam.auditing.reports import AUDIT
        from exam.building import builds
        from exam.building.readiness import READINESS
        from exam.building.terms import TERMS
        from exam.corrections import import_hooks
        from exam.scoring import sittings
        from exam.solving.kind import ExamKind
        from genomes.importing import readers
        from genomes.importing.differences import COMPARERS
        from genomes.importing.hooks import IMPORT_HOOKS, ImportHooks
        from genomes.papers.hooks import PAPER_HOOKS, PaperHooks
        from ideagene.blinding import RULES, Rules
        from ideagene.demo import PARTS
        from ideagene.jobs.worker import TASKS
        from ideagene.models import Role
        from ideagene.projects.pages import PAGE_PARTS, PageParts, Place, Tab

        KINDS.add(ExamKind.code, ExamKind())

        RULES.add("exam", Rules(download=blinding.reveal_release))

        PAPER_HOOKS.add("exam", PaperHooks(hiding_rows=blinding.bases))

        readers.READERS.add(exams.FORMAT, readers.FileReader(exams.read_file, is_asked_first=True))
        folders = readers.FolderReader(exams.is_questions_folder, exams.read_folder, release.accompanies_exams)
        readers.READERS.add(exams.FOLDER_FORMAT, folders)
        IMPORT_HOOKS.add("exam", ImportHooks(holds=import_hooks.asked_about, undo=import_hooks.undo))
        COMPARERS.add("exam", import_hooks.compare_file)

        READERS.add("exam items", checks.read_into_corpus)
        for name, check in checks.CHECKS.items():
            find = partial(checks.corpus_faults, name)
            CHECKS.add(name, Check(check.title, find, is_serious=check.severity == "error"))

        section = Section(release.write_section, release.describe_contents, release.warn, checks.read_release)
        SECTIONS.add("exam", section)
        SECTIONS.add("exam scores", released_scores.write_section)
        MANUSCRIPT_PARTS.add("Exams", manuscript.add_scores)
        TOPIC_PAPERS.add("exam", release.papers_by_topic)
        RESERVED_PAPERS.add("exam", release.reserved_papers)

        TASKS.add(builds.TASK, tasks.build_job)
        for report in AUDIT, READINESS, TERMS, results.SYSTEMS, results.SITTING, results.PEOPLE:
            report.register()
        sittings.SITTING.register()

        tab = partial(Tab, role=Role.ADMIN, place=Place.BENCHMARK)
        tabs = {
            "exams": tab("Exams", 55, role=Role.VIEWER, pages="exam* sitting*"),
            "exam-build": tab("Build an exam", 56, pages="exam-build-*"),
            "exam-terms": tab("Masked terms", 56),
            "exam-audit": tab("Audit an exam", 57),
        }
        PAGE_PARTS.add("exam", PageParts(help_sections=HELP_SECTIONS, tabs=tabs))

        PARTS.add("exam", demo.add_exam)
        PARTS.add("exam campaign", demo.add_campaign)
